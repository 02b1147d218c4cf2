// The box in which lines are spoken and choices are made.
#include <algorithm>

#include "scene/text.hpp"
#include "view/layers.hpp"
#include "view/style.hpp"
#include "view/text.hpp"

namespace sample {
namespace {

constexpr int box_padding = 20;
constexpr int portrait_side = 80;
constexpr int option_height = 26;

/// The image of the entity of that name, or else the image named by a word of the name. Null if there is neither.
const Image* portrait_of(const Art& art, const Scene& scene, const std::string& speaker) {
    if (speaker.empty()) return nullptr;
    const std::string name = in_lower_case(speaker);
    for (const auto& entity : scene.entities) {
        if (entity->sprite && entity->name.size() == name.size() && in_lower_case(entity->name) == name &&
            art.has_image(entity->sprite->image)) {
            return &art.image(entity->sprite->image);
        }
    }
    const std::string last_word = name.substr(name.rfind(' ') + 1);
    return art.has_image(last_word) ? &art.image(last_word) : nullptr;
}

void draw_speaker(Canvas& canvas, const Art& art, std::string_view speaker, Rectangle box) {
    const std::string name = shorten(speaker, (box.width - 2 * box_padding - 24) / style::letter);
    const Rectangle plate{box.x + box_padding, box.y - 18, 2 * width_of(name) + 24, 30};
    canvas.fill(plate, 0xFF2E1C36);
    canvas.outline(plate, style::brass, 2);
    style::write(canvas, art, name, plate.x + 13, plate.y + 7, style::gold);
}

void draw_portrait(Canvas& canvas, const Image& image, int x, int y) {
    const Rectangle frame{x, y, portrait_side, portrait_side};
    const ClipScope scope(canvas, frame);
    canvas.fill(frame, 0xFF3A3658);
    const int scale = image.width > Art::tile_size ? 4 : 5;
    canvas.draw(image, x + (portrait_side - image.width * scale) / 2, y + 6, {.scale = scale});
    canvas.outline(frame, 0xFF5A547E, 2);
}

void draw_options(Canvas& canvas, const Art& art, const Dialogue& dialogue, Rectangle area, std::uint64_t frame) {
    int y = area.y;
    for (std::size_t index = 0; index < dialogue.options.size(); ++index, y += option_height) {
        const bool is_selected = index == dialogue.selected;
        if (is_selected) {
            canvas.fill({area.x, y, area.width, option_height}, 0xFF342A52);
            style::write(canvas, art, "▶", area.x + (frame / 20 % 2 == 0 ? 6 : 8), y + 5, style::gold);
        }
        style::Fitted(dialogue.options[index], area.width - 32)
            .write(canvas, art, area.x + 28, y + 5, is_selected ? style::gold : style::mist);
    }
}

/// Lines are broken as for the whole text, so no word jumps as it is typed. Too many of them scroll.
void draw_typed(Canvas& canvas, const Art& art, const Dialogue& dialogue, const std::vector<std::string_view>& lines,
                Rectangle area, int scale) {
    const char* typed_end = dialogue.text.data() + std::min<std::size_t>(dialogue.shown, dialogue.text.size());
    // A character is shown only when all its bytes are.
    while (typed_end > dialogue.text.data() && (*typed_end & 0xC0) == 0x80) --typed_end;
    const int pitch = (Art::line_height + 2) * scale;
    const std::ptrdiff_t begun =
        std::ranges::count_if(lines, [&](std::string_view line) { return line.data() < typed_end; });
    int y = area.y + 2;
    for (std::ptrdiff_t index = std::max<std::ptrdiff_t>(0, begun - area.height / pitch); index < begun;
         ++index, y += pitch) {
        const std::string_view line = lines[static_cast<std::size_t>(index)];
        const bool is_narration = dialogue.speaker.empty() && dialogue.options.empty();
        style::write(canvas, art, line.substr(0, static_cast<std::size_t>(typed_end - line.data())), area.x, y,
                     is_narration ? 0xFFC4CCF0 : style::parchment, scale);
    }
}

/// At the bottom, unless it would hide whom the camera follows. Over black it is in the middle.
int top_of_box(const World& world, const Viewport& viewport, int height) {
    const Rectangle area = viewport.area;
    if (world.hud.darkness >= 1) return area.y + (area.height - height) / 2;
    const int low = area.y + area.height - height - 14;
    const int high = area.y + letterbox_height + 22;
    const Entity* followed = world.scene.find(world.camera.follows);
    const bool would_hide =
        followed != nullptr && viewport.pixel_y(followed->transform.y) > std::max(low, high + height);
    return would_hide ? std::min(high, low) : low;
}

}  // namespace

void draw_frame(Canvas& canvas, Rectangle box) {
    canvas.fill(box, style::panel);
    canvas.outline(box, style::ink, 6);
    canvas.outline({box.x + 2, box.y + 2, box.width - 4, box.height - 4}, style::brass, 2);
    canvas.outline({box.x + 6, box.y + 6, box.width - 12, box.height - 12}, 0xFF2E294C, 2);
    for (const int x : {box.x, box.x + box.width - 10}) {
        for (const int y : {box.y, box.y + box.height - 10}) {
            canvas.fill({x, y, 10, 10}, style::gold);
            canvas.fill({x + 2, y + 2, 6, 6}, style::ink);
            canvas.fill({x + 4, y + 4, 2, 2}, style::gold);
        }
    }
}

void draw_dialogue(Canvas& canvas, const Art& art, const World& world, const Dialogue& dialogue,
                   const Viewport& viewport) {
    const Rectangle area = viewport.area;
    const int width = std::min(area.width - 24, 820);
    const Image* portrait = width > 400 ? portrait_of(art, world.scene, world.dialogue->speaker) : nullptr;
    const int indent = box_padding + (portrait == nullptr ? 6 : portrait_side + 16);
    const int text_width = width - indent - box_padding - 12;
    const int menu_height = static_cast<int>(dialogue.options.size()) * option_height;

    // The box grows with its text, which is made small once the box can grow no more.
    const int most_height = std::max(area.height - 2 * box_padding - menu_height - 60, 0);
    int scale = 2;
    std::vector<std::string_view> lines = break_lines(dialogue.text, text_width / style::letter);
    if (std::ssize(lines) * (style::line + 4) > most_height) {
        scale = 1;
        lines = break_lines(dialogue.text, text_width / Art::letter_width);
    }
    const auto text_height =
        static_cast<int>(std::min<std::ptrdiff_t>(std::ssize(lines) * (Art::line_height + 2) * scale, most_height));
    const int least_height = portrait == nullptr ? 48 : portrait_side;
    const int height = std::max(text_height + menu_height + 6, least_height) + 2 * box_padding;
    const Rectangle box{area.x + (area.width - width) / 2, top_of_box(world, viewport, height), width, height};

    draw_frame(canvas, box);
    if (!dialogue.speaker.empty()) draw_speaker(canvas, art, dialogue.speaker, box);
    const ClipScope scope(canvas, box);
    const int top = box.y + box_padding;
    if (portrait != nullptr) draw_portrait(canvas, *portrait, box.x + box_padding, top);
    draw_typed(canvas, art, dialogue, lines, {box.x + indent, top + 2, text_width, text_height}, scale);
    if (dialogue.shown < dialogue.text.size()) return;
    draw_options(canvas, art, dialogue, {box.x + indent, top + text_height + 6, text_width, menu_height}, world.frame);
    if (dialogue.options.empty()) {
        const int bob = world.frame / 20 % 2 == 0 ? 0 : 2;
        style::write(canvas, art, "▼", box.x + width - 30, box.y + height - 30 + bob, style::gold);
    }
}

}  // namespace sample
