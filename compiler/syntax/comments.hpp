// Source without the words of its comments. Every token keeps its offset and its line.
#pragma once

#include "compiler/syntax/tree.hpp"

namespace bide::compiler {

// `source` is the text that the tree was made from.
void blank_comments(const Tree& tree, std::pmr::string& source);

// The same for a source that has no tree. If it cannot be read as tokens, this gives false and leaves it.
bool blank_comments(std::pmr::string& source);

}  // namespace bide::compiler
