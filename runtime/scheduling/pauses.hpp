#pragma once

#include "runtime/scheduling/process.hpp"

namespace bide::runtime {

class Scheduler;

// A process is paused while its own count or its owner's is above zero. A paused one costs a tick nothing: its sleeps
// leave the clock, and a wake-up leaves the ready queue when its turn comes.
class Pauses {
public:
    Pauses(Scheduler& scheduler, vm::Memory& memory) : scheduler_{scheduler}, counts_{&memory} {}

    void pause(ScriptProcess& process);
    void resume(ScriptProcess& process);
    void pause_owned(ObjectSlot& owner) noexcept;
    void resume_owned(ObjectSlot& owner);
    // Each in turn, or else none.
    void resume_all_owned(std::span<ObjectSlot* const> owners);

    uint64_t count_of(const ScriptProcess& process) const;
    void restore(ScriptProcess& process, uint64_t count) {
        counts_[&process] = count;
        process.is_paused = true;
    }

    // For a process that has come to rest while paused.
    void stop_sleeps(ScriptProcess& process) noexcept;
    // Undoes that for one that was not stopped for a pause. If it is paused, only the endless ones start again.
    void restart_sleeps(ScriptProcess& process);
    void forget(const ScriptProcess& process) noexcept { counts_.erase(&process); }

private:
    friend class SchedulerVerifier;

    void release(std::span<ScriptProcess* const> processes);
    void restart(vm::Vector<ScriptProcess*>& sleepers);

    Scheduler& scheduler_;
    vm::HashMap<const ScriptProcess*, uint64_t> counts_;
};

}  // namespace bide::runtime
