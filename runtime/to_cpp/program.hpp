#pragma once

#include "runtime/runtime.hpp"
#include "runtime/to_cpp/guesser.hpp"

namespace bide::to_cpp {

// The scripts of one VM, with the helpers that they use, and what is known of their functions.
class Program {
public:
    explicit Program(runtime::Runtime& runtime);

    std::vector<const vm::Script*> scripts;  // By name.
    std::vector<Graph> graphs;
    Guesser guesser;
    std::vector<Guesses> guesses;  // For each graph.

    // Of its graph, or `none`.
    int number_of(const vm::Function& function) const {
        const auto found = numbers_.find(&function);
        return found != numbers_.end() ? found->second : none;
    }
    uint64_t identity_of(const vm::Script& script) const { return identities_.at(&script); }
    uint64_t identity_of(const vm::Function& function) const {
        return vm::identity_of(function, identity_of(*function.script));
    }

private:
    void add(runtime::Runtime& runtime, const vm::Script& script);

    std::map<const vm::Function*, int> numbers_;
    std::map<const vm::Script*, uint64_t> identities_;
};

// Decides the passage of each node, and where compiled code is to take over. With `is_everything` that is wherever it
// can.
void plan_entries(Program& program, bool is_everything);

// A copy of the graph, with small callees in it.
Graph with_callees_inlined(Program& program, int number);

}  // namespace bide::to_cpp
