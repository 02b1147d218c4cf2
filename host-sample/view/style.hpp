// The colours and lettering that the HUD and the dialogue box share.
#pragma once

#include "view/art.hpp"
#include "view/text.hpp"

namespace sample::style {

inline constexpr Colour parchment = 0xFFECE4D0;
inline constexpr Colour gold = 0xFFF2C465;
inline constexpr Colour brass = 0xFF9C7440;
inline constexpr Colour mist = 0xFFA9B0D6;
inline constexpr Colour ink = 0xFF0B0914;
inline constexpr Colour panel = 0xFA141126;

// Of text at twice its size.
inline constexpr int letter = 2 * Art::letter_width;
inline constexpr int line = 2 * Art::line_height;

/// With a shadow, so that it reads over anything.
inline void write(Canvas& canvas, const Art& art, std::string_view text, int x, int y, Colour colour, int scale = 2) {
    art.write(canvas, text, x + scale, y + scale, (colour & 0xFF000000) | (ink & 0xFFFFFF), scale);
    art.write(canvas, text, x, y, colour, scale);
}

/// One line in so many pixels. A translation that is too long is made small, and only then cut.
struct Fitted {
    Fitted(std::string_view whole, int room)
        : scale(2 * width_of(whole) <= room ? 2 : 1),
          text(shorten(whole, room / (scale * Art::letter_width))),
          width(scale * width_of(text)) {}

    /// `y` is the top of a line of the usual size.
    void write(Canvas& canvas, const Art& art, int x, int y, Colour colour) const {
        style::write(canvas, art, text, x, y + (scale == 1 ? 4 : 0), colour, scale);
    }

    int scale;
    std::string text;
    int width;
};

}  // namespace sample::style
