#pragma once

#include <map>
#include <unordered_map>

#include "compiler/patch/match.hpp"
#include "runtime/patch/footholds.hpp"

namespace bide::runtime {

// Traces what stays in one script back to the edit that keeps it, so that a report can tell of each edit once.
class EditFinder {
public:
    EditFinder(const compiler::Match& match, const Footholds& footholds);

    // `places` are those of what stays, which is at `offset` in the old `function`. Ask in the order of the source.
    Places blame(const compiler::Reason& reason, const Places& places, const vm::Function& function, uint32_t offset);

private:
    // A statement, by its function and where it begins.
    using Statements = std::map<std::pair<const vm::Function*, uint32_t>, const compiler::Node*>;

    Places gap_at(const vm::Function& function, uint32_t offset) const;

    const compiler::Match& match_;
    const Footholds& footholds_;
    Statements olds_;
    Statements news_;
    Statements anchors_;  // For each old one that has a match in this script, the new one.
    std::map<std::pair<const vm::Script*, uint32_t>, Places> by_new_line_;
};

}  // namespace bide::runtime
