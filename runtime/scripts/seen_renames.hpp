#pragma once

#include <map>
#include <set>

#include "vm/machine.hpp"

namespace bide::runtime {

// The renames that a state has had applied, or has been past from the start.
class SeenRenames {
public:
    explicit SeenRenames(vm::Machine& machine) : counts{&machine.memory}, machine_{machine} {}

    // The most times that one file has had each, since a name may be changed back, and then changed again.
    std::pmr::map<vm::Rename, uint64_t> counts;

    // Takes note of the renames of these scripts, and of all that they import. Gives those that are new to it, in the
    // order in which to apply them.
    vm::Vector<vm::Rename> meet(std::span<const vm::Script* const> scripts);

private:
    vm::Machine& machine_;
};

// Adds the globals that the script uses.
void add_globals_of(const vm::Machine& machine, const vm::Script& script, std::pmr::set<vm::Name>& names);

}  // namespace bide::runtime
