// The picture of each character, with its accents.
#pragma once

#include <map>
#include <string_view>
#include <utility>

#include "view/canvas.hpp"

namespace sample {

struct Letter {
    Image image;
    int top = 0;  ///< The row of the image's first, where 0 is the top of a capital.
    bool is_dotted = false;
};

struct Accent {
    Image image;
    bool is_above = true;
};

struct Font {
    /// How many rows an accent may rise over the top of a capital.
    static constexpr int headroom = 2;

    std::map<char32_t, Letter> letters;
    std::map<char32_t, Accent> accents;
    /// What a letter and a combining mark make together.
    std::map<std::pair<char32_t, char32_t>, char32_t> compositions;

    /// Of what `take_column` gives. A character with no letter is a box, and a mark with no accent is left out.
    [[nodiscard]] Letter letter_for(std::string_view column) const;
};

Letter with_accent(const Letter& letter, const Accent& accent);

}  // namespace sample
