// Arithmetic with more bits than a double has, from plain sums and products alone.
#pragma once

#include <bit>
#include <cfloat>
#include <cstdint>

#if defined(__FAST_MATH__) || defined(_M_FP_FAST) || FLT_EVAL_METHOD == 2
#error "Bide needs IEEE arithmetic: compile it with -fno-fast-math -ffp-contract=off, and with SSE2 on 32-bit x86."
#endif

namespace bide::base {

// The number high + low, where low is much the smaller.
struct Pair {
    double high;
    double low;
};

// The first 26 bits. The product of two such is exact.
inline double upper_half(double number) {
    return std::bit_cast<double>(std::bit_cast<uint64_t>(number) & 0xFFFF'FFFF'F800'0000);
}

// Exact if `larger` is the larger or is zero, or if the sum is itself a double.
inline Pair exact_sum(double larger, double smaller) {
    const double high = larger + smaller;
    return {high, (larger - high) + smaller};
}

inline Pair pair_difference(Pair larger, Pair smaller) {
    const Pair difference = exact_sum(larger.high, -smaller.high);
    return {difference.high, difference.low + (larger.low - smaller.low)};
}

// Good to some 76 bits, as is the quotient.
inline Pair pair_product(Pair left, double right) {
    const double left_upper = upper_half(left.high);
    const double right_upper = upper_half(right);
    return {left_upper * right_upper,
            left_upper * (right - right_upper) + ((left.high - left_upper) + left.low) * right};
}

// The low parts must be within rounding errors of the high ones.
inline Pair pair_quotient(Pair top, Pair bottom) {
    const double inverse = 1 / bottom.high;
    const double high = upper_half(top.high * inverse);
    const Pair back = pair_product(bottom, high);
    return {high, (((top.high - back.high) - back.low) + top.low) * inverse};
}

}  // namespace bide::base
