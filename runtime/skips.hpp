#pragma once

#include <map>

#include "runtime/process.hpp"

namespace bide::runtime {

class Runtime;
class Scheduler;

// What is left of a sleep that will end.
struct Sleep {
    ScriptProcess* strand;
    bool is_in_ticks;
    double left;
    uint64_t rank;
};

// Fast-forwards processes. A skipped one locks like any other, and each time that the ready queue is empty, this opens
// its next lock. Its own clock is no state: to move that on, all its sleeps are made shorter by the same amount. So a
// save holds only which processes were named, and a skip can end at any moment.
class Skips {
public:
    // Over all skips, so that a polling loop cannot hang a tick.
    static constexpr int most_locks_in_a_tick = 1000;
    // Finding each lock looks at every branch, so very many of those also end the tick's skipping.
    static constexpr uint64_t most_visits_in_a_tick = 2'000'000;

    Skips(Runtime& runtime, Scheduler& scheduler);

    void begin(ScriptProcess& process);
    void end(const ScriptProcess& process) noexcept;
    bool is_skipped(const ScriptProcess& process) noexcept;
    // Those that were named, by number.
    const std::pmr::map<uint64_t, ScriptProcess*>& named() const { return named_; }

    // The ready queue must be empty, and is again afterwards.
    void run() noexcept;
    bool has_work() noexcept;

private:
    ScriptProcess* awaiting_starter(const ScriptProcess& process) noexcept;
    bool is_skipped_through_starter(const ScriptProcess& process) noexcept;
    void survey(ScriptProcess& named);
    void look_at(ScriptProcess& strand, const ScriptProcess& root);
    bool advance(ScriptProcess& named);
    void end_earliest_sleeps();
    void open(ScriptProcess& strand, ScriptProcess::Wake how) noexcept;
    bool may_go_on() const noexcept;

    Runtime& runtime_;
    Scheduler& scheduler_;
    std::pmr::map<uint64_t, ScriptProcess*> named_;

    // What the last survey found.
    vm::Vector<ScriptProcess*> unvisited_;
    vm::Vector<Sleep> sleeps_;
    ScriptProcess* oldest_in_native_ = nullptr;

    // In this tick.
    int locks_ = 0;
    uint64_t visits_ = 0;
    uint64_t steps_ = 0;
};

}  // namespace bide::runtime
