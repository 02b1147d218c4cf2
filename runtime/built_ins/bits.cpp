#include <cmath>
#include <functional>

#include "runtime/built_ins/built_ins.hpp"

// Built-ins that take a whole Number as 32 bits.
namespace bide::runtime {

using vm::Value;

namespace {

constexpr int bits_in_a_word = 32;

double whole_at(Invocation call, uint32_t index) {
    const double number = call.number(index);
    if (!std::isfinite(number) || number != std::floor(number))
        call.refuse(fmt::format("argument {} must be a whole number", index + 1));
    return number;
}

uint32_t bits_at(Invocation call, uint32_t index) {
    const double number = whole_at(call, index);
    return static_cast<uint32_t>(static_cast<int64_t>(std::abs(number) < 0x1p63 ? number : vm::modulo(number, 0x1p32)));
}

template <class Operation>
Value combine_bits(Invocation call) {
    const uint32_t first = bits_at(call, 0);
    return Value::number(Operation{}(first, bits_at(call, 1)));
}

Value invert_bits(Invocation call) { return Value::number(~bits_at(call, 0)); }

Value shift_bits(Invocation call) {
    const uint32_t bits = bits_at(call, 0);
    const double left = whole_at(call, 1);
    if (std::abs(left) >= bits_in_a_word) return Value::number(0);
    const int places = static_cast<int>(std::abs(left));
    return Value::number(left < 0 ? bits >> places : bits << places);
}

}  // namespace

void define_bit_built_ins(Runtime& runtime) { define_built_ins(runtime, {BIDE_BIT_BUILT_INS(BIDE_BUILT_IN)}); }

}  // namespace bide::runtime
