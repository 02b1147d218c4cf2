#include "runtime/debug/stops.hpp"

#include <algorithm>

#include "runtime/built_ins/built_ins.hpp"
#include "runtime/scheduling/stack_traces.hpp"

namespace bide::runtime {

using vm::Statement;
using vm::Value;

namespace {

// A function's statements are in the order of the source, but that a loop's next round comes after its body.
void find_first_statements(vm::Script& script) noexcept {
    const vm::Function* function = nullptr;
    uint32_t last_line = 0;
    for (auto each = script.statements.begin(); each != script.statements.end(); ++each) {
        const vm::Function* owner = &script.function_at(&script.code[each->pc]);
        if (std::exchange(function, owner) != owner) last_line = 0;
        if (each->role == Statement::Role::plain) {
            const uint32_t line = script.line_of(each->offset);
            each->is_first_on_line = std::exchange(last_line, line) != line;
            continue;
        }
        const auto loop =
            std::ranges::find(std::reverse_iterator{each}, script.statements.rend(), each->offset, &Statement::offset);
        each->is_first_on_line = loop != script.statements.rend() && loop->is_first_on_line;
    }
}

void mark_writes_of_globals(vm::Script& script, bool is_on) noexcept {
    const auto mark_at = [&](size_t pc) {
        if (script.code[pc].narrow.op == vm::Op::SetGlobal) script.code[pc].narrow.is_marked = is_on;
    };
    // The instructions of a superseded script can no longer be stepped through.
    for (const vm::VariableUse& use : script.variable_uses) mark_at(use.pc);
    for (size_t pc = 0; !script.is_superseded && pc < script.code.size();) {
        mark_at(pc);
        pc += static_cast<size_t>(info_of(script.code[pc].narrow.op).length());
    }
}

// Null unless one is about to run.
const Statement* statement_at(const vm::Script& script, const vm::Strand& strand) {
    const uint32_t pc = script.pc_of(strand.pc);
    const auto found = std::ranges::lower_bound(script.statements, pc, {}, &Statement::pc);
    if (found == script.statements.end() || found->pc != pc) return nullptr;
    const bool is_way_in =
        found->role == Statement::Role::each_round && strand.base[strand.pc->narrow.a + 1].bits() == 0;
    return is_way_in ? nullptr : &*found;
}

// It follows the way that Machine::unwind and a Fork would take a fault.
bool will_be_caught(Runtime& runtime, const ScriptProcess& thrower) {
    for (const ScriptProcess* strand = &thrower;; strand = strand->fork->parent) {
        vm::Frame frame{strand->pc, strand->base};
        for (uint32_t depth = strand->depth; depth > 0; --depth, frame = frame.caller()) {
            const vm::Script& script = runtime.script_at(frame.pc);
            for (uint32_t index = script.cleanup_at(frame.pc); index != vm::no_index;
                 index = script.cleanups[index].parent) {
                const vm::Cleanup& cleanup = script.cleanups[index];
                if (cleanup.role == vm::Cleanup::Role::try_block) return true;
                // One that leaves a defer block during a cancellation is reported there.
                const Value* state = frame.base + cleanup.place;
                if (cleanup.role == vm::Cleanup::Role::defer_body && state[0].is_absent() && state[1].is_nil())
                    return false;
            }
        }
        if (!strand->is_branch) return false;
    }
}

}  // namespace

void Stops::follow(Runtime* runtime) noexcept {
    threads.clear();
    if (Runtime* former = std::exchange(runtime_, nullptr)) {
        for (const auto& script : former->scripts_in_use()) {
            mark(*script);
            script->is_debugged = false;
            review_compiled(*script);
        }
        former->debugger = nullptr;
        review_raise(*former);
    }
    runtime_ = runtime;
    if (runtime == nullptr) return;
    runtime->debugger = this;
    review_raise(*runtime);
    for (const auto& script : runtime->scripts_in_use()) added(*script);
}

void Stops::added(vm::Script& script) noexcept {
    script.is_debugged = true;
    review_compiled(script);
    find_first_statements(script);
    mark(script);
}

void Stops::watch_lines(std::string_view script, std::vector<uint32_t> lines) {
    std::ranges::sort(lines);
    lines_[std::string{script}] = std::move(lines);
    for (const auto& each : runtime_->scripts_in_use()) {
        if (each->name() == script) mark(*each);
    }
}

void Stops::watch_every_statement(bool is_on) noexcept {
    if (std::exchange(watches_every_statement_, is_on) != is_on) mark_all();
}

void Stops::watch_globals(std::vector<std::string> names) {
    const bool had_none = globals_.empty();
    globals_ = set_of(std::move(names));
    if (had_none != globals_.empty()) mark_all();
}

void Stops::abandon() noexcept {
    is_abandoned = true;
    watch_every_statement(true);
}

bool Stops::is_watched(const vm::Script& script, const Statement& statement) const {
    if (watches_every_statement_ || is_abandoned) return true;
    if (script.is_superseded || !statement.is_first_on_line) return false;
    const auto lines = lines_.find(script.name());
    return lines != lines_.end() && std::ranges::binary_search(lines->second, script.line_of(statement.offset));
}

// A rename can change which global an instruction writes, so while any is watched they all are marked.
void Stops::mark(vm::Script& script) const noexcept {
    if (script.is_internal) return;
    mark_writes_of_globals(script, has_runtime() && !globals_.empty());
    for (const Statement& statement : script.statements) {
        vm::Instruction& first = script.code[statement.pc].narrow;
        const bool writes = first.op == vm::Op::SetGlobal && first.is_marked;
        first.is_marked = writes || (has_runtime() && is_watched(script, statement));
    }
}

void Stops::mark_all() const noexcept {
    for (const auto& script : runtime_->scripts_in_use()) mark(*script);
}

uint32_t Stops::offset_of(const UserFrame& frame) const {
    const ScriptProcess* running = runtime_->scheduler().running();
    const bool is_at_statement = statement_ != nullptr && running != nullptr && frame.frame.base == running->base;
    return is_at_statement ? statement_->offset : frame.script->offset_at(frame.frame.pc);
}

void Stops::tell(Moment moment) {
    if (ScriptProcess* strand = runtime_->scheduler().running()) {
        moment.process = strand->root().number;
        for_each_user_frame(*runtime_, *strand, [&](const UserFrame& frame) {
            moment.script = frame.script->name();
            moment.line = frame.script->line_of(offset_of(frame));
            moment.is_old = frame.script->is_superseded;
            return false;
        });
    }
    handler_(moment);
}

void Stops::fail_if_abandoned() const {
    if (is_abandoned) fail(vm::ErrorKind::budget, "the debugger has abandoned this VM");
}

Value Stops::reached(vm::Strand& strand) {
    const bool is_retry = std::exchange(retried_, nullptr) == strand.pc;
    if (is_busy_) return Value::exited();
    fail_if_abandoned();
    const vm::Script& script = runtime_->script_at(strand.pc);
    const Statement* statement = is_retry ? nullptr : statement_at(script, strand);
    if (statement != nullptr && is_watched(script, *statement)) {
        const Visit visit{*this};
        statement_ = statement;
        tell({.kind = Moment::Kind::statement, .is_first_on_line = statement->is_first_on_line});
        statement_ = nullptr;
        fail_if_abandoned();
    }
    const vm::WideInstruction instruction = strand.pc->wide;
    if (instruction.op != vm::Op::SetGlobal) return Value::exited();
    const auto slot = static_cast<uint32_t>(instruction.wide);
    const std::string_view name = runtime_->global_names[slot]->view();
    if (!globals_.contains(name)) return Value::exited();
    runtime_->globals[slot] = strand.base[instruction.a];
    const Visit visit{*this};
    tell({.kind = Moment::Kind::write, .name = name});
    strand.pc += info_of(vm::Op::SetGlobal).length();
    return Value::switched();
}

void Stops::retrying(vm::Strand& strand) noexcept {
    if (strand.pc->narrow.is_marked) retried_ = strand.pc;
}

// The handler may run scripts, whose errors take the same two places in the Machine.
void Stops::tell_error(ScriptProcess& strand, Error error) {
    error.trace = trace_of(runtime_->scripts, strand);
    error.process = strand.root().number;
    vm::Fault* fault = runtime_->fault;
    if (fault != nullptr) keep(Value::of(fault));
    vm::ScriptError fatal = std::move(runtime_->fatal);
    tell({.kind = Moment::Kind::error, .error = &error});
    runtime_->fault = fault;
    runtime_->fatal = std::move(fatal);
}

void Stops::throwing(vm::Strand& strand) noexcept try {
    const vm::Fault& fault = *runtime_->fault;
    auto& process = static_cast<ScriptProcess&>(strand);
    const bool is_new = fault.depth == 0 && !fault.rethrown;
    if (is_busy_ || is_abandoned || !is_new || will_be_caught(*runtime_, process)) return;
    const Visit visit{*this};
    Error error = describe_thrown(*runtime_, fault.value);
    if (fault.detail != nullptr) error.detail = fault.detail->view();
    tell_error(process, std::move(error));
} catch (...) {  // NOLINT(bugprone-empty-catch): with no memory to describe it, only the host hears.
}

void Stops::failing(vm::Strand& strand) noexcept try {
    if (is_busy_ || is_abandoned) return;
    const Visit visit{*this};
    const vm::ScriptError& fatal = runtime_->fatal;
    tell_error(static_cast<ScriptProcess&>(strand),
               {.kind = std::string{name_of(fatal.kind)}, .message = fatal.message});
} catch (...) {  // NOLINT(bugprone-empty-catch): the same.
}

void Stops::raising(vm::Object* object, vm::String& event) noexcept try {
    if (is_busy_ || is_abandoned || !events_.contains(event.view())) return;
    const Visit visit{*this};
    keep(Value::of(&event));
    if (object != nullptr) keep(Value::of(object));
    tell({.kind = Moment::Kind::event, .name = event.view()});
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the event is raised all the same.
}

// What the index meets from now on is alive in this cycle.
void Stops::mark_roots() {
    threads.clear();
    runtime_->heap.mark_all(kept_);
}

}  // namespace bide::runtime
