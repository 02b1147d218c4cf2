#include <algorithm>

#include "compiler/patch/listener_changes.hpp"
#include "compiler/patch/patch.hpp"
#include "runtime/patch/mover.hpp"
#include "vm/operations.hpp"

// The later chances of old code. They come at the instructions that `supersede` has put in.
namespace bide::runtime {

using vm::Op;
using vm::Value;

namespace {

// Does what the instruction that was replaced would, and tells whether a round begins.
bool advance_loop(vm::Machine& machine, Value* state, Op op) {
    switch (op) {
        case Op::RangeEnter: return vm::range_bound(state[0]).as_number() < vm::range_bound(state[1]).as_number();
        case Op::RangeNext:
            if (!std::isless(state[0].as_number() + 1, state[1].as_number())) return false;
            state[0] = Value::number(state[0].as_number() + 1);
            return true;
        case Op::EachNext:
        case Op::EachNextPair: return next_each(machine, state, op == Op::EachNextPair);
        // The head of a `while` comes before its condition.
        default: return true;
    }
}

// Code of any version may reach a held function through a value that another took. This gives the version of the
// function's script that the call was written for. A script that does not know the function's own only passes on what
// it was given, so its caller decides.
vm::Script* version_called(vm::Machine& machine, const ScriptProcess& strand, const vm::Function& function,
                           const vm::Word* goto_call) {
    const vm::Lineage* lineage = function.script->lineage;
    vm::Frame frame{strand.pc, strand.base};
    const vm::Store* store = frame.environment().store;
    const auto known_to = [&](vm::Script& script, const vm::Store* own) -> vm::Script* {
        // The store of another run may lack the variables of an old caller's version.
        if (script.lineage == lineage) return !script.is_superseded || own == store ? &script : function.script;
        for (const vm::Import& import : script.imports) {
            if (import.script->lineage == lineage && (!script.is_superseded || lineage->module == store))
                return import.script;
        }
        return script.is_superseded ? function.script : nullptr;
    };
    // The function that said `goto` has no frame any more.
    vm::Script* version = goto_call != nullptr ? known_to(machine.script_at(goto_call), nullptr) : nullptr;
    for (uint32_t depth = strand.depth; depth > 1 && version == nullptr; --depth) {
        frame = frame.caller();
        version = known_to(machine.script_at(frame.pc), frame.environment().store);
    }
    return version != nullptr ? version : function.script;
}

}  // namespace

// A call that has just begun goes to the newest version of its function that takes its arguments.
bool Mover::redirect(ScriptProcess& strand, vm::Function& function, const vm::Word* call) {
    compiler::Patch* patch = patches_.to_current(*function.script);
    const bool is_held = patch != nullptr && function.is_held;
    vm::Script* wanted = is_held ? version_called(machine_, strand, function, call) : nullptr;
    if (is_held && (wanted == function.script || patch->holds_for_all(function))) return false;
    vm::Store& store = *vm::Frame{strand.pc, strand.base}.environment().store;
    vm::Function* newest = nullptr;
    const bool is_for_old_code = is_held && wanted->is_superseded;
    if (function.role == vm::Function::Role::top_level)
        newest = find_namesake(is_for_old_code ? *wanted : *store.script, function);
    if (is_for_old_code && newest == nullptr) return false;
    const bool is_called =
        function.role == vm::Function::Role::nested || function.role == vm::Function::Role::top_level;
    if (newest == nullptr && is_called && patch != nullptr && store.script == function.script->lineage->current) {
        newest = patch->counterpart(function);
        if (newest == nullptr) newest = patch->listeners().heir_of(function);
    }
    const auto count = std::find(strand.base, strand.base + function.parameters, Value::absent()) - strand.base;
    if (newest == nullptr || newest == &function || count < newest->required || count > newest->parameters)
        return false;
    Value environment = vm::environment_slot(strand.base);
    if (function.role == vm::Function::Role::nested) {
        const vm::Closure* closure = moved_closure(*environment.as<vm::Closure>(), *newest);
        if (closure == nullptr) return false;
        environment = Value::of(closure);
    } else if (vm::Store& home = store_for(*newest, store); &home != &store) {
        environment = Value::of(&home);
    }
    if (strand.limit - strand.base < static_cast<ptrdiff_t>(newest->frame_size))
        machine_.grow_stack(strand, newest->frame_size);
    vm::environment_slot(strand.base) = environment;
    std::fill(strand.base + count, strand.base + newest->parameters, Value::absent());
    strand.pc = newest->entry;
    return true;
}

void Mover::catch_up(ScriptProcess& strand, const vm::Word* call) {
    vm::Script& script = machine_.script_at(strand.pc);
    const uint32_t pc = script.pc_of(strand.pc);
    const auto replaced = std::ranges::lower_bound(script.replaced, pc, {}, &vm::Replaced::pc);
    // Working out a patch is no work of the script's, and happens at other times after a load.
    if (replaced == script.replaced.end() || replaced->pc != pc) {
        const vm::SeparateBudget budget{machine_.meter, vm::Meter::unlimited};
        if (redirect(strand, script.function_at(strand.pc), call)) return;
        if (script.is_refused)
            fail(vm::ErrorKind::script,
                 "this function exists only in source from a save, which the game refuses to run");
        strand.is_on_old_source = true;
        ++strand.pc;
        return;
    }
    const vm::WideInstruction original = replaced->original;
    if (!advance_loop(machine_, strand.base + original.a, original.op)) {
        strand.pc += original.op == Op::RangeEnter ? original.wide : 1;
        return;
    }
    // A for-in loop boxes its captured variables before its head, so those instructions are done here.
    vm::Word* head = &script.code[replaced->head->pc];
    const bool is_each = original.op == Op::EachNext || original.op == Op::EachNextPair;
    for (strand.pc = is_each ? strand.pc + original.wide : head; strand.pc != head; ++strand.pc) {
        Value& variable = strand.base[strand.pc->narrow.a];
        variable = Value::of(machine_.make_box(variable));
    }
    const vm::SeparateBudget budget{machine_.meter, vm::Meter::unlimited};
    move_at_loop_head(strand, script, *replaced->head);
}

}  // namespace bide::runtime
