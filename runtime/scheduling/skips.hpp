#pragma once

#include <map>

#include "runtime/scheduling/groups.hpp"
#include "runtime/scheduling/skip_clock.hpp"

namespace bide::runtime {

// Fast-forwards processes. A skipped one locks like any other, and each time that the ready queue is empty, this opens
// its next lock. Between ticks its own clock is no state, as all its sleeps have been made shorter by the same amount.
// So a save holds only which processes and groups were named, and a skip can end at any moment.
class Skips {
public:
    // Over all skips, so that a polling loop cannot hang a tick.
    static constexpr size_t most_locks_in_a_tick = 1000;
    // Each tick and each disturbance looks at every branch, so very many of those also end the tick's skipping.
    static constexpr uint64_t most_visits_in_a_tick = 2'000'000;

    Skips(Scheduler& scheduler, vm::Machine& machine);

    void begin(ScriptProcess& process);
    void end(const ScriptProcess& process) noexcept;
    bool is_skipped(const ScriptProcess& process) noexcept;
    // Those that were named, by number.
    const std::pmr::map<uint64_t, ScriptProcess*>& named() const { return named_; }
    // A group's skip ends by itself once it has no members but listeners.
    void begin(GroupState& group);
    void end(GroupState& group) noexcept;
    // In the order in which they began.
    const std::pmr::map<uint64_t, GroupState*>& groups() const { return groups_; }
    bool has_any() const { return !named_.empty() || !groups_.empty(); }

    // The ready queue must be empty, and is again afterwards unless the tick budget is spent.
    void run() noexcept;
    bool has_work() noexcept;

    // A strand of an observed process has come to rest.
    void note_lock(ScriptProcess& strand) noexcept;
    // The process is about to be paused, be resumed or lose an awaiter, so what was found of its skip will not hold.
    void disturb(const ScriptProcess& process) noexcept;
    // The same for all, as a group is about to change its pace.
    void disturb_all() noexcept;
    // A process has come into a group that is skipped.
    void note_member(const GroupState& group, ScriptProcess& process) noexcept;
    // One of its branches is ending, or it is about to be awaited, so its skip may no longer be stuck in the same way.
    void stir(const ScriptProcess& process) noexcept;
    void mark_roots();

private:
    // A skip has the number of its process. That of a group has a higher one, and no process.
    static constexpr uint64_t first_group_number = uint64_t{1} << 62;

    using Turns = std::pmr::map<uint64_t, ScriptProcess*>;

    struct Lock {
        ScriptProcess* strand;
        uint64_t rank;
    };

    // The locks of one skip. It is kept up to date through a run, so that each is looked at once.
    struct Survey {
        Survey(uint64_t own_number, ScriptProcess* process, Scheduler& scheduler, vm::Memory& memory)
            : number{own_number},
              named{process},
              processes{&memory},
              unseen{&memory},
              in_natives{&memory},
              clock{scheduler, memory} {}

        uint64_t number;
        ScriptProcess* named;                  // Null for a group.
        vm::Vector<ScriptProcess*> processes;  // The named one, and those that are skipped with it.
        vm::Vector<Lock> unseen;
        vm::Vector<Lock> in_natives;  // A heap by rank, of those with a skip handler.
        SkipClock clock;
        // While it is stuck.
        Turns::node_type turn;
        uint64_t visits = 0;  // That its turn would take.
    };

    ScriptProcess* awaiting_starter(const ScriptProcess& process) noexcept;
    bool is_skipped_through_starter(const ScriptProcess& process) noexcept;
    bool is_in_wider_skip(const ScriptProcess& process) noexcept;
    bool is_paused(const ScriptProcess& process) const noexcept;
    void forget(uint64_t number) noexcept;
    Survey* survey_with(const ScriptProcess& process) const noexcept;
    Survey& survey(uint64_t number, ScriptProcess* named);
    void include(Survey& survey, ScriptProcess& process);
    void look_at(Survey& survey, ScriptProcess& strand);
    ScriptProcess* oldest_in_native(Survey& survey);
    void close(Survey& survey) noexcept;
    void give_turns(uint64_t number, ScriptProcess* named) noexcept;
    uint64_t visits_if_stuck(Survey& survey) noexcept;
    void set_aside(Survey& survey, uint64_t visits) noexcept;
    void stir(Survey& survey) noexcept;
    void count_stuck() noexcept;
    bool advance(uint64_t number, ScriptProcess* named);
    void open(ScriptProcess& strand, ScriptProcess::Wake how) noexcept;
    bool may_go_on() const noexcept;

    Scheduler& scheduler_;
    vm::Machine& machine_;
    Turns named_;
    std::pmr::map<uint64_t, GroupState*> groups_;
    uint64_t last_group_number_ = first_group_number;

    // A skip that has nothing to open keeps its survey, and takes no turn until something stirs it. No save holds this,
    // so the visits that its turn would have taken count all the same.
    std::pmr::map<uint64_t, Survey> stuck_;
    Turns unstuck_;  // The other named ones.
    uint64_t stuck_visits_ = 0;

    // In this run.
    Turns lively_;                   // The named ones that may have a lock to open.
    uint64_t last_in_turn_ = 0;      // The highest number that has had its first turn, or would have.
    uint64_t uncounted_visits_ = 0;  // Of the turns that stuck skips do not take.
    std::pmr::map<uint64_t, Survey> surveys_;
    vm::HashMap<const ScriptProcess*, Survey*> survey_of_;

    // In this tick.
    size_t locks_ = 0;
    uint64_t visits_ = 0;
    uint64_t steps_ = 0;
};

}  // namespace bide::runtime
