#include "runtime/scheduling/scheduler.hpp"

#include <algorithm>

#include "runtime/observe/describe.hpp"
#include "runtime/observe/tracer.hpp"
#include "runtime/patch/mover.hpp"
#include "runtime/runtime.hpp"
#include "vm/operations.hpp"

// Making, running, ending and cancelling processes. Locks and the clock are in locks.cpp, and budgets in budgets.cpp.
namespace bide::runtime {

using vm::ErrorKind;
using vm::Stop;
using vm::Value;
using State = ScriptProcess::State;
using Wake = ScriptProcess::Wake;

Scheduler::Drive::Drive(Scheduler& scheduler)
    : outer{scheduler.drive_}, caller{scheduler.running_}, scheduler_{scheduler}, account_{scheduler.account_} {
    scheduler.drive_ = this;
    scheduler.running_ = nullptr;
    if (scheduler.reentry_++ > 0) return;
    scheduler.runtime_.scripts.forget_failures();
    scheduler.runtime_.shortages = 0;
    scheduler.runtime_.meter.begin_round();
    scheduler.accounts_.resize(1);
    scheduler.accounts_[0] = {scheduler.budget_, 0, true};
    scheduler.runtime_.meter.set(scheduler.budget_ != 0 ? scheduler.budget_ : vm::Meter::unlimited);
    ++scheduler.epoch_;
}

Scheduler::Drive::~Drive() {
    scheduler_.drive_ = outer;
    scheduler_.running_ = caller;
    scheduler_.switch_account(account_);
    if (--scheduler_.reentry_ > 0) return;
    vm::Meter& meter = scheduler_.runtime_.meter;
    if (scheduler_.budget_ == 0)
        scheduler_.unbudgeted_steps += static_cast<uint64_t>(vm::Meter::unlimited - meter.remaining());
    meter.set(vm::Meter::unlimited);
}

Scheduler::Scheduler(Runtime& runtime)
    : objects{runtime},
      channels{runtime},
      pauses{*this, runtime.memory},
      skips{runtime, *this},
      random_state{runtime.options.seed},
      repairs{&runtime.memory},
      runtime_{runtime},
      machine_{runtime},
      sleepers_{&runtime.memory},
      returned_takers_{&runtime.memory},
      budget_{static_cast<int64_t>(std::min<uint64_t>(runtime.options.step_budget, vm::Meter::unlimited))},
      accounts_{1, Account{budget_}, &runtime.memory} {}

ScriptProcess& Scheduler::make_blank() {
    auto* process = runtime_.heap.make<ScriptProcess>();
    // In two parts, as g++ clears a larger block with an instruction that is slow to start.
    constexpr size_t half = sizeof(ScriptProcess) / 16 * 8;
    std::memset(static_cast<void*>(process), 0, half);
    __asm__("" : "+r"(process));
    std::memset(reinterpret_cast<char*>(process) + half, 0, sizeof(ScriptProcess) - half);
    process->kind = vm::Kind::process;
    process->mark = process->scanned = runtime_.heap.colour();
    for (Link* link : {&process->queue, &process->owned}) {
        link->next = link->previous = link;
        link->process = process;
    }
    process->value = Value::nil();
    return *process;
}

void Scheduler::enlist(ScriptProcess& process) {
    process.older = newest;
    (newest != nullptr ? newest->newer : oldest) = &process;
    newest = &process;
    if (process.owner == nullptr || process.owner->is_gone()) return;
    auto& owner = static_cast<ObjectSlot&>(*process.owner);
    owner.owned.push_back(process.owned);
    process.is_paused = owner.pauses > 0;
}

[[gnu::flatten]] ScriptProcess& Scheduler::make_process(vm::Function& function, vm::Environment& environment,
                                                        std::span<const Value> arguments, vm::Object* owner) {
    runtime_.meter.charge(steps_for_a_process);
    ScriptProcess& process = make_blank();
    runtime_.begin(process, function, environment, arguments);
    process.owner = owner != nullptr && !owner->is_gone() ? owner : nullptr;
    process.number = ++last_number;
    process.starter = running_ != nullptr ? running_->root().number : 0;
    // Account zero stands for no cause.
    process.account = account_;
    process.account_epoch = account_ != 0 ? epoch_ : 0;
    enlist(process);
    if (runtime_.tracer != nullptr) [[unlikely]]
        runtime_.tracer->began(process);
    return process;
}

ScriptProcess& Scheduler::make_call(Value callee, std::span<const Value> arguments, vm::Object* owner) {
    const auto count = static_cast<uint32_t>(std::min<size_t>(arguments.size(), UINT32_MAX));
    if (callee.is<vm::Closure>()) {
        auto& closure = *callee.as<vm::Closure>();
        if (count != closure.function->parameters) vm::check_call(callee, count);
        return make_process(*closure.function, closure, arguments, owner);
    }
    // A native needs a frame to be called from. It also keeps the place of the spawn, for traces.
    vm::check_call(callee, count);
    vm::Closure& caller = runtime_.scripts.native_caller(count);
    const Place place = running_ != nullptr ? place_of(runtime_, *running_) : Place{};
    vm::Vector<Value> all{&runtime_.memory};
    all = {callee, place.script != nullptr ? Value::of(place.script) : Value::nil(), Value::number(place.line)};
    all.insert(all.end(), arguments.begin(), arguments.end());
    return make_process(*caller.function, caller, all, owner);
}

ScriptProcess& Scheduler::make_start(vm::Script& script, vm::Object* owner, Value arguments) {
    runtime_.meter.charge_items(script.variables.size());
    ScriptProcess& process = make_process(script.functions.front(), *runtime_.make_store(script, arguments), {}, owner);
    process.is_start = true;
    return process;
}

ScriptProcess& Scheduler::make_import(vm::Script& module) {
    ScriptProcess& process = make_process(module.functions.front(), *runtime_.module_store(module), {}, nullptr);
    process.no_lock = 1;
    module.lineage->module_has_run = true;
    return process;
}

Group& Scheduler::make_group(ScriptProcess& parent, uint32_t count, bool is_race) {
    const uint32_t depth = parent.is_branch ? parent.group->depth + 1 : 1;
    auto* group = runtime_.heap.make<Group>(sizeof(Group) + count * sizeof(ScriptProcess*));
    *group = {*group, Group::Verdict::open, is_race, count, 0, 0, 0, depth, &parent, &parent.root(), nullptr, nullptr};
    std::ranges::fill(group->branches(), nullptr);
    return *group;
}

ScriptProcess& Scheduler::make_branch(Group& group, uint32_t position) {
    ScriptProcess& branch = make_blank();
    branch.is_branch = true;
    branch.group = &group;
    branch.number = position;
    branch.owner = group.parent->owner;
    branch.no_lock = group.parent->no_lock;
    const std::span siblings = group.branches();
    if (position == 0) group.oldest = &branch;
    if (position > 0 && siblings[position - 1] != nullptr) (branch.older = siblings[position - 1])->newer = &branch;
    if (position + 1 < group.count && siblings[position + 1] != nullptr)
        (branch.newer = siblings[position + 1])->older = &branch;
    return *(siblings[position] = &branch);
}

void Scheduler::add_branch(Group& group, vm::Function& function, vm::Environment& environment,
                           std::span<const Value> arguments) {
    runtime_.meter.charge(steps_for_a_process);
    runtime_.begin(make_branch(group, group.unfinished++), function, environment, arguments);
}

void Scheduler::check_nesting() const {
    const uint32_t depth = running_->is_branch ? std::max(nesting_, running_->group->depth) : nesting_;
    if (depth >= runtime_.max_depth)
        fail(ErrorKind::stack, "spawns and branches nest more than {} deep", runtime_.max_depth);
}

void Scheduler::check_reentry() const {
    if (reentry_ > deepest_reentry) {
        fail(ErrorKind::stack, "natives and scripts call each other more than {} deep", deepest_reentry);
    }
}

Value Scheduler::set_aside_running(Value result) {
    running_->wake = Wake::value;
    running_->value = result;
    push(*running_);
    return Value::suspended();
}

[[gnu::flatten]] Value Scheduler::spawn(vm::Closure& closure, std::span<const Value> arguments, vm::Object* owner) {
    return run_child(make_process(*closure.function, closure, arguments, owner));
}

Value Scheduler::run_child(ScriptProcess& child) {
    set_aside_running(Value::of(&child));
    return switch_to(child);
}

Value Scheduler::run_group(Group& group) {
    running_->state = State::branched;
    return set_aside_running(Value::of(&group));
}

Value Scheduler::run_branches(std::span<const Value> closures, bool is_race) {
    check_nesting();
    Group& group = make_group(*running_, static_cast<uint32_t>(closures.size()), is_race);
    for (const Value closure : closures)
        add_branch(group, *closure.as<vm::Closure>()->function, *closure.as<vm::Closure>());
    return run_group(group);
}

Value Scheduler::run_rounds(vm::Closure& body, std::span<const Value> arguments, bool is_race) {
    if (arguments.empty()) return Value::nil();
    check_nesting();
    const size_t each = body.function->parameters;
    Group& group = make_group(*running_, static_cast<uint32_t>(arguments.size() / each), is_race);
    for (; !arguments.empty(); arguments = arguments.subspan(each))
        add_branch(group, *body.function, body, arguments.first(each));
    return run_group(group);
}

// As a branch, it takes no process number and its errors reach the importer.
Value Scheduler::run_module(vm::Script& module) {
    if (module.lineage->module_has_run) return Value::nil();
    check_nesting();
    Group& group = make_group(*running_, 1, false);
    add_branch(group, module.functions.front(), *runtime_.module_store(module));
    group.branches()[0]->owner = nullptr;
    group.branches()[0]->no_lock = 1;
    module.lineage->module_has_run = true;
    return run_group(group);
}

// Tells whether the target can be cancelled now.
bool Scheduler::request_cancel(ScriptProcess& target) noexcept {
    if (target.has_ended() || target.is_cancelling) return false;
    if (target.is_active) target.cancel_requested = true;
    return !target.is_active;
}

Value Scheduler::cancel_from_script(ScriptProcess& target) {
    if (!request_cancel(target)) return Value::nil();
    const Value suspended = set_aside_running(Value::nil());
    begin_cancel(target);
    return suspended;
}

void Scheduler::begin_cancel(ScriptProcess& process) noexcept {
    if (runtime_.tracer != nullptr) [[unlikely]]
        runtime_.tracer->cancelling(process);
    runtime_.heap.scan(process);
    process.is_cancelling = true;
    if (process.state == State::branched) {
        process.value.as<Group>()->verdict = Group::Verdict::cancelled;
    } else {
        process.lock_was_closed = process.in_host_native && is_closed(process);
        unlock(process);
        process.wake = Wake::unwind;
    }
    push(process);
}

void Scheduler::run_now(ScriptProcess& process) noexcept {
    const Drive drive{*this};
    run_repairs();
    push(process);
    drain_agenda();
}

void Scheduler::cancel_now(ScriptProcess& target) {
    check_reentry();
    if (!request_cancel(target)) return;
    const Drive drive{*this};
    begin_cancel(target);
    drain_agenda();
}

void Scheduler::run_ready() noexcept {
    Drive drive{*this};
    run_repairs();
    drive.runs_ready_queue = true;
    drain_ready();
    if (!skips.named().empty()) skips.run();
}

// Each runs as a process that takes no number of its own, and cannot lock.
void Scheduler::run_repairs() noexcept {
    if (repairs.empty() || drive_->outer != nullptr) return;
    size_t done = 0;
    try {
        for (; done < repairs.size(); ++done) {
            const Repair repair = repairs[done];
            runtime_.grow_store(*repair.store);
            ScriptProcess& process = make_blank();
            runtime_.begin(process, repair.script->functions.front(), *repair.store, {});
            process.pc =
                &repair.script
                     ->code[std::ranges::find(repair.script->statement_starts, repair.offset, &vm::Run::value)->pc];
            process.number = last_number;
            process.no_lock = 1;
            enlist(process);
            runtime_.single_statement = &process;
            push(process);
            drain_agenda();
        }
    } catch (const std::bad_alloc&) {
        // The rest wait for the next time, but scripts go on meanwhile and may miss them.
        runtime_.host.report({.kind = "memory", .message = "out of memory"});
    }
    runtime_.single_statement = nullptr;
    repairs.erase(repairs.begin(), repairs.begin() + static_cast<ptrdiff_t>(done));
}

void Scheduler::push(ScriptProcess& process) noexcept {
    process.is_active = true;
    ++nesting_;
    drive_->agenda.append(process.queue);
}

void Scheduler::drain_agenda() noexcept {
    const Link& agenda = drive_->agenda;
    while (!agenda.is_alone()) {
        ScriptProcess& process = *agenda.previous->process;
        process.queue.unlink();
        --nesting_;
        advance(process);
    }
}

void Scheduler::drain_ready() noexcept {
    while (!ready.is_alone()) {
        ScriptProcess& process = next_ready();
        ScriptProcess& root = process.root();
        if (root.is_doomed) [[unlikely]] {
            begin_cancel(root);
        } else if (root.is_paused) [[unlikely]] {
            keep_wake(process);
        } else {
            process.queue.unlink();
            // With the root beneath it, the whole process counts as running, and gets the last word when all is still.
            if (process.is_branch) push(root);
            process.is_active = true;
            advance(process);
        }
        drain_agenda();
    }
}

void Scheduler::keep_wake(ScriptProcess& strand) noexcept {
    strand.queue.unlink();
    strand.kept_rank = ++last_rank;
    if (strand.wake == Wake::take) wake_taker(*strand.value.as<ScriptProcess>());
}

void Scheduler::advance(ScriptProcess& first) noexcept {
    if (first.state == State::branched && !advance_group(first)) return;
    running_ = &first;
    if (budget_ != 0) charge_to(first.root());
    Stop stop = resume(first);
    // A built-in may have switched to another.
    while (stop == Stop::fatal)
        stop = recover_from_fatal(*running_) ? runtime_.run(*running_, vm::Action::unwind) : Stop::unwound;
    ScriptProcess& process = *running_;
    if (stop != Stop::suspended) {
        end(process, stop);
    } else if (process.state == State::locked || process.state == State::sleeping || process.in_host_native) {
        // Otherwise it is on the agenda. A native's lock may have opened already, which leaves it in the ready queue.
        rest(process);
    }
    running_ = nullptr;
}

// Tells whether the block is over, so that the parent goes on.
bool Scheduler::advance_group(ScriptProcess& parent) noexcept {
    runtime_.heap.scan(parent);
    Group& group = *parent.value.as<Group>();
    if (group.verdict == Group::Verdict::open) {
        // Where nothing can lock, the block must run to its end.
        const bool is_halted = group.root->is_halted && parent.no_lock == 0;
        if (group.started < group.count && !is_halted) {
            push(parent);
            push(*group.branches()[group.started++]);
        } else {
            rest(parent);
        }
        return false;
    }
    while (group.cancelled < group.count) {
        if (ScriptProcess* branch = group.branches()[group.cancelled++]) {
            push(parent);
            begin_cancel(*branch);
            return false;
        }
    }
    if (runtime_.tracer != nullptr) [[unlikely]]
        runtime_.tracer->woken(parent, "its branches");
    parent.state = State::ready;
    parent.value = group.verdict == Group::Verdict::fault ? Value::of(group.fault) : Value::nil();
    parent.wake = group.verdict == Group::Verdict::done    ? Wake::value
                  : group.verdict == Group::Verdict::fault ? Wake::fault
                                                           : Wake::unwind;
    if (group.verdict == Group::Verdict::fatal) parent.has_failed = parent.is_cancelling = true;
    return true;
}

Stop Scheduler::resume(ScriptProcess& process) noexcept {
    if (process.in_host_native || process.is_unstarted_handler || process.wake > Wake::value) [[unlikely]] {
        return resume_slowly(process);
    }
    runtime_.heap.scan(process);
    if (process.wake == Wake::value) vm::Machine::deliver(process, std::exchange(process.value, Value::nil()));
    return runtime_.run(process, vm::Action::proceed);
}

Stop Scheduler::resume_slowly(ScriptProcess& process) noexcept {
    runtime_.heap.scan(process);
    const bool in_host_native = process.in_host_native;
    process.in_host_native = false;
    const bool has_handlers = in_host_native && native_call_of(process).native->origin == vm::Native::Origin::host;
    if (process.is_unstarted_handler) {
        process.is_unstarted_handler = false;
        // The rest of a storm of handlers goes quietly, once the host has heard of it.
        if (budget_ != 0 && accounts_[account_].is_reported && runtime_.meter.remaining() < 0) return Stop::unwound;
    }
    try {
        try {
            switch (process.wake) {
                case Wake::proceed: break;
                case Wake::value:
                    if (has_handlers) process.value = runtime_.host.resume_native(process, process.value);
                    vm::Machine::deliver(process, std::exchange(process.value, Value::nil()));
                    break;
                case Wake::skip: vm::Machine::deliver(process, runtime_.host.skip_native(process, has_handlers)); break;
                case Wake::take: {
                    process.wake = Wake::value;
                    const Value payload = take(*process.value.as<ScriptProcess>(), process.kept_rank);
                    if (payload == Value::suspended()) return Stop::suspended;
                    process.value = Value::nil();
                    vm::Machine::deliver(process, payload);
                    break;
                }
                case Wake::gone: fail(ErrorKind::gone, "the Object was destroyed while this process was locked on it");
                case Wake::native_error: fail(ErrorKind::native, "{}", process.value.as<vm::String>()->view());
                case Wake::fault:
                    runtime_.fault = std::exchange(process.value, Value::nil()).as<vm::Fault>();
                    return runtime_.run(process, vm::Action::raise_fault);
                case Wake::unwind:
                    if (process.stack == nullptr) return Stop::unwound;
                    if (has_handlers && process.lock_was_closed) runtime_.host.cancel_native(process);
                    return runtime_.run(process, vm::Action::unwind);
            }
        } catch (vm::ScriptError& error) {
            if (error.is_fatal()) {
                runtime_.fatal = std::move(error);
                return Stop::fatal;
            }
            runtime_.fault = runtime_.make_fault(runtime_.make_error(error.kind, error.message));
            return runtime_.run(process, vm::Action::raise_fault);
        }
    } catch (const std::bad_alloc&) {
        runtime_.fatal = {ErrorKind::memory, "out of memory"};
        return Stop::fatal;
    }
    return runtime_.run(process, vm::Action::proceed);
}

// It has locked, or all its branches have.
void Scheduler::rest(ScriptProcess& process) noexcept {
    process.is_active = false;
    if (process.is_on_old_source) [[unlikely]] {
        try {
            const vm::SeparateBudget budget{runtime_.meter, vm::Meter::unlimited};
            move_frames(runtime_, process);
        } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it stays, and is tried again.
        }
    }
    if (runtime_.tracer != nullptr) [[unlikely]]
        runtime_.tracer->locked(process);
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
        if (runtime_.tracer != nullptr) [[unlikely]]
            runtime_.tracer->ending(process, how);
        return end_branch(process, stop);
    }
    // The report needs the first frame, and a callback that cancels it meanwhile must find nothing to do.
    process.is_cancelling = true;
    if (stop == Stop::failed) runtime_.report_uncaught(process);
    if (runtime_.tracer != nullptr) [[unlikely]]
        runtime_.tracer->ending(process, how);
    retire(process, how, stop == Stop::returned ? runtime_.result : Value::nil());
    if (how == State::failed) runtime_.failures.keep_in(process);
    runtime_.result = Value::nil();
    if (&process != runtime_.single_statement) runtime_.host.ended(process);
}

[[gnu::flatten]] Value Scheduler::finish_running() noexcept {
    ScriptProcess& process = *running_;
    if (!process.is_plain() || &process == runtime_.single_statement) return Value::nil();
    retire(process, State::finished, std::exchange(runtime_.result, Value::nil()));
    runtime_.host.ended(process);
    return yield();
}

void Scheduler::retire(ScriptProcess& process, State how, Value result) noexcept {
    runtime_.heap.scan(process);
    if (process.is_start) [[unlikely]] {
        process.store = process.home();
        process.is_start = !process.store->script->top_level_functions.empty();
    }
    runtime_.release_stack(process);
    process.state = how;
    if (process.is_inbox) [[unlikely]] {
        close_inbox(process);
    } else {
        process.value = result;
    }
    if (process.is_paused) [[unlikely]] {
        pauses.forget(process);
        process.is_paused = false;
    }
    if (!skips.named().empty()) skips.end(process);
    process.owner = nullptr;
    process.is_active = false;
    process.queue.unlink();
    process.owned.unlink();
    if (unmarked_ == &process) unmarked_ = process.newer;
    (process.older != nullptr ? process.older->newer : oldest) = process.newer;
    (process.newer != nullptr ? process.newer->older : newest) = process.older;
    if (Channel* channel = process.is_awaited ? channels.find(ChannelKey::end_of(process)) : nullptr) {
        wake_all(*channel, result);
        channels.close(*channel);
    }
}

void Scheduler::end_branch(ScriptProcess& branch, Stop stop) noexcept {
    Group& group = *branch.group;
    runtime_.release_stack(branch);
    branch.state = State::finished;
    group.branches()[branch.number] = nullptr;
    (branch.older != nullptr ? branch.older->newer : group.oldest) = branch.newer;
    if (branch.newer != nullptr) branch.newer->older = branch.older;
    --group.unfinished;
    if (branch.has_failed && group.verdict != Group::Verdict::cancelled) {
        group.verdict = Group::Verdict::fatal;
    } else if (branch.has_failed) {
        group.parent->has_failed = true;
    } else if (group.verdict == Group::Verdict::open && stop == Stop::failed) {
        group.verdict = Group::Verdict::fault;
        group.fault = runtime_.fault;
    } else if (group.verdict == Group::Verdict::open && (group.is_race || group.unfinished == 0)) {
        group.verdict = Group::Verdict::done;
    }
    if (!group.parent->is_active) push(*group.parent);
}

void Scheduler::mark_roots() {
    unmarked_ = oldest;
    skips.mark_roots();
    for (const Repair& repair : repairs) runtime_.heap.mark(repair.store);
    // These go on without passing through the scan that comes before a run.
    if (running_ != nullptr) runtime_.heap.scan(*running_);
    for (const Drive* drive = drive_; drive != nullptr; drive = drive->outer) {
        if (drive->caller != nullptr) runtime_.heap.scan(*drive->caller);
    }
}

bool Scheduler::mark_next_root() {
    if (unmarked_ == nullptr) return false;
    runtime_.heap.mark(std::exchange(unmarked_, unmarked_->newer));
    return true;
}

size_t Scheduler::trace(vm::Cell& cell) {
    vm::Heap& heap = runtime_.heap;
    if (cell.kind == vm::Kind::group) {
        auto& group = static_cast<Group&>(cell);
        heap.mark(group.fault);
        for (ScriptProcess* branch : group.branches()) heap.mark(branch);
        return group.count;
    }
    auto& process = static_cast<ScriptProcess&>(cell);
    heap.mark(process.value);
    if (process.has_ended()) heap.mark(process.home());
    const bool has_channel = process.state == State::locked || process.state == State::listening;
    if (has_channel && process.channel->key.kind == ChannelKey::Kind::event) heap.mark(process.channel->key.name());
    return sizeof(ScriptProcess) / sizeof(Value);
}

}  // namespace bide::runtime
