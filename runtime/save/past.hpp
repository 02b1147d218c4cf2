#pragma once

#include <unordered_map>
#include <vector>

#include "vm/machine.hpp"

namespace bide::runtime {

// All of a cell that can change, but for its *row*: a List's items, a record's values, a table's keys and values by
// turns, a Store's slots, an Instance's fields or a Box's value.
struct Outline {
    uint32_t length = 0;               // Of the row.
    uint32_t size = 0;                 // Of a List or a Map. Of an inbox, how many payloads have been taken.
    const vm::Shape* shape = nullptr;  // Of a record.
    vm::Script* script = nullptr;      // Of a Store, as is the run.
    uint64_t run = 0;
    vm::Function* function = nullptr;  // Of a Closure.
};

// The cells as they were when a save began. It copies one that is about to change, and reads the rest where they are.
// Of a long List or Map it copies only the pages that change.
class Past {
public:
    // For a save during which nothing runs.
    explicit Past(const vm::Machine& machine) : machine_{machine} {}

    // From now on it settles the cells that it has no more need to hear of.
    void begin_keeping() { is_keeping_ = true; }
    bool is_keeping() const { return is_keeping_; }
    void keep(vm::Cell& cell);
    void keep_part(vm::Cell& cell, std::span<const vm::Value> part);
    // For a cell that will not be read again.
    void forget(vm::Cell& cell) {
        if (is_keeping_) settle(cell);
    }

    Outline outline(vm::Cell& cell) const {
        const Copy* copy = find(cell);
        return copy != nullptr ? copy->outline : present_outline(cell);
    }
    // The row from that position, to the end of its page if the cell is a List or a Map.
    std::span<const vm::Value> row(vm::Cell& cell, uint32_t from = 0) const;

private:
    static constexpr uint32_t page_length = 256;

    struct Copy {
        Outline outline;
        std::vector<vm::Value> row;
        std::vector<std::vector<vm::Value>> pages;  // In place of a long row. One that is empty has not changed.
    };

    const Copy* find(const vm::Cell& cell) const {
        if (copies_.empty() || (!has_pages_ && !machine_.heap.is_settled(cell))) return nullptr;
        const auto found = copies_.find(&cell);
        return found != copies_.end() ? &found->second : nullptr;
    }
    Outline present_outline(vm::Cell& cell) const;
    std::span<const vm::Value> present_row(vm::Cell& cell) const;
    Copy& copy_of(vm::Cell& cell);
    void keep_page(vm::Cell& cell, Copy& copy, size_t page);
    void settle(vm::Cell& cell);

    const vm::Machine& machine_;
    bool is_keeping_ = false;
    bool has_pages_ = false;  // Until then, only a cell that is settled can have a copy.
    std::unordered_map<const vm::Cell*, Copy> copies_;
};

}  // namespace bide::runtime
