#include "runtime/save/reader.hpp"
#include "vm/constants.hpp"
#include "vm/vecs.hpp"

// Values and the heap.
namespace bide::runtime {

using vm::Value;
using Type = Unpacker::Type;

Value Reader::value() {
    const Value found = any_value(input_.next());
    require(!found.is_cell() || info_of(found.as_cell()->kind).is_script_value(), "a value has the wrong type");
    return found;
}

Value Reader::any_value(Unpacker::Item item) {
    switch (item.type) {
        case Type::nil: return Value::nil();
        case Type::boolean: return Value::boolean(item.number != 0);
        case Type::count:
        case Type::negative: return Value::number(static_cast<double>(static_cast<int64_t>(item.number)));
        case Type::real: return Value::foreign_number(std::bit_cast<double>(item.number));
        case Type::text: return cells_.emplace_back(Value::of(runtime_.strings.intern(item.text())));
        case Type::binary: malformed("a value has the wrong type");
        case Type::marker: break;
    }
    if (item.marker == Marker::outside) return outside(item.number);
    if (item.marker == Marker::living_process) {
        require(parcel_ == nullptr && item.number < process_count_, "a process is not in the save");
        return Value::of(strands_[static_cast<size_t>(item.number)]);
    }
    if (item.marker == Marker::long_string) {
        require(item.number < long_strings_.size(), "a long String is not in the save");
        return long_strings_[static_cast<size_t>(item.number)];
    }
    if (item.marker == Marker::earlier) {
        require(item.number < cells_.size() && !cells_[static_cast<size_t>(item.number)].is_nil(),
                "a reference leads nowhere");
        return cells_[static_cast<size_t>(item.number)];
    }
    // Its number comes before those of what its introduction mentions.
    const size_t number = cells_.size();
    cells_.emplace_back();
    const Value made = introduce(item);
    return cells_[number] = parcel_ != nullptr ? anchor_or(number, made) : made;
}

Value Reader::introduce(Unpacker::Item item) {
    const auto to_fill = [&](auto* cell, uint64_t detail = 0) {
        return unfilled_.emplace_back(Unfilled{Value::of(cell), item.marker, static_cast<uint32_t>(detail)}).value;
    };
    switch (item.marker) {
        case Marker::constant: return constant(item.number);
        case Marker::cell: return to_fill(runtime_.make_box(Value::nil()));
        case Marker::store:
            return to_fill(runtime_.make_store(*script_numbered(item.number).script, Value::nil()), item.number);
        case Marker::closure: {
            const uint32_t number = function(item.number);
            vm::Function& found = *functions_[number].function;
            input_.promise(found.captures.size());
            return to_fill(runtime_.make_closure(found, &store_of(*found.script)), number);
        }
        case Marker::top_level_function: {
            vm::Script& script = *script_numbered(item.number).script;
            const auto found = script.top_level_functions.find(runtime_.strings.intern(input_.text()));
            require(found != script.top_level_functions.end(), "a function is not in its script");
            vm::Closure* closure = top_level_function(runtime_, *found->second, store_of(script));
            // It may have been held back for old code when its store moved on.
            if (script.is_superseded && !shared_.contains(closure->store) &&
                find_namesake(script, *closure->function) == found->second)
                closure->function = found->second;
            return Value::of(closure);
        }
        case Marker::built_in: {
            const Value found = runtime_.find_built_in(runtime_.strings.intern(input_.text()));
            require(found.is<vm::Native>(), "it names a built-in that does not exist");
            return found;
        }
        case Marker::native: return Value::of(&host_native(input_.text()));
        case Marker::method: return method();
        case Marker::bound_method: return bound_method(*script_numbered(item.number).script);
        case Marker::instance: {
            vm::Structure& found = structure(item.number);
            input_.promise(found.fields.size());
            return to_fill(runtime_.structs.make(found, store_of(*found.script)));
        }
        case Marker::vec: return vec(item.number);
        case Marker::text: return text(item.number);
        case Marker::group: return Value::of(runtime_.group_named(runtime_.strings.intern(input_.text())));
        case Marker::gone_object: return Value::of(&scheduler_->objects.restore(nullptr, 0, item.number));
        case Marker::ended_process: {
            ScriptProcess& process = scheduler_->processes.make_blank();
            process.number = item.number;
            const SavedEnding ending = input_.code(SavedEnding::cancelled);
            process.state = ending == SavedEnding::finished ? ScriptProcess::State::finished
                            : ending == SavedEnding::failed ? ScriptProcess::State::failed
                                                            : ScriptProcess::State::cancelled;
            return to_fill(&process);
        }
        case Marker::list:
        case Marker::record:
        case Marker::table: return container(item);
        // These take no heap number.
        case Marker::earlier:
        case Marker::outside:
        case Marker::living_process:
        case Marker::long_string: break;
    }
    malformed("a value has an unknown marker");
}

Value Reader::container(Unpacker::Item item) {
    Unfilled made{{}, item.marker, 0};
    if (item.marker == Marker::list) {
        made.detail = input_.promise(item.number);
        made.value = Value::of(make_list(runtime_.heap, made.detail));
    } else if (item.marker == Marker::table) {
        made.detail = input_.promise(item.number);
        made.value = Value::of(runtime_.maps.make_table(made.detail));
    } else {
        require(item.marker == Marker::record, "a value has an unknown marker");
        const KeySet& keys = key_set(item.number);
        const uint32_t fields = input_.promise(keys.keys.size());
        made.detail = static_cast<uint32_t>(item.number);
        made.value = Value::of(keys.shape != nullptr ? runtime_.maps.make_record(*keys.shape, fields)
                                                     : runtime_.maps.make_table(fields));
    }
    return unfilled_.emplace_back(made).value;
}

// The copy is read in any case, and is used if the code no longer has the constant.
Value Reader::constant(uint64_t payload) {
    require(payload <= static_cast<uint64_t>(SavedConstant::origin), "a constant has an unknown form");
    const auto form = static_cast<SavedConstant>(payload);
    std::optional<StrayConstants::Stray> stray;
    const Value present = form != SavedConstant::copy ? constant_origin(stray) : Value::nil();
    if (form == SavedConstant::origin) {
        require(!present.is_nil() && !stray, "a constant is not in its script");
        return present;
    }
    const Value copy = container(input_.next(Type::marker));
    copy.as_cell()->flags |= vm::Cell::frozen;
    const Value given = present.tag() == copy.tag() ? present : copy;
    if (stray) {
        stray->copy = copy;
        stray->given = given;
        stray_constants_.strays.push_back(*stray);
    }
    return given;
}

Value Reader::method() {
    const std::string_view class_name = input_.text();
    vm::String* name = runtime_.strings.intern(input_.text());
    auto& object = cell<vm::Object>(Marker::gone_object);
    vm::Class* type = runtime_.find_class(class_name);
    const vm::Member* member = type != nullptr ? type->find(name) : nullptr;
    vm::Native* native = member != nullptr ? member->method : nullptr;
    if (native == nullptr) {
        missing_natives_.insert(fmt::format("{}.{}", class_name, name->view()));
        native = &runtime_.make_missing(name->view());
        native->owner = type;
    }
    return Value::of(runtime_.make_method(object, *native));
}

Value Reader::bound_method(vm::Script& script) {
    vm::Function* function = script.find_function(runtime_.strings.intern(input_.text()));
    if (function == nullptr || !function->is_method()) malformed("a method is not in its script");
    auto& instance = cell<vm::Instance>(Marker::instance);
    // A parcel may have the method of an instance whose mod has since left the world.
    if (const vm::Structure& own = runtime_.structs.structure_of(instance);
        ScriptCache::is_husk(*own.script) && !own.methods.empty())
        return Value::of(runtime_.make_bound_method(instance, *own.methods.front().method));
    require(runtime_.structs.store_of(instance).script->lineage == script.lineage,
            "a method has an instance of another script");
    return Value::of(runtime_.make_bound_method(instance, *function));
}

Value Reader::vec(uint64_t size) {
    require(size == 2 || size == 3, "a Vec has neither two parts nor three");
    vm::Vec::Parts room{};
    const std::span parts{room.data(), static_cast<size_t>(size)};
    for (double& part : parts)
        part = input_.peek().type == Type::real ? input_.real() : static_cast<double>(input_.integer());
    return make_foreign_vec(runtime_.heap, parts);
}

// Code finds its variables by slot, which only stores of the same script have in common.
vm::Store& Reader::store_of(vm::Script& script) {
    auto& store = in_place_of_husk(cell<vm::Store>(Marker::store), &script);
    require(store.script->lineage == script.lineage, "a function has the store of another script");
    return store;
}

const Reader::KeySet& Reader::key_set(uint64_t number) {
    require(number <= key_sets_.size(), "a key set's number is out of range");
    if (number < key_sets_.size()) return key_sets_[static_cast<size_t>(number)];
    KeySet& set =
        key_sets_.emplace_back(KeySet{vm::Vector<vm::String*>{&runtime_.memory}, &runtime_.maps.empty_shape()});
    for (uint32_t left = input_.length(); left > 0; --left) {
        vm::String* key = set.keys.emplace_back(runtime_.strings.intern(input_.text()));
        if (set.shape == nullptr) continue;
        require(set.shape->find(key) == set.shape->fields, "a Map has a key twice");
        set.shape = runtime_.maps.extend(*set.shape, key);
    }
    return set;
}

void Reader::fill(Unfilled unfilled) {
    const Value holder = unfilled.value;
    switch (unfilled.marker) {
        case Marker::cell: holder.as<vm::Box>()->value = value(); return;
        case Marker::ended_process: return fill_ended_process(*holder.as<ScriptProcess>());
        case Marker::store: return fill_store(*holder.as<vm::Store>(), scripts_[unfilled.detail]);
        case Marker::closure:
            // By index, as reading a value may add to `functions_`.
            for (uint32_t index = 0; index < holder.as<vm::Closure>()->count; ++index) {
                vm::Box& box = cell<vm::Box>(Marker::cell);
                holder.as<vm::Closure>()->captures()[functions_[unfilled.detail].capture_positions[index]] = &box;
            }
            return;
        case Marker::list:
            for (vm::List& list = *holder.as<vm::List>(); list.size < unfilled.detail; ++list.size)
                list.items[list.size] = value();
            return;
        case Marker::record:
        case Marker::table: return fill_map(unfilled);
        case Marker::instance: return fill_instance(*holder.as<vm::Instance>());
        // These have no contents of their own.
        case Marker::bound_method:
        case Marker::earlier:
        case Marker::outside:
        case Marker::constant:
        case Marker::top_level_function:
        case Marker::built_in:
        case Marker::native:
        case Marker::method:
        case Marker::gone_object:
        case Marker::living_process:
        case Marker::vec:
        case Marker::group:
        case Marker::text:
        case Marker::long_string: return;
    }
}

void Reader::fill_map(Unfilled unfilled) {
    vm::Map& map = *unfilled.value.as<vm::Map>();
    if (map.is_record()) {
        for (Value& field : std::span{map.values, map.fields}) field = value();
    } else if (unfilled.marker == Marker::record) {
        for (const vm::String* key : key_sets_[unfilled.detail].keys) runtime_.maps.set(map, Value::of(key), value());
    } else {
        for (uint32_t left = unfilled.detail; left > 0; --left) {
            const Value key = value();
            runtime_.maps.set(map, key, value());
        }
    }
    if (map.has(vm::Cell::frozen)) vm::Maps::freeze(map);
}

void Reader::fill_instance(vm::Instance& instance) {
    for (Value& field : runtime_.structs.fields_of(instance)) field = value();
    const Value kept = value();
    if (kept.is_nil()) return;
    require(kept.is<vm::Map>() && !kept.as_cell()->has(vm::Cell::frozen), "an instance's kept fields are no Map");
    runtime_.structs.keep_fields(instance, kept.as<vm::Map>());
}

void Reader::fill_ended_process(ScriptProcess& process) {
    if (process.state == ScriptProcess::State::failed) {
        Error error{"script", "the process failed before a save that did not keep its error"};
        if (has(FormatChange::errors_of_failed_processes)) {
            error = {std::string{input_.text()}, std::string{input_.text()}};
        } else {
            require(input_.skip_nil(), "a process that failed has a result");
        }
        process.value = Failures::to_value(runtime_, error);
    } else {
        process.value = value();
        if (process.state == ScriptProcess::State::cancelled && !process.value.is_nil()) accept_inbox(process);
    }
    if (!has(FormatChange::stores_of_ended_starts) || input_.skip_nil()) return;
    process.store = &cell<vm::Store>(Marker::store);
    process.is_start = true;
}

// Reading a value may make a function's or a constant's slot, and so move the slots.
void Reader::fill_store(vm::Store& store, const SavedScript& saved) {
    store.arguments = value();
    for (const uint32_t slot : saved.variable_slots) {
        const Value held = value();
        store.slots[slot] = held;
    }
    for (uint32_t left = input_.length(); left > 0; --left) {
        const uint32_t slot = store.script->lineage->slot_of(runtime_.strings.pin(input_.text()));
        const Value held = value();
        runtime_.grow_store(store);
        store.slots[slot] = held;
    }
}

void Reader::flush() {
    // NOLINTNEXTLINE(modernize-loop-convert): it grows.
    for (size_t index = 0; index < unfilled_.size(); ++index) fill(unfilled_[index]);
    unfilled_.clear();
}

}  // namespace bide::runtime
