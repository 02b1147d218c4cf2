#pragma once

#include <unordered_map>
#include <unordered_set>

#include "runtime/runtime.hpp"

namespace bide::runtime {

// What goes into one parcel, and where that stops.
//
// Leaving a cell outside is always right, and only keeps it in memory. Writing one that the world shares is right too,
// and only takes time. So this leaves out what it can tell to be shared without going through the world.
class Cargo {
public:
    Cargo(Runtime& runtime, std::span<ObjectSlot* const> given);

    const std::span<ObjectSlot* const> owners;
    std::vector<ScriptProcess*> processes;  // By number. Inboxes stay whole, as others may take from them.
    std::vector<Run*> runs;
    Parcel parcel;

    // Its position in the parcel's `outside`, if it is left there.
    std::optional<uint32_t> find_outside(vm::Value cell);
    // For a cell that is written, when it is first met.
    void note_written(vm::Value cell, uint32_t heap_number);

private:
    bool is_known_shared(const vm::Cell* cell) const;
    bool is_own(const vm::Store& store) const;
    uint32_t leave_outside(vm::Value cell);
    void note_shared(std::span<const vm::Value> values);
    void note_imports(const vm::Script& script);

    Runtime& runtime_;
    std::unordered_map<const vm::Cell*, uint32_t> positions_;
    std::unordered_set<const vm::Cell*> own_stores_;
    std::unordered_set<uint64_t> own_runs_;
    std::unordered_set<const vm::Function*> functions_;
    std::unordered_set<const vm::Cell*> shared_;
    std::unordered_set<const vm::Lineage*> surveyed_;
    size_t values_to_survey_;
};

}  // namespace bide::runtime
