#pragma once

#include "vm/machine.hpp"

// A constant that names a top-level function is compiled as a pattern, and made from it once for each store.
namespace bide::vm {

// What stands for a top-level function in code and in constants.
Value placeholder_of(Machine& machine, Function& function);

// The script that a pattern belongs to, or null if `value` is the same for every store.
Script* owner_of_pattern(Machine& machine, Value value);

// The value of a top-level function in `store`, which is always the same Closure.
Closure* top_level_function(Machine& machine, Function& function, Store& store);
// The slot that keeps that value, which is nil until it is made.
Value& kept_function(Machine& machine, Function& function, Store& store);

// `value` as code of `script` sees it when running in `store`.
Value instantiate(Machine& machine, Value value, const Script& script, Store& store);

// A patch rebinds variables to the new constants, while a frame on old source goes on naming the old ones. So that it
// still knows what a variable holds, an old constant stands for what it has become in `==` and as a key.

inline bool is_constant_part(Value value) { return value.is_cell() && value.as_cell()->has(Cell::has_origin); }
// For two constant parts that are not one cell.
bool is_same_constant(Machine& machine, Value left, Value right);
// What `map` has the constant part `key` under, or else would add it under.
Value constant_key(Machine& machine, const Map& map, Value key);
inline Value key_in(Machine& machine, const Map& map, Value key) {
    return is_constant_part(key) ? constant_key(machine, map, key) : key;
}

}  // namespace bide::vm
