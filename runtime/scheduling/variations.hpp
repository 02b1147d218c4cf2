#pragma once

#include <map>
#include <vector>

#include "runtime/scheduling/state_keeper.hpp"

namespace bide::runtime {

// What `once`, `sequence`, `cycle`, `shuffle` and `once` options remember, for each `self`.
class Variations {
public:
    // One with an id is known by that alone. Any other is known by where it is, and so keeps its script in saves.
    struct Place {
        vm::String* id = nullptr;  // Pinned.
        vm::Script* script = nullptr;
        uint32_t offset = 0;
    };
    struct Key {
        ObjectSlot* owner;  // A living one, or null.
        Place place;

        bool operator<(const Key& other) const;
    };
    // One that is blank is not kept.
    struct Memory {
        explicit Memory(vm::Memory& memory) : used{&memory} {}

        // Of the next statement. Between two rounds of a `shuffle`, it is one more than that of the last.
        uint32_t position = 0;
        vm::Vector<uint32_t> used;  // The statements of a `shuffle` that this round has run, in rising order.
        vm::List* items = nullptr;  // Those that a `once` option was chosen for, in the order of `goes_before`.

        bool is_blank() const { return position == 0 && used.empty() && items == nullptr; }
    };

    using Entry = std::pair<const Key, Memory>;

    explicit Variations(vm::Machine& machine) : all{&machine.memory}, machine_{machine} {}

    std::pmr::map<Key, Memory> all;

    // Each gives the position of the statement to run, of `count`. That of a sequence is past them once all have run.
    uint32_t next_in_sequence(const Key& key, uint32_t count);
    uint32_t next_in_cycle(const Key& key, uint32_t count);
    // `fraction` is a random Number from 0 up to but without 1.
    uint32_t next_in_shuffle(const Key& key, uint32_t count, double fraction);
    bool is_chosen(const Key& key, vm::Value item) const;
    void note_chosen(const Key& key, vm::Value item);

    std::vector<const Entry*> of(const ObjectSlot* owner) const;
    void forget_owner(ObjectSlot& owner) noexcept;
    void mark_roots();

    // So that the order in which items were chosen does not show in a save. Those that have no order come last.
    static bool goes_before(vm::Value first, vm::Value second);

private:
    Memory& memory_of(const Key& key) {
        change_belongings(machine_.heap, key.owner);
        return all.try_emplace(key, machine_.memory).first->second;
    }
    // A process may run on for a moment after its owner has gone. Nothing is kept for it.
    void tidy(const Key& key);

    vm::Machine& machine_;
};

}  // namespace bide::runtime
