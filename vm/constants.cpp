#include "vm/constants.hpp"

namespace bide::vm {

namespace {

// Slots for these values are given out on first use, as most functions are only ever called.
Value& kept_value(Machine& machine, Store& store, uint32_t& slot) {
    if (slot == no_index) {
        Lineage& lineage = *store.script->lineage;
        slot = lineage.spare_slots.empty() ? lineage.slot_count++ : lineage.spare_slots.back();
        if (!lineage.spare_slots.empty()) lineage.spare_slots.pop_back();
    }
    if (slot >= store.count) machine.grow_store(store);
    return store.slots[slot];
}

// The compiler bounds how deep constants nest.
Value instantiate_part(Machine& machine, Value pattern, Store& store) {
    const Origin origin = machine.origins.find(pattern.as_cell())->second;
    uint32_t& slot = origin.script->parts[origin.part].value_slot;
    if (const Value kept = kept_value(machine, store, slot); !kept.is_nil()) return kept;

    const auto inner = [&](Value value) { return instantiate(machine, value, *origin.script, store); };
    Value made;
    if (pattern.is<List>()) {
        List* list = make_list(machine.heap, pattern.as<List>()->size);
        for (const Value item : pattern.as<List>()->span()) push(machine.heap, *list, inner(item));
        list->flags |= Cell::frozen;
        made = Value::of(list);
    } else {
        Map* map = machine.maps.transform(*pattern.as<Map>(), inner);
        Maps::freeze(*map);
        made = Value::of(map);
    }
    machine.origins.emplace(made.as_cell(), Origin{origin.script, origin.part, &store});
    made.as_cell()->flags |= Cell::has_origin;
    return kept_value(machine, store, slot) = made;
}

const Script& script_of(Machine& machine, Value part) { return *machine.origins.at(part.as_cell()).script; }

Value newest(Machine& machine, Value part) {
    return script_of(machine, part).is_superseded ? machine.hooks->newest_constant(part) : part;
}

}  // namespace

Value placeholder_of(Machine& machine, Function& function) {
    if (function.placeholder == nullptr) {
        Closure* closure = machine.make_closure(function, nullptr);
        push(machine.heap, *function.script->roots, Value::of(closure));
        function.placeholder = closure;
    }
    return Value::of(function.placeholder);
}

Script* owner_of_pattern(Machine& machine, Value value) {
    if (value.is<Closure>()) {
        return value.as<Closure>()->store == nullptr ? value.as<Closure>()->function->script : nullptr;
    }
    if (!value.is_cell() || !value.as_cell()->has(Cell::has_origin)) return nullptr;
    const Origin& origin = machine.origins.find(value.as_cell())->second;
    return origin.store == nullptr && origin.script->parts[origin.part].names_function ? origin.script : nullptr;
}

// All versions of a function share one slot, so its value keeps its identity through a patch.
Value& kept_function(Machine& machine, Function& function, Store& store) {
    if (function.value_slot == no_index) {
        String* newest = function.script->aliases.function(function);
        String* name = newest != nullptr ? newest : function.name;
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a top-level function has a name.
        name->flags |= Cell::pinned;
        function.value_slot = function.script->lineage->function_slot_of(name);
    }
    return kept_value(machine, store, function.value_slot);
}

Closure* top_level_function(Machine& machine, Function& function, Store& store) {
    const bool is_renamed =
        function.new_name != nullptr && !function.is_held && find_namesake(*store.script, function) == nullptr;
    if (Function* renamed = is_renamed ? store.script->find_function(function.new_name) : nullptr)
        return top_level_function(machine, *renamed, store);
    Value& kept = kept_function(machine, function, store);
    if (kept.is_nil()) {
        Function* newest = function.is_held ? nullptr : find_namesake(*store.script, function);
        kept = Value::of(machine.make_closure(newest != nullptr ? *newest : function, &store));
    }
    return kept.as<Closure>();
}

Value instantiate(Machine& machine, Value value, const Script& script, Store& store) {
    Script* owner = owner_of_pattern(machine, value);
    if (owner == nullptr) return value;
    Store& home = owner == &script ? store : *machine.module_store(*owner);
    if (value.is<Closure>()) return Value::of(top_level_function(machine, *value.as<Closure>()->function, home));
    return instantiate_part(machine, value, home);
}

bool is_same_constant(Machine& machine, Value left, Value right) {
    const Script& first = script_of(machine, left);
    const Script& second = script_of(machine, right);
    return &first != &second && first.lineage == second.lineage && newest(machine, left) == newest(machine, right);
}

Value constant_key(Machine& machine, const Map& map, Value key) {
    if (machine.maps.find(map, key) != nullptr) return key;
    if (!map.has(Cell::frozen)) return newest(machine, key);
    if (!map.has(Cell::has_origin) || !script_of(machine, Value::of(&map)).is_superseded) return key;
    machine.meter.charge_items(map.size());
    Value found = key;
    machine.maps.for_each(map, [&](Value other, Value /*item*/) {
        if (is_constant_part(other) && is_same_constant(machine, other, key)) found = other;
    });
    return found;
}

}  // namespace bide::vm
