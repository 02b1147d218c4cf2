#include <algorithm>
#include <cmath>

#include "runtime/save/writer.hpp"

// Values and the heap.
namespace bide::runtime {

using vm::Value;

void Writer::write_value(Value value) {
    if (value.is_number()) {
        const double number = value.as_number();
        const int64_t whole = std::abs(number) < 0x1p53 ? static_cast<int64_t>(number) : 0;
        if (Value::number(static_cast<double>(whole)) == value) return output_.integer(whole);
        // Processors disagree on the sign of a NaN, and no script can see it.
        return output_.real(Value::foreign_number(number).as_number());
    }
    if (!value.is_cell()) return value.is_bool() ? output_.boolean(value == Value::boolean(true)) : output_.nil();
    if (cargo_ != nullptr && mention_outside(value)) return;
    if (value.is<ScriptProcess>() && is_living(*value.as<ScriptProcess>())) {
        return output_.marker(Marker::living_process, number_of(*value.as<ScriptProcess>()));
    }
    const bool is_string = value.is<vm::String>();
    if (is_string && value.as<vm::String>()->size >= vm::LongString::least_size)
        return long_strings_.mention(*value.as<vm::String>(), output_);
    const auto [number, is_new] =
        is_string || value.is<vm::Vec>() ? cells_.add_by_value(*value.as_cell()) : cells_.add(value.as_cell());
    if (!is_new) return output_.marker(Marker::earlier, number);
    introduce(value);
    if (output_.size() > runtime_.options.save_size) {
        refuse_save("the save would be larger than the limit of {} bytes", runtime_.options.save_size);
    }
}

// An inbox's List may begin with room that taken payloads have left.
void Writer::held_value(ScriptProcess& process) {
    if (!process.is_inbox) return value(process.value);
    put([list = process.value, taken = past_.outline(process).size](Writer& writer) {
        if (!writer.cells_.add(list.as_cell()).second) return writer.value(list);
        const uint32_t size = writer.past_.outline(*list.as_cell()).size;
        writer.output_.marker(Marker::list, size - std::min(taken, size));
        writer.unwritten_.push_back({list, std::min(taken, size)});
    });
}

void Writer::introduce(Value value) {
    switch (value.as_cell()->kind) {
        case vm::Kind::string: return output_.text(value.as<vm::String>()->view());
        case vm::Kind::object: {
            const ObjectSlot& object = *value.as<ObjectSlot>();
            output_.marker(Marker::gone_object, incidental(object.serial));
            // Only an identity meets a living one here.
            if (noticed_ != nullptr && !object.is_gone()) output_.text(object.type->name->view());
            return;
        }
        case vm::Kind::vec:
            output_.marker(Marker::vec, value.as<vm::Vec>()->size);
            for (const double part : value.as<vm::Vec>()->span()) this->value(Value::number(part));
            return;
        case vm::Kind::text: return introduce_text(*value.as<vm::TextValue>());
        case vm::Kind::group: output_.marker(Marker::group); return output_.text(value.as<vm::Group>()->name->view());
        case vm::Kind::closure: return introduce_closure(*value.as<vm::Closure>());
        case vm::Kind::native: {
            const vm::Native& native = *value.as<vm::Native>();
            output_.marker(native.origin == vm::Native::Origin::built_in ? Marker::built_in : Marker::native);
            return output_.text(native.name->view());
        }
        case vm::Kind::method:
            return introduce_method(*value.as<vm::Method>()->native, Value::of(value.as<vm::Method>()->object));
        case vm::Kind::bound_method: {
            const vm::BoundMethod& method = *value.as<vm::BoundMethod>();
            output_.marker(Marker::bound_method, script(*method.function->script));
            output_.text(method.function->name->view());
            return this->value(Value::of(method.instance));
        }
        case vm::Kind::instance: introduce_instance(*value.as<vm::Instance>()); break;
        case vm::Kind::process: {
            const ScriptProcess& process = *value.as<ScriptProcess>();
            output_.marker(Marker::ended_process, incidental(process.number));
            output_.code(process.state == ScriptProcess::State::finished ? SavedEnding::finished
                         : process.state == ScriptProcess::State::failed ? SavedEnding::failed
                                                                         : SavedEnding::cancelled);
            break;
        }
        case vm::Kind::box: output_.marker(Marker::cell); break;
        case vm::Kind::store: output_.marker(Marker::store, script(*past_.outline(*value.as_cell()).script)); break;
        case vm::Kind::list:
        case vm::Kind::map:
            if (introduce_bundled_constant(*value.as_cell())) return;
            introduce_container(value);
            break;
        case vm::Kind::free:
        case vm::Kind::fault:
        case vm::Kind::fork: refuse_save("the state holds a cell that is no value");
    }
    unwritten_.push_back({value});
}

// A copy would give away the whole of a table, of which the player may have seen one line.
bool Writer::introduce_bundled_constant(const vm::Cell& cell) {
    if (!cell.has(vm::Cell::has_origin) || !runtime_.origins.at(&cell).script->is_bundled) return false;
    output_.marker(Marker::constant, static_cast<uint64_t>(SavedConstant::origin));
    introduce_constant(runtime_.origins.at(&cell));
    return true;
}

void Writer::introduce_container(Value value) {
    const vm::Cell* cell = value.as_cell();
    if (cell->has(vm::Cell::frozen)) {
        output_.marker(Marker::constant, cell->has(vm::Cell::has_origin) ? 1 : 0);
        if (cell->has(vm::Cell::has_origin)) introduce_constant(runtime_.origins.at(cell));
    }
    const Outline outline = past_.outline(*value.as_cell());
    if (outline.shape == nullptr)
        return output_.marker(value.is<vm::List>() ? Marker::list : Marker::table, outline.size);
    const vm::Shape& shape = *outline.shape;
    const auto [number, is_new] = key_sets_.add(&shape);
    output_.marker(Marker::record, number);
    if (!is_new) return;
    output_.count(shape.fields);
    for (vm::String* key : std::span{shape.keys, shape.fields}) output_.text(key->view());
}

void Writer::introduce_constant(const vm::Origin& origin) {
    output_.text(origin.script->name());
    // Naming the version would put its source in the save, which a constant of the present one does not need.
    if (origin.script == current_of(*origin.script->lineage) && origin.store == nullptr && !origin.script->is_bundled) {
        lenders_.insert(origin.script->lineage);
        output_.nil();
    } else {
        output_.count(script(*origin.script));
    }
    value(origin.store != nullptr ? Value::of(origin.store) : Value::nil());
    std::vector<vm::String*> steps;
    for (uint32_t part = origin.part; part != vm::no_index; part = origin.script->parts[part].parent) {
        steps.push_back(origin.script->parts[part].step);
    }
    output_.count(steps.size());
    std::for_each(steps.rbegin(), steps.rend(), [this](vm::String* step) { output_.text(step->view()); });
}

void Writer::introduce_method(const vm::Native& native, Value object) {
    output_.marker(Marker::method);
    output_.text(native.owner != nullptr ? native.owner->name->view() : "");
    output_.text(native.name->view());
    value(object);
}

void Writer::introduce_instance(const vm::Instance& instance) {
    const vm::Structure& structure = runtime_.structs.structure_of(instance);
    const auto [number, is_new] = structures_.add(&structure);
    output_.marker(Marker::instance, number);
    if (is_new) {
        output_.count(script(*structure.script));
        output_.text(structure.name->view());
        output_.count(structure.fields.size());
        for (const vm::Structure::Member& field : structure.fields) output_.text(field.name->view());
    }
    value(Value::of(&runtime_.structs.store_of(instance)));
}

void Writer::introduce_closure(vm::Closure& closure) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a Closure's outline has its function.
    const vm::Function& function = *past_.outline(closure).function;
    if (function.role == vm::Function::Role::top_level) {
        output_.marker(Marker::top_level_function, script(*function.script));
        output_.text(function.name->view());
        return value(Value::of(closure.store));
    }
    const auto [number, is_new] = functions_.add(&function);
    output_.marker(Marker::closure, number);
    if (is_new) {
        output_.count(script(*function.script));
        output_.count(function.offset);
        output_.count(function.captures.size());
        for (const vm::Capture& capture : function.captures) output_.text(capture.name->view());
    }
    value(Value::of(closure.store));
    unwritten_.push_back({Value::of(&closure)});
}

// A store may also hold variables of other versions of its script, which frames on old source still use.
std::vector<vm::StoreVariable> Writer::other_variables(const vm::Script& owner, std::span<const Value> slots) {
    std::vector<vm::StoreVariable> extra;
    if (owner.lineage->slots.size() == owner.variables.size()) return extra;
    const auto [others, is_new] = foreign_variables_.try_emplace(&owner);
    if (is_new) {
        std::vector<bool> is_own(owner.lineage->slot_count);
        for (const vm::StoreVariable& variable : owner.variables) is_own[variable.slot] = true;
        for (const auto& [name, slot] : owner.lineage->slots) {
            if (!is_own[slot]) others->second.push_back({name, slot});
        }
    }
    for (const vm::StoreVariable& variable : others->second) {
        if (variable.slot < slots.size() && !slots[variable.slot].is_nil()) extra.push_back(variable);
    }
    std::ranges::sort(extra, {}, [](const vm::StoreVariable& variable) { return variable.name->view(); });
    return extra;
}

void Writer::ended_process(ScriptProcess& process) {
    if (process.state == ScriptProcess::State::failed) {
        // The trace is left out, as its paths are those of one machine.
        const Error error = Failures::error_of(process);
        output_.text(error.kind);
        output_.text(error.message);
    } else {
        held_value(process);
    }
    value(process.home() != nullptr ? Value::of(process.home()) : Value::nil());
}

// Tells whether that was its last page.
bool Writer::next_page(Unwritten& unwritten) {
    vm::Cell& cell = *unwritten.holder.as_cell();
    const Outline outline = past_.outline(cell);
    const std::span row = past_.row(cell, unwritten.position);
    if (cell.kind == vm::Kind::list || outline.shape != nullptr) {
        for (const Value item : row) write_value(item);
    } else {
        for (size_t index = 0; index < row.size(); index += 2) {
            if (row[index].is_absent()) continue;
            write_value(row[index]);
            write_value(row[index + 1]);
        }
    }
    unwritten.position += static_cast<uint32_t>(row.size());
    return unwritten.position == outline.length;
}

void Writer::store_contents(vm::Store& store) {
    const Outline outline = past_.outline(store);
    const std::span slots = past_.row(store);
    if (outline.run != 0 && has_idle_runs_) stores_of_runs_.emplace_hint(stores_of_runs_.end(), outline.run, &store);
    value(store.arguments);
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a Store's outline has its script.
    for (const vm::StoreVariable& variable : outline.script->variables) write_value(slots[variable.slot]);
    const auto extra = other_variables(*outline.script, slots);
    output_.count(extra.size());
    for (const vm::StoreVariable& variable : extra) {
        output_.text(variable.name->view());
        value(slots[variable.slot]);
    }
}

void Writer::contents(Value holder) {
    switch (holder.as_cell()->kind) {
        case vm::Kind::box: return value(past_.row(*holder.as_cell()).front());
        case vm::Kind::process: return ended_process(*holder.as<ScriptProcess>());
        case vm::Kind::closure: {
            auto& closure = *holder.as<vm::Closure>();
            for (const vm::Box* box : std::span{closure.captures(), closure.count}) value(Value::of(box));
            return;
        }
        case vm::Kind::store: return store_contents(*holder.as<vm::Store>());
        case vm::Kind::instance: {
            for (const Value field : past_.row(*holder.as_cell())) value(field);
            const vm::Map* kept = runtime_.structs.kept_fields(*holder.as<vm::Instance>());
            return value(kept != nullptr ? Value::of(kept) : Value::nil());
        }
        // These go by pages.
        case vm::Kind::list:
        case vm::Kind::map:
        // The introduction is all that there is of these.
        case vm::Kind::bound_method:
        case vm::Kind::vec:
        case vm::Kind::text:
        case vm::Kind::group:
        case vm::Kind::string:
        case vm::Kind::object:
        case vm::Kind::native:
        case vm::Kind::method:
        case vm::Kind::free:
        case vm::Kind::fault:
        case vm::Kind::fork: return;
    }
}

void Writer::next_contents() {
    Unwritten& first = unwritten_.front();
    if (!first.holder.is<vm::List>() && !first.holder.is<vm::Map>()) {
        contents(first.holder);
    } else if (!next_page(first)) {
        return;
    }
    past_.forget(*first.holder.as_cell());
    unwritten_.pop_front();
}

void Writer::flush() {
    put([](Writer& writer) {
        writer.is_flushing_ = true;
        while (!writer.past_.is_keeping() && !writer.unwritten_.empty()) writer.next_contents();
    });
}

}  // namespace bide::runtime
