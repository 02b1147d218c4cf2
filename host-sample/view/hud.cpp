// What the player is told over the room.
#include <algorithm>
#include <cmath>

#include "view/layers.hpp"
#include "view/style.hpp"
#include "view/text.hpp"

namespace sample {
namespace {

constexpr int hud_margin = 10;
constexpr int heart_width = 26;

/// Gives the width that they take.
int draw_hearts(Canvas& canvas, const Art& art, const Hud& hud, Rectangle area) {
    if (!(hud.most_hearts > 0)) return 0;
    const int room = area.width / 3 / heart_width;
    const auto count = static_cast<int>(std::min<double>(std::ceil(hud.most_hearts), room));
    const int y = area.y + hud_margin;
    canvas.fill({area.x + hud_margin, y, count * heart_width + 10, 30}, faded(style::ink, 0.7));
    for (int index = 0; index < count; ++index) {
        const int x = area.x + hud_margin + 7 + index * heart_width;
        const double left = hud.hearts - index;
        canvas.draw(art.image("hud_heart", left >= 1 ? 0 : left > 0 ? 1 : 2), x, y + 5, {.scale = 2});
    }
    return count * heart_width + 10;
}

void draw_goal(Canvas& canvas, const Art& art, std::string_view goal, Rectangle area, int taken) {
    if (goal.empty()) return;
    const style::Fitted text(goal, area.width - taken - 3 * hud_margin - 40);
    const int width = text.width + 38;
    const Rectangle box{area.x + area.width - hud_margin - width, area.y + hud_margin, width, 30};
    canvas.fill(box, faded(style::ink, 0.7));
    style::write(canvas, art, "◆", box.x + 9, box.y + 7, style::gold);
    text.write(canvas, art, box.x + 29, box.y + 7, style::parchment);
}

void draw_hint(Canvas& canvas, const Art& art, const Captions& captions, Rectangle area, int bottom) {
    if (captions.hud.hint.empty() || captions.menu) return;
    const int room = area.width - 2 * hud_margin - 24;
    const style::Fitted hint(captions.hud.hint, room);
    const std::string keys = shorten(captions.keys, room / Art::letter_width);
    const int width = std::max(hint.width, width_of(keys)) + 24;
    const int height = keys.empty() ? 30 : 44;
    const Rectangle box{area.x + (area.width - width) / 2, bottom - height, width, height};
    canvas.fill(box, faded(style::ink, 0.9));
    canvas.outline(box, 0xFF3C3860, 2);
    hint.write(canvas, art, box.x + 1 + (width - hint.width) / 2, box.y + 7, style::mist);
    art.write(canvas, keys, box.x + (width - width_of(keys)) / 2, box.y + 29, style::mist);
}

void draw_boss_bar(Canvas& canvas, const Art& art, const Entity& boss, std::string_view whole_name, Rectangle area) {
    const int width = area.width / 2;
    const Rectangle bar{area.x + (area.width - width) / 2, area.y + area.height - 26, width, 10};
    const std::string name = shorten(whole_name, width / style::letter);
    const int name_x = bar.x + width / 2 - width_of(name);
    canvas.fill({name_x - 10, bar.y - 28, 2 * width_of(name) + 20, 24}, faded(style::ink, 0.7));
    style::write(canvas, art, name, name_x, bar.y - 24, style::gold);
    const Rectangle frame{bar.x - 4, bar.y - 4, bar.width + 8, bar.height + 8};
    canvas.fill(frame, style::ink);
    canvas.outline(frame, style::brass, 2);
    canvas.fill(bar, 0xFF2A1224);
    const double share = boss.health->current / boss.health->maximum;
    const int filled = share > 0 ? static_cast<int>(std::ceil(std::min(share, 1.0) * width)) : 0;
    canvas.fill({bar.x, bar.y, filled, bar.height}, boss.health->hurt > 0 ? 0xFFFFC8B8 : 0xFFC22F45);
    canvas.fill({bar.x, bar.y, filled, 2}, 0x60FFFFFF);
    canvas.fill({bar.x, bar.y + bar.height - 2, filled, 2}, 0x50000000);
}

}  // namespace

void draw_hud(Canvas& canvas, const Art& art, const World& world, const Captions& captions, Rectangle area) {
    draw_goal(canvas, art, captions.hud.goal, area, draw_hearts(canvas, art, world.hud, area));
    if (world.dialogue) return;
    const Entity* boss = world.hud.boss == Uuid{} ? nullptr : world.scene.find(world.hud.boss);
    const bool has_bar = boss != nullptr && boss->health;
    if (has_bar) draw_boss_bar(canvas, art, *boss, captions.boss, area);
    draw_hint(canvas, art, captions, area, area.y + area.height - (has_bar ? 60 : hud_margin));
}

void draw_quiet_hint(Canvas& canvas, const Art& art, std::string_view hint, Rectangle area) {
    const std::string text = shorten(hint, (area.width - 4 * hud_margin) / style::letter);
    art.write(canvas, text, area.x + area.width - 2 * hud_margin - 2 * width_of(text), area.y + 14, 0xFF7C80A8, 2);
}

void draw_banner(Canvas& canvas, const Art& art, const Hud& hud, Rectangle area) {
    if (hud.banner_frames == 0 || hud.banner.empty()) return;
    const double opacity = std::min(hud.banner_frames / 30.0, 1.0);
    const int room = area.width - 48;
    int scale = 5;
    while (scale > 2 && columns_of(hud.banner) > room / (scale * Art::letter_width)) --scale;
    const std::string text = shorten(hud.banner, room / (scale * Art::letter_width));
    const int width = width_of(text) * scale;
    const Rectangle band{area.x, area.y + area.height / 6, area.width, 7 * scale + 44};
    const int centre = area.x + area.width / 2;
    // The band and its rules die away towards the sides.
    constexpr int slice = 8;
    for (int x = band.x; x < band.x + band.width; x += slice) {
        const double strength = opacity * std::min(1.0, (width / 2.0 + 150 - std::abs(x - centre)) / 140);
        canvas.fill({x, band.y, slice, band.height}, faded(style::ink, 0.75 * strength));
        for (const int y : {band.y, band.y + band.height - 2})
            canvas.fill({x, y, slice, 2}, faded(style::brass, strength));
    }
    style::write(canvas, art, text, centre - width / 2, band.y + 20, faded(style::gold, opacity), scale);
}

}  // namespace sample
