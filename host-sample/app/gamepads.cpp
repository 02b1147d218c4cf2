#include "app/gamepads.hpp"

#define SDL_MAIN_HANDLED
#include <SDL.h>

#include <array>
#include <cstdlib>
#include <string>

namespace sample {

namespace {

struct PadButton {
    SDL_GameControllerButton button;
    const char* key;
};

constexpr auto pad_buttons = std::to_array<PadButton>({
    {SDL_CONTROLLER_BUTTON_DPAD_LEFT, "left"},
    {SDL_CONTROLLER_BUTTON_DPAD_RIGHT, "right"},
    {SDL_CONTROLLER_BUTTON_DPAD_UP, "up"},
    {SDL_CONTROLLER_BUTTON_DPAD_DOWN, "down"},
    {SDL_CONTROLLER_BUTTON_A, "enter"},
    {SDL_CONTROLLER_BUTTON_X, "space"},
    {SDL_CONTROLLER_BUTTON_B, "g"},
    {SDL_CONTROLLER_BUTTON_Y, "tab"},
    {SDL_CONTROLLER_BUTTON_START, "escape"},
    {SDL_CONTROLLER_BUTTON_LEFTSHOULDER, "r"},
    {SDL_CONTROLLER_BUTTON_RIGHTSHOULDER, "r"},
});

// They differ so that a stick that trembles at the edge does not press again and again.
constexpr int tilt_that_presses = SDL_JOYSTICK_AXIS_MAX * 40 / 100;
constexpr int tilt_that_releases = SDL_JOYSTICK_AXIS_MAX * 30 / 100;

void take_button(const SDL_ControllerButtonEvent& event, KeyState& keys, Input& input) {
    for (const PadButton& button : pad_buttons) {
        if (button.button == event.button)
            keys.change(input, button.key, event.state == SDL_PRESSED, {event.which, event.button});
    }
}

void take_tilt(const SDL_ControllerAxisEvent& event, KeyState& keys, Input& input) {
    std::string key;
    if (event.axis == SDL_CONTROLLER_AXIS_LEFTX) key = event.value < 0 ? "left" : "right";
    if (event.axis == SDL_CONTROLLER_AXIS_LEFTY) key = event.value < 0 ? "up" : "down";
    const Control axis{event.which, SDL_CONTROLLER_BUTTON_MAX + event.axis};
    const bool was_down = keys.is_holding(axis, key);
    const bool is_down = std::abs(event.value) > (was_down ? tilt_that_releases : tilt_that_presses);
    if (!was_down || !is_down) keys.change(input, key, is_down, axis);
}

}  // namespace

// SDL then announces those that are already plugged in.
void watch_gamepads() { SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER); }

void take_gamepad_event(const SDL_Event& event, KeyState& keys, Input& input) {
    switch (event.type) {
        case SDL_CONTROLLERDEVICEADDED: SDL_GameControllerOpen(event.cdevice.which); break;
        case SDL_CONTROLLERDEVICEREMOVED:
            keys.release_device(event.cdevice.which);
            SDL_GameControllerClose(SDL_GameControllerFromInstanceID(event.cdevice.which));
            break;
        case SDL_CONTROLLERBUTTONDOWN:
        case SDL_CONTROLLERBUTTONUP: take_button(event.cbutton, keys, input); break;
        case SDL_CONTROLLERAXISMOTION: take_tilt(event.caxis, keys, input); break;
        default: break;
    }
}

}  // namespace sample
