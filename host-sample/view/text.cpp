#include "view/text.hpp"

#include <algorithm>
#include <bit>

#include "view/art.hpp"

namespace sample {
namespace {

/// The soft hyphen, joiners, marks of direction, variation selectors and the byte-order mark.
bool is_unseen(char32_t character) {
    return character == 0xAD || (character >= 0x200B && character <= 0x200F) || character == 0x2060 ||
           (character >= 0xFE00 && character <= 0xFE0F) || character == 0xFEFF;
}

bool is_combining(char32_t character) {
    return (character >= 0x300 && character <= 0x36F) || (character >= 0x483 && character <= 0x489);
}

/// Up to that many columns from the start.
std::string_view first_columns(std::string_view text, int columns) {
    std::string_view rest = text;
    for (; columns > 0 && !rest.empty(); --columns) take_column(rest);
    return text.substr(0, text.size() - rest.size());
}

void break_paragraph(std::string_view text, int columns, std::vector<std::string_view>& lines) {
    do {
        std::string_view line = first_columns(text, columns);
        if (line.size() < text.size() && text[line.size()] != ' ') {
            const std::size_t space = line.rfind(' ');
            if (space != std::string_view::npos && space > line.find_first_not_of(' ')) line = line.substr(0, space);
        }
        lines.push_back(line);
        text.remove_prefix(std::min(text.find_first_not_of(' ', line.size()), text.size()));
    } while (!text.empty());
}

}  // namespace

char32_t take_character(std::string_view& text) {
    constexpr char32_t replacement = 0xFFFD;
    const auto lead = static_cast<unsigned char>(text.front());
    text.remove_prefix(1);
    const int length = std::countl_one(lead);
    if (length == 0) return lead;
    if (length == 1 || length > 4) return replacement;
    char32_t character = lead & (0x7FU >> length);
    for (int index = 1; index < length; ++index) {
        if (text.empty() || (text.front() & 0xC0) != 0x80) return replacement;
        character = (character << 6) | static_cast<char32_t>(text.front() & 0x3F);
        text.remove_prefix(1);
    }
    return character;
}

std::string_view take_column(std::string_view& text) {
    const std::string_view whole = text;
    take_character(text);
    for (std::string_view rest = text; !rest.empty(); text = rest) {
        if (const char32_t next = take_character(rest); !is_combining(next) && !is_unseen(next)) break;
    }
    return whole.substr(0, whole.size() - text.size());
}

bool is_blank(char32_t character) {
    return character == ' ' || character == '\t' || character == 0xA0 || (character >= 0x2000 && character <= 0x200A) ||
           character == 0x202F || is_unseen(character) || is_combining(character);
}

int columns_of(std::string_view text) {
    int columns = 0;
    for (; !text.empty(); ++columns) take_column(text);
    return columns;
}

int width_of(std::string_view text) { return columns_of(text) * Art::letter_width; }

std::vector<std::string_view> break_lines(std::string_view text, int columns) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        std::string_view paragraph = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(paragraph.size() + 1, text.size()));
        if (paragraph.ends_with('\r')) paragraph.remove_suffix(1);
        break_paragraph(paragraph, std::max(columns, 1), lines);
    }
    return lines;
}

std::vector<std::string> wrap(std::string_view text, int columns) {
    const std::vector<std::string_view> lines = break_lines(text, columns);
    return {lines.begin(), lines.end()};
}

std::string shorten(std::string_view text, int columns) {
    if (first_columns(text, columns).size() == text.size()) return std::string(text);
    return columns < 1 ? "" : std::string(first_columns(text, columns - 1)) + "…";
}

}  // namespace sample
