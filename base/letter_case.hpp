#pragma once

#include <cstdint>
#include <memory_resource>
#include <string>
#include <string_view>

namespace bide::base {

enum class LetterCase : uint8_t { upper, lower };

// Unlike std::tolower, it is the same in every locale.
constexpr char lower_ascii(char byte) { return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte | 0x20) : byte; }

inline std::string lower_ascii_text(std::string text) {
    for (char& byte : text) byte = lower_ascii(byte);
    return text;
}

// By Unicode's default rules, which are the same in every language. `text` is valid UTF-8.
void append_in_case(std::pmr::string& output, std::string_view text, LetterCase wanted);

}  // namespace bide::base
