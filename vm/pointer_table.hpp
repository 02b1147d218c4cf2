#pragma once

#include "base/extensions.hpp"
#include "vm/invariant.hpp"
#include "vm/memory.hpp"

namespace bide::vm {

// Its address differs from run to run, so a script cannot come with keys that are known to collide.
inline constexpr char hash_salt = 0;

inline uint64_t salted(uint64_t bits) { return bits ^ (bits >> 32) ^ reinterpret_cast<uintptr_t>(&hash_salt); }

// Spreads the bits of an address or a number over the low half of the result.
// The product's top bits come lowest, as only they depend on every bit.
inline uint32_t mix(uint64_t bits) {
    return static_cast<uint32_t>(base::swap_bytes(salted(bits) * 0x9E37'79B9'7F4A'7C15));
}

// The same for one who knows how many places there are, and so can take just the top bits. The factor is the golden
// ratio in steps of eight, so cells that were made in a row collide far less often than by chance.
inline uint32_t place_among(uint32_t places, uint64_t bits) {
    return static_cast<uint32_t>((salted(bits) * 0xB3C6'EF37'2FE9'4F83 >> 32) * places >> 32);
}

// An open-addressed set of pointers that does not own them. `Hash` gives the hash of one that is in it.
template <class T, class Hash>
class PointerTable {
public:
    explicit PointerTable(Memory& memory) : slots_{&memory} {}

    template <class Matches>
    T* find(uint32_t hash, Matches matches) const {
        if (slots_.empty()) return nullptr;
        for (size_t index = hash & mask_;; index = (index + 1) & mask_) {
            T* item = slots_[index];
            if (item == nullptr || matches(item)) return item;
        }
    }

    bool is_full() const { return size_ * 2 >= slots_.size(); }

    // After this, one `insert` cannot fail.
    void make_room() {
        if (is_full()) grow();
    }

    void make_room(size_t count) {
        while ((size_ + count) * 2 > slots_.size()) grow();
    }

    void grow() {
        Vector<T*> old{slots_.empty() ? 16 : slots_.size() * 2, nullptr, slots_.get_allocator()};
        old.swap(slots_);
        mask_ = slots_.size() - 1;
        for (T* item : old) {
            if (item != nullptr) place(item);
        }
    }

    void insert(T* item) {
        make_room();
        place(item);
        ++size_;
    }

    void erase(T* item) {
        size_t hole = Hash{}(item)&mask_;
        for (; slots_[hole] != item; hole = (hole + 1) & mask_)
            BIDE_ASSERT(slots_[hole] != nullptr, "what is erased is in the table, under the same hash");
        // Later items of the run move back, so no tombstone is needed.
        for (size_t index = (hole + 1) & mask_; slots_[index] != nullptr; index = (index + 1) & mask_) {
            const size_t home = Hash{}(slots_[index]) & mask_;
            if (((index - home) & mask_) >= ((index - hole) & mask_)) {
                slots_[hole] = slots_[index];
                hole = index;
            }
        }
        slots_[hole] = nullptr;
        --size_;
    }

    template <class Visit>
    void for_each(Visit visit) const {
        for (T* item : slots_) {
            if (item != nullptr) visit(item);
        }
    }

    size_t size() const { return size_; }
    std::pmr::memory_resource* memory() const { return slots_.get_allocator().resource(); }

private:
    void place(T* item) {
        size_t index = Hash{}(item)&mask_;
        while (slots_[index] != nullptr) index = (index + 1) & mask_;
        slots_[index] = item;
    }

    Vector<T*> slots_;
    size_t mask_ = 0;
    size_t size_ = 0;
};

}  // namespace bide::vm
