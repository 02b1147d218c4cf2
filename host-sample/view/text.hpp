// Measures and breaks UTF-8, in which a character and its combining marks take one column.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sample {

/// Takes the first character off text that is not empty. A byte that begins none gives U+FFFD.
char32_t take_character(std::string_view& text);

/// Takes a character, and whatever of no width follows it, off text that is not empty.
std::string_view take_column(std::string_view& text);

/// A space of any kind, or something that is never seen.
bool is_blank(char32_t character);

int columns_of(std::string_view text);

/// As `wrap`, but the lines are parts of `text`, so each one's place in it is known.
std::vector<std::string_view> break_lines(std::string_view text, int columns);

/// The text if it fits, and otherwise its start and an ellipsis.
std::string shorten(std::string_view text, int columns);

}  // namespace sample
