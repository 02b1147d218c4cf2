#pragma once

#include "compiler/patch/calls.hpp"
#include "compiler/patch/match.hpp"

namespace bide::compiler {

// The top-level functions that a script has lost, each with the function that it has become: one of another name, or
// one in a file that the new version imports. A function is left out if there is any doubt, or if it would miss its
// store in the other file. A rename that was declared needs no pair, as the outline has the new name.
vm::Vector<Match::Pair> follow_functions(vm::Memory& memory, Outline& before, Outline& after,
                                         const OutlineOf& outline_of);

}  // namespace bide::compiler
