// The scene editor.
#pragma once

#include <functional>
#include <string>

#include "app/play_screen.hpp"

namespace sample {

class Editor {
public:
    /// `on_status` gets each line that the status bar shows, which is how a recording is checked.
    Editor(PlayOptions play, std::function<void(std::string_view line)> on_status);

    /// Call it once, before the rest. An empty path begins a new scene. Errors: those of the templates and the scene.
    bide::Status start(const std::string& path);

    void update(const Input& input);
    void draw(Canvas& canvas, const Art& art);

    /// True once the player has asked to quit, and has said what to do with unsaved edits.
    [[nodiscard]] bool has_quit() const;
};

}  // namespace sample
