#pragma once

#include <map>

#include "runtime/scheduling/process.hpp"

namespace bide::runtime {

class Scheduler;

uint32_t count_payloads(const ScriptProcess& inbox);
// How many at the front of its List are no longer payloads.
uint32_t count_taken(const ScriptProcess& inbox);

// Listeners that keep their payloads. A raise wakes one taker, but the payload stays until a taker runs; one that is
// cancelled or paused before that passes its turn on.
class Inboxes {
public:
    Inboxes(Scheduler& scheduler, vm::Machine& machine)
        : scheduler_{scheduler}, machine_{machine}, returned_takers_{&machine.memory} {}

    // Gives the oldest payload, or else locks the running strand and gives Value::suspended().
    vm::Value take(ScriptProcess& inbox, uint64_t earlier_rank = 0);
    void keep_payload(ScriptProcess& inbox, vm::Value payload);
    // Wakes the first in line, if there is a payload for it.
    void wake_taker(ScriptProcess& inbox) noexcept;
    // For a taker that is about to leave its lock.
    void leave_line(const ScriptProcess& taker) noexcept;
    // For an inbox that has ended.
    void close(ScriptProcess& inbox) noexcept;

private:
    void give_turn(ScriptProcess& taker, ScriptProcess& inbox) noexcept;
    void return_to_line(ScriptProcess& taker, uint64_t rank) noexcept;

    Scheduler& scheduler_;
    vm::Machine& machine_;
    // Takers that have gone back into a line, by inbox and rank, from which the next to do so finds its place.
    std::pmr::map<std::pair<uint64_t, uint64_t>, ScriptProcess*> returned_takers_;
};

}  // namespace bide::runtime
