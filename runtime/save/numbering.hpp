#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "vm/strings.hpp"

namespace bide::runtime {

// Gives each thing a number, in order of first sight. `add` gives the number, and whether it is new.
class Numbering {
public:
    // No two addresses are within 16 bytes of each other. Neighbours in memory are kept together, as one large hash
    // table would miss the cache for each.
    std::pair<uint32_t, bool> add(const void* address);
    // For a String or a Vec. Which equal ones share a cell depends on the optimiser, so they go by what they hold.
    std::pair<uint32_t, bool> add_by_value(vm::Cell& cell);
    // Gives a number to something that is never seen again.
    void skip() { ++count_; }

    bool contains(const void* address) const;
    // For one that is no longer needed: frees a little, and tells whether there was any to free.
    bool release_some();

    uint32_t size() const { return count_; }

private:
    static constexpr size_t grain = 16;
    using Region = std::array<uint32_t, 256>;  // Each number plus one.

    // The hash is kept here, as the cell may have none and is not ours to change.
    struct Slot {
        vm::Cell* cell;
        uint32_t hash;
        uint32_t number;
    };
    // It is open-addressed.
    struct Table {
        std::vector<Slot> slots;
        size_t used = 0;

        Slot& slot_for(vm::Cell& cell, uint32_t hash);
    };

    std::unordered_map<uintptr_t, Region> regions_;
    std::array<std::pair<uintptr_t, Region*>, 32> recent_{};
    std::array<Table, 16> tables_;  // Several, so that none takes long to grow.
    uint32_t count_ = 0;
};

}  // namespace bide::runtime
