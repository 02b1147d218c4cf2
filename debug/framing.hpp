// Messages behind a Content-Length header, as the protocols of debuggers and of language servers have them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace bide::debug {

struct Frame {
    std::string body{};
    std::string problem{};  ///< If it is set, the body is not fit to parse.
};

/// Cuts a stream into messages. After a bad header it goes on at the next good one.
class Framer {
public:
    /// The default has room for the largest script, escaped.
    explicit Framer(std::size_t largest_message = std::size_t{128} << 20U) : largest_message_(largest_message) {}

    void add(std::string_view bytes);
    /// Gives nothing until a whole message has come.
    std::optional<Frame> next();
    /// Whether some of a message has come.
    [[nodiscard]] bool has_begun() const;

private:
    bool read_headers();

    std::size_t largest_message_;
    std::string buffer_;
    std::size_t used_ = 0;
    bool has_headers_ = false;
    bool is_in_body_ = false;
    std::optional<std::size_t> length_;
};

/// The body with its header.
std::string framed(std::string_view body);

}  // namespace bide::debug
