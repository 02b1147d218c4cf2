// Bytes as text, and text in quotes.
#pragma once

#include <bide/error.hpp>
#include <cstddef>
#include <string>
#include <string_view>

namespace sample {

bool is_utf8(std::string_view bytes);

/// Unlike std::tolower, it is the same in every locale.
constexpr char to_lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

inline std::string in_lower_case(std::string text) {
    for (char& letter : text) letter = to_lower(letter);
    return text;
}

/// An error of kind `scene`, whose message begins `PATH:LINE: `.
bide::Error scene_error(const std::string& path, std::size_t line, const std::string& why);

/// From UTF-8, or UTF-16 with its byte-order mark, to UTF-8 in which each line ends in LF with no space before it.
bide::Result<std::string> decode_lines(std::string_view bytes, const std::string& path);

/// In YAML's double quotes, with an escape for whatever a terminal or an editor would act on.
std::string in_quotes(std::string_view text);
/// The same, cut short for a message.
std::string excerpt(std::string_view text);

}  // namespace sample
