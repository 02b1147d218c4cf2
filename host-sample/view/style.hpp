// The colours and lettering that the HUD and the dialogue box share.
#pragma once

#include "view/art.hpp"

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

}  // namespace sample::style
