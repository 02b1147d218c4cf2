// Counts the kinds of state that saves hold, to show that the programs reach them all.
#pragma once

#include <bide/vm.hpp>
#include <cstdint>
#include <map>
#include <string_view>

namespace bide::properties {

/// For each kind, how often it was saved.
using Census = std::map<std::string_view, std::uint64_t>;

/// Every kind that a save can hold with no patch, each at zero.
Census empty_census();

/// Adds what a save of the VM would hold now.
void take_census(Vm& vm, Census& census);

/// Adds what the VM keeps of the parcels that are out.
void take_census_of_parcels(Vm& vm, Census& census);

}  // namespace bide::properties
