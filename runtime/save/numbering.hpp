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
    // Which equal Strings share a cell depends on the optimiser, so they go by their text.
    std::pair<uint32_t, bool> add_by_text(vm::String& string);

    bool contains(const void* address) const;
    uint32_t size() const { return count_; }

private:
    static constexpr size_t grain = 16;
    using Region = std::array<uint32_t, 256>;  // Each number plus one.

    // The hash is kept here, as the String may have none and is not ours to change.
    struct TextSlot {
        vm::String* string;
        uint32_t hash;
        uint32_t number;
    };

    TextSlot& slot_for(vm::String& string, uint32_t hash);

    std::unordered_map<uintptr_t, Region> regions_;
    std::array<std::pair<uintptr_t, Region*>, 32> recent_{};
    std::vector<TextSlot> texts_;  // Open-addressed.
    size_t text_count_ = 0;
    uint32_t count_ = 0;
};

}  // namespace bide::runtime
