// Decides the blanks before each item. It keeps the author's lines, and moves only braces, `else` and `catch`.
#pragma once

#include "tools/format/items.hpp"

namespace bide::tools::formatting {

/// Line ends, and then spaces.
struct Gap {
    std::uint32_t breaks = 0;
    std::uint32_t spaces = 0;
};

/// One for each item.
std::vector<Gap> lay_out(const std::vector<Item>& items, std::string_view source);

}  // namespace bide::tools::formatting
