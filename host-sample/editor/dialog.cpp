#include "editor/dialog.hpp"

#include <algorithm>

namespace sample {

std::optional<Answer> Dialog::update(Widgets& widgets) {
    constexpr int width = 440;
    constexpr int padding = 14;
    constexpr int inner_width = width - 2 * padding;
    constexpr int line_height = 12;
    constexpr int list_height = 8 * theme::row_height;
    constexpr int control_height = 20;
    constexpr std::size_t most_lines = 16;

    std::vector<std::string> lines = wrap(text, inner_width / Art::letter_width);
    lines.resize(std::min(lines.size(), most_lines));
    const int height = theme::heading_height + 3 * padding + static_cast<int>(lines.size()) * line_height +
                       control_height + (entry ? list_height + control_height + 2 * theme::margin : 0);
    const Rectangle box{(Canvas::width - width) / 2, (Canvas::height - height) / 2, width, height};
    widgets.fill(Canvas::whole, 0x98000000);
    const int left = box.x + padding;
    int y = widgets.panel(box, title).y + padding;
    widgets.outline(box, theme::disabled);
    for (const std::string& line : lines) {
        widgets.label({left, y, inner_width, line_height}, line);
        y += line_height;
    }

    std::optional<Answer> given;
    if (entry) {
        entry->update(widgets.input());
        if (list_choices(widgets, {left, y + theme::margin, inner_width, list_height})) given = answers.front();
        widgets.entry({left, y + list_height + 2 * theme::margin, inner_width, control_height}, *entry);
    }

    constexpr int button_width = 104;
    int x = left + inner_width + theme::margin - static_cast<int>(answers.size()) * (button_width + theme::margin);
    for (const Answer& answer : answers) {
        const Rectangle area{x, box.y + height - padding - control_height, button_width, control_height};
        if (widgets.button(area, answer.label, {.is_chosen = answer.key == "enter"}) || widgets.plain_key(answer.key))
            given = answer;
        x += button_width + theme::margin;
    }
    if (widgets.plain_key("escape")) given = answers.back();
    return given;
}

bool Dialog::list_choices(Widgets& widgets, Rectangle area) {
    const int step = int{widgets.plain_key("down")} - int{widgets.plain_key("up")};
    if (step != 0 && !choices.empty()) {
        const auto found = std::ranges::find(choices, entry->text);
        const int wanted = found == choices.end() ? 0 : static_cast<int>(found - choices.begin()) + step;
        const int index = std::clamp(wanted, 0, static_cast<int>(choices.size()) - 1);
        entry = LineEntry{choices[static_cast<std::size_t>(index)]};
        scroll.offset = index * theme::row_height - area.height / 2;
    }
    bool is_confirmed = false;
    widgets.fill(area, theme::well);
    Rectangle row{area.x, widgets.begin_scroll(area, scroll), area.width, theme::row_height};
    for (const std::string& choice : choices) {
        if (widgets.row(row, choice == entry->text)) {
            is_confirmed = choice == entry->text;
            entry = LineEntry{choice};
        }
        widgets.label({row.x + 4, row.y, row.width - 12, row.height}, choice);
        row.y += row.height;
    }
    widgets.end_scroll(scroll, row.y);
    return is_confirmed;
}

}  // namespace sample
