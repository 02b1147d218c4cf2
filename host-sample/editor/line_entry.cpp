#include "editor/line_entry.hpp"

namespace sample {

namespace {

bool continues_a_letter(std::string_view text, std::size_t offset) {
    return offset < text.size() && (static_cast<unsigned char>(text[offset]) & 0xC0U) == 0x80;
}

}  // namespace

std::size_t next_letter(std::string_view text, std::size_t offset) {
    if (offset < text.size()) ++offset;
    while (continues_a_letter(text, offset)) ++offset;
    return offset;
}

std::size_t previous_letter(std::string_view text, std::size_t offset) {
    if (offset > 0) --offset;
    while (offset > 0 && continues_a_letter(text, offset)) --offset;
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
