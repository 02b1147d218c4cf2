// The title, and a page of its menu or of the pause menu.
#include <algorithm>

#include "view/layers.hpp"
#include "view/style.hpp"

namespace sample {
namespace {

constexpr int menu_padding = 24;
constexpr int menu_row = 32;
constexpr int menu_indent = 32;
constexpr int narrowest_menu = 320;

}  // namespace

void draw_title(Canvas& canvas, const Art& art, std::string_view title, Rectangle area) {
    const int room = area.width - 2 * menu_padding;
    const int scale = std::clamp(room / std::max(width_of(title), 1), 2, 7);
    const std::string text = shorten(title, room / (scale * Art::letter_width));
    const int width = scale * width_of(text);
    const int x = area.x + (area.width - width) / 2;
    const int y = area.y + (area.height - scale * Art::line_height) / 2;
    style::write(canvas, art, text, x, y, style::gold, scale);
    canvas.fill({x, y + scale * Art::line_height + 6, width, 2}, style::brass);
}

void draw_menu(Canvas& canvas, const Art& art, const Captions& captions, Rectangle area) {
    const Dialogue& menu = *captions.menu;
    int widest = std::max(2 * width_of(menu.text), width_of(captions.keys));
    for (const std::string& option : menu.options) widest = std::max(widest, 2 * (width_of(option) + menu_indent));
    const int width = std::min(std::max(widest + 2 * menu_padding, narrowest_menu), area.width - 24);
    const int room = width - 2 * menu_padding;
    const int heading_height = menu.text.empty() ? 0 : menu_row + 12;
    const int margins = 2 * menu_padding + heading_height + Art::line_height;

    // Options that do not fit scroll, round the one that is selected.
    const int count = static_cast<int>(menu.options.size());
    const int selected = static_cast<int>(menu.selected);
    const int rows = std::min(count, std::max((area.height - 24 - margins) / menu_row, 1));
    const int first = std::clamp(selected - rows / 2, 0, count - rows);
    const int height = margins + rows * menu_row;
    const Rectangle box{area.x + (area.width - width) / 2, area.y + (area.height - height) / 2, width, height};
    draw_frame(canvas, box);

    const int left = box.x + menu_padding;
    int y = box.y + menu_padding;
    if (!menu.text.empty()) {
        const style::Fitted heading(menu.text, room);
        heading.write(canvas, art, left + (room - heading.width) / 2, y + 4, style::parchment);
        canvas.fill({left, y + menu_row, room, 2}, style::brass);
        y += heading_height;
    }
    for (int index = first; index < first + rows; ++index, y += menu_row) {
        if (index == selected) {
            canvas.fill({left, y, room, menu_row}, 0xFF342A52);
            style::write(canvas, art, "▶", left + 10, y + 8, style::gold);
        }
        style::Fitted(menu.options[static_cast<std::size_t>(index)], room - menu_indent)
            .write(canvas, art, left + menu_indent, y + 8, index == selected ? style::gold : style::mist);
    }
    const std::string keys = shorten(captions.keys, room / Art::letter_width);
    art.write(canvas, keys, left + (room - width_of(keys)) / 2, y + 10, style::mist);
}

}  // namespace sample
