#pragma once

#include "vm/heap.hpp"

namespace bide::vm {

// An empty List with room for `capacity` items.
List* make_list(Heap& heap, uint64_t capacity);
List* make_list(Heap& heap, std::span<const Value> items);
// Makes room for `size` items, growing by more than asked so that pushes stay cheap.
void reserve(Heap& heap, List& list, uint64_t size);

inline void push(Heap& heap, List& list, Value item) {
    BIDE_ASSERT(list.size <= list.capacity, "a List's items fit its capacity");
    heap.extend(list);
    if (list.size == list.capacity) reserve(heap, list, uint64_t{list.size} + 1);
    list.items[list.size++] = item;
}

}  // namespace bide::vm
