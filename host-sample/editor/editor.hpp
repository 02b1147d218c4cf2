// The scene editor.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "editor/file_commands.hpp"
#include "editor/inspector.hpp"
#include "editor/palette.hpp"
#include "editor/process_panel.hpp"
#include "play/play_screen.hpp"

namespace sample {

class Editor {
public:
    /// `on_status` gets each line that the status bar shows, which is how a recording is checked.
    Editor(PlayOptions play, std::function<void(std::string_view line)> on_status);
    Editor(const Editor&) = delete;
    Editor& operator=(const Editor&) = delete;
    ~Editor() = default;

    /// Call it once, before the rest. An empty path begins a new scene. Errors: those of the templates and the scene.
    bide::Status start(const std::string& path);

    void update(const Input& input);
    /// As PlayScreen::reload_changes, if a scene is being played.
    bide::Status reload_changes() { return playing_ ? playing_->reload_changes() : bide::Status(); }
    void draw(Canvas& canvas, const Art& art);

    /// True once the player has asked to quit, and has said what to do with unsaved edits.
    [[nodiscard]] bool has_quit() const { return has_quit_; }

private:
    void report(const std::string& line, Tone tone);
    void show_toolbar();
    void show_status_bar();
    void quit();
    void play();
    void stop();
    void run_game();

    PlayOptions play_options_;
    std::function<void(std::string_view line)> on_status_;
    std::string status_;
    Tone tone_ = Tone::plain;
    bool has_quit_ = false;

    Widgets widgets_;
    Document document_;
    SceneTools tools_{document_};
    Palette palette_{document_, tools_};
    Inspector inspector_{document_, widgets_};
    FileCommands files_;
    std::unique_ptr<PlayScreen> playing_;
    ProcessPanel processes_;
};

}  // namespace sample
