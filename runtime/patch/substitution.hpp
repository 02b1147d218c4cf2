#pragma once

#include <unordered_set>

#include "compiler/patch/items.hpp"
#include "runtime/scheduling/process_table.hpp"

namespace bide::runtime {

// Puts constant Lists and Maps in the place of others, wherever a state refers to them. It keeps values that nothing
// roots, so it must not outlast a step of the collector.
class Substitution {
public:
    // Gives what is to take the place of a constant, which may be itself. That must then stand for itself.
    using Replacement = std::function<vm::Value(vm::Value)>;

    enum class Reach : uint8_t {
        // A frame on old source keeps the constants of its own version, and a lock its old arguments.
        new_code,
        all_code,
        // Arguments too, and loops take their new subjects as they are. It undoes what was never seen.
        everything,
    };

    Substitution(vm::Machine& machine, Replacement replacement, Reach reach = Reach::new_code);

    void in_state(ProcessTable& processes, std::span<const vm::Value> cells, std::span<vm::Value> globals);
    void in_table(vm::Value table);
    // `loop` is the registers of a for-in loop, from its subject on. It keeps the rounds that it has left, and gets
    // the new value for each.
    void in_loop(vm::Value* loop);

private:
    void replace(vm::Value& value);
    vm::Value replaced(vm::Value value);
    void in_cell(vm::Value holder);
    void in_store(vm::Store& store);
    void in_map(vm::Map& map);
    void in_frames(ScriptProcess& strand);
    vm::Value rounds_of(vm::List& old_list, vm::List& new_list);
    vm::Value rounds_of(vm::Map& old_map, vm::Map& new_map);

    vm::Machine& machine_;
    Replacement replacement_;
    Reach reach_;
    compiler::ConstantItems items_;
    vm::HashMap<const vm::Cell*, vm::Value> subjects_;    // So that a crowd in one loop shares the work.
    std::pmr::unordered_set<const vm::Cell*> kept_keys_;  // Of the loops that keep an old Map.
};

}  // namespace bide::runtime
