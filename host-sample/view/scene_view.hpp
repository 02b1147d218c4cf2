// Draws a scene, for the game and for the editor.
#pragma once

#include "engine/world.hpp"
#include "view/art.hpp"

namespace sample {

/// Where a scene is shown.
struct Viewport {
    Rectangle area = Canvas::whole;
    double x = 0;  ///< The point of the scene at the area's centre, in tiles.
    double y = 0;
    int scale = 2;

    // Between tiles and the canvas's pixels.
    [[nodiscard]] int pixel_x(double tiles) const;
    [[nodiscard]] int pixel_y(double tiles) const;
    [[nodiscard]] double scene_x(int pixel) const;
    [[nodiscard]] double scene_y(int pixel) const;
};

void draw_tile(Canvas& canvas, const Art& art, char symbol, int x, int y, int scale);

/// Its tiles and its visible sprites, fully lit.
void draw_scene(Canvas& canvas, const Art& art, const Scene& scene, const Viewport& viewport, std::uint64_t frame);

/// All that the player sees: the scene through the game's camera, the dark, the HUD, the dialogue box and any
/// menu. An area smaller than the canvas shows less of the room.
void draw_game(Canvas& canvas, const Art& art, const World& world, const Captions& captions, Rectangle area);
/// The same in the source language.
void draw_game(Canvas& canvas, const Art& art, const World& world, Rectangle area = Canvas::whole);

}  // namespace sample
