#include "editor/line_entry.hpp"

#include "view/text.hpp"

namespace sample {

std::size_t next_letter(std::string_view text, std::size_t offset) {
    std::string_view rest = text.substr(offset);
    return rest.empty() ? offset : offset + take_column(rest).size();
}

std::size_t previous_letter(std::string_view text, std::size_t offset) {
    // Back over whole characters, until one begins a column and is no mark on the one before.
    const auto step_back = [text](std::size_t place) {
        if (place > 0) --place;
        while (place > 0 && (static_cast<unsigned char>(text[place]) & 0xC0U) == 0x80) --place;
        return place;
    };
    offset = step_back(offset);
    while (offset > 0) {
        const std::size_t before = step_back(offset);
        if (next_letter(text, before) <= offset) break;
        offset = before;
    }
    return offset;
}

void LineEntry::update(const Input& input) {
    const auto move_to = [this](std::size_t offset) {
        caret = offset;
        is_all_selected = false;
    };
    const auto replace = [&](std::size_t from, std::size_t to, const std::string& with) {
        if (is_all_selected) {
            from = 0;
            to = text.size();
        }
        text.replace(from, to - from, with);
        move_to(from + with.size());
    };
    if (input.is_held("ctrl") && input.was_pressed("a")) is_all_selected = true;
    if (input.was_pressed("backspace")) replace(previous_letter(text, caret), caret, "");
    if (input.was_pressed("delete")) replace(caret, next_letter(text, caret), "");
    if (input.was_pressed("left")) move_to(is_all_selected ? 0 : previous_letter(text, caret));
    if (input.was_pressed("right")) move_to(is_all_selected ? text.size() : next_letter(text, caret));
    if (input.was_pressed("home")) move_to(0);
    if (input.was_pressed("end")) move_to(text.size());
    if (!input.typed.empty()) replace(caret, caret, input.typed);
}

}  // namespace sample
