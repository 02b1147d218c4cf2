#pragma once

#include "compiler/resolve/unit.hpp"

namespace bide::compiler {

// Writes the code of a unit that has no errors into its script. It may yet find one: a function that is too large.
void generate(Unit& unit);

}  // namespace bide::compiler
