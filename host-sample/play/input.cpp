#include "play/input.hpp"

#include <array>
#include <utility>

namespace sample {

namespace {

bool is_plain_key_name(std::string_view name) {
    constexpr std::string_view characters = "abcdefghijklmnopqrstuvwxyz0123456789-=[];',./`";
    constexpr auto words = std::to_array<std::string_view>(
        {"left", "right",  "up",       "down", "space", "enter", "escape", "tab",    "backspace", "delete", "home",
         "end",  "pageup", "pagedown", "ctrl", "shift", "alt",   "mouse",  "mouse2", "f1",        "f2",     "f3",
         "f4",   "f5",     "f6",       "f7",   "f8",    "f9",    "f10",    "f11",    "f12"});
    if (name.size() == 1) return characters.find(name) != std::string_view::npos;
    return std::ranges::find(words, name) != words.end();
}

bool is_walking_letter(std::string_view key) { return key == "w" || key == "a" || key == "s" || key == "d"; }

std::string_view label_in(std::string_view name) { return name.substr(0, name.find('@')); }

std::string_view place_in(std::string_view name) {
    const std::size_t sign = name.find('@');
    return sign == std::string_view::npos ? name : name.substr(sign + 1);
}

}  // namespace

bool Input::was_pressed(std::string_view key) const {
    return std::ranges::any_of(pressed, [&](const std::string& name) { return name == key || label_in(name) == key; });
}

bool is_key_name(std::string_view name) {
    return is_plain_key_name(label_in(name)) && is_plain_key_name(place_in(name));
}

std::string key_name(const std::string& label, const std::string& place) {
    const bool has_moved = label != place && (is_walking_letter(label) || is_walking_letter(place));
    return has_moved && is_plain_key_name(place) ? label + "@" + place : label;
}

void KeyState::change(Input& input, const std::string& key, bool is_down, Control control) {
    // It may hold another key: a stick has flipped, or the layout has changed.
    std::erase_if(held_, [&](const Hold& hold) { return hold.control == control; });
    if (!is_down || !is_key_name(key)) return;
    held_.push_back({control, key});
    if (!input.was_pressed(key)) input.pressed.push_back(key);
    // Ctrl may be up again before the frame ends, and must still count with this key.
    note_held(input);
}

void KeyState::release_device(int device) {
    std::erase_if(held_, [&](const Hold& hold) { return hold.control.device == device; });
}

bool KeyState::is_holding(Control control, std::string_view key) const {
    return std::ranges::any_of(held_, [&](const Hold& hold) { return hold.control == control && hold.key == key; });
}

void KeyState::note_held(Input& input) const {
    for (const Hold& hold : held_) {
        if (!input.is_held(hold.key)) input.held.push_back(hold.key);
    }
}

Buttons buttons_of(const Input& input) {
    using enum Button;
    constexpr auto bindings = std::to_array<std::pair<std::string_view, Button>>({{"left", left},
                                                                                  {"a", left},
                                                                                  {"right", right},
                                                                                  {"d", right},
                                                                                  {"up", up},
                                                                                  {"w", up},
                                                                                  {"down", down},
                                                                                  {"s", down},
                                                                                  {"space", attack},
                                                                                  {"z", attack},
                                                                                  {"e", use},
                                                                                  {"x", use},
                                                                                  {"enter", use},
                                                                                  {"g", ghost},
                                                                                  {"c", ghost},
                                                                                  {"tab", skip}});
    Buttons buttons = 0;
    for (const std::string_view name : input.held) {
        const std::string_view meant = is_walking_letter(place_in(name)) ? place_in(name) : name;
        for (const auto& [key, button] : bindings) {
            if (key == meant) buttons |= bit_of(button);
        }
    }
    return buttons;
}

}  // namespace sample
