#include <algorithm>

#include "runtime/patch/mover.hpp"
#include "vm/operations.hpp"

// The later chances of old code. Current code pays nothing for them: a version is rewritten when it is superseded.
namespace bide::runtime {

using vm::Op;
using vm::Value;

namespace {

bool begins_a_round(Op op) {
    return op == Op::LoopEnter || (op >= Op::Loop && op <= Op::LoopIfLessK) || op == Op::RangeEnter ||
           op == Op::RangeNext || op == Op::EachNext || op == Op::EachNextPair;
}

// A call that has just begun goes to the newest version of its function that takes its arguments.
bool redirect(Runtime& runtime, ScriptProcess& strand, vm::Function& function) {
    vm::Store& store = *vm::Frame{strand.pc, strand.base}.environment().store;
    vm::Function* newest = nullptr;
    if (function.role == vm::Function::Role::top_level) newest = store.script->find_function(function.name);
    if (function.role == vm::Function::Role::nested && store.script == function.script->lineage->current) {
        const compiler::Patch* patch = patch_of(runtime, *function.script);
        newest = patch != nullptr ? patch->counterpart(function) : nullptr;
    }
    const auto count = std::find(strand.base, strand.base + function.parameters, Value::absent()) - strand.base;
    if (newest == nullptr || newest == &function || count < newest->required || count > newest->parameters)
        return false;
    Value environment = strand.base[-2];
    if (function.role == vm::Function::Role::nested) {
        const vm::Closure* closure = moved_closure(runtime, *environment.as<vm::Closure>(), *newest);
        if (closure == nullptr) return false;
        environment = Value::of(closure);
    }
    if (strand.limit - strand.base < static_cast<ptrdiff_t>(newest->frame_size))
        runtime.grow_stack(strand, newest->frame_size);
    strand.base[-2] = environment;
    std::fill(strand.base + count, strand.base + newest->parameters, Value::absent());
    strand.pc = newest->entry;
    return true;
}

// Does what the instruction that was replaced would, and tells whether a round begins.
bool advance_loop(Runtime& runtime, Value* state, Op op) {
    switch (op) {
        case Op::RangeEnter: return vm::range_bound(state[0]).as_number() < vm::range_bound(state[1]).as_number();
        case Op::RangeNext:
            if (!std::isless(state[0].as_number() + 1, state[1].as_number())) return false;
            state[0] = Value::number(state[0].as_number() + 1);
            return true;
        case Op::EachNext:
        case Op::EachNextPair: return next_each(runtime, state, op == Op::EachNextPair);
        // The head of a `while` comes before its condition.
        default: return true;
    }
}

}  // namespace

void supersede(vm::Script& script) {
    if (script.is_superseded || script.is_internal) return;
    // All that can fail comes first.
    vm::HashMap<uint32_t, const vm::ResumePoint*> heads{script.code.get_allocator()};
    for (const vm::ResumePoint& point : script.points) {
        if (point.role == vm::ResumePoint::Role::loop_head) heads.emplace(point.offset, &point);
    }
    const auto length_at = [&](uint32_t pc) {
        return static_cast<uint32_t>(info_of(script.code[pc].narrow.op).length());
    };
    script.replaced.clear();
    for (uint32_t pc = 0; pc < script.code.size(); pc += length_at(pc)) {
        if (begins_a_round(script.code[pc].narrow.op))
            script.replaced.push_back({pc, script.code[pc].wide, heads.at(script.offset_at(&script.code[pc]))});
    }
    for (uint32_t pc = 0; pc < script.code.size();) {
        const uint32_t length = length_at(pc);
        vm::Word& word = script.code[pc];
        if (word.narrow.op >= Op::CountBelow && word.narrow.op <= Op::CountKUpToK)
            word.wide = {Op::Jump, 0, static_cast<int32_t>(length)};
        if (begins_a_round(word.narrow.op)) word.narrow.op = Op::CatchUp;
        pc += length;
    }
    for (vm::Function& function : script.functions) function.entry = &script.code[function.first_pc];
    script.is_superseded = true;
}

void catch_up(Runtime& runtime, ScriptProcess& strand) {
    vm::Script& script = runtime.script_at(strand.pc);
    const uint32_t pc = script.pc_of(strand.pc);
    const auto replaced = std::ranges::lower_bound(script.replaced, pc, {}, &vm::Replaced::pc);
    // Working out a patch is no work of the script's, and happens at other times after a load.
    if (replaced == script.replaced.end() || replaced->pc != pc) {
        const vm::SeparateBudget budget{runtime.meter, vm::Meter::unlimited};
        if (redirect(runtime, strand, script.function_at(strand.pc))) return;
        if (script.is_refused)
            fail(vm::ErrorKind::script,
                 "this function exists only in source from a save, which the game refuses to run");
        strand.is_on_old_source = true;
        ++strand.pc;
        return;
    }
    const vm::WideInstruction original = replaced->original;
    if (!advance_loop(runtime, strand.base + original.a, original.op)) {
        strand.pc += original.op == Op::RangeEnter ? original.wide : 1;
        return;
    }
    // A for-in loop boxes its captured variables before its head, so those instructions are done here.
    vm::Word* head = &script.code[replaced->head->pc];
    const bool is_each = original.op == Op::EachNext || original.op == Op::EachNextPair;
    for (strand.pc = is_each ? strand.pc + original.wide : head; strand.pc != head; ++strand.pc) {
        Value& variable = strand.base[strand.pc->narrow.a];
        variable = Value::of(runtime.make_box(variable));
    }
    const vm::SeparateBudget budget{runtime.meter, vm::Meter::unlimited};
    move_at_loop_head(runtime, strand, script, *replaced->head);
}

}  // namespace bide::runtime
