#include "app/keyboard.hpp"

#include <SDL_keyboard.h>

#include "play/input.hpp"
#include "scene/text.hpp"

namespace sample {

namespace {

std::string label_of(SDL_Keycode key) {
    switch (key) {
        case SDLK_RETURN:
        case SDLK_KP_ENTER: return "enter";
        case SDLK_LCTRL:
        case SDLK_RCTRL:
        case SDLK_LGUI:
        case SDLK_RGUI: return "ctrl";
        case SDLK_LSHIFT:
        case SDLK_RSHIFT: return "shift";
        case SDLK_LALT: return "alt";
        default: return in_lower_case(SDL_GetKeyName(key));
    }
}

}  // namespace

std::string name_of_key(const SDL_Keysym& key) {
    const std::string label = label_of(key.sym);
    const std::string place = in_lower_case(SDL_GetScancodeName(key.scancode));
    // A Russian or Greek keyboard has no Latin letters, but its keys are printed with those of the US one as well.
    const bool is_at_a_letter = key.scancode >= SDL_SCANCODE_A && key.scancode <= SDL_SCANCODE_Z;
    return key_name(is_at_a_letter && !is_key_name(label) ? place : label, place);
}

}  // namespace sample
