#pragma once

#include <bit>
#include <cstdint>

#include "vm/invariant.hpp"

namespace bide::vm {

struct Cell;

// The top 16 bits of a value that is not a Number. Each makes the whole word a quiet NaN that no arithmetic produces.
enum class Tag : uint16_t { special = 0xFFF9, string, list, map, closure, object, other };

// A script value in eight bytes: a double, or a tag and a 48-bit payload.
class Value {
public:
    static constexpr int payload_bits = 48;
    static constexpr uint64_t payload_mask = (uint64_t{1} << payload_bits) - 1;
    static constexpr uint64_t first_special = uint64_t{static_cast<uint16_t>(Tag::special)} << payload_bits;
    static constexpr uint64_t first_cell = uint64_t{static_cast<uint16_t>(Tag::string)} << payload_bits;

    constexpr Value() = default;

    static constexpr Value from_bits(uint64_t bits) { return Value{bits}; }
    static constexpr Value nil() { return Value{first_special}; }
    static constexpr Value boolean(bool truth) { return Value{first_special + 1 + (truth ? 1 : 0)}; }
    // For the results of arithmetic, whose NaNs are always plain.
    static constexpr Value number(double value) { return Value{std::bit_cast<uint64_t>(value)}; }
    // For a double from a host or a file, whose NaN could look like a pointer.
    static constexpr Value foreign_number(double value) {
        return value == value ? number(value) : Value{0x7FF8'0000'0000'0000};
    }
    // An argument that was not passed, a removed map entry, or a slot not yet filled. No script sees it.
    static constexpr Value absent() { return Value{first_special + 3}; }
    // Returned by a native whose process has stopped running.
    static constexpr Value suspended() { return Value{first_special + 4}; }
    // Returned by a native whose process has stopped, once it has made Machine::current the strand to go on with.
    static constexpr Value switched() { return Value{first_special + 6}; }
    // Returned by a native that has put a closure in the callee's slot, to be called with the same arguments.
    static constexpr Value forwarded() { return Value{first_special + 5}; }
    // Given by compiled code that leaves the rest to the interpreter.
    static constexpr Value exited() { return Value{first_special + 7}; }
    // Positions and code addresses in registers read as tiny Numbers, so the collector passes over them.
    static constexpr Value raw(uint64_t position) { return Value{position}; }

    template <class T>
    static Value of(const T* cell) {
        return Value{(uint64_t{static_cast<uint16_t>(T::tag)} << payload_bits) | reinterpret_cast<uintptr_t>(cell)};
    }

    constexpr uint64_t bits() const { return bits_; }
    constexpr Tag tag() const { return static_cast<Tag>(bits_ >> payload_bits); }
    constexpr bool is_number() const { return bits_ < first_special; }
    constexpr bool is_cell() const { return bits_ >= first_cell; }
    constexpr bool is_nil() const { return bits_ == first_special; }
    constexpr bool is_bool() const { return *this == boolean(true) || *this == boolean(false); }
    // Whether a native gave one of the three answers that are not values.
    constexpr bool is_signal() const { return bits_ - suspended().bits_ < 3; }
    // Whether a constant may be an address that `raw` made.
    constexpr bool is_address() const { return bits_ != 0 && bits_ <= payload_mask; }
    constexpr bool is_absent() const { return *this == absent(); }

    // Any other value reads as NaN, so one test of a result checks both operands.
    constexpr double as_number() const { return std::bit_cast<double>(bits_); }
    Cell* as_cell() const {
        BIDE_ASSERT(is_cell(), "only a cell is read as one");
        return pointer<Cell>();
    }

    template <class T>
    T* as() const {
        if constexpr (requires { T::cell_kind; }) {
            BIDE_ASSERT(is<T>() && pointer<T>()->kind == T::cell_kind, "a value is read as the type that it has");
        }
        return pointer<T>();
    }

    template <class T>
    bool is() const {
        if constexpr (T::tag == Tag::other) {
            return tag() == Tag::other && pointer<T>()->kind == T::cell_kind;
        } else {
            return tag() == T::tag;
        }
    }

    // The same bits. A script's `==` is `equal` in operations.hpp.
    constexpr bool operator==(const Value&) const = default;

private:
    constexpr explicit Value(uint64_t bits) : bits_{bits} {}

    template <class T>
    T* pointer() const {
        return reinterpret_cast<T*>(static_cast<uintptr_t>(bits_ & payload_mask));
    }

    uint64_t bits_ = first_special;
};

}  // namespace bide::vm
