// All that needs SDL: the window with its input and sound, PNG files, and the player's folder.
#pragma once

#include <bide/error.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "app/speaker.hpp"
#include "play/input.hpp"
#include "view/canvas.hpp"

struct SDL_Window;
struct SDL_Renderer;
struct SDL_Texture;

namespace sample {

class Window {
public:
    Window() = default;
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window();

    /// Call it once, before the rest. Errors: `window`.
    bide::Status open(const std::string& title);

    /// What the player has done since the last call.
    Input poll();
    void show(const Canvas& canvas);
    /// For a game that stands still. It keeps the input for `poll`, and gives false if the player wants to quit.
    bool keep_alive(const Canvas& canvas);
    /// Starts one of the sounds of sound/sounds.hpp, at a volume from 0 to 1. It needs no set-up but `open`, and does
    /// nothing if there is no audio device.
    void play(std::string_view sound, double volume);

private:
    /// Where the canvas goes: at a whole-number scale, unless the window is smaller than it.
    [[nodiscard]] Rectangle picture() const;

    SDL_Window* window_ = nullptr;
    SDL_Renderer* renderer_ = nullptr;
    SDL_Texture* texture_ = nullptr;
    KeyState keys_;
    std::optional<Speaker> speaker_;
};

/// It needs no display. Errors: `file`.
bide::Status write_png(const Canvas& canvas, const std::string& path);

/// In the system's folder for such things, which this makes. Empty if there is none.
std::string default_save_file();

}  // namespace sample
