// One VM on the stage, which is played a tick at a time just as `bide run` plays it.
#pragma once

#include <bide/history.hpp>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "runtime/tooling/playing.hpp"
#include "tools/playground/engine/files.hpp"
#include "tools/playground/engine/transcript.hpp"
#include "tools/stage/stage.hpp"

namespace bide::tools::playground {

inline constexpr std::size_t largest_save = std::size_t{256} << 20U;

/// With the playground's limits, and no world yet.
runner::PlayOptions play_options(const Files& files);

/// All that one tick takes from the player.
struct Inputs {
    std::vector<std::uint64_t> answers{};
    bool skips = false;
};

/// What has happened since a tick began.
struct Happenings {
    std::deque<Output> outputs;
    std::size_t answers_used = 0;
    bool has_line_begun = false;
    /// The options of a menu for which there was no answer. Its script has then had an error in place of one.
    std::optional<std::vector<std::string>> menu;
};

class Performance {
public:
    enum class State : std::uint8_t { running, ended, stuck, failed };

    Performance(const Files& files, const std::string& language, std::uint64_t seed);
    Performance(const Performance&) = delete;
    Performance& operator=(const Performance&) = delete;

    void start(const std::string& script);
    LoadReport load(const Save& save);
    /// Once the inputs' answers are used up, it takes those of `further`.
    void tick(const Inputs& inputs, const std::deque<std::uint64_t>& further = {});

    [[nodiscard]] runner::Player& player() { return player_; }
    [[nodiscard]] Vm& vm() { return player_.vm(); }
    [[nodiscard]] const Stage& stage() { return static_cast<const Stage&>(player_.world()); }
    [[nodiscard]] State state() const;
    [[nodiscard]] bool is_main_living();
    /// Whether a menu is under way, which the next tick will most likely ask.
    [[nodiscard]] bool expects_menu();

    Happenings happenings;
    bool has_main_failed = false;  ///< No save holds this.

private:
    runner::PlayOptions hooked_options(const std::string& language, std::uint64_t seed);
    Result<std::uint64_t> answer(const std::vector<std::string>& options);
    void note_error(const Error& error);
    void notice_end();

    const Files& files_;
    TestSetup stage_setup_;  ///< Its own, so that a line can be told from a `print`.
    runner::Player player_;
    const Inputs* inputs_ = nullptr;
    const std::deque<std::uint64_t>* further_ = nullptr;
    bool is_over_ = false;
    bool is_stuck_ = false;
};

}  // namespace bide::tools::playground
