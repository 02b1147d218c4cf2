#pragma once

#include "vm/code.hpp"

namespace bide::runtime {

// Rewrites a version that is no longer current, so that it meets a CatchUp instruction when a function begins and at
// the head of each loop round. Current code thus pays nothing for the later chances that old code has to move.
void supersede(vm::Script& script);

}  // namespace bide::runtime
