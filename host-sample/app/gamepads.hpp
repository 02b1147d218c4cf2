// Turns every gamepad that is plugged in, now or later, into keys.
#pragma once

#include "play/input.hpp"

union SDL_Event;

namespace sample {

/// Call it once. Where SDL cannot read gamepads, there are none. `SDL_Quit` closes them.
void watch_gamepads();

/// It ignores an event that is not a gamepad's.
void take_gamepad_event(const SDL_Event& event, KeyState& keys, Input& input);

}  // namespace sample
