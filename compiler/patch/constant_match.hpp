#pragma once

#include <unordered_set>

#include "compiler/patch/items.hpp"

namespace bide::compiler {

// Which List or Map of the new constants each old one has become. No two become the same one, so they stay apart as
// the keys of a Map.
class ConstantMatch {
public:
    // Only the old ones that `is_own` accepts are matched: the others belong to a script with a match of its own.
    ConstantMatch(vm::Machine& machine, std::function<bool(const vm::Cell&)> is_own);
    // Of all the constants of two versions of a script.
    ConstantMatch(vm::Machine& machine, const vm::Script& from, const vm::Script& to);

    // Takes the one to have become the other, unless either has a match, and goes on to what they hold.
    void pair(vm::Value old_table, vm::Value new_table);
    // Nil where that is in doubt.
    vm::Value counterpart(vm::Value old_table) const;
    bool is_taken(vm::Value new_table) const { return taken_.contains(new_table.as_cell()); }

    ConstantItems items;

private:
    void pair_entries(const vm::Map& olds, const vm::Map& news);

    vm::Machine& machine_;
    std::function<bool(const vm::Cell&)> is_own_;
    vm::HashMap<const vm::Cell*, vm::Value> counterparts_;
    std::pmr::unordered_set<const vm::Cell*> taken_;
};

// The first step of a path, less the number that tells constants of one name apart.
inline std::string_view name_in_title(std::string_view title) { return title.substr(0, title.find('#')); }

}  // namespace bide::compiler
