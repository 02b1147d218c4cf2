// A game from its start to its end: the running Session, and saving, loading, rewinding and reloading it.
#pragma once

#include <bide/bide.hpp>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/session.hpp"

namespace sample {

struct GameOptions {
    std::string data;  ///< The folder that holds `scripts` and `scenes`.
    unsigned threads = 1;
    bool stress = false;  ///< Saves, destroys and loads everything after each frame.
    int rewind_frames = 10 * frames_in_a_second;
    std::function<void(std::string_view line)> on_story{};
    /// Gets each script error, and each failure of a frame's queued work. The game goes on.
    std::function<void(const bide::Error& error)> on_error{};
    bide::Trace* trace = nullptr;
    const bide_compiled* compiled = nullptr;    ///< What `bide native` made of the scripts.
    bide::DebugServer* debug_server = nullptr;  ///< Is handed each new VM.
    /// Gets each line of dialogue, option and answer.
    std::function<void(std::string_view line)> on_line{};
    std::function<void(std::string_view sound)> on_sound{};
    Shell* shell = nullptr;  ///< Without one there are no menus.
};

/// Every call that fails leaves the running game as it was.
class Game {
public:
    explicit Game(GameOptions options);

    /// Begins a new game in the room of that name. `scene` takes the place of the room's file for as long as this game
    /// lasts. Nothing else may be called until one start has succeeded.
    bide::Status start(const std::string& room, std::optional<Scene> scene = std::nullopt);

    /// Fails only under `stress`.
    bide::Status frame(Buttons held);

    /// Puts the title screen over the game.
    void show_title();
    [[nodiscard]] bool is_paused() const { return session_->is_paused(); }

    /// Also of what is on the screen. It may be called before `start`. No save holds it.
    bide::Status set_language(const std::string& tag);
    [[nodiscard]] Captions captions() const { return session_->texts.translate(session_->world); }

    bide::Result<std::vector<std::uint8_t>> save();
    /// A save in slices, of this moment whatever happens next. One is under way at a time.
    bide::Status begin_snapshot();
    /// As Vm::snapshot_while.
    bide::Result<std::optional<bide::Snapshot>> snapshot_while(const std::function<bool()>& has_time);
    /// A menu that was up when the save was made is closed.
    bide::Status load(std::span<const std::uint8_t> bytes);

    /// Goes back that many frames, or as far as it can. Errors: `index` if it cannot go back at all.
    bide::Status rewind(std::size_t frames);

    /// Moves the running scripts, and the templates of what is yet to be made, to what the files now hold.
    bide::Result<bide::LoadReport> reload();
    /// Whether a script's file has been written, added or removed since the last time this was asked.
    bool have_scripts_changed();

    /// Of the world, the globals and where each process stands. No address goes into it.
    bide::Result<std::uint64_t> hash();

    // These last until the next call that is not const.
    [[nodiscard]] const World& world() const { return session_->world; }
    [[nodiscard]] bide::Vm& vm() const { return session_->vm; }
    [[nodiscard]] const FrameTimes& last_frame_times() const { return session_->times; }

private:
    bide::Status open(const bide::Save& save);
    void replace_session(std::unique_ptr<Session> session);
    void remember();
    void forget_after(std::size_t entries);

    GameOptions options_;
    ThreadPool pool_;
    Content content_;
    std::unique_ptr<Session> session_;
    bide::History history_;
    std::deque<KeptRooms> kept_rooms_of_history_;  ///< For each entry, which so needs no copy of them.
    bool is_taking_snapshot_ = false;
    /// One whose VM had to go before it was asked for.
    std::optional<bide::Result<std::optional<bide::Snapshot>>> hurried_snapshot_;
    std::string script_stamps_;
};

}  // namespace sample
