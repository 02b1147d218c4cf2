#pragma once

#include "compiler/resolve/unit.hpp"

namespace bide::compiler {

// Writes the newest names into the resolved syntax of an old version, by its aliases. So matching, crossings and the
// flow of values see no edit in a rename that was declared.
void respell(Unit& unit);

}  // namespace bide::compiler
