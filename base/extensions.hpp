// What Bide uses beyond standard C++. Each only makes it faster, so another compiler may do without.
#pragma once

#include <cstdint>

#if defined(__GNUC__)
#define BIDE_ALWAYS_INLINE [[gnu::always_inline]]
#define BIDE_NOINLINE [[gnu::noinline]]
#define BIDE_FLATTEN [[gnu::flatten]]
#define BIDE_PREFETCH(address) __builtin_prefetch(address)
#define BIDE_UNREACHABLE() __builtin_unreachable()
// Makes the compiler forget what it knows of a variable's value.
#define BIDE_HIDE(variable) __asm__("" : "+r"(variable))
#else
#define BIDE_ALWAYS_INLINE
#define BIDE_FLATTEN
#define BIDE_PREFETCH(address) static_cast<void>(address)
#define BIDE_HIDE(variable) static_cast<void>(variable)
#if defined(_MSC_VER)
#define BIDE_NOINLINE __declspec(noinline)
#define BIDE_UNREACHABLE() __assume(false)
#else
#define BIDE_NOINLINE
#define BIDE_UNREACHABLE() static_cast<void>(0)
#endif
#endif

namespace bide::base {

BIDE_ALWAYS_INLINE constexpr uint64_t swap_bytes(uint64_t bits) {
#if defined(__GNUC__)
    return __builtin_bswap64(bits);
#else
    bits = bits << 32 | bits >> 32;
    bits = (bits & 0x0000'FFFF'0000'FFFF) << 16 | (bits >> 16 & 0x0000'FFFF'0000'FFFF);
    return (bits & 0x00FF'00FF'00FF'00FF) << 8 | (bits >> 8 & 0x00FF'00FF'00FF'00FF);
#endif
}

}  // namespace bide::base
