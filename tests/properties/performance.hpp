// Plays a program on the stage, with saves and loads between its ticks.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runtime/testing/player.hpp"
#include "tests/properties/violation.hpp"

namespace bide::properties {

constexpr std::uint64_t ticks_to_play = 40;

/// An Object that programs meet only as `self`. Each keeps its pointer through a load.
struct Guest {};
inline std::array<Guest, 6> guests;

/// What only the tests of compiled code set.
struct Staging {
    const bide_compiled* compiled = nullptr;
    std::uint64_t step_budget = Options().step_budget;
    std::uint32_t call_depth = Options().call_depth;
    bool only_compiles = false;  ///< Every script of the program is compiled, and none is started.
};

/// Every call may throw a Violation.
class Performance {
public:
    /// Starts the program. The seed decides the length of a tick, its budget, the choices and the seed of `random`.
    Performance(const std::string& program, std::uint64_t seed, TestChecks way, const Staging& staging = {});
    Performance(const Performance&) = delete;
    Performance& operator=(const Performance&) = delete;
    ~Performance() = default;

    /// Plays up to that tick. After each, the host wakes some processes, so that a save finds them ready.
    void play_to(std::uint64_t tick);

    /// Saves, and goes on in a new VM and world that run in the given way.
    LoadReport reload(TestChecks way, const bide_compiled* compiled = nullptr);

    /// Saves, and loads that into the same VM in three steps.
    void load_in_steps(const LoadOptions& options = {});

    /// Takes `child` out as a mod, from the running game or through a load.
    void remove_child(bool through_a_load = false);

    /// The unpacked bytes of a save, with each Object's serial in the place of its pointer.
    std::string saved_state();

    /// What was printed, each error, and each end of a process.
    [[nodiscard]] const std::vector<std::string>& log() const { return log_; }
    /// The steps that were left of the budget at each line that was printed.
    [[nodiscard]] const std::vector<std::string>& steps() const { return steps_; }
    [[nodiscard]] Vm& vm() { return player_->vm(); }

    /// A stowed process has no pending lock to answer.
    bool answers_the_paused = true;
    /// `play_to` removes `child` after each tick that is a multiple of this, unless it is 0.
    std::uint64_t removal_period = 0;

private:
    std::unique_ptr<runner::Player> make_player(TestChecks way);
    void answer_tickets();

    runner::PlayOptions options_;
    std::vector<std::string> log_;
    std::vector<std::string> steps_;
    std::unique_ptr<runner::Player> player_;
};

}  // namespace bide::properties
