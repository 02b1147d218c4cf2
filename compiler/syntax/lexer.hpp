#pragma once

#include "compiler/syntax/tree.hpp"

namespace bide::compiler {

// Fills in the tree's tokens and comments.
void lex(Tree& tree);

}  // namespace bide::compiler
