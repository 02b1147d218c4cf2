#pragma once

#include <string>

#include "runtime/runtime.hpp"

// Checks of the whole state, for checked builds and for tests. No other build of the library has them.
namespace bide::runtime {

// The first invariant of the heap or the scheduler that does not hold, or nothing.
std::string find_damage(Runtime& runtime);

// Has the VM stop the program if there is damage after a collection, a load or a reload.
void turn_on_verifiers(Runtime& runtime);

}  // namespace bide::runtime
