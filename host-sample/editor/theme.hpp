// Where the editor's parts lie, and their colours.
#pragma once

#include "view/canvas.hpp"

namespace sample::theme {

inline constexpr Rectangle toolbar{0, 0, 960, 28};
inline constexpr Rectangle status_bar{0, 520, 960, 20};
inline constexpr Rectangle palette{0, 28, 170, 492};
inline constexpr Rectangle scene{170, 28, 560, 492};
inline constexpr Rectangle entity_list{730, 28, 230, 132};
inline constexpr Rectangle properties{730, 160, 230, 360};
inline constexpr Rectangle game{0, 28, 640, 492};
inline constexpr Rectangle processes{640, 28, 320, 492};

inline constexpr int heading_height = 20;
inline constexpr int row_height = 16;
inline constexpr int margin = 8;

inline constexpr Colour backdrop = 0xFF101117;
inline constexpr Colour panel = 0xFF22242E;
inline constexpr Colour bar = 0xFF2C2F3C;
inline constexpr Colour well = 0xFF171820;
inline constexpr Colour control = 0xFF3B3F51;
inline constexpr Colour hover = 0x22FFFFFF;
inline constexpr Colour chosen = 0xFF35599A;
inline constexpr Colour accent = 0xFF7DB2FF;
inline constexpr Colour text = 0xFFE2E4EC;
inline constexpr Colour faint = 0xFF9298AD;
inline constexpr Colour disabled = 0xFF666B7E;
inline constexpr Colour gold = 0xFFFFCB5C;
inline constexpr Colour green = 0xFF86D993;
inline constexpr Colour red = 0xFFFF8078;

}  // namespace sample::theme
