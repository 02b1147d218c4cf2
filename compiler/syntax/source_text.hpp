#pragma once

#include <memory_resource>
#include <optional>
#include <string_view>

#include "compiler/syntax/diagnostics.hpp"

namespace bide::compiler {

constexpr size_t largest_source = size_t{16} << 20;

// What decoding takes out of a file, so that it can be written again as its author saved it.
struct SourceForm {
    enum class Encoding : uint8_t { utf8, utf8_with_mark, utf16_little_endian, utf16_big_endian };
    enum class LineEnd : uint8_t { lf, cr_lf, cr };

    explicit SourceForm(std::pmr::memory_resource& memory) : line_ends{&memory}, undecoded{&memory} {}

    Encoding encoding = Encoding::utf8;
    // One for each line end, or none if all are LF. Lines past the last of these end as that does.
    std::pmr::vector<LineEnd> line_ends;
    // The bytes from the first that could not be decoded.
    std::pmr::string undecoded;
};

// Turns a file's bytes into UTF-8 with LF line ends and no byte-order mark, or says why it cannot. `output` is then
// what came before the fault. `form`, if given, must be fresh.
std::optional<Diagnostic> decode_source(std::string_view path, std::string_view bytes, std::pmr::string& output,
                                        SourceForm* form = nullptr);

// The reverse, for valid UTF-8.
std::pmr::string encode_source(std::string_view text, const SourceForm& form, std::pmr::memory_resource& memory);

}  // namespace bide::compiler
