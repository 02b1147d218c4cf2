#pragma once

#include "compiler/resolve/unit.hpp"

namespace bide::compiler {

// The last step in making a Unit.
void resolve(Unit& unit);

}  // namespace bide::compiler
