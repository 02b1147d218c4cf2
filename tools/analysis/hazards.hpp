// Questions about the order in which code runs and locks.
#pragma once

#include "tools/analysis/meanings.hpp"

namespace bide::tools::analysis {

/// Whether both name the same variable, global or member.
bool is_same_place(const Node& one, const Node& other);

/// Whether a `while` or a three-part `for` has no condition, or a literal that is true.
bool is_unconditional(const Node& loop);

/// Whether such a loop, once entered, surely neither locks nor ends.
bool is_endless(const Node& loop, const Meanings& meanings);

/// Whether an assignment reads its target, then can lock, and then writes what it made of the old value.
bool writes_stale_value(const Node& assignment, const Meanings& meanings);

}  // namespace bide::tools::analysis
