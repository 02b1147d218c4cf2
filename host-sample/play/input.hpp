// What the player did in one frame, from a window or from a recording.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "engine/world.hpp"

namespace sample {

/// Keys have lower-case names: `a`, `1`, `left`, `space`, `enter`, `escape`, `tab`, `backspace`, `delete`, `f5`,
/// `ctrl`, `shift`. The mouse's buttons are the keys `mouse` and `mouse2`.
struct Input {
    std::vector<std::string> held;     ///< With those that were pressed and released within the frame.
    std::vector<std::string> pressed;  ///< Those that went down in this frame, or repeated.
    std::string typed;                 ///< UTF-8.
    int mouse_x = 0;                   ///< In the canvas's pixels.
    int mouse_y = 0;
    int wheel = 0;  ///< Above zero is away from the player.
    bool wants_to_quit = false;

    bool operator==(const Input&) const = default;

    [[nodiscard]] bool is_held(std::string_view key) const { return std::ranges::find(held, key) != held.end(); }
    [[nodiscard]] bool was_pressed(std::string_view key) const {
        return std::ranges::find(pressed, key) != pressed.end();
    }
};

bool is_key_name(std::string_view name);

/// Turns keys that go down and up at any moment into the Input of each frame.
class KeyState {
public:
    /// A key with no name is ignored.
    void change(Input& input, const std::string& key, bool is_down);
    /// Call it at the end of each frame.
    void note_held(Input& input) const;

private:
    std::vector<std::string> held_;
};

/// Arrows or WASD move; `space` or `z` attacks; `e`, `x` or `enter` uses; `g` or `c` is the ghost; `tab` skips.
Buttons buttons_of(const Input& input);

}  // namespace sample
