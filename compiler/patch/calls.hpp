#pragma once

#include <functional>
#include <ranges>
#include <unordered_set>

#include "compiler/patch/outline.hpp"

namespace bide::compiler {

using OutlineOf = std::function<Outline&(vm::Script&)>;

// Who calls whom in one version of a script and in what it calls of its imports, and what could change state there.
class Calls {
public:
    // A call by name, or the place where a nameless function or a branch is written.
    struct Call {
        const vm::Function* caller;
        uint32_t offset;  // Where it is made, which is after its arguments.
    };

    // A simple statement, or a part of the header of another.
    struct Action {
        const Node* node;
        const Node* statement;
        const vm::Function* function;
        Outline* outline;
        bool only_steers = false;  // An exit or its condition, which decides what else of its function runs.
        bool is_in_guard = false;  // Of its statement, which may have many arms to look through.
    };

    Calls(vm::Memory& memory, Outline& outline, const OutlineOf& outline_of);

    std::span<const Call> calls_of(const vm::Function& function) const;
    auto called() const { return std::views::keys(calls_); }
    // Those that could change state, be it only a local variable, and those that steer.
    const vm::Vector<Action>& actions() const { return actions_; }
    // Of a built-in that only gives a value, or of a function that changes no state.
    bool is_harmless_call(const Node& node) const;

private:
    void add_methods(const vm::Script& script);
    void walk(const Node& node, Action place);
    void note_call(const Node& node, const vm::Function& caller);
    // Whether it does more than say lines, pause and work out values, as far as `changing_` knows.
    bool could_change_state(const Node& node) const;

    vm::HashMap<const vm::Function*, vm::Vector<Call>> calls_;
    vm::Vector<const vm::Function*> imported_;
    vm::Vector<Action> actions_;
    std::pmr::unordered_set<const vm::Function*> changing_;
    vm::HashMap<const vm::String*, vm::Vector<const vm::Function*>> methods_;
};

// The local variable that a statement declares or assigns, or null.
const Symbol* local_set_by(const Node& statement);

}  // namespace bide::compiler
