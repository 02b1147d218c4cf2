// Each function takes the nearest row of a table, sums a Taylor series for the rest in a Pair, and rounds once.
// Subnormal numbers are read and made as integers, since a game may have set the processor to flush them to zero.
#include "base/maths.hpp"

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "base/double_pairs.hpp"
#include "base/maths_tables.hpp"

namespace bide::base {

namespace {

using namespace maths_tables;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr Pair whole_pi{2 * half_pi.high, 2 * half_pi.low};
constexpr uint64_t hidden_bit = uint64_t{1} << 52;
constexpr uint64_t infinity_bits = 0x7FF * hidden_bit;

constexpr uint64_t bits_of(double number) { return std::bit_cast<uint64_t>(number); }
inline double from_bits(uint64_t bits) { return std::bit_cast<double>(bits); }
inline uint64_t size_bits(double number) { return bits_of(number) << 1 >> 1; }
inline double two_to_the(int64_t exponent) { return from_bits(static_cast<uint64_t>(exponent + 1023) << 52); }
inline double rounded(Pair pair) { return pair.high + pair.low; }
inline bool is_positive_and_finite(double number) { return bits_of(number) - 1 < infinity_bits - 1; }

// The bits of a positive number, with the exponent going on below zero if it is subnormal.
inline int64_t normal_bits(uint64_t bits) {
    if (bits >= hidden_bit) [[likely]]
        return static_cast<int64_t>(bits);
    const auto shift = static_cast<uint64_t>(std::countl_zero(bits) - 11);
    return static_cast<int64_t>((bits << shift) - shift * hidden_bit);
}

struct Whole {
    double number;
    int32_t integer;
};

// Adding a number whose last place is 1 rounds to a whole number, and leaves that in the low bits.
inline Whole nearest_whole(double number) {
    const double shifted = number + 0x1.8p52;
    return {shifted - 0x1.8p52, static_cast<int32_t>(bits_of(shifted))};
}

// Rounds value * 2^exponent once, even if it is subnormal. The value is from 1/2 to 2, and the exponent at most 1025.
double scaled(Pair value, int64_t exponent) {
    if (exponent > 0) return rounded(value) * two_to_the(exponent - 2) * 4;
    if (exponent < -1100) return 0;
    const double scale = two_to_the(exponent + 1022);
    if (rounded(value) * scale >= 1) return rounded(value) * scale * 0x1p-1022;
    // Numbers from 1 to 2 are evenly spaced, as subnormal ones are.
    const Pair raised = exact_sum(1, value.high * scale);
    return from_bits(bits_of(raised.high + (raised.low + value.low * scale)) - bits_of(1));
}

// The sum of terms[n] * x^n, grouped so that the processor can overlap the work.
inline double polynomial(const double (&terms)[8], double x) {
    const double square = x * x;
    return ((terms[0] + x * terms[1]) + square * (terms[2] + x * terms[3])) +
           square * square * ((terms[4] + x * terms[5]) + square * (terms[6] + x * terms[7]));
}

// e^(steps * ln2 / 128 + x), without the whole powers of two.
inline Pair exp_from_step(int32_t steps, double x) {
    const Pair power = powers_of_two[steps & 127];
    const double square = x * x;
    const double curve =
        square * ((0.5 + x * (1.0 / 6)) + square * ((1.0 / 24 + x * (1.0 / 120)) + square * (1.0 / 720)));
    return {power.high, power.high * x + (power.low + power.high * curve)};
}

inline double exp_of_pair(Pair x) {
    const double whole = rounded(x);
    const bool is_ordinary = std::abs(whole) < 700;
    if (!is_ordinary) [[unlikely]] {
        if (x.high > 710) return infinity;
        // Up to half of the least number, the result is zero.
        if (x.high < -746 || whole < -745.1332191019411) return 0;
        if (std::isnan(whole)) return not_a_number;
    }
    const Whole steps = nearest_whole(x.high * (128 / std::numbers::ln2));
    const double rest = (x.high - steps.number * exponent_step.high) + (x.low - steps.number * exponent_step.low);
    const Pair power = exp_from_step(steps.integer, rest);
    return is_ordinary ? rounded(power) * two_to_the(steps.integer >> 7) : scaled(power, steps.integer >> 7);
}

// log(x) = known + log(1 + rest), and `linear` is known + rest. The rest is exact, and below 1/128.
struct Logarithmic {
    Pair linear;
    double rest;
};

inline Logarithmic reduce_logarithm(uint64_t size) {
    constexpr auto first_row = static_cast<int64_t>(bits_of(1) - 151 * (hidden_bit / 256));
    const int64_t bits = normal_bits(size);
    const int64_t twos = (bits - first_row) >> 52;
    const Logarithm& row = logarithms[((bits - first_row) >> 45) & 127];
    const double fraction = from_bits(static_cast<uint64_t>(bits - (twos << 52)));
    const double upper = upper_half(fraction);
    const double rest = (upper * row.inverse - 1) + (fraction - upper) * row.inverse;
    const auto count = static_cast<double>(static_cast<int32_t>(twos));
    const Pair sum = exact_sum(count * ln2.high + row.high, rest);
    return {{sum.high, sum.low + (count * ln2.low + row.low)}, rest};
}

// A power multiplies the error of its logarithm by up to 745, so here the square term is exact too.
inline Pair precise_logarithm(uint64_t size) {
    static constexpr double terms[] = {1.0 / 3, -1.0 / 4, 1.0 / 5, -1.0 / 6, 1.0 / 7, -1.0 / 8, 1.0 / 9, -1.0 / 10};
    const auto [linear, rest] = reduce_logarithm(size);
    const double upper = upper_half(rest);
    const Pair sum = exact_sum(linear.high, -0.5 * upper * upper);
    const double small = (linear.low + sum.low) - 0.5 * (rest - upper) * (rest + upper);
    return exact_sum(sum.high, small + rest * rest * rest * polynomial(terms, rest));
}

// The logarithm of any double, times 2^-70, is lost beside 1.
inline double positive_power(uint64_t size, double y) {
    return std::abs(y) < 0x1p-70 ? 1 : exp_of_pair(pair_product(precise_logarithm(size), y));
}

// For a base that is not positive and finite, or an exponent that is not finite.
double unusual_power(double x, double y) {
    if (size_bits(y) == 0 || x == 1) return 1;
    if (std::isnan(x) || std::isnan(y)) return not_a_number;
    if (std::isinf(y) && x == -1) return 1;
    const bool is_whole = std::abs(y) >= 1 && std::floor(y) == y;
    const double sign = std::signbit(x) && is_whole && std::floor(y / 2) != y / 2 ? -1 : 1;
    if (size_bits(x) == 0 || std::isinf(x) || std::isinf(y))
        return std::copysign((std::abs(x) < 1) == std::signbit(y) ? infinity : 0, sign);
    return is_whole ? std::copysign(positive_power(size_bits(x), y), sign) : not_a_number;
}

// The angle steps * pi / 128 + rest, less whole turns.
struct Angle {
    uint32_t steps;
    Pair rest;
};

inline uint64_t upper_product(uint64_t left, uint64_t right) {
    constexpr uint64_t half = 0xFFFF'FFFF;
    const uint64_t first = (left >> 32) * (right & half) + ((left & half) * (right & half) >> 32);
    const uint64_t second = (left & half) * (right >> 32) + (first & half);
    return (left >> 32) * (right >> 32) + (first >> 32) + (second >> 32);
}

// Finds the fraction of a turn to 128 bits, from just those bits of 1 / (2 pi) that bear on it. |x| is at least 2^-12.
Angle reduce_angle_exactly(double x) {
    const uint64_t digits = (bits_of(x) % hidden_bit) | hidden_bit;
    const uint64_t place = (size_bits(x) >> 52) - 1075 + 64;
    const auto word = [&](uint64_t index) {
        const uint64_t* words = &turns_in_a_radian[place / 64 + index];
        return (words[0] << (place % 64)) | (words[1] >> 1 >> (63 - place % 64));
    };
    const uint64_t middle = digits * word(1);
    const uint64_t low = middle + upper_product(digits, word(2));
    const uint64_t high = digits * word(0) + upper_product(digits, word(1)) + (low < middle ? 1 : 0);
    const auto steps = static_cast<uint32_t>((high + (uint64_t{1} << 55)) >> 56);
    const auto piece = [](auto bits, double unit) { return static_cast<double>(static_cast<int64_t>(bits)) * unit; };
    Pair quarters = exact_sum(piece(static_cast<int64_t>(high << 8) >> 16, 0x1p-54),
                              piece(((high & 255) << 44) | (low >> 20), 0x1p-106));
    quarters.low += piece(low & 0xF'FFFF, 0x1p-126);
    Pair rest = pair_product(quarters, half_pi.high);
    rest.low += quarters.high * half_pi.low;
    return x < 0 ? Angle{0 - steps, {-rest.high, -rest.low}} : Angle{steps, rest};
}

inline Angle reduce_angle(double x) {
    if (std::abs(x) < 0x1p17) [[likely]] {
        const Whole steps = nearest_whole(x * (128 / std::numbers::pi));
        const Pair rest = exact_sum(x - steps.number * angle_step[0], steps.number * -angle_step[1]);
        // If nearly all has cancelled, too few bits are left.
        if (std::abs(rest.high) >= 0x1p-28) [[likely]]
            return {static_cast<uint32_t>(steps.integer), {rest.high, rest.low - steps.number * angle_step[2]}};
    }
    return reduce_angle_exactly(x);
}

// sin(a + x) = sin a + x cos a + sin a (cos x - 1) + cos a (sin x - x).
inline Pair sine_from_step(uint32_t steps, Pair rest) {
    const Pair sine = sines[steps % 256];
    const Pair cosine = sines[(steps + 64) % 256];
    const double x = rounded(rest);
    const double square = x * x;
    const double even = square * (-0.5 + square * (1.0 / 24 - square * (1.0 / 720)));
    const double odd = x * square * (-1.0 / 6 + square * (1.0 / 120 - square * (1.0 / 5040)));
    const double upper = upper_half(rest.high);
    const Pair sum = exact_sum(sine.high, cosine.high * upper);
    const double small = (sine.low + cosine.low * x) + cosine.high * ((rest.high - upper) + rest.low);
    return {sum.high, (sum.low + small) + (rounded(sine) * even + rounded(cosine) * odd)};
}

// Below this, x^2 is lost beside 1.
constexpr double tiny_angle = 0x1p-27;

inline Pair sum_series(const Series* table, Pair x) {
    const Whole steps = nearest_whole(x.high * 64);
    const Series& row = table[steps.integer];
    const double near = x.high - steps.number * (1.0 / 64);
    const double upper = upper_half(near);
    const double rest = near + x.low;
    const Pair sum = exact_sum(row.high, row.slope_high * upper);
    const double small = (row.low + row.slope_low * rest) + row.slope_high * ((near - upper) + x.low);
    return {sum.high, (sum.low + small) + rest * rest * polynomial(row.rest, rest)};
}

// From 1/2 to 1, where the series would be slow: acos x = 2 asin sqrt((1 - x) / 2).
inline Pair steep_arc_cosine(double x) {
    if (x == 1) return {0, 0};
    const double square = (1 - x) / 2;
    const double root = sqrt(square);
    const double upper = upper_half(root);
    const Pair half = sum_series(arc_sines, {upper, (square - upper * upper) / (root + upper)});
    return {2 * half.high, 2 * half.low};
}

// atan(smaller / larger), given the bits of each.
inline Pair shallow_angle(uint64_t smaller, uint64_t larger) {
    if (smaller == infinity_bits) return {half_pi.high / 2, half_pi.low / 2};
    if (smaller == 0 || larger == infinity_bits) return {0, 0};
    const auto fraction = [](int64_t bits) {
        return from_bits((static_cast<uint64_t>(bits) % hidden_bit) | bits_of(1));
    };
    const int64_t top = normal_bits(smaller);
    const int64_t bottom = normal_bits(larger);
    const int64_t exponent = (top >> 52) - (bottom >> 52);
    const Pair ratio = pair_quotient({fraction(top), 0}, {fraction(bottom), 0});
    if (exponent < -60) return {scaled(ratio, exponent), 0};
    const double scale = two_to_the(exponent);
    return sum_series(arc_tangents, {ratio.high * scale, ratio.low * scale});
}

}  // namespace

double exp(double x) { return exp_of_pair({x, -0.0}); }

double log(double x) {
    if (!is_positive_and_finite(x)) [[unlikely]] {
        if (size_bits(x) == 0) return -infinity;
        return x == infinity ? x : not_a_number;
    }
    const auto [linear, rest] = reduce_logarithm(bits_of(x));
    const double square = rest * rest;
    const double last = (-1.0 / 6 + rest * (1.0 / 7)) - square * (1.0 / 8);
    const double curve = (-0.5 + rest * (1.0 / 3)) + square * ((-0.25 + rest * (1.0 / 5)) + square * last);
    return linear.high + (linear.low + square * curve);
}

double pow(double x, double y) {
    // Scripts square things often, and expect what the product gives.
    if (y == 2 && std::abs(x) > 0x1p-500) return x * x;
    return is_positive_and_finite(x) && std::isfinite(y) ? positive_power(bits_of(x), y) : unusual_power(x, y);
}

double sin(double x) {
    if (std::abs(x) < tiny_angle) return x;
    if (!std::isfinite(x)) return not_a_number;
    const auto [steps, rest] = reduce_angle(x);
    return rounded(sine_from_step(steps, rest));
}

double cos(double x) {
    if (std::abs(x) < tiny_angle) return 1;
    if (!std::isfinite(x)) return not_a_number;
    const auto [steps, rest] = reduce_angle(x);
    return rounded(sine_from_step(steps + 64, rest));
}

double tan(double x) {
    if (std::abs(x) < tiny_angle) return x;
    if (!std::isfinite(x)) return not_a_number;
    const auto [steps, rest] = reduce_angle(x);
    const Pair sine = sine_from_step(steps, rest);
    const Pair cosine = sine_from_step(steps + 64, rest);
    return rounded(pair_quotient(exact_sum(sine.high, sine.low), exact_sum(cosine.high, cosine.low)));
}

double asin(double x) {
    const double size = std::abs(x);
    if (size < tiny_angle) return x;
    if (!(size <= 1)) return not_a_number;
    const Pair angle =
        size <= 0.5 ? sum_series(arc_sines, {size, 0}) : pair_difference(half_pi, steep_arc_cosine(size));
    return std::copysign(rounded(angle), x);
}

double acos(double x) {
    const double size = std::abs(x);
    if (!(size <= 1)) return not_a_number;
    if (size > 0.5) {
        const Pair angle = steep_arc_cosine(size);
        return rounded(x > 0 ? angle : pair_difference(whole_pi, angle));
    }
    const Pair angle = sum_series(arc_sines, {size, 0});
    const double sign = std::copysign(1.0, x);
    return rounded(pair_difference(half_pi, {sign * angle.high, sign * angle.low}));
}

double atan2(double y, double x) {
    if (std::isnan(x) || std::isnan(y)) return not_a_number;
    const bool is_steep = size_bits(y) > size_bits(x);
    Pair angle = is_steep ? shallow_angle(size_bits(x), size_bits(y)) : shallow_angle(size_bits(y), size_bits(x));
    if (is_steep) angle = pair_difference(half_pi, angle);
    if (std::signbit(x)) angle = pair_difference(whole_pi, angle);
    // A subnormal angle must not go through a sum.
    return std::copysign(angle.low == 0 ? angle.high : rounded(angle), y);
}

double round(double x) {
    const double size = std::abs(x);
    if (!(size < 0x1p52)) return x;
    const auto whole = static_cast<double>(static_cast<int64_t>(size));
    return std::copysign(whole + (size - whole >= 0.5 ? 1 : 0), x);
}

}  // namespace bide::base
