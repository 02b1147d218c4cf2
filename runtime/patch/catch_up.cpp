#include <algorithm>

#include "compiler/patch/listener_changes.hpp"
#include "compiler/patch/patch.hpp"
#include "runtime/patch/intent.hpp"
#include "runtime/patch/mover.hpp"
#include "runtime/patch/parameters.hpp"
#include "vm/operations.hpp"

// The later chances of old code. They come at the instructions that `supersede` has put in, and at the entries that
// Patches watches.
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

// The newest that the store has the variables for, unless the caller must have a version that is held back.
vm::Function& version_to_run(Patches& patches, vm::Function& function, const vm::Store& store, Intent intent) {
    vm::Function& meant = *intent.function;
    compiler::Patch* patch = patches.to_current(*function.script);
    if (patch != nullptr && function.is_held && (&meant == &function || patch->holds_for_all(function)))
        return function;
    const bool is_top_level = function.role == vm::Function::Role::top_level;
    const bool is_constructor = meant.structure != nullptr && !meant.is_method();
    if (&meant != &function && meant.script->is_superseded && (meant.is_held || is_constructor)) {
        // The store of another run may lack the variables of an old caller's version.
        const vm::Lineage* lineage = meant.script->lineage;
        const bool has_variables =
            lineage == function.script->lineage && (intent.store == &store || lineage->module == &store);
        // The variables that a closure shares were set by its own version.
        const compiler::Patch* of_meant = patches.to_current(*meant.script);
        const bool is_sharer = !is_top_level && of_meant != nullptr && of_meant->holds_for_all(meant);
        return has_variables && !is_sharer ? meant : function;
    }
    // Only a patch to the current version has been judged.
    if (!function.script->is_superseded || (&meant == &function && store.script->is_superseded)) return function;
    vm::Function* newest = is_top_level ? find_namesake(*store.script, function) : nullptr;
    if (newest == nullptr && patch != nullptr && store.script == function.script->lineage->current) {
        newest = patch->counterpart(function);
        if (newest == nullptr) newest = patch->listeners().heir_of(function);
    }
    return newest != nullptr ? *newest : function;
}

}  // namespace

// Whichever version a call then runs, each argument goes to the parameter that its caller meant.
vm::Function& Mover::redirect(ScriptProcess& strand, vm::Function& function, const vm::Word* call,
                              const Agenda& agenda) {
    // This also judges the patch, which says what is held.
    patches_.to_current(*function.script);
    if (function.role != vm::Function::Role::nested && function.role != vm::Function::Role::top_level) return function;
    const Intent intent = intent_of(machine_, patches_, agenda, strand, function, call);
    vm::Function& version = version_to_run(patches_, function, *vm::environment_of(strand.base).store, intent);
    if (&version != &function && enter(strand, function, version, *intent.function)) return version;
    if (intent.function != &function && !enter(strand, function, function, *intent.function))
        fail(vm::ErrorKind::argument, "the arguments are for another version of this function, and do not fit it");
    return function;
}

bool Mover::enter(ScriptProcess& strand, const vm::Function& function, vm::Function& version,
                  const vm::Function& meant) {
    const std::span<const Value> given{strand.base,
                                       std::find(strand.base, strand.base + function.parameters, Value::absent())};
    const auto arguments = Parameters{patches_, version}.arrange(given, {patches_, meant}, &version == &function);
    if (!arguments) return false;
    Value environment = vm::environment_slot(strand.base);
    vm::Store& store = *vm::environment_of(strand.base).store;
    if (function.role == vm::Function::Role::nested && &version != &function) {
        const vm::Closure* closure = moved_closure(*environment.as<vm::Closure>(), version);
        if (closure == nullptr) return false;
        environment = Value::of(closure);
    } else if (vm::Store& home = store_for(version, store); &home != &store) {
        environment = Value::of(&home);
    }
    if (strand.limit - strand.base < static_cast<ptrdiff_t>(version.frame_size))
        machine_.grow_stack(strand, version.frame_size);
    vm::environment_slot(strand.base) = environment;
    std::ranges::copy(*arguments, strand.base);
    strand.pc = &version.script->code[version.first_pc];
    return true;
}

void Mover::catch_up(ScriptProcess& strand, const vm::Word* call, const Agenda& agenda) {
    vm::Script& script = machine_.script_at(strand.pc);
    const uint32_t pc = script.pc_of(strand.pc);
    const auto replaced = std::ranges::lower_bound(script.replaced, pc, {}, &vm::Replaced::pc);
    // Working out a patch is no work of the script's, and happens at other times after a load.
    if (replaced == script.replaced.end() || replaced->pc != pc) {
        const vm::SeparateBudget budget{machine_.meter, vm::Meter::unlimited};
        const vm::Script& entered = *redirect(strand, script.function_at(strand.pc), call, agenda).script;
        if (entered.is_refused)
            fail(vm::ErrorKind::script,
                 "this function exists only in source from a save, which the game refuses to run");
        if (entered.is_superseded) strand.is_on_old_source = true;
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
