#pragma once

#include "compiler/patch/calls.hpp"
#include "compiler/patch/match.hpp"
#include "compiler/patch/reason.hpp"

namespace bide::compiler {

// The changes of state that a patch takes from one side of a resume point to the other. A statement counts where it
// stands, and at each call that leads to it. All points are judged at once, in one sweep through each function.
class Crossings {
public:
    using Reasons = vm::HashMap<const vm::Function*, Reason>;

    explicit Crossings(vm::Memory& memory)
        : memory_{memory}, points_{&memory}, functions_{&memory}, restless_{&memory} {}

    // The first match is of a whole script, and the others are of the functions that have left it.
    void find(std::span<const Match* const> matches, std::span<const Crossings* const> imports,
              const OutlineOf& outline_of);

    // Empty unless something has crossed the point.
    Reason at(const Match::Site& site) const;
    // The old functions that a frame which stays must go on calling, as such a statement has entered or left them.
    const Reasons& functions() const { return functions_; }
    // Whether a statement may have crossed a point of a script that calls this one.
    bool is_restless() const { return !restless_.empty(); }

private:
    class Search;

    vm::Memory& memory_;
    vm::HashMap<const Node*, std::pair<const vm::Script*, uint32_t>> points_;  // The new line of what crossed.
    Reasons functions_;
    // The matches, here and below in the imports, in which a change of state may have moved.
    std::pmr::unordered_set<const Match*> restless_;
};

}  // namespace bide::compiler
