#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/nearest_name.hpp"
#include "compiler/syntax/codes.hpp"

namespace bide::compiler {

// Byte offsets in the decoded source.
struct Span {
    uint32_t begin = 0;
    uint32_t end = 0;
};

// The edit that a hint asks for, where it has one answer.
struct Fix {
    Span span;
    std::string text;
};

// A compile error as data. Lines and columns count from 1, and columns and `width` are in code points.
struct Diagnostic {
    std::string path;
    uint32_t line = 0;
    uint32_t column = 0;
    uint32_t width = 0;
    std::string source_line;
    std::string message;
    std::string hint;
    Code code;
    std::optional<Fix> fix{};
};

// Collects the errors of one file.
class Diagnostics {
public:
    // Past this many, more errors are mostly echoes of the first.
    static constexpr size_t most_errors = 50;

    Diagnostics(std::string_view path, std::string_view source) : path_{path}, source_{source} {}

    void error(Code code, Span span, std::string message, std::string hint = {}, std::optional<Fix> fix = {});
    bool empty() const { return found_.empty(); }
    bool is_full() const { return found_.size() >= most_errors; }
    // Appends the errors in source order.
    void move_to(std::vector<Diagnostic>& output);

private:
    std::string_view path_;
    std::string_view source_;
    std::vector<Diagnostic> found_;
};

using base::NearestName;

// Nothing if no name is near.
std::optional<Fix> respelling(Span span, const NearestName& nearest);

}  // namespace bide::compiler
