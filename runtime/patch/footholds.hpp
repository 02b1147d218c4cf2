#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "compiler/patch/outline.hpp"
#include "runtime/patch/compatibility.hpp"

namespace bide::runtime {

// Where a save can refer to the old version of a game: the calls that a frame can stand in, and the functions and
// constants that a value can hold.
class Footholds {
public:
    enum class Use : uint8_t { value, listener, top_level_listener };

    Footholds(std::span<const Versions> scripts, const CanLock& can_lock);

    // It comes before any question about that script's functions, or those that it imports.
    void add(const compiler::Outline& outline);

    // A call of a value may be of anything.
    bool can_stand_at(const vm::Script& script, const vm::ResumePoint& point) const;

    // The last arguments of the `on`s whose listeners a load cancels. It is filled before their script is added.
    std::unordered_set<const compiler::Node*> cancelled;
    std::unordered_map<const vm::Function*, Use> values;
    // For a List or Map that a constant names: how many steps inside it the outermost part is that a value may hold.
    std::unordered_map<const vm::Cell*, uint32_t> held_depths;
    // The line of the first `const` that names it.
    std::map<std::pair<const vm::Script*, const vm::Cell*>, uint32_t> constant_lines;
    // For a function inside another, or a branch: that one, and the offset of the node that holds it.
    std::unordered_map<const vm::Function*, std::pair<const vm::Function*, uint32_t>> parents;
    // For each call, `together` and `race` in a loop that nothing but an error or a cancel ends, the innermost such.
    std::map<std::pair<const vm::Script*, uint32_t>, const compiler::Node*> endless_loops;

private:
    struct Position {
        const vm::Function* function;
        const compiler::Node* endless_loop = nullptr;
        // As in `held_depths`, for the value of this node. It is vm::no_index if none is held.
        uint32_t held_depth = 0;
    };

    void visit(const compiler::Node& node, const compiler::Node& parent, Position position);
    void note_constant(const compiler::Node& node, Position position);
    bool can_lock_in(const vm::Script& script, const vm::ResumePoint& point) const;
    void note_value(const vm::Function& function, const compiler::Node& node, const compiler::Node& parent,
                    const vm::Function& user);

    const CanLock& can_lock_;
    std::unordered_set<const vm::Function*> locking_;
};

}  // namespace bide::runtime
