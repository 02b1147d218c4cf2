#pragma once

#include "base/extensions.hpp"
#include "vm/constants.hpp"
#include "vm/instances.hpp"
#include "vm/operations.hpp"

// The parts of instructions that the interpreter shares with the services of compiled code.
namespace bide::vm {

// Where a Map keeps the value of a key that is canonical, or null.
BIDE_ALWAYS_INLINE inline Value* entry_of(Maps& maps, const Map& map, Value key) {
    if (!map.is_record()) return Maps::find_in_table(*map.table, key);
    return key.is<String>() && Maps::is_canonical(key) ? maps.find_in_record(map, key.as<String>()) : nullptr;
}

BIDE_ALWAYS_INLINE inline Native* method_of(const Object& object, String* name) {
    const Member* member = object.is_gone() ? nullptr : object.type->find(name);
    return member != nullptr && member->getter == nullptr ? member->method : nullptr;
}

BIDE_ALWAYS_INLINE inline bool is_method_of(const Structs& structs, Value subject, String* name) {
    if (subject.is<Instance>()) return plain_method(structs, *subject.as<Instance>(), name) != nullptr;
    return subject.is<Object>() && method_of(*subject.as<Object>(), name) != nullptr;
}

// For an Instantiate: the slot with the value, if that is a function of this store's which has been made. Else null.
BIDE_ALWAYS_INLINE inline const Value* function_made_already(const Word* pc, const Value* base) {
    if (!pc[1].constant().is<Closure>() || pc->narrow.b != 0) return nullptr;
    const Store& store = *environment_of(base).store;
    const uint32_t slot = pc[1].constant().as<Closure>()->function->value_slot;
    return slot < store.count && !store.slots[slot].is_nil() ? store.slots + slot : nullptr;
}

BIDE_NOINLINE inline Value made_from_pattern(Machine& machine, const Word* pc, const Value* base) {
    const Value pattern = pc[1].constant();
    Script& owner = *owner_of_pattern(machine, pattern);
    Store& store = pc->narrow.b != 0 ? *machine.module_store(owner) : *environment_of(base).store;
    return instantiate(machine, pattern, owner, store);
}

inline void extend_list(Heap& heap, List& list, std::span<const Value> items) {
    heap.extend(list);
    reserve(heap, list, list.size + uint64_t{items.size()});
    std::ranges::copy(items, list.items + list.size);
    list.size += static_cast<uint32_t>(items.size());
}

inline void extend_map(Maps& maps, Map& map, const Value* pair, uint32_t count) {
    for (; count > 0; --count, pair += 2) maps.set(map, pair[0], pair[1]);
}

}  // namespace bide::vm
