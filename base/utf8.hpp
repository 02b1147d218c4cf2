#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace bide::base {

constexpr bool is_continuation(char byte) { return (static_cast<uint8_t>(byte) & 0xC0) == 0x80; }

// The size of the sequence that a valid first byte begins.
constexpr size_t sequence_size(char first) {
    const auto byte = static_cast<uint8_t>(first);
    if (byte < 0x80) return 1;
    if (byte < 0xE0) return 2;
    return byte < 0xF0 ? 3 : 4;
}

constexpr size_t count_code_points(std::string_view text) {
    size_t count = 0;
    for (const char byte : text) count += is_continuation(byte) ? 0 : 1;
    return count;
}

// The first code point of valid, non-empty text.
constexpr char32_t first_code_point(std::string_view text) {
    const size_t size = sequence_size(text[0]);
    char32_t point = static_cast<uint8_t>(text[0]);
    if (size > 1) point &= 0x7FU >> size;
    for (size_t index = 1; index < size; ++index) point = point << 6 | (static_cast<uint8_t>(text[index]) & 0x3FU);
    return point;
}

constexpr bool is_scalar_value(char32_t point) { return point <= 0x10FFFF && (point < 0xD800 || point > 0xDFFF); }

// The size of the longest prefix that is valid UTF-8.
constexpr size_t valid_prefix(std::string_view text) {
    constexpr char32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t position = 0;
    while (position < text.size()) {
        const auto byte = static_cast<uint8_t>(text[position]);
        if (byte < 0x80) {
            ++position;
            continue;
        }
        const size_t size = sequence_size(text[position]);
        if (byte < 0xC2 || byte > 0xF4 || size > text.size() - position) break;
        const std::string_view sequence = text.substr(position, size);
        const char32_t point = first_code_point(sequence);
        if (count_code_points(sequence) != 1 || point < smallest[size] || !is_scalar_value(point)) break;
        position += size;
    }
    return position;
}

constexpr bool is_valid_utf8(std::string_view text) { return valid_prefix(text) == text.size(); }

template <class Output>
void append_code_point(Output& output, char32_t point) {
    if (point < 0x80) {
        output.push_back(static_cast<char>(point));
        return;
    }
    const int extra = 1 + (point >= 0x800 ? 1 : 0) + (point >= 0x10000 ? 1 : 0);
    output.push_back(static_cast<char>((0xFF80U >> extra) | (point >> (6 * extra))));
    for (int shift = 6 * (extra - 1); shift >= 0; shift -= 6) {
        output.push_back(static_cast<char>(0x80U | ((point >> shift) & 0x3FU)));
    }
}

}  // namespace bide::base
