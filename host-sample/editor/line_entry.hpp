// One line of UTF-8 that is being typed.
#pragma once

#include <string>

#include "play/input.hpp"

namespace sample {

struct LineEntry {
    std::string text;
    std::size_t caret = text.size();  ///< In bytes.
    bool is_all_selected = true;      ///< So the first letter typed replaces it.

    void update(const Input& input);
};

/// Where the letter after or before that offset begins. They stop at the ends.
std::size_t next_letter(std::string_view text, std::size_t offset);
std::size_t previous_letter(std::string_view text, std::size_t offset);

}  // namespace sample
