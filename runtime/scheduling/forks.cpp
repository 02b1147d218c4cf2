#include "runtime/scheduling/scheduler.hpp"

// The part of the Scheduler that runs a `together`, a `race` or an import. The parent stays on the agenda beneath each
// branch that it starts or cancels, and so gets a turn after each.
namespace bide::runtime {

using vm::Value;
using State = ScriptProcess::State;
using Wake = ScriptProcess::Wake;
using vm::Stop;

void Scheduler::add_branch(Fork& fork, vm::Function& function, vm::Environment& environment,
                           std::span<const Value> arguments) {
    machine_.meter.charge(Budgets::steps_for_a_process);
    machine_.begin(processes.make_branch(fork, fork.unfinished++), function, environment, arguments);
}

Value Scheduler::run_fork(Fork& fork) {
    running_->state = State::branched;
    return set_aside_running(Value::of(&fork));
}

Value Scheduler::run_branches(std::span<const Value> closures, bool is_race) {
    check_nesting();
    Fork& fork = processes.make_fork(*running_, static_cast<uint32_t>(closures.size()), is_race);
    for (const Value closure : closures)
        add_branch(fork, *closure.as<vm::Closure>()->function, *closure.as<vm::Closure>());
    return run_fork(fork);
}

Value Scheduler::run_rounds(vm::Closure& body, std::span<const Value> arguments, bool is_race) {
    if (arguments.empty()) return Value::nil();
    check_nesting();
    const size_t each = body.function->parameters;
    Fork& fork = processes.make_fork(*running_, static_cast<uint32_t>(arguments.size() / each), is_race);
    for (; !arguments.empty(); arguments = arguments.subspan(each))
        add_branch(fork, *body.function, body, arguments.first(each));
    return run_fork(fork);
}

// As a branch, it takes no process number and its errors reach the importer.
Value Scheduler::run_module(vm::Script& module) {
    if (module.lineage->module_has_run) return Value::nil();
    check_nesting();
    runs.note_script(module);
    Fork& fork = processes.make_fork(*running_, 1, false);
    add_branch(fork, module.functions.front(), *machine_.module_store(module));
    fork.branches()[0]->owner = nullptr;
    fork.branches()[0]->no_lock = 1;
    module.lineage->module_has_run = true;
    return run_fork(fork);
}

// Tells whether the block is over, so that the parent goes on.
bool Scheduler::advance_fork(ScriptProcess& parent) noexcept {
    machine_.heap.scan(parent);
    Fork& fork = *parent.value.as<Fork>();
    if (fork.verdict == Fork::Verdict::open) {
        // Where nothing can lock, the block must run to its end.
        const bool is_halted = fork.root->is_halted && parent.no_lock == 0;
        if (fork.started < fork.count && !is_halted) {
            agenda.push(parent);
            agenda.push(*fork.branches()[fork.started++]);
        } else {
            rest(parent);
        }
        return false;
    }
    while (fork.cancelled < fork.count) {
        if (ScriptProcess* branch = fork.branches()[fork.cancelled++]) {
            agenda.push(parent);
            begin_cancel(*branch);
            return false;
        }
    }
    tell(services.observer, &Observer::woken, parent, "its branches");
    parent.state = State::ready;
    parent.value = fork.verdict == Fork::Verdict::fault ? Value::of(fork.fault) : Value::nil();
    parent.wake = fork.verdict == Fork::Verdict::done    ? Wake::value
                  : fork.verdict == Fork::Verdict::fault ? Wake::fault
                                                         : Wake::unwind;
    if (fork.verdict == Fork::Verdict::fatal) parent.has_failed = parent.is_cancelling = true;
    return true;
}

void Scheduler::end_branch(ScriptProcess& branch, Stop stop) noexcept {
    Fork& fork = *branch.fork;
    machine_.release_stack(branch);
    branch.state = State::finished;
    fork.branches()[branch.number] = nullptr;
    (branch.older != nullptr ? branch.older->newer : fork.oldest) = branch.newer;
    if (branch.newer != nullptr) branch.newer->older = branch.older;
    BIDE_ASSERT(fork.unfinished > 0, "a fork counts each branch that ends");
    --fork.unfinished;
    if (branch.has_failed && fork.verdict != Fork::Verdict::cancelled) {
        fork.verdict = Fork::Verdict::fatal;
    } else if (branch.has_failed) {
        fork.parent->has_failed = true;
    } else if (fork.verdict == Fork::Verdict::open && stop == Stop::failed) {
        fork.verdict = Fork::Verdict::fault;
        fork.fault = machine_.fault;
    } else if (fork.verdict == Fork::Verdict::open && (fork.is_race || fork.unfinished == 0)) {
        fork.verdict = Fork::Verdict::done;
    }
    if (!fork.parent->is_active) agenda.push(*fork.parent);
}

}  // namespace bide::runtime
