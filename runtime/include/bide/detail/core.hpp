// What the public templates need from the library. Nothing in bide::detail is part of the API.
#pragma once

#include <bit>
#include <cstdint>

namespace bide {

class Vm;

namespace detail {

class Core;
struct Access;

/// Keeps one script value alive for the handles that share it. It may outlive its VM.
struct Root;
void retain(Root* root) noexcept;
void release(Root* root) noexcept;

// Numbers are read and written inline, so that a native that takes only numbers costs no further call.
inline constexpr std::uint64_t first_boxed_bits = 0xFFF9'0000'0000'0000;
inline constexpr std::uint64_t nan_bits = 0x7FF8'0000'0000'0000;
inline constexpr std::uint64_t nil_bits = 0xFFF9'0000'0000'0000;
inline constexpr std::uint64_t false_bits = 0xFFF9'0000'0000'0001;
inline constexpr std::uint64_t true_bits = 0xFFF9'0000'0000'0002;

constexpr bool is_number(std::uint64_t bits) noexcept { return bits < first_boxed_bits; }

/// A NaN from the host may carry any payload, and must not be taken for a boxed pointer.
constexpr std::uint64_t number_bits(double number) noexcept {
    const auto bits = std::bit_cast<std::uint64_t>(number);
    return is_number(bits) ? bits : nan_bits;
}

/// Its address names a C++ type without RTTI. It points at itself so that no linker folds two keys into one.
struct TypeKey {
    const TypeKey* self;
};

template <class T>
inline constexpr TypeKey type_key{&type_key<T>};

template <class>
inline constexpr bool never = false;

}  // namespace detail
}  // namespace bide
