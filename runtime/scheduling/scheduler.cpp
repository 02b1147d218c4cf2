#include "runtime/scheduling/scheduler.hpp"

#include <algorithm>

#include "base/extensions.hpp"
#include "runtime/scheduling/failures.hpp"
#include "runtime/scheduling/stack_traces.hpp"
#include "runtime/scripts/script_cache.hpp"
#include "vm/operations.hpp"

// The loops that run strands. The comment on Scheduler, in scheduler.hpp, tells how they fit together.
namespace bide::runtime {

using vm::ErrorKind;
using vm::Value;
using State = ScriptProcess::State;
using Wake = ScriptProcess::Wake;
using vm::Stop;

// One entry from the host. The outermost begins a new round of budgets.
class Scheduler::Drive {
public:
    // `first` is given only for the outermost, if it is to run that process at once.
    BIDE_ALWAYS_INLINE explicit Drive(Scheduler& scheduler, ScriptProcess* first = nullptr)
        : scheduler_{scheduler}, account_{scheduler.budgets.account()} {
        page_.caller = std::exchange(scheduler.running_, nullptr);
        scheduler.agenda.open(page_);
        if (page_.outer != nullptr) return;
        scheduler.services.scripts.begin_run();
        scheduler.machine_.shortages = 0;
        first != nullptr ? scheduler.budgets.begin_round_for(*first) : scheduler.budgets.begin_round();
    }
    Drive(const Drive&) = delete;
    Drive& operator=(const Drive&) = delete;
    BIDE_ALWAYS_INLINE ~Drive() {
        scheduler_.agenda.close();
        scheduler_.running_ = page_.caller;
        scheduler_.budgets.switch_account(account_);
        if (page_.outer != nullptr) return;
        scheduler_.budgets.end_round();
        scheduler_.services.scripts.end_run();
    }

private:
    Scheduler& scheduler_;
    Agenda::Page page_;
    uint32_t account_;
};

Scheduler::Scheduler(const Services& given)
    : services{given},
      processes{given.machine.heap},
      objects{given.machine},
      locks{*this, given.machine},
      budgets{given.machine, given.options.step_budget, given.options.tick_budget},
      mods{*this, given.machine, given.scripts.sandboxes()},
      listeners{*this, given.machine},
      inboxes{*this, given.machine},
      pauses{*this, given.machine.memory},
      skips{*this, given.machine},
      runs{given.machine},
      variations{given.machine},
      random_state{given.options.seed},
      repairs{&given.machine.memory},
      machine_{given.machine} {}

BIDE_NOINLINE void Scheduler::join_group_and_mod(ScriptProcess& process, bool has_frames, uint16_t sandbox) {
    mods.enrol(process, sandbox);
    try {
        if (locks.has_groups) groups.admit(process, has_frames);
    } catch (...) {
        mods.remove(process);
        throw;
    }
}

void Scheduler::admit(ScriptProcess& process, vm::Object* owner) noexcept {
    process.starter = running_ != nullptr ? running_->root().number : 0;
    budgets.share_with(process);
    processes.admit(process, owner);
    tell(services.observer, &Observer::began, process);
}

BIDE_FLATTEN ScriptProcess& Scheduler::make_process(vm::Function& function, vm::Environment& environment,
                                                    std::span<const Value> arguments, vm::Object* owner) {
    machine_.meter.charge(Budgets::steps_for_a_process);
    ScriptProcess& process = processes.make_blank();
    machine_.begin(process, function, environment, arguments);
    if (locks.has_groups || mods.is_active()) [[unlikely]]
        join_group_and_mod(process, true, mods.sandbox_for(process));
    admit(process, owner);
    return process;
}

ScriptProcess& Scheduler::make_call(Value callee, std::span<const Value> arguments, vm::Object* owner) {
    const auto count = static_cast<uint32_t>(std::min<size_t>(arguments.size(), UINT32_MAX));
    if (callee.is<vm::Closure>()) {
        auto& closure = *callee.as<vm::Closure>();
        if (count != closure.function->parameters) vm::check_call(callee, count);
        return make_process(*closure.function, closure, arguments, owner);
    }
    return make_native_call(callee, count, arguments, owner);
}

// A native needs a frame to be called from. It also keeps the place of the spawn, for traces.
BIDE_NOINLINE ScriptProcess& Scheduler::make_native_call(Value callee, uint32_t count, std::span<const Value> arguments,
                                                         vm::Object* owner) {
    vm::check_call(callee, count);
    vm::Closure& caller = services.scripts.native_caller(count);
    const ScriptLine place = running_ != nullptr ? script_line_of(machine_, *running_) : ScriptLine{};
    vm::Vector<Value> all{&machine_.memory};
    all = {callee, place.script != nullptr ? Value::of(place.script) : Value::nil(), Value::number(place.line)};
    all.insert(all.end(), arguments.begin(), arguments.end());
    return make_process(*caller.function, caller, all, owner);
}

ScriptProcess& Scheduler::make_start(vm::Script& script, vm::Object* owner, Value arguments) {
    machine_.meter.charge_items(script.variables.size());
    runs.note_script(script);
    ScriptProcess& process = make_process(script.functions.front(), *machine_.make_store(script, arguments), {}, owner);
    process.is_start = true;
    return process;
}

ScriptProcess& Scheduler::make_import(vm::Script& module) {
    runs.note_script(module);
    ScriptProcess& process = make_process(module.functions.front(), *machine_.module_store(module), {}, nullptr);
    process.no_lock = 1;
    module.lineage->module_has_run = true;
    return process;
}

Value Scheduler::set_aside_running(Value result) {
    running_->wake = Wake::value;
    running_->value = result;
    agenda.push(*running_);
    return Value::suspended();
}

BIDE_FLATTEN Value Scheduler::spawn(vm::Closure& closure, std::span<const Value> arguments, vm::Object* owner) {
    return run_child(make_process(*closure.function, closure, arguments, owner));
}

Value Scheduler::run_child(ScriptProcess& child) {
    set_aside_running(Value::of(&child));
    return switch_to(child);
}

// Tells whether the target can be cancelled now.
bool Scheduler::request_cancel(ScriptProcess& target) noexcept {
    if (target.has_ended() || target.is_cancelling) return false;
    const bool must_wait = target.is_active || target.has_stowed_cleanup();
    machine_.heap.change(target);
    if (must_wait) target.cancel_requested = true;
    return !must_wait;
}

Value Scheduler::cancel_from_script(ScriptProcess& target) {
    if (!request_cancel(target)) return Value::nil();
    const Value suspended = set_aside_running(Value::nil());
    begin_cancel(target);
    return suspended;
}

// The oldest member past that number that can be cancelled now. So those that `defer` blocks start have their turn.
ScriptProcess* Scheduler::next_to_cancel(const vm::Group& target, uint64_t after) noexcept {
    const GroupState* group = groups.find(target.name);
    if (group == nullptr) return nullptr;
    for (auto each = group->members.lower_bound({after + 1, nullptr}); each != group->members.end(); ++each) {
        count_visit();
        if (ScriptProcess* member = each->first.second; request_cancel(*member)) return member;
    }
    return nullptr;
}

// Tells whether there was one. The canceller then waits beneath it on the agenda, and comes back for the next.
bool Scheduler::cancel_next_member(ScriptProcess& canceller) noexcept {
    ScriptProcess* member = next_to_cancel(*canceller.value.as<vm::Group>(), canceller.kept_rank);
    if (member == nullptr) return false;
    canceller.kept_rank = member->number;
    agenda.push(canceller);
    begin_cancel(*member);
    return true;
}

Value Scheduler::cancel_from_script(vm::Group& target) {
    groups.list_members(groups.named(target.name));
    const Value suspended = set_aside_running(Value::of(&target));
    running_->wake = Wake::cancel_group;
    running_->kept_rank = 0;
    return suspended;
}

void Scheduler::begin_cancel(ScriptProcess& process) noexcept {
    tell(services.observer, &Observer::cancelling, process);
    machine_.heap.scan(process);
    process.is_cancelling = true;
    if (process.state == State::branched) {
        process.value.as<Fork>()->verdict = Fork::Verdict::cancelled;
    } else {
        process.lock_was_closed = process.in_host_native && locks.is_closed(process);
        locks.unlock(process);
        process.wake = Wake::unwind;
    }
    agenda.push(process);
}

void Scheduler::run_now(ScriptProcess& process) noexcept {
    const Drive drive{*this};
    run_repairs();
    agenda.push(process);
    drain_agenda();
}

// One that has finished plainly is blank again but for what is set here.
void Scheduler::call_again(vm::Closure& closure, std::span<const Value> arguments, vm::Object* owner) {
    machine_.meter.charge(Budgets::steps_for_a_process);
    ScriptProcess& process = *last_call.process;
    if (locks.has_groups || mods.is_active()) [[unlikely]] {
        join_group_and_mod(process, true, closure.function->script->lineage->sandbox);
        process.wake = Wake::proceed;
    }
    process.state = State::ready;
    process.value = Value::nil();
    process.newer = nullptr;
    vm::Machine::adopt_stack(process, std::exchange(last_call.stack, {}));
    machine_.push_first_frame(process, *closure.function, closure, arguments);
    admit(process, owner);
    const Drive drive{*this, &process};
    process.is_active = true;
    running_ = &process;
    const Stop stop = machine_.run(process, vm::Action::proceed);
    if (stop == Stop::returned && running_ == last_call.process && running_->is_plain()) [[likely]] {
        finish_call(*running_);
    } else {
        settle(stop);
    }
    if (!agenda.is_empty()) drain_agenda();
}

BIDE_FLATTEN inline void Scheduler::finish_call(ScriptProcess& process) noexcept {
    last_call.stack = {std::exchange(process.stack, nullptr), process.limit};
    retire(process, State::finished, std::exchange(machine_.result, Value::nil()));
    services.host.ended(process);
}

void Scheduler::cancel_now(ScriptProcess& target) {
    agenda.check_reentry();
    if (!request_cancel(target)) return;
    const Drive drive{*this};
    begin_cancel(target);
    drain_agenda();
}

void Scheduler::cancel_now(vm::Group& target) {
    agenda.check_reentry();
    groups.list_members(groups.named(target.name));
    const Drive drive{*this};
    for (uint64_t last = 0; ScriptProcess* member = next_to_cancel(target, last);) {
        last = member->number;
        begin_cancel(*member);
        drain_agenda();
    }
}

void Scheduler::cancel_all(std::span<ScriptProcess* const> targets) noexcept {
    const Drive drive{*this};
    for (ScriptProcess* target : targets) {
        if (request_cancel(*target)) begin_cancel(*target);
        drain_agenda();
    }
}

void Scheduler::tick(double seconds) noexcept {
    tell(services.observer, &Observer::ticking);
    if (budgets.has_tick_budget()) {
        begin_budgeted_tick(seconds);
    } else {
        locks.begin_tick(seconds);
    }
    tell(services.observer, &Observer::ticked);
    run_ready();
    locks.end_tick();
    runs.review(locks.clock.ticks);
}

void Scheduler::run_ready() noexcept {
    const Drive drive{*this};
    run_repairs();
    if (budgets.has_tick_budget()) return run_budgeted_queue();
    agenda.page()->runs_ready_queue = true;
    drain_ready();
    if (skips.has_any()) skips.run();
}

// Each runs as a process that takes no number of its own, and cannot lock.
void Scheduler::run_repairs() noexcept {
    if (repairs.empty() || agenda.page()->outer != nullptr) return;
    size_t done = 0;
    try {
        for (; done < repairs.size(); ++done) {
            const Repair repair = repairs[done];
            machine_.grow_store(*repair.store);
            ScriptProcess& process = processes.make_blank();
            machine_.begin(process, repair.script->functions.front(), *repair.store, {});
            process.pc =
                &repair.script
                     ->code[std::ranges::find(repair.script->statement_starts, repair.offset, &vm::Run::value)->pc];
            process.number = processes.last_number;
            process.no_lock = 1;
            processes.enlist(process);
            machine_.single_statement = &process;
            agenda.push(process);
            drain_agenda();
        }
    } catch (const std::bad_alloc&) {
        // The rest wait for the next time, but scripts go on meanwhile and may miss them.
        services.host.report({.kind = "memory", .message = "out of memory"});
    }
    machine_.single_statement = nullptr;
    repairs.erase(repairs.begin(), repairs.begin() + static_cast<ptrdiff_t>(done));
    try {
        fix_due_runs([this](Run& run) { services.mover.fix_listeners(*this, run); });
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): they stay due.
    }
}

Result<Value> Scheduler::call_aside(Value callee, std::span<const Value> arguments, vm::Object* owner) {
    agenda.check_reentry();
    const auto count = static_cast<uint32_t>(arguments.size());
    vm::check_call(callee, count);
    vm::Vector<Value> all{&machine_.memory};
    if (!callee.is<vm::Closure>()) all = {callee, Value::nil(), Value::number(0)};
    all.insert(all.end(), arguments.begin(), arguments.end());
    vm::Closure& closure = callee.is<vm::Closure>() ? *callee.as<vm::Closure>() : services.scripts.native_caller(count);
    ScriptProcess& process = processes.make_blank();
    machine_.begin(process, *closure.function, closure, all);
    process.number = processes.last_number;
    process.no_lock = 1;
    process.owner = owner;
    if (running_ != nullptr) process.group = running_->group;
    processes.enlist(process);

    const vm::Strand* outer = std::exchange(machine_.single_statement, &process);
    services.failures.aside = &process;
    int64_t steps = machine_.meter.remaining();
    {
        const Drive drive{*this};
        const Budgets::Aside budget{budgets, steps};
        agenda.push(process);
        drain_agenda();
        steps = machine_.meter.remaining();
    }
    machine_.meter.set(steps);
    services.failures.aside = nullptr;
    machine_.single_statement = outer;
    if (std::optional<Error> error = std::exchange(services.failures.aside_error, std::nullopt))
        return *std::move(error);
    return process.value;
}

void Scheduler::fix_due_runs(const std::function<void(Run&)>& fix) {
    vm::Vector<uint64_t> due{&machine_.memory};
    for (const auto& [number, run] : runs.all()) {
        if (run.is_due) due.push_back(number);
    }
    for (const uint64_t number : due) {
        Run* run = runs.find(number);
        if (run == nullptr) continue;
        fix(*run);
        runs.tidy(*run);
    }
}

// Its top level was on old source, and may have passed an `on` of either version.
BIDE_NOINLINE void Scheduler::fix_run_of(ScriptProcess& start, Run::Stage stage) noexcept {
    Run* run = start.is_start && start.stack != nullptr ? runs.find(start.home()->run) : nullptr;
    if (run == nullptr || !run->is_due) return;
    runs.change(*run);
    run->stage = stage;
    try {
        services.mover.fix_listeners(*this, *run);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it stays due.
    }
}

void Scheduler::drain_agenda() noexcept {
    while (!agenda.is_empty()) {
        ScriptProcess& process = agenda.top();
        agenda.remove(process);
        advance(process);
    }
}

void Scheduler::drain_ready() noexcept {
    while (!locks.ready.is_alone() && !budgets.is_tick_spent()) {
        ScriptProcess& process = locks.next_ready();
        ScriptProcess& root = process.root();
        if (root.is_doomed) [[unlikely]] {
            BIDE_ASSERT(!root.has_ended(), "a list holds only living strands");
            budgets.count_turn();
            begin_cancel(root);
        } else if (root.is_paused) [[unlikely]] {
            keep_wake(process);
        } else if (groups.is_paused(root)) [[unlikely]] {
            groups.hold(process);
        } else {
            budgets.count_turn();
            process.queue.unlink();
            // With the root beneath it, the whole process counts as running, and gets the last word when all is still.
            if (process.is_branch) agenda.push(root);
            process.is_active = true;
            advance(process);
        }
        drain_agenda();
    }
}

void Scheduler::keep_wake(ScriptProcess& strand) noexcept {
    strand.queue.unlink();
    strand.kept_rank = ++locks.last_rank;
    if (strand.wake == Wake::take) inboxes.wake_taker(*strand.value.as<ScriptProcess>());
}

void Scheduler::advance(ScriptProcess& first) noexcept {
    if (first.state == State::branched && !advance_fork(first)) return;
    running_ = &first;
    if (budgets.is_limited()) budgets.charge_to(first.root());
    settle(resume(first));
}

// Deals with the strand that has stopped, which is another than the one that began if a built-in has switched.
inline void Scheduler::settle(Stop stop) noexcept {
    while (stop == Stop::fatal)
        stop = recover_from_fatal(*running_) ? machine_.run(*running_, vm::Action::unwind) : Stop::unwound;
    ScriptProcess& process = *running_;
    if (stop != Stop::suspended) {
        end(process, stop);
    } else if (process.state == State::locked || process.state == State::sleeping || process.in_host_native) {
        // Otherwise it is on the agenda. A native's lock may have opened already, which leaves it in the ready queue.
        rest(process);
    }
    running_ = nullptr;
}

Stop Scheduler::resume(ScriptProcess& process) noexcept {
    if (process.in_host_native || process.is_unstarted_handler || !process.wakes_plainly()) [[unlikely]] {
        return resume_slowly(process);
    }
    machine_.heap.scan(process);
    if (process.wake == Wake::value) vm::Machine::deliver(process, std::exchange(process.value, Value::nil()));
    return machine_.run(process, vm::Action::proceed);
}

Stop Scheduler::resume_slowly(ScriptProcess& process) noexcept {
    machine_.heap.scan(process);
    const bool in_host_native = process.in_host_native;
    process.in_host_native = false;
    const bool has_handlers = in_host_native && native_call_of(process).native->origin == vm::Native::Origin::host;
    const bool is_handler = process.is_unstarted_handler;
    if (is_handler) {
        process.is_unstarted_handler = false;
        // The rest of a storm of handlers goes quietly, once the host has heard of it.
        if (budgets.is_spent_and_reported()) return Stop::unwound;
    }
    try {
        try {
            switch (process.wake) {
                case Wake::proceed:
                    // A handler may take no step, and must meet its mod's quotas all the same.
                    if (is_handler && mods.sandbox_of(process) != 0) machine_.checkpoint();
                    break;
                case Wake::value:
                    if (has_handlers) process.value = services.host.resume_native(process, process.value);
                    vm::Machine::deliver(process, std::exchange(process.value, Value::nil()));
                    break;
                case Wake::skip: vm::Machine::deliver(process, services.host.skip_native(process, has_handlers)); break;
                case Wake::take: {
                    process.wake = Wake::value;
                    const Value payload = inboxes.take(*process.value.as<ScriptProcess>(), process.kept_rank);
                    if (payload == Value::suspended()) return Stop::suspended;
                    process.value = Value::nil();
                    vm::Machine::deliver(process, payload);
                    break;
                }
                case Wake::cancel_group:
                    if (cancel_next_member(process)) return Stop::suspended;
                    process.wake = Wake::value;
                    process.value = Value::nil();
                    vm::Machine::deliver(process, Value::nil());
                    break;
                case Wake::gone: fail(ErrorKind::gone, "the Object was destroyed while this process was locked on it");
                case Wake::native_error: fail(ErrorKind::native, "{}", process.value.as<vm::String>()->view());
                case Wake::fault:
                    machine_.fault = std::exchange(process.value, Value::nil()).as<vm::Fault>();
                    return machine_.run(process, vm::Action::raise_fault);
                case Wake::unwind:
                    if (process.stack == nullptr) return Stop::unwound;
                    if (has_handlers && process.lock_was_closed) services.host.cancel_native(process);
                    return machine_.run(process, vm::Action::unwind);
            }
        } catch (vm::ScriptError& error) {
            if (error.is_fatal()) {
                machine_.fatal = std::move(error);
                return Stop::fatal;
            }
            machine_.fault = machine_.make_fault(machine_.make_error(error.kind, error.message));
            return machine_.run(process, vm::Action::raise_fault);
        }
    } catch (const std::bad_alloc&) {
        machine_.fatal = {ErrorKind::memory, "out of memory"};
        return Stop::fatal;
    }
    return machine_.run(process, vm::Action::proceed);
}

// Reports the error, and tells whether there is budget for the defer blocks.
bool Scheduler::recover_from_fatal(ScriptProcess& process) noexcept {
    const ErrorKind error = machine_.fatal.kind;
    process.has_failed = process.is_cancelling = true;
    budgets.explain(machine_.fatal);
    if (machine_.debugger != nullptr) machine_.debugger->failing(process);
    services.failures.report_fatal(process);
    return budgets.draw_on_reserve(process.root(), error);
}

// It has locked, or all its branches have.
void Scheduler::rest(ScriptProcess& process) noexcept {
    process.is_active = false;
    if (process.is_on_old_source) [[unlikely]] {
        try {
            const vm::SeparateBudget budget{machine_.meter, vm::Meter::unlimited};
            services.mover.move_at_lock(process);
        } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it stays, and is tried again.
        }
        fix_run_of(process, Run::Stage::going);
    }
    tell(services.observer, &Observer::locked, process);
    if (process.is_paused) [[unlikely]]
        pauses.stop_sleeps(process);
    ScriptProcess& root = process.root();
    if (root.is_observed) [[unlikely]]
        skips.note_lock(process);
    if (!root.cancel_requested || root.is_cancelling) [[likely]] {
        return;
    }
    if (process.is_branch) {
        root.is_halted = true;
    } else {
        begin_cancel(root);
    }
}

void Scheduler::end(ScriptProcess& process, Stop stop) noexcept {
    const State how = stop == Stop::returned                       ? State::finished
                      : stop == Stop::failed || process.has_failed ? State::failed
                                                                   : State::cancelled;
    if (process.is_branch) {
        tell(services.observer, &Observer::ending, process, how);
        if (process.root().is_observed) skips.stir(process.root());
        return end_branch(process, stop);
    }
    if (stop == Stop::returned && &process == last_call.process && process.is_plain()) return finish_call(process);
    // The report needs the first frame, and a callback that cancels it meanwhile must find nothing to do.
    process.is_cancelling = true;
    if (stop == Stop::failed) services.failures.report_fault(process, *machine_.fault, true);
    tell(services.observer, &Observer::ending, process, how);
    if (process.is_on_old_source) [[unlikely]]
        fix_run_of(process, how == State::finished ? Run::Stage::finished : Run::Stage::stopped);
    retire(process, how, stop == Stop::returned ? machine_.result : Value::nil());
    if (how == State::failed) services.failures.keep_in(process);
    machine_.result = Value::nil();
    if (&process != machine_.single_statement) services.host.ended(process);
}

BIDE_FLATTEN Value Scheduler::finish_running() noexcept {
    ScriptProcess& process = *running_;
    if (!process.is_plain() || &process == machine_.single_statement || &process == last_call.process)
        return Value::nil();
    retire(process, State::finished, std::exchange(machine_.result, Value::nil()));
    services.host.ended(process);
    return yield();
}

void Scheduler::retire(ScriptProcess& process, State how, Value result) noexcept {
    machine_.heap.scan(process);
    BIDE_ASSERT(!process.has_ended() && !process.is_branch, "a process is retired once, and a branch never");
    if (process.is_start) [[unlikely]]
        runs.end(process, how, groups.name_of(process));
    // A listener has left its run by now.
    if (process.is_start) [[unlikely]] {
        process.store = process.home();
        process.is_start = !process.store->script->top_level_functions.empty();
    }
    if (locks.has_groups) [[unlikely]]
        groups.remove(process);
    if (mods.is_active()) [[unlikely]]
        mods.remove(process);
    machine_.release_stack(process);
    process.state = how;
    if (process.is_inbox) [[unlikely]] {
        inboxes.close(process);
    } else {
        process.value = result;
    }
    if (process.is_paused) [[unlikely]] {
        pauses.forget(process);
        process.is_paused = false;
    }
    if (!skips.named().empty()) skips.end(process);
    process.is_active = false;
    process.queue.unlink();
    processes.remove(process);
    if (process.is_awaited) locks.wake_awaiters(process, result);
}

void Scheduler::drop(ScriptProcess& process) noexcept {
    // The walk needs each parent to stay branched.
    for_each_strand(process, [this](ScriptProcess& strand) {
        if (strand.state != State::branched) locks.unlock(strand);
    });
    retire(process, State::cancelled, Value::nil());
}

void Scheduler::release_dependants(ObjectSlot& object, Link& orphans) noexcept {
    change_belongings(machine_.heap, &object);
    object.owned.for_each([this](Link& link) {
        machine_.heap.change(*link.process);
        link.process->is_doomed = true;
        locks.ready.push_back(link);
    });
    locks.close_channels_of(object, orphans);
    runs.forget_owner(object);
    variations.forget_owner(object);
    objects.data.erase(&object);
}

void Scheduler::destroy(std::span<ObjectSlot* const> dying) noexcept {
    Link orphans;
    for (ObjectSlot* object : dying) {
        tell(services.observer, &Observer::destroying, *object);
        objects.remove(*object);
        release_dependants(*object, orphans);
    }
    while (!orphans.is_alone()) {
        ScriptProcess& listener = *orphans.next->process;
        tell(services.observer, &Observer::ending, listener, State::cancelled);
        retire(listener, State::cancelled, Value::nil());
        services.host.ended(listener);
    }
}

void Scheduler::mark_roots() {
    last_call.forget();
    processes.begin_marking();
    groups.mark_roots();
    skips.mark_roots();
    runs.mark_roots();
    variations.mark_roots();
    parcels.mark_roots();
    if (kept.values != nullptr) machine_.heap.mark(kept.values);
    for (const auto& [object, map] : objects.data) machine_.heap.mark(map);
    for (const Repair& repair : repairs) machine_.heap.mark(repair.store);
    // These go on without passing through the scan that comes before a run.
    if (running_ != nullptr) machine_.heap.scan(*running_);
    for (const Agenda::Page* page = agenda.page(); page != nullptr; page = page->outer) {
        if (page->caller != nullptr) machine_.heap.scan(*page->caller);
    }
}

}  // namespace bide::runtime
