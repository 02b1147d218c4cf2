#pragma once

#include <cmath>

#include "vm/machine.hpp"

// What the operators mean, in full. The interpreter handles the common cases itself and comes here for the rest, and
// the compiler evaluates constants with these.
namespace bide::vm {

enum class Arithmetic : uint8_t { add, subtract, multiply, divide, modulo };

// For an error about a Text where a String belongs.
inline constexpr std::string_view text_hint =
    "cutting or joining a Text would lose its translation, so put the parts in one Text, as in @\"{a} {b}\", or use "
    "`str` for its present words";

std::string_view type_name(Value value);
// "a String", "an Object", "nil".
std::string a_type_name(Value value);

inline bool is_gone(Value value) { return value.is<Object>() && value.as<Object>()->is_gone(); }
inline bool is_stowed(Value value) { return value.is<Object>() && value.as<Object>()->is_stowed(); }
inline bool equals_nil(Value value) { return value.is_nil() || is_gone(value); }
inline bool is_function(Value value) {
    return value.is<Closure>() || value.is<Native>() || value.is<Method>() || value.is<BoundMethod>();
}

inline bool is_true(Value value) {
    if (value.is_cell()) return !is_gone(value);
    if (value.is_number()) return value.bits() << 1 != 0;
    return value == Value::boolean(true);
}

// It has the sign of `right`, even when it is zero.
double modulo(double left, double right);
bool equal(Machine& machine, Value left, Value right);
bool less(Machine& machine, Value left, Value right, bool or_equal);
Value arithmetic(Machine& machine, Arithmetic operation, Value left, Value right);
Value negate(Machine& machine, Value value);
// A bound of `a..b`.
Value range_bound(Value value);

// A whole position below `size`, or an error about `container`.
uint32_t checked_position(Value position, uint64_t size, Value container);
void check_writable(Value container);

// Reading or writing a property runs host code, which may run scripts.
Value get_index(Machine& machine, Value container, Value key);
void set_index(Machine& machine, Value container, Value key, Value value);
void set_field(Machine& machine, Value container, String* name, Value value);

// `state` is a for-in loop's subject, position and further state, then its variables.
void begin_each(Machine& machine, Value* state);
bool next_each(Machine& machine, Value* state, bool pair);

std::string wrong_count_message(std::string_view name, uint32_t fewest, uint32_t most, uint32_t given);
// For a count that lies between those of its overloads.
std::string no_overload_message(std::string_view name, uint32_t given);
struct Arity {
    uint32_t fewest;
    uint32_t most;
    String* name;
};
// An error unless `callee` is a function.
Arity arity_of(Value callee);
// An error unless `callee` is a function that takes `count` arguments.
void check_call(Value callee, uint32_t count);
// The same for a struct's method, whose `this` is not counted.
void check_method_call(const Function& method, uint32_t count);
// Calls a Native or a Method. The slot before `arguments` may be overwritten.
Value call_native_value(Machine& machine, Value callee, Value* arguments, uint32_t count);
// Calls a method of the Object that is in the callee's slot, which then holds the Native.
Value call_native_method(Machine& machine, Native& method, Value* arguments, uint32_t count);

}  // namespace bide::vm
