#include "debug/framing.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace bide::debug {
namespace {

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
            frame.problem = "the message nests more than " + std::to_string(deepest_message) + " deep";
            return;
        }
    }
}

}  // namespace

void Framer::add(std::string_view bytes) {
    buffer_.erase(0, std::exchange(used_, 0));
    buffer_ += bytes;
}

bool Framer::read_headers() {
    for (std::size_t end = 0; (end = buffer_.find('\n', used_)) != std::string::npos;) {
        std::string line = buffer_.substr(used_, end - used_);
        used_ = end + 1;
        if (line.ends_with('\r')) line.pop_back();
        if (line.empty() && std::exchange(has_headers_, false)) return true;
        has_headers_ |= !line.empty();
        if (const std::optional<std::string_view> digits = length_in(line)) {
            std::size_t value = 0;
            const auto [stop, problem] = std::from_chars(digits->data(), digits->data() + digits->size(), value);
            const bool fits = problem == std::errc{} && stop == digits->data() + digits->size();
            length_ = fits && value <= largest_message_ ? std::optional{value} : std::nullopt;
        }
    }
    if (buffer_.size() - used_ > longest_header) used_ = buffer_.size() - longest_header;
    return false;
}

std::optional<Frame> Framer::next() {
    if (!is_in_body_ && !read_headers()) return std::nullopt;
    if (!length_) {
        return Frame{.problem =
                         "a message needs a Content-Length header, from 0 to " + std::to_string(largest_message_)};
    }
    const std::size_t length = *length_;
    is_in_body_ = buffer_.size() - used_ < length;
    if (is_in_body_) return std::nullopt;
    Frame frame{.body = buffer_.substr(used_, length)};
    used_ += length;
    length_.reset();
    screen(frame);
    return frame;
}

bool Framer::has_begun() const {
    return has_headers_ || is_in_body_ || buffer_.find_first_not_of("\r\n", used_) != std::string::npos;
}

std::string framed(std::string_view body) {
    return ("Content-Length: " + std::to_string(body.size()) + "\r\n\r\n").append(body);
}

}  // namespace bide::debug
