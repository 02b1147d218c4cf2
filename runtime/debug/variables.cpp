#include "runtime/debug/variables.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "vm/operations.hpp"
#include "vm/text.hpp"

namespace bide::runtime {

using vm::Value;

namespace {

// Its properties by name, and then its `data`.
std::vector<Item> items_of_object(Runtime& runtime, const ObjectSlot& object) {
    std::vector<Item> items;
    if (!object.has_pointer()) return items;
    for (const vm::Class* level = object.type; level != nullptr; level = level->base) {
        for (const auto& [name, member] : level->members) {
            if (member.getter != nullptr && object.type->find(name) == &member)
                items.push_back({std::string{name->view()}, Value::of(name), Value::absent()});
        }
    }
    std::ranges::sort(items, {}, &Item::name);
    const auto& data = runtime.scheduler().objects.data;
    if (const auto found = data.find(&object); found != data.end())
        items.push_back({"data", Value::absent(), Value::of(found->second)});
    return items;
}

std::vector<Item> items_of_map(Runtime& runtime, const vm::Map& map, size_t first, size_t count) {
    // Only where keys have been removed from the middle must those before the page be gone through.
    uint32_t position = vm::Maps::next_present(map, 0);
    if (vm::Maps::end_of(map) - position == map.size()) {
        position += static_cast<uint32_t>(first);
    } else {
        for (size_t passed = 0; passed < first; ++passed) position = vm::Maps::next_present(map, position + 1);
    }
    std::vector<Item> items;
    for (; items.size() < count; position = vm::Maps::next_present(map, position + 1)) {
        const auto [key, value] = runtime.maps.entry_at(map, position);
        items.push_back({describe(runtime, key), key, value});
    }
    return items;
}

// Of a List, an instance or a Vec.
Item item_at(Runtime& runtime, Value container, size_t position) {
    if (container.is<vm::List>())
        return {fmt::to_string(position), Value::number(static_cast<double>(position)),
                container.as<vm::List>()->items[position]};
    if (container.is<vm::Vec>())
        return {std::string(1, "xyz"[position]), Value::absent(),
                Value::number(container.as<vm::Vec>()->parts[position])};
    auto& instance = *container.as<vm::Instance>();
    vm::String* name = runtime.structs.structure_of(instance).fields[position].name;
    return {std::string{name->view()}, Value::of(name), instance.fields()[position]};
}

}  // namespace

std::vector<FrameVariable> locals_of(const UserFrame& frame) {
    const vm::Script& script = *frame.script;
    std::vector<FrameVariable> found;
    std::unordered_set<const vm::String*> names;
    const auto add = [&](FrameVariable variable) {
        if (names.insert(variable.name).second && !variable.slot->is_absent()) found.push_back(variable);
    };
    const auto add_box = [&](vm::String* name, vm::Box* box) { add({name, &box->value, box}); };
    for (uint32_t index = script.local_at(frame.frame.pc); index != vm::no_index; index = script.locals[index].parent) {
        const vm::Local& local = script.locals[index];
        Value& place = frame.frame.base[local.place];
        local.is_boxed ? add_box(local.name, place.as<vm::Box>()) : add({local.name, &place, nullptr, local.is_cursor});
    }
    const std::span captures = script.function_at(frame.frame.pc).captures;
    for (size_t index = captures.size(); index-- > 0;)
        add_box(captures[index].name, vm::closure_of(frame.frame.base).captures()[index]);
    std::ranges::reverse(found);
    return found;
}

std::vector<FrameVariable> top_level_variables_of(const UserFrame& frame) {
    const vm::Script& script = *frame.script;
    vm::Store& store = *frame.frame.environment().store;
    std::vector<FrameVariable> found;
    for (const vm::StoreVariable& variable : script.variables) {
        vm::String* newest = script.aliases.newest(vm::Name::top_level(script.lineage, variable.name));
        const auto slot = script.lineage->slots.find(newest);
        if (slot != script.lineage->slots.end() && slot->second < store.count)
            found.push_back({variable.name, &store.slots[slot->second], &store});
    }
    return found;
}

void set_variable(Runtime& runtime, const UserFrame& frame, const FrameVariable& variable, Value value) {
    if (variable.is_cursor && !(value.is_number() && std::isfinite(value.as_number()))) {
        fail(vm::ErrorKind::type, "`{}` counts the rounds of its loop, so it must stay a finite Number",
             variable.name->view());
    }
    if (variable.holder != nullptr) return runtime.heap.write(*variable.holder, *variable.slot, value);
    runtime.heap.scan(*frame.strand);
    *variable.slot = value;
}

Value self_of(const UserFrame& frame) {
    return frame.strand->owner != nullptr ? Value::of(frame.strand->owner) : Value::nil();
}

size_t count_items(Runtime& runtime, Value container) {
    if (container.is<vm::List>()) return container.as<vm::List>()->size;
    if (container.is<vm::Map>()) return container.as<vm::Map>()->size();
    if (container.is<vm::Vec>()) return container.as<vm::Vec>()->size;
    if (container.is<vm::Instance>()) return runtime.structs.fields_of(*container.as<vm::Instance>()).size();
    return container.is<ObjectSlot>() ? items_of_object(runtime, *container.as<ObjectSlot>()).size() : 0;
}

std::vector<Item> items_of(Runtime& runtime, Value container, size_t first, size_t count) {
    const size_t all = count_items(runtime, container);
    if (first >= all) return {};
    count = std::min(count, all - first);
    if (container.is<vm::Map>()) return items_of_map(runtime, *container.as<vm::Map>(), first, count);
    const bool is_object = container.is<ObjectSlot>();
    const std::vector<Item> members =
        is_object ? items_of_object(runtime, *container.as<ObjectSlot>()) : std::vector<Item>{};
    std::vector<Item> items;
    for (size_t position = first; position < first + count; ++position)
        items.push_back(is_object ? members[position] : item_at(runtime, container, position));
    return items;
}

std::string_view type_or_class_of(Runtime& runtime, Value value) {
    if (value.is<vm::Instance>()) return runtime.structs.structure_of(*value.as<vm::Instance>()).name->view();
    if (value.is<vm::Object>() && !vm::is_gone(value)) return value.as<vm::Object>()->type->name->view();
    return vm::type_name(value);
}

}  // namespace bide::runtime
