// The numbers that stand for things in the C API.
//
// A Number is its own bits, inverted. That leaves the lowest values free, and of those the top 16 bits tell which table
// a handle is in, the next 22 its place there, and the last 26 its stamp. A place gets a new stamp each time it is
// freed, and its first comes from the VM's salt. So an old or a foreign handle does not match.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "bide/bide.h"
#include "runtime/api/core.hpp"

namespace bide::c {

enum class HandleTag : std::uint8_t { constant, value, resource, type };

constexpr bool is_number_handle(bide_handle handle) { return detail::is_number(~handle); }
constexpr bool has_tag(bide_handle handle, HandleTag tag) { return handle >> 48U == static_cast<std::uint64_t>(tag); }
constexpr bool is_immediate(bide_handle handle) {
    return is_number_handle(handle) || (handle >= BIDE_NIL && handle <= BIDE_TRUE);
}

constexpr std::uint64_t bits_of_immediate(bide_handle handle) {
    return is_number_handle(handle) ? ~handle : detail::nil_bits + (handle - BIDE_NIL);
}

/// An item never moves, and is used again without being made anew.
template <class Item, HandleTag Tag>
class HandleTable {
public:
    explicit HandleTable(std::uint64_t salt) noexcept : salt_(salt) {}

    bide_handle add() {
        if (first_free_ == most_places) grow();
        Place& place = *places_[first_free_];
        first_free_ = place.next_free;
        place.is_taken = true;
        ++size_;
        return place.handle;
    }

    /// Null unless it is one of this table's, and has not been removed.
    [[nodiscard]] Item* find(bide_handle handle) const noexcept {
        const std::uint32_t index = index_of(handle);
        if (index >= places_.size()) return nullptr;
        Place& place = *places_[index];
        return place.handle == handle && place.is_taken ? &place.item : nullptr;
    }

    /// For a handle that `find` knows. The caller empties the item.
    void remove(bide_handle handle) noexcept {
        Place& place = *places_[index_of(handle)];
        place.handle = (handle & ~stamp_mask) | ((handle + 1) & stamp_mask);
        place.is_taken = false;
        place.next_free = std::exchange(first_free_, index_of(handle));
        --size_;
    }

    [[nodiscard]] std::size_t size() const noexcept { return size_; }

private:
    static constexpr std::uint32_t stamp_bits = 26;
    static constexpr std::uint64_t stamp_mask = (std::uint64_t{1} << stamp_bits) - 1;
    static constexpr std::uint32_t most_places = 1U << 22U;

    struct Place {
        bide_handle handle = 0;
        std::uint32_t next_free = most_places;
        bool is_taken = false;
        Item item{};
    };

    static std::uint32_t index_of(bide_handle handle) noexcept {
        return static_cast<std::uint32_t>(handle >> stamp_bits) % most_places;
    }

    void grow() {
        const std::uint64_t index = places_.size();
        if (index == most_places)
            throw detail::Failure{{"memory", fmt::format("the host holds {} handles; release some", index)}};
        // The top bits of a product with the golden ratio depend on all the others.
        const std::uint64_t stamp = ((salt_ + index) * 0x9E37'79B9'7F4A'7C15) >> (64 - stamp_bits);
        places_.push_back(std::make_unique<Place>());
        places_.back()->handle = static_cast<std::uint64_t>(Tag) << 48U | index << stamp_bits | stamp;
        first_free_ = static_cast<std::uint32_t>(index);
    }

    std::vector<std::unique_ptr<Place>> places_;
    std::uint32_t first_free_ = most_places;
    std::size_t size_ = 0;
    std::uint64_t salt_;
};

}  // namespace bide::c
