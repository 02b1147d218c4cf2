#include "base/extensions.hpp"
#include "runtime/scheduling/scheduler.hpp"

// The part of the Scheduler that hands the interpreter its next strand directly. What is rare is left to a last call,
// so that what is usual needs no C++ frame.
namespace bide::runtime {

using vm::Value;
using State = ScriptProcess::State;

BIDE_NOINLINE BIDE_FLATTEN Value Scheduler::switch_carefully(ScriptProcess& next) noexcept {
    if (budgets.is_limited()) budgets.charge_to(next);
    machine_.heap.scan(next);
    return hand_over(next);
}

// It takes the step that `drain_agenda` or `drain_ready` would take next, if that is a plain one.
BIDE_ALWAYS_INLINE inline ScriptProcess* Scheduler::take_next() noexcept {
    const auto can_go_on = [](const ScriptProcess& next) {
        return next.is_plain() && next.state == State::ready && next.wakes_plainly();
    };
    if (!agenda.is_empty()) {
        ScriptProcess& next = agenda.top();
        if (!can_go_on(next)) [[unlikely]]
            return nullptr;
        agenda.remove(next);
        return &next;
    }
    if (locks.ready.is_alone() || !agenda.page()->runs_ready_queue) [[unlikely]]
        return nullptr;
    ScriptProcess& next = locks.next_ready_past_barrier();
    if (groups.is_paused(next)) [[unlikely]]
        return nullptr;
    if (!can_go_on(next)) [[unlikely]] {
        // `resume_slowly` has nothing else to do for most handlers.
        if (!next.is_plain_once_begun() || next.state != State::ready || next.wake != ScriptProcess::Wake::proceed ||
            mods.is_active() || budgets.is_reported(next))
            return nullptr;
        next.is_unstarted_handler = false;
    }
    next.queue.unlink();
    return &next;
}

BIDE_NOINLINE Value Scheduler::yield_guarded() noexcept {
    if (agenda.is_empty() && !locks.ready.is_alone() && agenda.page()->runs_ready_queue)
        machine_.heap.change(*locks.ready.next->process);
    ScriptProcess* next = take_next();
    if (next == nullptr) return Value::suspended();
    running_->is_active = false;
    return switch_to(*next);
}

BIDE_NOINLINE BIDE_FLATTEN Value Scheduler::yield() noexcept {
    if (!running_->is_plain()) [[unlikely]]
        return Value::suspended();
    if (machine_.heap.is_guarded()) [[unlikely]]
        return yield_guarded();
    ScriptProcess* next = take_next();
    if (next == nullptr) return Value::suspended();
    running_->is_active = false;
    return switch_to(*next);
}

}  // namespace bide::runtime
