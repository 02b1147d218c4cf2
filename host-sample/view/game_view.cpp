// Puts the layers together, through the game's camera.
#include <algorithm>
#include <cmath>

#include "view/layers.hpp"

namespace sample {
namespace {

/// The centre nearest to `wanted` that shows nothing outside the room, or the middle of a room too small for that.
double keep_inside(double wanted, int room_tiles, int view_pixels, int scale) {
    const double half_view = view_pixels / (2.0 * Art::tile_size * scale);
    return room_tiles <= 2 * half_view ? room_tiles / 2.0 : std::clamp(wanted, half_view, room_tiles - half_view);
}

Viewport viewport_of(const World& world, Rectangle area) {
    Viewport viewport{.area = area};
    viewport.x = keep_inside(world.camera.x, world.scene.width(), area.width, viewport.scale);
    viewport.y = keep_inside(world.camera.y, world.scene.height(), area.height, viewport.scale);
    const double frames = world.hud.shake_frames;
    const double violence = std::min(frames, 12.0) / 64;
    viewport.x += violence * std::sin(frames * 2.4);
    viewport.y += violence * std::cos(frames * 1.7);
    return viewport;
}

}  // namespace

void draw_game(Canvas& canvas, const Art& art, const World& world, Rectangle area) {
    draw_game(canvas, art, world, Captions(world), area);
}

void draw_game(Canvas& canvas, const Art& art, const World& world, const Captions& captions, Rectangle area) {
    constexpr Colour black = 0xFF000000;
    const ClipScope scope(canvas, area);
    const Viewport viewport = viewport_of(world, area);
    draw_tiles(canvas, art, world.scene, viewport, world.frame);
    const Lighting lighting(art, world.scene, viewport, canvas.clip, world.frame);
    lighting.apply(canvas);
    draw_sprites(canvas, art, world.scene, viewport, world.frame, &lighting);
    if (!captions.title.empty()) {
        const int third = area.height / 3;
        canvas.fill(area, faded(black, 0.75));
        draw_title(canvas, art, captions.title, {area.x, area.y + 20, area.width, third});
        if (captions.menu) draw_menu(canvas, art, captions, {area.x, area.y + third, area.width, 2 * third});
        return;
    }
    if (world.hud.letterbox) {
        canvas.fill({area.x, area.y, area.width, letterbox_height}, black);
        canvas.fill({area.x, area.y + area.height - letterbox_height, area.width, letterbox_height}, black);
    } else {
        draw_hud(canvas, art, world, captions, area);
    }
    // Words come after the fade, so that a story can be told over black.
    canvas.fill(area, faded(black, world.hud.darkness));
    if (world.hud.letterbox || world.hud.darkness >= 1) draw_quiet_hint(canvas, art, captions.hud.hint, area);
    if (!captions.menu) draw_banner(canvas, art, captions.hud, area);
    if (captions.dialogue) draw_dialogue(canvas, art, world, *captions.dialogue, viewport);
    if (!captions.menu) return;
    canvas.fill(area, faded(black, 0.6));
    draw_menu(canvas, art, captions, area);
}

}  // namespace sample
