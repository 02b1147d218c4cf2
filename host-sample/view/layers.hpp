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
void draw_hud(Canvas& canvas, const Art& art, const World& world, const Captions& captions, Rectangle area);
/// The hint as it is shown in a cutscene, in a corner.
void draw_quiet_hint(Canvas& canvas, const Art& art, std::string_view hint, Rectangle area);
void draw_banner(Canvas& canvas, const Art& art, const Hud& hud, Rectangle area);

/// `dialogue` is the world's own, as it is translated.
void draw_dialogue(Canvas& canvas, const Art& art, const World& world, const Dialogue& dialogue,
                   const Viewport& viewport);
/// The panel and the border that a dialogue and a menu stand in.
void draw_frame(Canvas& canvas, Rectangle box);

void draw_title(Canvas& canvas, const Art& art, std::string_view title, Rectangle area);
/// In the middle of the area. The captions must have a menu.
void draw_menu(Canvas& canvas, const Art& art, const Captions& captions, Rectangle area);

}  // namespace sample
