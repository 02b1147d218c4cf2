#include "tools/lsp/positions.hpp"

#include <algorithm>

#include "runtime/tooling/text.hpp"

namespace bide::tools::lsp {
namespace {

/// A library's converter would refuse text that is not UTF-8, and could not count from the middle of a character.
std::uint32_t units_begun_by(char byte) {
    if (tooling::is_continuation(byte)) return 0;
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

}  // namespace bide::tools::lsp
