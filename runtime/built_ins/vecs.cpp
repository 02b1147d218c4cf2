#include "vm/vecs.hpp"

#include <cmath>

#include "base/maths.hpp"
#include "runtime/built_ins/built_ins.hpp"

namespace bide::runtime {

using vm::Value;
using vm::Vec;

namespace {

Value vec_of(Invocation call) {
    const double x = call.number(0);
    const double y = call.number(1);
    return make_vec(call.runtime.heap, call.count, x, y, call.count == 3 ? call.number(2) : 0);
}

Value vec_length(Invocation call) {
    if (call[0].is<vm::List>() || call[0].is<vm::Map>() || call[0].is<vm::String>())
        fail(vm::ErrorKind::type, "length: argument 1 must be a Vec, but got {}; write `len(x)`", a_type_name(call[0]));
    return Value::number(vm::length_of(call.vec(0).parts));
}

Value vec_distance(Invocation call) {
    const Vec& from = call.vec(0);
    return Value::number(vm::distance_between(from.parts, call.vec(1, from.size).parts));
}

Value normalized(Invocation call) {
    const Vec& vec = call.vec(0);
    const double length = vm::length_of(vec.parts);
    if (length == 0) return call[0];
    return vec_arithmetic(call.runtime.heap, vm::Arithmetic::divide, call[0], Value::number(length));
}

Value vec_dot(Invocation call) {
    const Vec& left = call.vec(0);
    return Value::number(vm::dot_product(left.parts, call.vec(1, left.size).parts));
}

Vec::Parts cross_product(const Vec::Parts& a, const Vec::Parts& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Value vec_cross(Invocation call) {
    const Vec& left = call.vec(0);
    const auto [x, y, z] = cross_product(left.parts, call.vec(1, left.size).parts);
    return left.size == 2 ? Value::number(z) : make_vec(call.runtime.heap, 3, x, y, z);
}

// Adding zero drops the sign of a zero, which no script shows but which would turn PI into -PI, and 0 into PI.
Value angle_of(double y, double x) { return Value::foreign_number(base::atan2(y + 0.0, x + 0.0)); }

Value vec_angle(Invocation call) {
    const Vec& from = call.count == 1 ? call.vec(0, 2) : call.vec(0);
    if (call.count == 1) return angle_of(from.parts[1], from.parts[0]);
    const Vec& to = call.vec(1, from.size);
    const Vec::Parts normal = cross_product(from.parts, to.parts);
    return angle_of(from.size == 2 ? normal[2] : vm::length_of(normal), vm::dot_product(from.parts, to.parts));
}

Value rotated(Invocation call) {
    const Vec::Parts& parts = call.vec(0, 2).parts;
    const double cosine = base::cos(call.number(1));
    const double sine = base::sin(call.number(1));
    const double turned[] = {parts[0] * cosine - parts[1] * sine, parts[0] * sine + parts[1] * cosine};
    return make_foreign_vec(call.runtime.heap, turned);
}

}  // namespace

void define_vec_built_ins(Runtime& runtime) { define_built_ins(runtime, {BIDE_VEC_BUILT_INS(BIDE_BUILT_IN)}); }

}  // namespace bide::runtime
