#pragma once

#include "compiler/resolve/symbols.hpp"

namespace bide::compiler {

// The native that a piece of syntax names, or null.
const vm::Native* native_named(const Node& node);

// Whether it may change state by itself, whatever its parts do. Any call may, but one that names a struct or a
// repeatable native.
bool acts_by_itself(const Node& node);

// Whether it is a `return`, a `goto`, a `break` or a `continue`.
bool is_exit(const Node& node);

// Whether it is an `if` or a `match` that has an arm which ends in an exit.
bool is_guard(const Node& node);

}  // namespace bide::compiler
