// What the player did in one frame, from a window or from a recording.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "engine/world.hpp"

namespace sample {

/// Keys have lower-case names: `a`, `1`, `left`, `space`, `enter`, `escape`, `tab`, `backspace`, `delete`, `f5`,
/// `ctrl`, `shift`. The mouse's buttons are the keys `mouse` and `mouse2`, and a gamepad presses keys too.
///
/// A key is named by its label. But walking goes by place, so where a layout moves W, A, S or D, the name is
/// `LABEL@PLACE`, with the place as a US keyboard labels it. On a French one, `z@w` walks up, and `w@z` does not.
struct Input {
    std::vector<std::string> held;     ///< With those that were pressed and released within the frame.
    std::vector<std::string> pressed;  ///< Those that went down in this frame, or repeated.
    std::string typed;                 ///< UTF-8.
    int mouse_x = 0;                   ///< In the canvas's pixels.
    int mouse_y = 0;
    int wheel = 0;  ///< Above zero is away from the player.
    bool wants_to_quit = false;

    bool operator==(const Input&) const = default;

    /// By the whole name, so that a key that walks does nothing else in the game.
    [[nodiscard]] bool is_held(std::string_view key) const { return std::ranges::find(held, key) != held.end(); }
    /// By the whole name or by the label, which is what a shortcut goes by.
    [[nodiscard]] bool was_pressed(std::string_view key) const;
};

bool is_key_name(std::string_view name);
std::string key_name(const std::string& label, const std::string& place);

/// Something that a finger presses.
struct Control {
    static constexpr int keyboard = -1;
    static constexpr int mouse = -2;

    int device = keyboard;  ///< Or a gamepad's number.
    int number = 0;

    bool operator==(const Control&) const = default;
};

/// Turns keys that go down and up at any moment into the Input of each frame.
class KeyState {
public:
    /// A key is held until every control that pressed it has let go, and a control holds one key at most.
    /// A key with no name is ignored.
    void change(Input& input, const std::string& key, bool is_down, Control control);
    void release_device(int device);
    [[nodiscard]] bool is_holding(Control control, std::string_view key) const;
    /// Call it at the end of each frame.
    void note_held(Input& input) const;

private:
    struct Hold {
        Control control;
        std::string key;
    };

    std::vector<Hold> held_;
};

/// Arrows or the keys at the places of WASD move; `space` or `z` attacks; `e`, `x` or `enter` uses; `g` or `c` is the
/// ghost; `tab` skips.
Buttons buttons_of(const Input& input);

/// On some layouts, such as Colemak, R walks.
inline constexpr auto rewind_keys = std::to_array<std::string_view>({"r", "pageup"});

}  // namespace sample
