#pragma once

#include "runtime/to_cpp/graph.hpp"

namespace bide::to_cpp {

// The node of one instruction, with its successors as distances in words.
Node decode(const vm::Word* word);

}  // namespace bide::to_cpp
