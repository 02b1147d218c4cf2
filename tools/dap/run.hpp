// One launched script on the stage, which goes back by playing again from a snapshot.
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "debug/adapter.hpp"
#include "tools/dap/editions.hpp"
#include "tools/dap/plan.hpp"

namespace bide::tools::dap {

class Run {
public:
    Run(Plan plan, const RunRules& rules, debug::Session& session, debug::Target& target);

    /// Compiles or loads, and runs nothing. The rest is for a Run that has done so.
    Status prepare();
    /// Gives the exit code.
    int play();

    [[nodiscard]] const Plan& plan() const { return plan_; }
    [[nodiscard]] Debugger* debugger() { return debugger_ ? &*debugger_ : nullptr; }

    // As in Target.

    bool is_edited(const std::string& script) { return editions_.edit_of(script).has_value(); }
    void go_on() { is_reload_due_ = true; }
    void go_back(debug::StatementTest test);
    void remember(debug::Change change);
    /// Makes `play` return soon.
    void end();

private:
    /// A place in the run. A replay comes to the same ones.
    struct Position {
        auto operator<=>(const Position&) const = default;

        std::uint64_t count = 0;  ///< Of statements and rests between ticks.
        std::uint64_t extra = 0;  ///< Of writes, events and errors since the last of those.
    };

    struct Checkpoint {
        Position position{};
        std::vector<std::uint8_t> save{};
        Editions::Edition edition{};
        debug::HitCounts hits{};
        bool has_failed = false;
    };

    struct Goal {
        Position position{};
        debug::Stop stop{};
    };

    enum class Phase : std::uint8_t {
        live,
        searching,  ///< For the last place before `limit_` at which to stop.
        returning   ///< To `goal_`.
    };

    Status make_player(const Checkpoint* from);
    void attach(Vm& vm);
    Status play_from(const Checkpoint* from);
    Status replay();
    [[nodiscard]] const Checkpoint* checkpoint_before(Position position);
    void leave();

    void notice(const Moment& moment);
    bool rest();
    void pass(const Moment* moment);
    void repeat_changes();
    void on_error(const Error& error);
    void keep_checkpoint();
    void keep_time();
    void reload();
    void tell(std::string_view category, std::string_view text);
    int finish();

    Plan plan_;
    const RunRules& rules_;
    debug::Session& session_;
    debug::Target& target_;
    Editions editions_;
    Editions::Edition broken_edition_;  ///< The last that did not compile, which is told of once.
    std::unique_ptr<runner::Player> player_;
    std::optional<Debugger> debugger_;

    Position position_;
    std::vector<Checkpoint> checkpoints_;
    std::uint64_t checkpoint_spacing_ = 20'000;
    std::multimap<Position, debug::Change> changes_;
    std::multimap<Position, debug::Change>::iterator next_change_ = changes_.end();

    Phase phase_ = Phase::live;
    Position limit_;
    debug::StatementTest test_;
    std::optional<Goal> goal_;
    bool is_leaving_ = false;  ///< This VM is being thrown away.
    bool is_ended_ = false;

    std::chrono::steady_clock::time_point next_tick_;
    bool is_reload_due_ = false;
    bool has_failed_ = false;
};

}  // namespace bide::tools::dap
