#pragma once

#include <cmath>

#include "base/extensions.hpp"
#include "base/maths.hpp"
#include "vm/operations.hpp"

// Making Vecs, and working with them. What is in line here is on the interpreter's paths.
namespace bide::vm {

// Each part must be a double that a Number may hold. With a size of 2, `z` is not looked at.
BIDE_ALWAYS_INLINE inline Value make_vec(Heap& heap, uint32_t size, double x, double y, double z) {
    auto* vec = heap.make<Vec>();
    vec->size = static_cast<uint8_t>(size);
    vec->parts = {x, y, size == 3 ? z : 0};
    return Value::of(vec);
}

// For doubles from a host or a file.
Value make_foreign_vec(Heap& heap, std::span<const double> parts);

// The position of the part that a field's name stands for. It is past any Vec's size for other names.
BIDE_ALWAYS_INLINE inline uint32_t part_named(String& name) {
    return name.size == 1 ? static_cast<uint8_t>(*name.data() - 'x') : 3;
}
inline bool is_part_name(String& name) { return part_named(name) < 3; }

BIDE_ALWAYS_INLINE inline bool are_vecs_of_one_size(Value left, Value right) {
    return left.is<Vec>() && right.is<Vec>() && left.as<Vec>()->size == right.as<Vec>()->size;
}

// Unlike `==`, this tells the zeros apart, and takes a NaN for any other.
bool is_same_vec(const Vec& first, const Vec& second);
// Equal for two of which that holds, in this run of the program.
uint64_t hash_of_vec(const Vec& vec);

BIDE_ALWAYS_INLINE inline double dot_product(const Vec::Parts& left, const Vec::Parts& right) {
    return left[0] * right[0] + left[1] * right[1] + left[2] * right[2];
}

// For parts whose squares may be too large or too small for a double.
double extreme_length_of(double x, double y, double z);

BIDE_ALWAYS_INLINE inline double length_of(const Vec::Parts& parts) {
    const double square = dot_product(parts, parts);
    return square > 1e-280 && square < 1e280 ? base::sqrt(square) : extreme_length_of(parts[0], parts[1], parts[2]);
}

BIDE_ALWAYS_INLINE inline double distance_between(const Vec::Parts& from, const Vec::Parts& to) {
    return length_of({to[0] - from[0], to[1] - from[1], to[2] - from[2]});
}

// Absent unless the operation makes a Vec of these operands.
BIDE_ALWAYS_INLINE inline Value vec_arithmetic(Heap& heap, Arithmetic operation, Value left, Value right) {
    if (operation == Arithmetic::multiply && left.is_number()) std::swap(left, right);
    if (operation == Arithmetic::modulo || !left.is<Vec>()) return Value::absent();
    const uint32_t size = left.as<Vec>()->size;
    const auto& [x, y, z] = left.as<Vec>()->parts;
    if (operation == Arithmetic::multiply || operation == Arithmetic::divide) {
        if (!right.is_number()) return Value::absent();
        const double by = right.as_number();
        return operation == Arithmetic::multiply ? make_vec(heap, size, x * by, y * by, z * by)
                                                 : make_vec(heap, size, x / by, y / by, size == 3 ? z / by : 0);
    }
    if (!are_vecs_of_one_size(left, right)) return Value::absent();
    const Vec::Parts& other = right.as<Vec>()->parts;
    return operation == Arithmetic::add ? make_vec(heap, size, x + other[0], y + other[1], z + other[2])
                                        : make_vec(heap, size, x - other[0], y - other[1], z - other[2]);
}

// The Vec that `vec.name = part` makes, or a `type` error.
Value with_part(Machine& machine, const Vec& vec, String& name, Value part);

}  // namespace bide::vm
