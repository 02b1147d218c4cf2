#include "vm/vast_numbers.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace bide::vm {

namespace {

constexpr int mantissa_bits = 53;

// For factors below twice a modulus of 53 bits. The quotient is off by a few at most, so the difference fits.
uint64_t multiply_modulo(uint64_t first, uint64_t second, int64_t modulus) {
    const auto real = [](uint64_t whole) { return static_cast<double>(static_cast<int64_t>(whole)); };
    const auto quotient = static_cast<int64_t>(real(first) * real(second) / static_cast<double>(modulus));
    auto rest = static_cast<int64_t>(first * second - static_cast<uint64_t>(quotient) * static_cast<uint64_t>(modulus));
    rest %= modulus;
    return static_cast<uint64_t>(rest < 0 ? rest + modulus : rest);
}

// A whole number in groups of nine digits, the lowest first.
using DigitGroups = std::array<uint32_t, 35>;
constexpr uint64_t group_base = 1'000'000'000;

constexpr void shift_groups(DigitGroups& groups, size_t count, int bits) {
    uint64_t carry = 0;
    for (size_t index = 0; index < count; ++index, carry /= group_base) {
        carry += uint64_t{groups[index]} << bits;
        groups[index] = static_cast<uint32_t>(carry % group_base);
    }
}

// Of 2^32.
constexpr auto vast_powers = [] {
    std::array<DigitGroups, 31> powers{{{1}}};
    for (size_t index = 1; index < powers.size(); ++index)
        shift_groups(powers[index] = powers[index - 1], powers[index].size(), 32);
    return powers;
}();

constexpr auto three_digits = [] {
    std::array<std::array<char, 3>, 1000> all{};
    for (size_t number = 0; number < all.size(); ++number) {
        for (size_t place = 3, rest = number; place-- > 0; rest /= 10)
            all[number][place] = static_cast<char>('0' + rest % 10);
    }
    return all;
}();

}  // namespace

// std::fmod may take a turn for each of the 2,000 bits that can lie between the two.
double remainder_of(double left, double right) {
    if (!(std::abs(left) > std::abs(right) * 0x1p24) || std::isinf(left) || right == 0) return std::fmod(left, right);
    int left_exponent = 0;
    int right_exponent = 0;
    const auto whole = static_cast<int64_t>(std::frexp(std::abs(left), &left_exponent) * 0x1p53);
    const auto modulus = static_cast<int64_t>(std::frexp(std::abs(right), &right_exponent) * 0x1p53);
    // Two to the power of the gap, by squaring. The gap's first five bits give one that is below the modulus.
    const auto gap = static_cast<unsigned>(left_exponent - right_exponent);
    int bit = static_cast<int>(std::bit_width(gap)) - 5;
    uint64_t power = uint64_t{1} << (gap >> bit);
    while (bit-- > 0) power = multiply_modulo(power, power << (gap >> bit & 1), modulus);
    const uint64_t rest = multiply_modulo(static_cast<uint64_t>(whole), power, modulus);
    return std::copysign(std::ldexp(static_cast<double>(rest), right_exponent - mantissa_bits), left);
}

char* write_vast(char* output, double number) {
    int exponent = 0;
    const auto mantissa = static_cast<uint64_t>(std::frexp(number, &exponent) * 0x1p53);
    exponent -= mantissa_bits;
    DigitGroups factor{static_cast<uint32_t>(mantissa % group_base), static_cast<uint32_t>(mantissa / group_base)};
    shift_groups(factor, 3, exponent % 32);

    const DigitGroups& power = vast_powers[static_cast<size_t>(exponent / 32)];
    DigitGroups product{};
    uint64_t carry = 0;
    for (size_t index = 0; index < product.size(); ++index, carry /= group_base) {
        carry += uint64_t{factor[0]} * power[index] + (index > 0 ? uint64_t{factor[1]} * power[index - 1] : 0) +
                 (index > 1 ? uint64_t{factor[2]} * power[index - 2] : 0);
        product[index] = static_cast<uint32_t>(carry % group_base);
    }

    auto group = std::find_if(product.rbegin(), product.rend(), [](uint32_t digits) { return digits != 0; });
    output = std::to_chars(output, output + 9, *group).ptr;
    for (++group; group != product.rend(); ++group, output += 9) {
        std::memcpy(output, three_digits[*group / 1'000'000].data(), 3);
        std::memcpy(output + 3, three_digits[*group / 1000 % 1000].data(), 3);
        std::memcpy(output + 6, three_digits[*group % 1000].data(), 3);
    }
    return output;
}

}  // namespace bide::vm
