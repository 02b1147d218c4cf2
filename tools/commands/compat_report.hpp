// What `bide compat` writes.
#pragma once

#include <span>

#include "runtime/tooling/comparison.hpp"

namespace bide::tools {

/// Each edit once, with its findings and the advice. Those that lose data come first.
void show_edits(std::span<const tooling::Incompatibility> findings);

}  // namespace bide::tools
