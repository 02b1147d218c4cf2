#pragma once

#include "vm/machine.hpp"

// The work of the instructions Match and Goto.
namespace bide::vm {

uint32_t find_arm(Machine& machine, const MatchTable& table, Value subject);

// Makes `call` in the place of the strand's innermost frame, or gives false if it is not of a script's function or
// method. If it throws, it has changed nothing that a second try would see.
bool replace_frame(Machine& machine, Strand& strand, const Word* call);

}  // namespace bide::vm
