#pragma once

#include <string>

#include "vm/machine.hpp"

namespace bide::vm {

// A listing of every function of the script, for people and for tests of code generation.
std::string disassemble(Machine& machine, const Script& script);

}  // namespace bide::vm
