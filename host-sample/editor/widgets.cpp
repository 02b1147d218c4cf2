#include "editor/widgets.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace sample {

namespace {

constexpr int scroll_bar_width = 6;
constexpr int wheel_step = 3 * theme::row_height;

std::string cut_to_fit(std::string_view text, int width) {
    if (width_of(text) <= width) return std::string(text);
    std::size_t end = 0;
    for (int column = 2; column < width / Art::letter_width; ++column) end = next_letter(text, end);
    return std::string(text.substr(0, end)) + "..";
}

Image shrunk_to_fit(const Image& image, int side) {
    const int step = (std::max({image.width, image.height, 1}) + side - 1) / side;
    Image small{image.width / step, image.height / step, {}};
    for (int y = 0; y < small.height; ++y) {
        for (int x = 0; x < small.width; ++x) {
            const int index = (y * image.width + x) * step;
            small.pixels.push_back(image.pixels[static_cast<std::size_t>(index)]);
        }
    }
    return small;
}

}  // namespace

void draw_marker(Canvas& canvas, int centre_x, int centre_y, int radius) {
    for (int y = -radius; y <= radius; ++y) {
        const int half = radius - std::abs(y);
        canvas.fill({centre_x - half, centre_y + y, 2 * half + 1, 1}, theme::accent);
        if (half > 1) canvas.fill({centre_x - half + 2, centre_y + y, 2 * half - 3, 1}, theme::chosen);
    }
}

void Widgets::begin_frame(const Input& input) {
    input_ = input;
    strokes_.clear();
    tip_.clear();
    tabbed_from_.clear();
    focuses_next_ = false;
    is_listening = true;
    if (!input_.is_held("mouse")) dragged_scroll_ = nullptr;
    if (focus_) type_in_field();
}

void Widgets::type_in_field() {
    focus_->line.update(input_);
    const bool is_command = input_.is_held("ctrl") && std::ranges::any_of(input_.pressed, [](const std::string& key) {
                                return key == "s" || key == "o" || key == "n" || key == "p" || key == "q";
                            });
    const bool leaves = is_command || input_.wants_to_quit || (input_.was_pressed("mouse") && !is_over(focus_->area));
    const bool tabs = input_.was_pressed("tab");
    if (input_.was_pressed("escape")) {
        focus_.reset();
    } else if (leaves || tabs || input_.was_pressed("enter")) {
        if (focus_->line.text == focus_->original || focus_->accept(focus_->line.text)) {
            if (tabs) tabbed_from_ = focus_->id;
            focus_.reset();
            if (leaves) return;
        } else if (leaves) {
            // The click or command is dropped too, so that its report does not hide the reason.
            focus_.reset();
            input_.pressed.clear();
        } else {
            focus_->was_refused = true;
            focus_->line.is_all_selected = true;
        }
    }
    std::erase_if(input_.pressed, [](const std::string& key) { return !key.starts_with("mouse"); });
}

void Widgets::draw(Canvas& canvas, const Art& art) const {
    for (const Stroke& stroke : strokes_) {
        canvas.clip = stroke.clip;
        stroke.painter(canvas, art);
    }
    canvas.clip = Canvas::whole;
    if (tip_.empty()) return;
    const int width = width_of(tip_) + 12;
    const Rectangle box{std::min(tip_owner_.x, Canvas::width - width), tip_owner_.y + tip_owner_.height + 6, width, 18};
    canvas.fill(box, theme::well);
    canvas.outline(box, theme::disabled);
    art.write(canvas, tip_, box.x + 6, box.y + 4, theme::text);
}

bool Widgets::shortcut(std::string_view key) const {
    return is_listening && input_.is_held("ctrl") && input_.was_pressed(key);
}

bool Widgets::plain_key(std::string_view key) const {
    return is_listening && !input_.is_held("ctrl") && input_.was_pressed(key);
}

bool Widgets::is_over(Rectangle area) const {
    return is_listening && area.contains(input_.mouse_x, input_.mouse_y) &&
           clip_.contains(input_.mouse_x, input_.mouse_y);
}

void Widgets::paint(Painter painter) { strokes_.push_back({clip_, std::move(painter)}); }

void Widgets::fill(Rectangle area, Colour colour) {
    paint([=](Canvas& canvas, const Art&) { canvas.fill(area, colour); });
}

void Widgets::outline(Rectangle area, Colour colour) {
    paint([=](Canvas& canvas, const Art&) { canvas.outline(area, colour); });
}

void Widgets::label(Rectangle area, std::string_view text, Colour colour) {
    paint([area, colour, shown = cut_to_fit(text, area.width)](Canvas& canvas, const Art& art) {
        art.write(canvas, shown, area.x, area.y + (area.height - Art::line_height + 1) / 2 + 1, colour);
    });
}

void Widgets::picture(Rectangle area, const std::string& image) {
    paint([area, image](Canvas& canvas, const Art& art) {
        if (image.empty()) return draw_marker(canvas, area.x + area.width / 2, area.y + area.height / 2, 5);
        const Image small = shrunk_to_fit(art.image(image), area.height);
        canvas.draw(small, area.x + (area.width - small.width) / 2, area.y + (area.height - small.height) / 2);
    });
}

Rectangle Widgets::panel(Rectangle area, std::string_view heading, std::string_view note) {
    fill(area, theme::panel);
    fill({area.x, area.y, area.width, theme::heading_height}, theme::bar);
    fill({area.x, area.y, area.width, 1}, theme::backdrop);
    label({area.x + theme::margin, area.y + 1, area.width, theme::heading_height}, heading);
    const int width = std::min(width_of(note), area.width - width_of(heading) - 3 * theme::margin);
    label({area.x + area.width - theme::margin - width, area.y + 1, width, theme::heading_height}, note, theme::faint);
    return {area.x, area.y + theme::heading_height, area.width, area.height - theme::heading_height};
}

bool Widgets::button(Rectangle area, std::string_view text, const ButtonStyle& style) {
    fill(area, style.is_chosen ? theme::chosen : style.is_enabled ? theme::control : theme::panel);
    fill({area.x, area.y + area.height - 1, area.width, 1}, theme::well);
    if (is_over(area)) {
        if (style.is_enabled) fill(area, theme::hover);
        tip_ = style.tip;
        tip_owner_ = area;
    }
    label({area.x + (area.width - width_of(text) + 1) / 2, area.y, area.width, area.height}, text,
          style.is_enabled || style.is_chosen ? theme::text : theme::disabled);
    return style.is_enabled && was_clicked(area);
}

bool Widgets::row(Rectangle area, bool is_chosen) {
    area.width -= scroll_bar_width;
    if (is_chosen) fill(area, theme::chosen);
    if (is_over(area)) fill(area, theme::hover);
    return was_clicked(area);
}

bool Widgets::checkbox(Rectangle area, std::optional<bool> value) {
    const Rectangle box{area.x, area.y, area.height, area.height};
    fill(box, theme::well);
    outline(box, is_over(box) ? theme::faint : theme::control);
    if (!value) fill({box.x + 3, box.y + box.height / 2 - 1, box.width - 6, 2}, theme::faint);
    if (value.value_or(false)) fill({box.x + 3, box.y + 3, box.width - 6, box.height - 6}, theme::accent);
    return was_clicked(box);
}

void Widgets::field(Rectangle area, const std::string& id, const std::string& text, const Accept& accept,
                    std::string_view placeholder) {
    const bool is_next = std::exchange(focuses_next_, id == tabbed_from_);
    if (!focus_ && (is_next || was_clicked(area))) focus_ = Focus{id, area, text, {text}, accept};
    if (focus_ && focus_->id == id) {
        focus_->area = area.y >= clip_.y ? area : Rectangle();
        return entry(area, focus_->line, focus_->was_refused ? theme::red : theme::accent);
    }
    fill(area, theme::well);
    if (is_over(area)) outline(area, theme::disabled);
    label({area.x + 4, area.y, area.width - 6, area.height}, text.empty() ? placeholder : text,
          text.empty() ? theme::disabled : theme::text);
}

void Widgets::entry(Rectangle area, const LineEntry& line, Colour border) {
    const Rectangle inside{area.x + 4, area.y + 2, area.width - 8, area.height - 4};
    const int columns = inside.width / Art::letter_width;
    std::size_t first = line.caret;
    for (int column = 0; column < columns; ++column) first = previous_letter(line.text, first);
    std::size_t end = first;
    for (int column = 0; column < columns; ++column) end = next_letter(line.text, end);
    const std::string shown = line.text.substr(first, end - first);
    fill(area, theme::well);
    outline(area, border);
    if (line.is_all_selected) fill({inside.x, inside.y, width_of(shown), inside.height}, theme::chosen);
    label(inside, shown);
    fill({inside.x + width_of(shown.substr(0, line.caret - first)), inside.y, 1, inside.height}, theme::text);
}

int Widgets::begin_scroll(Rectangle area, Scroll& scroll) {
    clip_ = area;
    if (is_over(area)) scroll.offset -= std::clamp(input_.wheel, -1000, 1000) * wheel_step;
    if (was_clicked({area.x + area.width - scroll_bar_width, area.y, scroll_bar_width, area.height}))
        dragged_scroll_ = &scroll;
    if (dragged_scroll_ == &scroll) {
        const double share = std::clamp(1.0 * (input_.mouse_y - area.y) / area.height, 0.0, 1.0);
        scroll.offset = static_cast<int>(share * scroll.content_height) - area.height / 2;
    }
    scroll.offset = std::clamp(scroll.offset, 0, std::max(scroll.content_height - area.height, 0));
    return area.y - scroll.offset;
}

void Widgets::end_scroll(Scroll& scroll, int bottom) {
    scroll.content_height = bottom - clip_.y + scroll.offset;
    if (const int hidden = scroll.content_height - clip_.height; hidden > 0) {
        const int length = std::max(clip_.height * clip_.height / scroll.content_height, 16);
        const int top = clip_.y + (clip_.height - length) * std::min(scroll.offset, hidden) / hidden;
        const int left = clip_.x + clip_.width - scroll_bar_width;
        fill({left, clip_.y, scroll_bar_width, clip_.height}, theme::well);
        fill({left + 1, top, scroll_bar_width - 2, length}, theme::disabled);
    }
    clip_ = Canvas::whole;
}

}  // namespace sample
