#pragma once

#include "compiler/resolve/unit.hpp"

namespace bide::compiler {

// Gives the script the renames of its `renamed` lines. Their names are not resolved, as a later release may have
// neither.
void declare_renames(Unit& unit);

}  // namespace bide::compiler
