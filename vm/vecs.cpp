#include "vm/vecs.hpp"

#include <algorithm>

#include "base/maths.hpp"
#include "vm/hash.hpp"
#include "vm/text.hpp"

namespace bide::vm {

namespace {

uint64_t bits_of_part(double part) { return Value::foreign_number(part).bits(); }

}  // namespace

Value make_foreign_vec(Heap& heap, std::span<const double> parts) {
    BIDE_ASSERT(parts.size() == 2 || parts.size() == 3, "a Vec has two or three parts");
    const auto plain = [](double part) { return Value::foreign_number(part).as_number(); };
    return make_vec(heap, static_cast<uint32_t>(parts.size()), plain(parts[0]), plain(parts[1]), plain(parts.back()));
}

bool is_same_vec(const Vec& first, const Vec& second) {
    return std::ranges::equal(first.span(), second.span(), {}, bits_of_part, bits_of_part);
}

uint64_t hash_of_vec(const Vec& vec) {
    uint64_t hash = reinterpret_cast<uintptr_t>(&hash_salt);
    for (const double part : vec.span()) hash = combine(hash, bits_of_part(part));
    return hash;
}

// Scaling by a power of two is exact, so this is the same on every platform, as `hypot` is not.
double extreme_length_of(double x, double y, double z) {
    const double scale = std::max({std::abs(x), std::abs(y), std::abs(z)}) > 1 ? 0x1p-600 : 0x1p600;
    const Vec::Parts scaled{x * scale, y * scale, z * scale};
    return base::sqrt(dot_product(scaled, scaled)) / scale;
}

Value with_part(Machine& machine, const Vec& vec, String& name, Value part) {
    const uint32_t position = part_named(name);
    if (position >= vec.size)
        fail(ErrorKind::type, "cannot set {} of a Vec of {} parts", describe(machine, Value::of(&name)), int{vec.size});
    if (!part.is_number()) fail(ErrorKind::type, "a part of a Vec must be a Number, but got {}", a_type_name(part));
    Vec::Parts parts = vec.parts;
    parts[position] = part.as_number();
    return make_vec(machine.heap, vec.size, parts[0], parts[1], parts[2]);
}

}  // namespace bide::vm
