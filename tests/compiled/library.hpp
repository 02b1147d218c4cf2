// Turns the scripts of some VMs into code that this process can run.
#pragma once

#include <bide/bide.hpp>
#include <span>
#include <string>
#include <vector>

namespace bide::tests {

/// It runs BIDE_COMPILER, which may have flags, or else `c++ -O0`. A failure throws, and leaves the source behind.
const bide_compiled& library_of(std::span<Vm* const> vms, bool is_everything);

/// The same for a command line of `bide native` that lacks only its `-o`.
const bide_compiled& library_by_command(std::vector<std::string> words);

}  // namespace bide::tests
