#include "tools/lsp/transport.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>

#include "runtime/tooling/files.hpp"
#include "tools/console/console.hpp"
#include "tools/system/system.hpp"

namespace bide::tools::lsp {
namespace {

/// Room for the largest script, escaped.
constexpr std::size_t largest_message = std::size_t{128} << 20;
constexpr int standard_input = 0;
constexpr std::size_t longest_header = 1024;
constexpr std::size_t deepest_message = 200;

/// The header may follow the rest of a message whose own header was bad.
std::optional<std::string_view> length_in(std::string& line) {
    constexpr std::string_view name = "content-length:";
    for (char& letter : line) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter;
    const std::size_t at = line.rfind(name);
    if (at == std::string::npos) return std::nullopt;
    line.erase(line.find_last_not_of(" \t") + 1);
    return std::string_view{line}.substr(std::min(line.find_first_not_of(" \t", at + name.size()), line.size()));
}

/// The top six bits of the `\uXXXX` at `at`, which tell the halves of a surrogate pair; or 0.
unsigned surrogate_bits(std::string_view body, std::size_t at) {
    unsigned unit = 0;
    if (at + 6 > body.size() || body[at] != '\\' || body[at + 1] != 'u') return 0;
    std::from_chars(body.data() + at + 2, body.data() + at + 6, unit, 16);
    return unit >> 10;
}

/// Refuses deep nesting. An editor's text may hold half a surrogate pair, which the JSON parser would refuse, and the
/// edit would be lost; it becomes U+FFFD, which is as wide.
void screen(Frame& frame) {
    constexpr unsigned high = 0xD800 >> 10;
    constexpr unsigned low = 0xDC00 >> 10;
    std::string& body = frame.body;
    std::size_t depth = 0;
    bool in_string = false;
    for (std::size_t at = 0; at < body.size(); ++at) {
        const char letter = body[at];
        if (letter == '\\') {
            const unsigned bits = surrogate_bits(body, at);
            if (bits == high && surrogate_bits(body, at + 6) == low) {
                at += 6;
            } else if (bits == high || bits == low) {
                body.replace(at + 2, 4, "FFFD");
            }
            ++at;
        }
        if (letter == '"') in_string = !in_string;
        if (in_string) continue;
        if ((letter == ']' || letter == '}') && depth > 0) --depth;
        if ((letter == '[' || letter == '{') && ++depth > deepest_message) {
            frame.problem = fmt::format("the message nests more than {} deep", deepest_message);
            return;
        }
    }
}

}  // namespace

bool Transport::fill() {
    if (!os::await_input(editor_)) return false;
    constexpr std::size_t piece = 16384;
    buffer_.erase(0, used_);
    used_ = 0;
    const std::size_t size = buffer_.size();
    buffer_.resize(size + piece);
    std::ptrdiff_t count = 0;
    do {
        count = tooling::read_some(standard_input, buffer_.data() + size, piece);
    } while (count < 0 && errno == EINTR);
    buffer_.resize(size + static_cast<std::size_t>(std::max<std::ptrdiff_t>(count, 0)));
    return count > 0;
}

std::optional<std::string> Transport::read_line() {
    std::size_t end = 0;
    while ((end = buffer_.find('\n', used_)) == std::string::npos) {
        if (buffer_.size() - used_ > longest_header) used_ = buffer_.size() - longest_header;
        if (!fill()) return std::nullopt;
    }
    std::string line = buffer_.substr(used_, end - used_);
    used_ = end + 1;
    if (line.ends_with('\r')) line.pop_back();
    return line;
}

std::optional<Frame> Transport::read() {
    std::optional<std::size_t> length;
    for (bool has_headers = false;;) {
        std::optional<std::string> line = read_line();
        if (!line) return std::nullopt;
        if (line->empty() && has_headers) break;
        has_headers |= !line->empty();
        if (const std::optional<std::string_view> digits = length_in(*line)) {
            std::size_t value = 0;
            const auto [stop, problem] = std::from_chars(digits->data(), digits->data() + digits->size(), value);
            const bool fits = problem == std::errc{} && stop == digits->data() + digits->size();
            length = fits && value <= largest_message ? std::optional{value} : std::nullopt;
        }
    }
    Frame frame;
    if (!length) {
        frame.problem = fmt::format("a message needs a Content-Length header, from 0 to {}", largest_message);
        return frame;
    }
    while (buffer_.size() - used_ < *length) {
        if (!fill()) return std::nullopt;
    }
    frame.body = buffer_.substr(used_, *length);
    used_ += *length;
    screen(frame);
    return frame;
}

bool Transport::has_input() const {
    return buffer_.find_first_not_of("\r\n", used_) != std::string::npos || os::has_input();
}

void Transport::write(std::string_view body) {
    write_output(fmt::format("Content-Length: {}\r\n\r\n", body.size()));
    write_output(body);
    (void)std::fflush(stdout);
}

}  // namespace bide::tools::lsp
