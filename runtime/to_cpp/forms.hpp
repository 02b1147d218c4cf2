#pragma once

#include "runtime/to_cpp/guesser.hpp"

namespace bide::to_cpp {

// How compiled code holds a value. A `whole` is an integer, which is never minus zero.
enum class Form : uint8_t { any, number, whole, list, map, instance, vec2, vec3 };

inline bool is_numeric(Form form) { return form == Form::number || form == Form::whole; }
inline bool is_vec(Form form) { return form == Form::vec2 || form == Form::vec3; }
inline int size_of(Form vec) { return vec == Form::vec2 ? 2 : 3; }

// The whole numbers below 2 to the power of `bits`, from zero or else from minus that.
struct Range {
    // A double holds no more exactly.
    static constexpr int most_bits = 53;
    static constexpr int bits_from_a_number = 51;

    int bits = bits_from_a_number;
    bool is_natural = false;

    bool operator==(const Range&) const = default;
    bool is_within(Range other) const { return bits <= other.bits && (is_natural || !other.is_natural); }
    Range with(Range other) const { return {std::max(bits, other.bits), is_natural && other.is_natural}; }
};

// Nothing unless it is a Number that can be held as a whole.
std::optional<Range> range_of_constant(vm::Value value);
// Of the exact result of arithmetic on two wholes, which may have more than `most_bits`.
Range range_of_arithmetic(Op op, Range left, Range right);

struct Holding {
    Form form = Form::any;
    Range range{};  // Of a whole.
};

// For each variable. Compiled code checks each value that it cannot prove to fit, so none of this need be right.
std::vector<Holding> choose_forms(const Graph& graph, const Guesses& guesses);

}  // namespace bide::to_cpp
