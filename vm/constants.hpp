#pragma once

#include "vm/machine.hpp"

// A constant that names a top-level function is compiled as a pattern, and made from it once for each store.
namespace bide::vm {

// The script that a pattern belongs to, or null if `value` is the same for every store.
Script* owner_of_pattern(Machine& machine, Value value);

// The value of a top-level function in `store`, which is always the same Closure.
Closure* top_level_function(Machine& machine, Function& function, Store& store);

// `value` as code of `script` sees it when running in `store`.
Value instantiate(Machine& machine, Value value, const Script& script, Store& store);

}  // namespace bide::vm
