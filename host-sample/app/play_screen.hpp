// A Game as the player meets it: its keys, and the messages over it. The editor's play mode is one too.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "app/input.hpp"
#include "engine/game.hpp"
#include "view/art.hpp"

namespace sample {

struct PlayOptions {
    GameOptions game;       ///< Its `on_error` also hears of each error that is shown.
    std::string save_file;  ///< For F5 and F9.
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
    void draw(Canvas& canvas, const Art& art, Rectangle area = Canvas::whole) const;

    [[nodiscard]] Game& game() { return game_; }

private:
    Game game_;
};

}  // namespace sample
