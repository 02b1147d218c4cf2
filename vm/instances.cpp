#include "vm/instances.hpp"

#include "base/nearest_name.hpp"
#include "vm/constants.hpp"
#include "vm/text.hpp"

namespace bide::vm {

namespace {

// The compiler bounds how deep and how large a default is. Keys are not copied, as a copy would be another key.
Value writable_copy(Machine& machine, Value constant) {
    if (constant.is<List>()) {
        machine.meter.charge(1);
        machine.meter.charge_items(constant.as<List>()->size);
        List* list = make_list(machine.heap, constant.as<List>()->span());
        for (Value& item : list->span()) item = writable_copy(machine, item);
        return Value::of(list);
    }
    if (!constant.is<Map>()) return constant;
    machine.meter.charge(1);
    machine.meter.charge_items(constant.as<Map>()->size());
    Map* map = machine.maps.copy(*constant.as<Map>());
    machine.maps.for_each(*map,
                          [&](Value key, Value item) { *machine.maps.find(*map, key) = writable_copy(machine, item); });
    return Value::of(map);
}

Value default_of(Machine& machine, const Structure& structure, const Structure::Member& field, Store& store) {
    if (!field.fallback.is_cell() || field.fallback.is<String>()) return field.fallback;
    return writable_copy(machine, instantiate(machine, field.fallback, *structure.script, store));
}

// For a new instance that has only the fields before `first`.
BIDE_NOINLINE void complete(Machine& machine, Instance& instance, size_t first, std::span<const Value> given) {
    const Structure& structure = machine.structs.structure_of(instance);
    Value* values = instance.own_room();
    std::fill(values + first, values + structure.fields.size(), Value::nil());
    for (const Structure::Member& field : std::span{structure.fields}.subspan(first)) {
        const bool is_given = field.slot < given.size() && !given[field.slot].is_absent();
        values[field.slot] =
            is_given ? given[field.slot] : default_of(machine, structure, field, machine.structs.store_of(instance));
    }
    if (Structure* successor = structure.script->is_superseded ? successor_of(structure) : nullptr)
        update_instance(machine, instance, *successor);
}

// The script of the running code, if that is an old version.
const Script* old_caller(const Machine& machine) {
    if (machine.current == nullptr || machine.current->stack == nullptr || machine.current->depth == 0) return nullptr;
    const Script& script = machine.script_at(machine.current->pc);
    return script.is_superseded ? &script : nullptr;
}

struct OldMember {
    const Structure* structure = nullptr;
    const Structure::Member* member = nullptr;
};

Structure* namesake_in(const Script& version, const Structure& structure) {
    const Function* constructor = find_namesake(version, *structure.constructor);
    return constructor != nullptr ? constructor->structure : nullptr;
}

OldMember member_in(const Script& version, const Structure& newest, const String* name) {
    const Structure* same = version.lineage == newest.script->lineage ? namesake_in(version, newest) : nullptr;
    return {same, same != nullptr ? same->find(name) : nullptr};
}

// The member as the caller's own version of the struct has it. A caller that neither declares nor imports the struct
// was written for some version, so for a member that is gone any will do.
OldMember member_known_to(Machine& machine, const Script& caller, const Structure& newest, const String* name) {
    if (const OldMember own = member_in(caller, newest, name); own.structure != nullptr) return own;
    for (const Import& import : caller.imports) {
        if (const OldMember imported = member_in(*import.script, newest, name); imported.structure != nullptr)
            return imported;
    }
    if (newest.find(name) != nullptr) return {};
    for (const auto& script : machine.scripts_in_use()) {
        if (const OldMember other = member_in(*script, newest, name); other.member != nullptr) return other;
    }
    return {};
}

[[noreturn]] void fail_unknown_member(Machine& machine, const Structure& structure, Value key) {
    base::NearestName nearest{key.is<String>() ? key.as<String>()->view() : ""};
    machine.meter.charge(structure.fields.size() + structure.methods.size());
    for (const auto* members : {&structure.fields, &structure.methods}) {
        for (const Structure::Member& member : *members) nearest.offer(member.name->view());
    }
    const std::string hint = nearest.hint();
    fail(ErrorKind::type, "{} has no field {}{}{}", structure.name->view(), describe(machine, key),
         hint.empty() ? "" : "; ", hint);
}

Map& kept_fields_of(Machine& machine, Instance& instance) {
    if (machine.structs.kept_fields(instance) == nullptr) machine.structs.keep_fields(instance, machine.maps.make());
    return *machine.structs.kept_fields(instance);
}

// One of the two is set.
struct Found {
    Value* field = nullptr;
    Function* method = nullptr;
};

Found find_member(Machine& machine, Instance& instance, Value key) {
    const Structure& structure = machine.structs.structure_of(instance);
    Store& store = machine.structs.store_of(instance);
    String* name = key.is<String>() ? machine.strings.find_interned(key.as<String>()) : nullptr;
    if (name == nullptr) fail_unknown_member(machine, structure, key);
    const Script* caller = old_caller(machine);
    const OldMember old = caller != nullptr ? member_known_to(machine, *caller, structure, name) : OldMember{};
    if (old.member != nullptr && old.member->method != nullptr) return {nullptr, old.member->method};

    // An instance whose struct is gone may never have had the new name.
    String* newest = caller != nullptr ? caller->aliases.member(structure, name) : name;
    if (newest != name && (!structure.script->is_superseded || structure.find(newest) != nullptr))
        key = Value::of(name = newest);
    const Structure::Member* member = structure.find(name);
    if (member != nullptr && member->method == nullptr) return {&instance.fields()[member->slot]};
    if (member != nullptr && old.member == nullptr) {
        // A store that could not move lacks the variables of the newest code.
        Function* own = find_namesake(*store.script, *member->method);
        return {nullptr, own != nullptr ? own : member->method};
    }
    const Map* kept = caller != nullptr ? machine.structs.kept_fields(instance) : nullptr;
    if (Value* field = kept != nullptr ? machine.maps.find(*kept, key) : nullptr) return {field};
    if (old.member == nullptr) fail_unknown_member(machine, structure, key);
    Map& gaining = kept_fields_of(machine, instance);
    machine.maps.set(gaining, key, default_of(machine, *old.structure, *old.member, store));
    return {machine.maps.find(gaining, key)};
}

}  // namespace

Instance* construct(Machine& machine, Structure& structure, Store& running, std::span<const Value> given) {
    Script& script = *structure.script;
    Store& store = running.script->lineage == script.lineage ? running : *machine.module_store(script);
    const size_t count = structure.fields.size();
    machine.meter.charge_items(count);
    Instance* instance = machine.structs.make_blank(structure, store);
    Value* values = instance->own_room();
    size_t slot = 0;
    for (const size_t end = std::min(count, given.size()); slot < end && !given[slot].is_absent(); ++slot)
        values[slot] = given[slot];
    if (slot < count || script.is_superseded) complete(machine, *instance, slot, given);
    return instance;
}

Instance* copy_of(Machine& machine, Instance& original) {
    Structs& structs = machine.structs;
    machine.meter.charge_items(structs.fields_of(original).size());
    Instance* copy = structs.make(structs.structure_of(original), structs.store_of(original));
    std::ranges::copy(structs.fields_of(original), copy->own_room());
    if (const Map* kept = structs.kept_fields(original)) structs.keep_fields(*copy, machine.maps.copy(*kept));
    return copy;
}

Value get_member(Machine& machine, Instance& instance, Value key) {
    const Found found = find_member(machine, instance, key);
    return found.field != nullptr ? *found.field : Value::of(machine.make_bound_method(instance, *found.method));
}

void set_member(Machine& machine, Instance& instance, Value key, Value value) {
    const Found found = find_member(machine, instance, key);
    if (found.field == nullptr) fail(ErrorKind::type, "cannot assign to the method {}", found.method->name->view());
    machine.heap.write(instance, *found.field, value);
}

Structure* successor_of(const Structure& structure) {
    const Script* current = structure.script->lineage->current;
    return current != nullptr && current != structure.script ? namesake_in(*current, structure) : nullptr;
}

void update_instance(Machine& machine, Instance& instance, Structure& successor) {
    const Structure& structure = machine.structs.structure_of(instance);
    Store& store = machine.structs.store_of(instance);
    machine.grow_store(store);
    const Map* was_kept = machine.structs.kept_fields(instance);
    Vector<Value> values{successor.fields.size(), Value::absent(), &machine.memory};
    Map* kept = nullptr;
    const auto place = [&](Value name, Value value) {
        const Structure::Member* member = name.is<String>() ? successor.find(name.as<String>()) : nullptr;
        if (member != nullptr && member->method == nullptr) {
            values[member->slot] = value;
            return;
        }
        if (kept == nullptr) kept = machine.maps.make();
        machine.maps.set(*kept, name, value);
    };
    const auto place_all = [&](bool those_renamed) {
        const auto offer = [&](Value name, Value value) {
            const Value newest =
                name.is<String>() ? Value::of(structure.script->aliases.member(structure, name.as<String>())) : name;
            if ((newest != name) == those_renamed) place(newest, value);
        };
        if (was_kept != nullptr) machine.maps.for_each(*was_kept, offer);
        for (const Structure::Member& field : structure.fields)
            offer(Value::of(field.name), instance.fields()[field.slot]);
    };
    place_all(false);
    place_all(true);
    for (const Structure::Member& field : successor.fields) {
        if (values[field.slot].is_absent()) values[field.slot] = default_of(machine, successor, field, store);
    }
    // In this order, running out of memory loses nothing.
    if (was_kept == nullptr && kept != nullptr) machine.structs.keep_fields(instance, kept);
    machine.structs.reshape(instance, successor, values);
    machine.structs.keep_fields(instance, kept);
}

}  // namespace bide::vm
