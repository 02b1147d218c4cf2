#pragma once

#include "runtime/patch/compatibility.hpp"

namespace bide::runtime {

// Finds each name that is gone while a like one has appeared, and each field that is deleted. `changed` are the
// patches of those of `scripts` that have one. The old versions have their aliases.
void find_likely_renames(vm::Machine& machine, std::span<const Versions> scripts,
                         std::span<compiler::Patch* const> changed, std::vector<Finding>& findings);

}  // namespace bide::runtime
