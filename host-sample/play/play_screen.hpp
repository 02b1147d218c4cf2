// A Game as the player meets it: its keys, and the messages over it. The editor's play mode is one too.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/game.hpp"
#include "play/input.hpp"
#include "view/art.hpp"

namespace sample {

struct PlayOptions {
    GameOptions game;       ///< Its `on_error` also hears of each error that is shown.
    std::string save_file;  ///< For F5 and F9. With none, the save is kept in memory.
};

/// F5 saves, F9 loads, and holding R rewinds. A script that is saved is reloaded, and errors show on the screen.
class PlayScreen {
public:
    explicit PlayScreen(PlayOptions options);
    PlayScreen(const PlayScreen&) = delete;
    PlayScreen& operator=(const PlayScreen&) = delete;
    ~PlayScreen() = default;

    /// As Game::start. The other calls need one that has succeeded.
    bide::Status start(const std::string& room, std::optional<Scene> scene = std::nullopt);

    /// Fails only as Game::frame does.
    bide::Status update(const Input& input);
    /// Reloads the scripts if a file has changed, as `update` does now and then. It also shows its error.
    bide::Status reload_changes();
    void draw(Canvas& canvas, const Art& art, Rectangle area = Canvas::whole) const;

    [[nodiscard]] Game& game() { return game_; }
    /// Those on the screen, oldest first. Backspace clears them, and so does a reload that succeeds.
    [[nodiscard]] const std::vector<std::string>& errors() const { return errors_; }

private:
    void save();
    void load();
    void notify(std::string text);
    void show(const bide::Error& error);
    void draw_errors(Canvas& canvas, const Art& art, Rectangle area) const;

    PlayOptions options_;
    std::vector<std::uint8_t> save_in_memory_;
    std::vector<std::string> errors_;
    std::string notice_;
    int notice_frames_ = 0;
    int frames_since_poll_ = 0;
    bool is_rewinding_ = false;
    Game game_;
};

}  // namespace sample
