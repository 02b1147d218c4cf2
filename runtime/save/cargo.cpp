#include "runtime/save/cargo.hpp"

#include <algorithm>

namespace bide::runtime {

using vm::Value;

namespace {

// A game's large tables mostly hang from its globals and top-level variables by a few small containers. These bound
// the search for them.
constexpr size_t most_surveyed_values = 1024;
constexpr size_t largest_surveyed_container = 32;

// Whether a restore could not find it again by its name or its parts.
bool needs_anchor(Value value) {
    switch (value.as_cell()->kind) {
        case vm::Kind::list:
        case vm::Kind::map: return !value.as_cell()->has(vm::Cell::has_origin);
        case vm::Kind::closure: return value.as<vm::Closure>()->function->role != vm::Function::Role::top_level;
        case vm::Kind::box:
        case vm::Kind::store:
        case vm::Kind::instance:
        case vm::Kind::method:
        case vm::Kind::bound_method: return true;
        case vm::Kind::free:
        case vm::Kind::string:
        case vm::Kind::object:
        case vm::Kind::native:
        case vm::Kind::fault:
        case vm::Kind::process:
        case vm::Kind::fork:
        case vm::Kind::vec:
        case vm::Kind::group:
        case vm::Kind::text: break;
    }
    return false;
}

}  // namespace

Cargo::Cargo(Runtime& runtime, std::span<ObjectSlot* const> given)
    : owners{given}, parcel{runtime.memory}, runtime_{runtime}, values_to_survey_{most_surveyed_values} {
    parcel.stage = Parcel::Stage::fresh;
    parcel.owner_count = static_cast<uint32_t>(owners.size());
    for (ObjectSlot* owner : owners) {
        leave_outside(Value::of(owner));
        owner->owned.for_each([this](const Link& link) {
            if (!link.process->is_inbox) processes.push_back(link.process);
        });
    }
    std::ranges::sort(processes, {}, &ScriptProcess::number);
    runs = runtime.scheduler().runs.owned_by(owners, processes);
    for (const Run* run : runs) own_runs_.insert(run->number);
    for (const ScriptProcess* process : processes) {
        if (process->is_start && process->stack != nullptr) own_stores_.insert(process->home());
    }
    note_shared(runtime.globals);
}

bool Cargo::is_known_shared(const vm::Cell* cell) const {
    return shared_.contains(cell) || runtime_.scheduler().parcels.is_anchor(cell);
}

// Of a start that the owners own, or of a helper's call.
bool Cargo::is_own(const vm::Store& store) const {
    if (store.script->lineage->module == &store) return false;
    return store.script->is_internal || own_stores_.contains(&store) || own_runs_.contains(store.run);
}

uint32_t Cargo::leave_outside(Value cell) {
    const auto [entry, is_new] = positions_.try_emplace(cell.as_cell(), static_cast<uint32_t>(parcel.outside.size()));
    if (is_new) parcel.outside.push_back(cell);
    return entry->second;
}

void Cargo::note_shared(std::span<const Value> values) {
    std::vector<Value> found;
    const auto note = [&](Value value) {
        if (value.is_cell() && needs_anchor(value) && shared_.insert(value.as_cell()).second) found.push_back(value);
    };
    const auto may_survey = [this](size_t size) {
        if (size > std::min(largest_surveyed_container, values_to_survey_)) return false;
        values_to_survey_ -= size;
        return true;
    };
    std::ranges::for_each(values, note);
    // NOLINTNEXTLINE(modernize-loop-convert): it grows.
    for (size_t next = 0; next < found.size(); ++next) {
        const Value holder = found[next];
        if (holder.is<vm::Map>() && may_survey(holder.as<vm::Map>()->size()))
            runtime_.maps.for_each(*holder.as<vm::Map>(), [&note](Value /*key*/, Value item) { note(item); });
        const std::span<const Value> items = holder.is<vm::List>() ? holder.as<vm::List>()->span()
                                             : holder.is<vm::Instance>()
                                                 ? runtime_.structs.fields_of(*holder.as<vm::Instance>())
                                                 : std::span<Value>{};
        if (may_survey(items.size())) std::ranges::for_each(items, note);
    }
}

void Cargo::note_imports(const vm::Script& script) {
    for (const vm::Import& import : script.imports) {
        const vm::Lineage* lineage = import.script->lineage;
        if (lineage->module != nullptr && surveyed_.insert(lineage).second)
            note_shared({lineage->module->slots, lineage->module->count});
    }
}

std::optional<uint32_t> Cargo::find_outside(Value cell) {
    if (cell.is<vm::Object>() || cell.is<ScriptProcess>()) return leave_outside(cell);
    // A frame needs the version of its closure that it was made with, so there is always a copy.
    if (cell.is<vm::Closure>() || !needs_anchor(cell)) return std::nullopt;
    if (!cell.is<vm::Store>())
        return is_known_shared(cell.as_cell()) ? std::optional{leave_outside(cell)} : std::nullopt;
    const vm::Store& store = *cell.as<vm::Store>();
    if (is_own(store) && !is_known_shared(&store)) return std::nullopt;
    if (!positions_.contains(&store)) {
        note_shared({store.slots, store.count});
        note_imports(*store.script);
    }
    return leave_outside(cell);
}

void Cargo::note_written(Value cell, uint32_t heap_number) {
    const vm::Function* function = cell.is<vm::Closure>() ? cell.as<vm::Closure>()->function : nullptr;
    if (function != nullptr && !function->script->is_internal && functions_.insert(function).second)
        parcel.code.push_back({function->script, function, nullptr});
    if (!needs_anchor(cell)) return;
    if (cell.is<vm::Store>()) note_imports(*cell.as<vm::Store>()->script);
    // Otherwise a closure that only two parcels hold would come back as two.
    if (cell.is<vm::Closure>() && runtime_.scheduler().parcels.is_anchor(cell.as_cell())) leave_outside(cell);
    parcel.anchors.push_back({cell, runtime_.scheduler().parcels.hash_of_contents(cell), heap_number});
}

}  // namespace bide::runtime
