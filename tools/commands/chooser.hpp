// Asks a person at the terminal to answer the stage's Choose, and lets them go back to the choice before.
#pragma once

#include <bide/history.hpp>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "runtime/tooling/playing.hpp"

namespace bide::tools {

/// A menu comes in the middle of a tick, where nothing can be saved. So going back loads the start of the earlier
/// menu's tick, and plays it unseen as far as that menu.
class Chooser {
public:
    explicit Chooser(bool refuse_saved_source) : load_options_{.refuse_saved_source = refuse_saved_source} {}

    void before_tick(runner::Player& player);
    Result<std::uint64_t> ask(const std::vector<std::string>& options);
    /// Goes back, if that was asked for.
    Status after_tick(runner::Player& player);

    /// Whether what the scripts print or throw now has been shown before, or is about to be undone.
    [[nodiscard]] bool is_muted() const { return phase_ != Phase::playing; }

private:
    enum class Phase : std::uint8_t { playing, abandoning, replaying };
    using Answers = std::vector<std::uint64_t>;

    Status go_back(runner::Player& player);

    LoadOptions load_options_;
    /// The start of each tick that had a menu, and then of this one if `is_recorded_`.
    History history_;
    std::deque<Answers> earlier_;  ///< What was answered in each of those ticks but this one.
    Answers given_;
    Answers to_replay_;
    bool is_recorded_ = false;
    Phase phase_ = Phase::playing;
};

}  // namespace bide::tools
