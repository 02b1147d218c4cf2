// Bide's own sin, pow and their kin, against the C library's long double ones. Their exact bits are held by
// tests/portability/scripts/maths.bide.
#include "base/maths.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <vector>

#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

namespace bide::base {
namespace {

struct MathsFunction {
    const char* name;
    double (*ours)(double, double);
    long double (*finer)(long double, long double);
};

template <double (*Ours)(double), long double (*Finer)(long double)>
MathsFunction of_one_number(const char* name) {
    return {name, [](double x, double) { return Ours(x); }, [](long double x, long double) { return Finer(x); }};
}

const MathsFunction maths_functions[] = {
    of_one_number<exp, expl>("exp"),    of_one_number<log, logl>("log"),       of_one_number<sin, sinl>("sin"),
    of_one_number<cos, cosl>("cos"),    of_one_number<tan, tanl>("tan"),       of_one_number<asin, asinl>("asin"),
    of_one_number<acos, acosl>("acos"), of_one_number<round, roundl>("round"), {"pow", pow, powl},
    {"atan2", atan2, atan2l},
};

testing::AssertionResult is_nearly_rounded(const MathsFunction& function, double x, double y) {
    const double ours = function.ours(x, y);
    const long double finer = function.finer(x, y);
    const auto nearest = static_cast<double>(finer);
    bool is_good =
        std::bit_cast<uint64_t>(ours) == std::bit_cast<uint64_t>(nearest) || (std::isnan(ours) && std::isnan(nearest));
    if (!is_good && std::isfinite(finer) && finer != 0) {
        const long double last_place = std::ldexp(1.0L, std::max(std::ilogb(finer) - 52, -1074));
        is_good = std::signbit(ours) == std::signbit(finer) && std::abs(ours - finer) < 0.6L * last_place;
    }
    if (is_good) return testing::AssertionSuccess();
    return testing::AssertionFailure() << function.name << " of " << x << ", " << y << " is " << ours << ", not "
                                       << finer;
}

std::vector<double> special_numbers() {
    std::vector<double> numbers;
    for (const double size : {0.0, 5e-324, 1e-310, DBL_MIN, 1e-300, 1e-160, 0x1p-70, 0x1p-27, 0.5 - 0x1p-54, 0.5,
                              1 - 0x1p-53, 1.0, 1 + 0x1p-52, 1.5, 2.0, 3.0, std::numbers::pi, 709.782712893384,
                              709.7827128933841, 745.1332191019411, 745.1332191019412, 1023.0, 1024.0, 1074.0, 1075.0,
                              0x1p17, 0x1p53 - 1, 0x1p53, 1e22, 1e300, DBL_MAX, HUGE_VAL, std::nan(""),
                              // No double is nearer to a multiple of pi / 2.
                              6381956970095103 * 0x1p797})
        numbers.insert(numbers.end(), {size, -size});
    return numbers;
}

class MathsAccuracy : public testing::Test {
protected:
    void SetUp() override {
        if (LDBL_MANT_DIG < 64) GTEST_SKIP() << "a long double is no finer than a double here";
    }
    double between(double low, double high) {
        return low + (high - low) * (static_cast<double>(bits_() >> 11) * 0x1p-53);
    }
    double any_number() { return std::bit_cast<double>(static_cast<uint64_t>(bits_())); }

private:
    std::mt19937_64 bits_;
};

TEST_F(MathsAccuracy, SpecialCasesAreThoseOfC) {
    const std::vector<double> numbers = special_numbers();
    for (const MathsFunction& function : maths_functions)
        for (const double x : numbers)
            for (const double y : numbers) ASSERT_TRUE(is_nearly_rounded(function, x, y));
}

TEST_F(MathsAccuracy, ResultsAreNearlyCorrectlyRounded) {
    for (const MathsFunction& function : maths_functions) {
        for (int turn = 0; turn < 5000; ++turn) {
            for (const double reach : {0.03, 1.0, 10.0, 750.0, 3e5})
                ASSERT_TRUE(is_nearly_rounded(function, between(-reach, reach), between(-10, 10)));
            ASSERT_TRUE(is_nearly_rounded(function, any_number(), any_number()));
            ASSERT_TRUE(is_nearly_rounded(function, any_number(), between(-1, 1)));
            ASSERT_TRUE(is_nearly_rounded(function, turn * (std::numbers::pi / 2), turn % 40));
            const double near_one = 1 + std::ldexp(between(-0.05, 0.05), -(turn % 40));
            ASSERT_TRUE(is_nearly_rounded(function, near_one, between(-750, 715) / log(near_one)));
        }
    }
}

TEST(Maths, APowerThatIsADoubleIsExact) {
    for (int exponent = -1080; exponent < 1030; ++exponent) ASSERT_EQ(pow(2, exponent), std::ldexp(1.0, exponent));
    for (int whole = 2; whole < 1000; ++whole) {
        const double x = whole;
        double power = 1;
        for (int exponent = 0; power < 0x1p53; ++exponent, power *= x) {
            ASSERT_EQ(pow(x, exponent), power);
            ASSERT_EQ(pow(-x, exponent), exponent % 2 == 0 ? power : -power);
        }
        ASSERT_EQ(pow(x * x, 0.5), x);
        ASSERT_EQ(pow(x * x, 1.5), x * x * x);
    }
    EXPECT_EQ(pow(10, 22), 1e22);
}

#if defined(__SSE2__)
// A program that is linked with -ffast-math starts in this mode.
TEST(Maths, FlushingSubnormalNumbersChangesNoResult) {
    constexpr unsigned flushing = 0x8040;
    const std::vector<double> numbers = special_numbers();
    const unsigned usual = _mm_getcsr();
    for (const MathsFunction& function : maths_functions) {
        for (const double x : numbers) {
            for (const double y : numbers) {
                _mm_setcsr(usual | flushing);
                const auto flushed = std::bit_cast<uint64_t>(function.ours(x, y));
                _mm_setcsr(usual);
                ASSERT_EQ(flushed, std::bit_cast<uint64_t>(function.ours(x, y)))
                    << function.name << " of " << x << ", " << y;
            }
        }
    }
}
#endif

}  // namespace
}  // namespace bide::base
