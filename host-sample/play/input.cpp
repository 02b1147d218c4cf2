#include "play/input.hpp"

#include <array>
#include <utility>

namespace sample {

bool is_key_name(std::string_view name) {
    constexpr std::string_view characters = "abcdefghijklmnopqrstuvwxyz0123456789-=[];',./`";
    constexpr auto words = std::to_array<std::string_view>(
        {"left", "right",  "up",       "down", "space", "enter", "escape", "tab",    "backspace", "delete", "home",
         "end",  "pageup", "pagedown", "ctrl", "shift", "alt",   "mouse",  "mouse2", "f1",        "f2",     "f3",
         "f4",   "f5",     "f6",       "f7",   "f8",    "f9",    "f10",    "f11",    "f12"});
    if (name.size() == 1) return characters.find(name) != std::string_view::npos;
    return std::ranges::find(words, name) != words.end();
}

void KeyState::change(Input& input, const std::string& key, bool is_down) {
    if (!is_key_name(key)) return;
    std::erase(held_, key);
    if (!is_down) return;
    held_.push_back(key);
    if (!input.was_pressed(key)) input.pressed.push_back(key);
    // Ctrl may be up again before the frame ends, and must still count with this key.
    note_held(input);
}

void KeyState::note_held(Input& input) const {
    for (const std::string& key : held_) {
        if (!input.is_held(key)) input.held.push_back(key);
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
    for (const auto& [key, button] : bindings) {
        if (input.is_held(key)) buttons |= bit_of(button);
    }
    return buttons;
}

}  // namespace sample
