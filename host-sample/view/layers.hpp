// The parts of a picture of the game, from the back to the front. Each stays inside the canvas's clip.
#pragma once

#include "view/lighting.hpp"

namespace sample {

inline constexpr Colour void_colour = 0xFF08070F;
inline constexpr int letterbox_height = 44;

void draw_tiles(Canvas& canvas, const Art& art, const Scene& scene, const Viewport& viewport, std::uint64_t frame);

/// Without a lighting, they are fully lit.
void draw_sprites(Canvas& canvas, const Art& art, const Scene& scene, const Viewport& viewport, std::uint64_t frame,
                  const Lighting* lighting);

/// The hearts, the goal, the hint and the boss's bar.
void draw_hud(Canvas& canvas, const Art& art, const World& world, Rectangle area);
/// The hint as it is shown in a cutscene, in a corner.
void draw_quiet_hint(Canvas& canvas, const Art& art, std::string_view hint, Rectangle area);
void draw_banner(Canvas& canvas, const Art& art, const Hud& hud, Rectangle area);

/// The world must have a dialogue.
void draw_dialogue(Canvas& canvas, const Art& art, const World& world, const Viewport& viewport);

}  // namespace sample
