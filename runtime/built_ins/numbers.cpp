#include <algorithm>
#include <numbers>

#include "base/maths.hpp"
#include "runtime/built_ins/built_ins.hpp"
#include "vm/vecs.hpp"

namespace bide::runtime {

using vm::Value;

// SplitMix64, of which the top 53 bits are used.
double next_random(uint64_t& state) {
    uint64_t bits = state += 0x9E37'79B9'7F4A'7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58'476D'1CE4'E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D0'49BB'1331'11EB;
    return static_cast<double>(static_cast<int64_t>((bits ^ (bits >> 31)) >> 11)) * 0x1p-53;
}

namespace {

Value abs_of(Invocation call) { return Value::foreign_number(std::abs(call.number(0))); }
Value floor_of(Invocation call) { return Value::foreign_number(std::floor(call.number(0))); }
Value ceil_of(Invocation call) { return Value::foreign_number(std::ceil(call.number(0))); }
Value round_of(Invocation call) { return Value::foreign_number(base::round(call.number(0))); }
Value sqrt_of(Invocation call) { return Value::foreign_number(base::sqrt(call.number(0))); }
Value exp_of(Invocation call) { return Value::foreign_number(base::exp(call.number(0))); }
Value log_of(Invocation call) { return Value::foreign_number(base::log(call.number(0))); }
Value sin_of(Invocation call) { return Value::foreign_number(base::sin(call.number(0))); }
Value cos_of(Invocation call) { return Value::foreign_number(base::cos(call.number(0))); }
Value tan_of(Invocation call) { return Value::foreign_number(base::tan(call.number(0))); }
Value asin_of(Invocation call) { return Value::foreign_number(base::asin(call.number(0))); }
Value acos_of(Invocation call) { return Value::foreign_number(base::acos(call.number(0))); }

Value sign_of(Invocation call) {
    const double number = call.number(0);
    return std::islessgreater(number, 0.0) ? Value::number(std::copysign(1.0, number)) : call[0];
}

Value pow_of(Invocation call) {
    const double x = call.number(0);
    return Value::foreign_number(base::pow(x, call.number(1)));
}

Value atan2_of(Invocation call) {
    const double y = call.number(0);
    return Value::foreign_number(base::atan2(y, call.number(1)));
}

// NaN in gives NaN out, wherever it stands.
template <bool Least>
Value extreme(Invocation call) {
    double best = call.number(0);
    for (uint32_t index = 1; index < call.count; ++index) {
        const double other = call.number(index);
        if (std::isnan(other) || (Least ? other < best : other > best)) best = other;
    }
    return Value::number(best);
}

Value clamp(Invocation call) {
    const double number = call.number(0);
    const double low = call.number(1);
    const double high = call.number(2);
    if (!std::islessequal(low, high)) call.refuse("the low bound must not be above the high one");
    return Value::number(std::clamp(number, low, high));
}

// The sum can miss its end by a rounding error, and scripts compare with it.
double point_between(double from, double to, double share) { return share == 1 ? to : from + (to - from) * share; }

Value lerp(Invocation call) {
    if (call[0].is_number()) {
        const double to = call.number(1);
        return Value::number(point_between(call.number(0), to, call.number(2)));
    }
    const auto& from = call.cell<vm::Vec>(0, "a Number or a Vec");
    const vm::Vec& to = call.vec(1, from.size);
    const double share = call.number(2);
    const auto part = [&](size_t index) { return point_between(from.parts[index], to.parts[index], share); };
    return make_vec(call.runtime.heap, from.size, part(0), part(1), part(2));
}

Value random(Invocation call) {
    uint64_t& state = call.runtime.scheduler().random_state;
    if (call.count == 0) return Value::number(next_random(state));
    if (call.count == 1) call.refuse("give no arguments, or the lowest and the highest result");
    const double low = call.number(0);
    const double high = call.number(1);
    if (low != std::floor(low) || high != std::floor(high) || !std::isfinite(high - low))
        call.refuse("the bounds must be whole numbers");
    if (low > high) call.refuse("the low bound must not be above the high one");
    return Value::number(std::min(high, low + std::floor(next_random(state) * (high - low + 1))));
}

}  // namespace

void define_number_built_ins(Runtime& runtime) {
    define_built_ins(runtime, {BIDE_NUMBER_BUILT_INS(BIDE_BUILT_IN)});
    runtime.built_ins.emplace(runtime.strings.pin("PI"), Value::number(std::numbers::pi));
}

}  // namespace bide::runtime
