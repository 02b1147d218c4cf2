#include "tools/lsp/positions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "vm/utf8.hpp"

namespace bide::tools::lsp {
namespace {

std::uint32_t units_begun_by(char byte) {
    if (vm::is_continuation(byte)) return 0;
    return static_cast<std::uint8_t>(byte) >= 0xF0 ? 2 : 1;
}

}  // namespace

Lines::Lines(std::string_view text) : text_{text}, starts_{0} {
    for (std::uint32_t at = 0; at < text.size(); ++at) {
        if (text[at] == '\n' || (text[at] == '\r' && text.substr(at + 1, 1) != "\n")) starts_.push_back(at + 1);
    }
}

std::uint32_t Lines::offset_of(Position position) const {
    if (position.line >= starts_.size()) return static_cast<std::uint32_t>(text_.size());
    std::uint32_t at = starts_[position.line];
    for (std::uint32_t units = 0; at < text_.size() && text_[at] != '\n' && text_[at] != '\r'; ++at) {
        units += units_begun_by(text_[at]);
        if (units > position.character) break;
    }
    return at;
}

Position Lines::position_of(std::uint32_t offset) const {
    offset = std::min(offset, static_cast<std::uint32_t>(text_.size()));
    const auto line = static_cast<std::uint32_t>(std::ranges::upper_bound(starts_, offset) - starts_.begin() - 1);
    if (line != last_position_.line) {
        last_offset_ = starts_[line];
        last_position_ = {line, 0};
    }
    while (last_offset_ < offset) last_position_.character += units_begun_by(text_[last_offset_++]);
    while (last_offset_ > offset) last_position_.character -= units_begun_by(text_[--last_offset_]);
    return last_position_;
}

std::uint32_t utf16_size(std::string_view text) {
    std::uint32_t units = 0;
    for (const char byte : text) units += units_begun_by(byte);
    return units;
}

std::optional<std::string> path_of_uri(std::string_view uri) {
    if (!uri.starts_with("file:")) return std::nullopt;
    uri.remove_prefix(5);
    if (uri.starts_with("//localhost/")) {
        uri.remove_prefix(11);
    } else if (uri.starts_with("///")) {
        uri.remove_prefix(2);
    }
    if (!uri.starts_with('/') || uri.starts_with("//")) return std::nullopt;
    std::string path;
    for (std::size_t at = 0; at < uri.size(); ++at) {
        std::uint8_t byte = 0;
        const char* digits = uri.data() + at + 1;
        const bool is_escape =
            uri[at] == '%' && at + 2 < uri.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        path += is_escape ? static_cast<char>(byte) : uri[at];
        if (is_escape) at += 2;
    }
    if (path.find('\0') != std::string::npos) return std::nullopt;
    return path;
}

std::string uri_of_path(std::string_view path) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
    std::string uri = "file://";
    for (const char byte : path) {
        if (plain.find(byte) != std::string_view::npos) {
            uri += byte;
        } else {
            uri += fmt::format("%{:02X}", static_cast<std::uint8_t>(byte));
        }
    }
    return uri;
}

}  // namespace bide::tools::lsp
