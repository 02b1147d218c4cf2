#include "vm/lists.hpp"

#include <algorithm>

namespace bide::vm {

namespace {

constexpr uint64_t most_inline_items = 12;

void move_items(Heap& heap, List& list, uint64_t needed, uint64_t wanted) {
    if (needed > max_items) fail(ErrorKind::memory, "a List cannot hold more than {} items", max_items);
    const auto capacity = static_cast<uint32_t>(std::clamp<uint64_t>(wanted, needed, max_items));
    BIDE_ASSERT(capacity >= list.size, "a List moves to a block that holds all its items");
    Value* items = heap.allocate_values(capacity);
    std::copy_n(list.items, list.size, items);
    if (list.has(Cell::external)) heap.release_values(list.items, list.capacity);
    list.flags |= Cell::external;
    list.items = items;
    list.capacity = capacity;
}

}  // namespace

List* make_list(Heap& heap, uint64_t capacity) {
    const auto inline_items = static_cast<uint32_t>(capacity <= most_inline_items ? capacity : 0);
    auto* list = heap.make<List>(sizeof(List) + inline_items * sizeof(Value));
    list->size = 0;
    list->capacity = inline_items;
    list->items = reinterpret_cast<Value*>(list + 1);
    if (capacity > most_inline_items) move_items(heap, *list, capacity, capacity);
    return list;
}

List* make_list(Heap& heap, std::span<const Value> items) {
    List* list = make_list(heap, items.size());
    for (const Value item : items) list->items[list->size++] = item;
    return list;
}

void reserve(Heap& heap, List& list, uint64_t size) {
    if (size > list.capacity) move_items(heap, list, size, std::max<uint64_t>(uint64_t{list.capacity} * 2, 4));
}

}  // namespace bide::vm
