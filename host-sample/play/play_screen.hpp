// A Game as the player meets it: its keys, and the messages over it. The editor's play mode is one too.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/game.hpp"
#include "play/input.hpp"
#include "play/languages.hpp"
#include "play/save_slots.hpp"
#include "play/settings.hpp"
#include "view/art.hpp"

namespace sample {

struct PlayOptions {
    GameOptions game;       ///< Its `on_error` also hears of each error that is shown.
    std::string save_file;  ///< As SaveSlots takes it.
    std::string language;   ///< From `find_language`, in place of the player's setting.
    /// Escape is then the editor's, and a save is written before the editor can look at any file.
    bool is_in_editor = false;
    std::function<void(std::string_view sound, double volume)> on_sound;
};

/// F5 saves, F9 loads, holding R rewinds, and Escape opens the menu. A script that is saved is reloaded, and errors
/// show on the screen.
class PlayScreen : Shell {
public:
    explicit PlayScreen(PlayOptions options);
    PlayScreen(const PlayScreen&) = delete;
    PlayScreen& operator=(const PlayScreen&) = delete;
    ~PlayScreen() override { finish_saving(); }

    /// As Game::start. The other calls need one that has succeeded.
    bide::Status start(const std::string& room, std::optional<Scene> scene = std::nullopt);

    /// Fails only as Game::frame does.
    bide::Status update(const Input& input);
    /// Reloads the scripts if a file has changed, as `update` does now and then. It also shows its error.
    bide::Status reload_changes();
    void draw(Canvas& canvas, const Art& art, Rectangle area = Canvas::whole) const;

    /// Waits until a save that is under way is written.
    void finish_saving();
    [[nodiscard]] bool has_quit() const { return has_quit_; }

    [[nodiscard]] Game& game() { return game_; }
    /// Those on the screen, oldest first. Backspace clears them, and so does a reload that succeeds.
    [[nodiscard]] const std::vector<std::string>& errors() const { return errors_; }

private:
    [[nodiscard]] SlotSummary summary_of(std::size_t slot) const override { return slots_.summary_of(slot); }
    void ask_to_save(std::size_t slot) override { slot_to_save_ = slot; }
    void ask_to_load(std::size_t slot) override { slot_to_load_ = slot; }
    void ask_to_quit() override { has_quit_ = true; }
    [[nodiscard]] std::map<std::string, std::string> languages() const override;
    void set_language(const std::string& tag) override;
    [[nodiscard]] double volume() const override { return settings_.volume; }
    void set_volume(double volume) override;

    GameOptions game_options();
    void speak(const std::string& language);
    void keep_settings();
    bide::Status play_frame(const Input& input);
    void save(std::size_t slot);
    void go_on_saving(bool must_finish);
    bool load(std::size_t slot);
    void play(std::string_view sound) const;
    /// Takes the source words, which `notices_` translates.
    void notify(std::string words, std::string detail = "");
    void show(const bide::Error& error);
    void draw_errors(Canvas& canvas, const Art& art, Rectangle area) const;

    PlayOptions options_;
    std::string scripts_folder_;
    bool has_menus_;
    SaveSlots slots_;
    Settings settings_;
    std::string language_;
    Notices notices_;
    std::optional<std::size_t> slot_to_save_;
    std::optional<std::size_t> slot_to_load_;
    std::optional<std::size_t> slot_of_snapshot_;  ///< While that is being taken.
    Buttons spent_buttons_ = 0;                    ///< Still held from a menu, so not for the game that it loaded.
    bool has_quit_ = false;
    std::vector<std::string> errors_;
    std::string notice_;
    std::string notice_detail_;
    int notice_frames_ = 0;
    int frames_since_poll_ = 0;
    bool is_rewinding_ = false;
    Game game_;
};

}  // namespace sample
