#pragma once

#include <bit>

#include "runtime/save/format.hpp"

namespace bide::runtime {

// Reads what Packer wrote, and refuses anything else. Text is valid UTF-8, and points into the input.
class Unpacker {
public:
    struct Item {
        enum class Type : uint8_t { nil, boolean, count, negative, real, text, binary, marker };

        Type type;
        Marker marker;
        uint32_t size;
        union {
            uint64_t number;  // Also a Bool, a negative integer, a double's bits or a marker's payload.
            const char* data;
        };

        std::string_view text() const { return {data, size}; }
    };
    using Type = Item::Type;

    explicit Unpacker(std::span<const uint8_t> input) : input_{input} {}

    Item peek() {
        if (next_ == items_.size()) refill();
        return items_[next_];
    }
    Item next() {
        const Item item = peek();
        ++next_;
        return item;
    }
    Item next(Type type) {
        const Item item = next();
        require(item.type == type, "an item has the wrong type");
        return item;
    }
    bool skip_nil() {
        const bool is_nil = peek().type == Type::nil;
        next_ += is_nil ? 1 : 0;
        return is_nil;
    }

    bool boolean() { return next(Type::boolean).number != 0; }
    uint64_t count() { return next(Type::count).number; }
    uint32_t below(uint64_t limit) {
        const uint64_t number = count();
        require(number < limit && number <= UINT32_MAX, "a number is out of range");
        return static_cast<uint32_t>(number);
    }
    template <class Enum>
    Enum code(Enum last) {
        return static_cast<Enum>(below(static_cast<uint64_t>(last) + 1));
    }
    int64_t integer() { return static_cast<int64_t>(peek().type == Type::negative ? next().number : count()); }
    double real() { return std::bit_cast<double>(next(Type::real).number); }
    std::string_view text() { return next(Type::text).text(); }
    std::span<const uint8_t> binary() {
        const Item item = next(Type::binary);
        return {reinterpret_cast<const uint8_t*>(item.data), item.size};
    }

    // Checks a number of items that are yet to come. All such promises together cannot exceed the input, so a few
    // bytes cannot ask for much memory.
    uint32_t promise(uint64_t items) {
        require(items <= input_.size() - promised_ && items <= vm::max_items, "a length is greater than the file");
        promised_ += static_cast<size_t>(items);
        return static_cast<uint32_t>(items);
    }
    uint32_t length() { return promise(count()); }

    // What follows the present run, which must have been read to its end.
    std::span<const uint8_t> rest() const {
        require(next_ == items_.size(), "items are left over");
        return input_.subspan(offset_);
    }

private:
    void refill();

    std::span<const uint8_t> input_;
    size_t offset_ = 0;
    size_t promised_ = 0;
    std::vector<Item> items_;
    size_t next_ = 0;
};

}  // namespace bide::runtime
