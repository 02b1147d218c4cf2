#pragma once

#include "runtime/scheduling/agenda.hpp"
#include "runtime/scheduling/budgets.hpp"
#include "runtime/scheduling/groups.hpp"
#include "runtime/scheduling/inboxes.hpp"
#include "runtime/scheduling/kept.hpp"
#include "runtime/scheduling/last_call.hpp"
#include "runtime/scheduling/listeners.hpp"
#include "runtime/scheduling/locks.hpp"
#include "runtime/scheduling/mods.hpp"
#include "runtime/scheduling/objects.hpp"
#include "runtime/scheduling/parcels.hpp"
#include "runtime/scheduling/pauses.hpp"
#include "runtime/scheduling/process_table.hpp"
#include "runtime/scheduling/runs.hpp"
#include "runtime/scheduling/seen.hpp"
#include "runtime/scheduling/services.hpp"
#include "runtime/scheduling/skips.hpp"
#include "runtime/scheduling/variations.hpp"

namespace bide::runtime {

// A top-level statement that a patch has added, and that a store which is past it must still run.
struct Repair {
    vm::Script* script;
    vm::Store* store;
    uint32_t offset;
};

// Decides which strand runs, and through its parts holds all the script state that is not plain data. A load builds a
// new one beside the old and then swaps them.
//
// One strand runs at a time, until it locks or ends. A locked one waits in `locks`, and joins the ready queue when its
// lock opens. A tick moves the clock and then runs that queue until it is empty (`drain_ready`). A spawn, a branch or a
// cancellation runs before its cause goes on, but not by recursion: the cause goes on the `agenda`, which is always
// emptied first (`drain_agenda`). So nesting needs no C++ stack, and cancelling needs no memory. Both loops give a
// strand to `advance`, which runs it in the interpreter, and then calls `rest` if it has locked or `end` if it is over.
// Most strands are plain and need none of that, so a built-in that locks calls `yield`, which hands the interpreter
// the next strand without returning to the loops.
//
// Members, and those of its parts, throw vm::ScriptError and std::bad_alloc unless they say otherwise.
class Scheduler {
public:
    explicit Scheduler(const Services& given);

    const Services services;
    ProcessTable processes;
    Objects objects;
    Locks locks;
    Agenda agenda;
    Budgets budgets;
    Mods mods;
    Listeners listeners;
    Inboxes inboxes;
    Groups groups{*this, locks, services.machine};
    Pauses pauses;
    Skips skips;
    Runs runs;
    Seen seen{services.machine.memory};
    Variations variations;
    Parcels parcels{services.machine};
    Kept kept{services.machine};
    LastCall last_call{services.machine.heap};
    uint64_t random_state = 0;
    vm::Vector<Repair> repairs;  // They run before anything else does.
    Link postponed;              // While skips run, the part of the ready queue that the tick budget has left over.

    // The process or branch whose native or handler is running, or null.
    ScriptProcess* running() const { return running_; }
    // Whether the caller was called by the scheduler, as a native, a handler or a callback is.
    bool is_busy() const { return agenda.page() != nullptr; }

    // Making processes. None of these runs it.
    ScriptProcess& make_call(vm::Value callee, std::span<const vm::Value> arguments, vm::Object* owner);
    ScriptProcess& make_start(vm::Script& script, vm::Object* owner, vm::Value arguments);
    // The top level of a module that has not run.
    ScriptProcess& make_import(vm::Script& module);

    // For a process or a listener that is about to be listed. If it throws, that is in neither.
    void join_group_and_mod(ScriptProcess& process, bool has_frames, uint16_t sandbox);

    // For built-ins, which return what these give.
    inline void check_nesting() const;
    // `make_call` and `run_child` in one, for a closure that is given all its arguments.
    vm::Value spawn(vm::Closure& closure, std::span<const vm::Value> arguments, vm::Object* owner);
    vm::Value run_child(ScriptProcess& child);
    vm::Value run_branches(std::span<const vm::Value> closures, bool is_race);
    // One branch for each round. Their arguments follow one another.
    vm::Value run_rounds(vm::Closure& body, std::span<const vm::Value> arguments, bool is_race);
    vm::Value run_module(vm::Script& module);
    vm::Value cancel_from_script(ScriptProcess& target);
    vm::Value cancel_from_script(vm::Group& target);
    // What a built-in returns once it has locked. Where it can, it hands the interpreter the next process directly.
    vm::Value yield() noexcept;
    // Ends the running process, whose first frame has returned, and yields. Gives nil, having done nothing, unless it
    // is a plain one.
    vm::Value finish_running() noexcept;

    // For the host, inside a native or not.
    void run_now(ScriptProcess& process) noexcept;
    // `make_call` and `run_now` in one, in the process and the stack of `last_call`. They must suit the closure.
    void call_again(vm::Closure& closure, std::span<const vm::Value> arguments, vm::Object* owner);
    void cancel_now(ScriptProcess& target);
    void cancel_now(vm::Group& target);
    // They are living, and all are gone before the host hears of any listener's end.
    void destroy(std::span<ObjectSlot* const> dying) noexcept;
    // For the host, when not busy.
    void tick(double seconds) noexcept;
    void run_ready() noexcept;
    // In one round of budgets. The caller keeps them alive.
    void cancel_all(std::span<ScriptProcess* const> targets) noexcept;
    bool can_wake() { return locks.can_wake() || !postponed.is_alone() || !repairs.empty() || skips.has_work(); }

    // For a debugger. The call runs as a process that takes no number and cannot lock, on the steps that the meter has.
    // The host does not hear of it.
    Result<vm::Value> call_aside(vm::Value callee, std::span<const vm::Value> arguments, vm::Object* owner);

    // For Pauses and Skips.
    // Going through branches costs a script steps, though it fails only at its next one.
    void count_visit(uint64_t count = 1) noexcept {
        if (running_ != nullptr) machine_.meter.steps -= static_cast<int64_t>(count);
    }
    void drain_ready() noexcept;

    // For loads.
    // All of `destroy` but the ending of listeners, which it leaves in `orphans`.
    void release_dependants(ObjectSlot& object, Link& orphans) noexcept;
    // Ends a process or a listener without telling the host.
    void retire(ScriptProcess& process, ScriptProcess::State how, vm::Value result) noexcept;
    // The same for one that is not running, with no defer block and no handler run.
    void drop(ScriptProcess& process) noexcept;
    // Gives `fix` each run that is due, and then tidies it.
    void fix_due_runs(const std::function<void(Run&)>& fix);

    // For the collector.
    void mark_roots();

private:
    class Drive;

    ScriptProcess& make_process(vm::Function& function, vm::Environment& environment,
                                std::span<const vm::Value> arguments, vm::Object* owner);
    inline void admit(ScriptProcess& process, vm::Object* owner) noexcept;
    ScriptProcess& make_native_call(vm::Value callee, uint32_t count, std::span<const vm::Value> arguments,
                                    vm::Object* owner);
    void add_branch(Fork& fork, vm::Function& function, vm::Environment& environment,
                    std::span<const vm::Value> arguments = {});
    vm::Value run_fork(Fork& fork);
    vm::Value set_aside_running(vm::Value result);

    inline ScriptProcess* take_next() noexcept;
    vm::Value yield_guarded() noexcept;
    inline vm::Value switch_to(ScriptProcess& next) noexcept;
    vm::Value switch_carefully(ScriptProcess& next) noexcept;
    static inline vm::Value hand_over(ScriptProcess& next) noexcept;
    void begin_budgeted_tick(double seconds) noexcept;
    void run_budgeted_queue() noexcept;
    void drain_agenda() noexcept;
    void keep_wake(ScriptProcess& strand) noexcept;
    void advance(ScriptProcess& first) noexcept;
    void settle(vm::Stop stop) noexcept;
    void finish_call(ScriptProcess& process) noexcept;
    void run_repairs() noexcept;
    void fix_run_of(ScriptProcess& start, Run::Stage stage) noexcept;
    bool advance_fork(ScriptProcess& parent) noexcept;
    vm::Stop resume(ScriptProcess& process) noexcept;
    vm::Stop resume_slowly(ScriptProcess& process) noexcept;
    bool recover_from_fatal(ScriptProcess& process) noexcept;
    void rest(ScriptProcess& process) noexcept;
    void end(ScriptProcess& process, vm::Stop stop) noexcept;
    void end_branch(ScriptProcess& branch, vm::Stop stop) noexcept;
    bool request_cancel(ScriptProcess& target) noexcept;
    ScriptProcess* next_to_cancel(const vm::Group& target, uint64_t after) noexcept;
    bool cancel_next_member(ScriptProcess& canceller) noexcept;
    void begin_cancel(ScriptProcess& process) noexcept;

    vm::Machine& machine_;
    ScriptProcess* running_ = nullptr;
};

void Scheduler::check_nesting() const {
    const uint32_t depth = running_->is_branch ? std::max(agenda.nesting(), running_->fork->depth) : agenda.nesting();
    if (depth >= machine_.max_depth)
        fail(vm::ErrorKind::stack, "spawns and branches nest more than {} deep", machine_.max_depth);
}

vm::Value Scheduler::hand_over(ScriptProcess& next) noexcept {
    if (next.wake == ScriptProcess::Wake::value) [[likely]]
        vm::Machine::deliver(next, std::exchange(next.value, vm::Value::nil()));
    return vm::Value::switched();
}

vm::Value Scheduler::switch_to(ScriptProcess& next) noexcept {
    BIDE_ASSERT(next.state == ScriptProcess::State::ready && next.queue.is_alone(),
                "a strand that is to run is ready, and has left its queue");
    next.is_active = true;
    machine_.current = running_ = &next;
    if (machine_.heap.is_guarded() || budgets.is_limited()) return switch_carefully(next);
    return hand_over(next);
}

}  // namespace bide::runtime
