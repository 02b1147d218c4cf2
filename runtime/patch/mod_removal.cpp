#include "runtime/patch/mod_removal.hpp"

#include <algorithm>
#include <unordered_map>

#include "runtime/scripts/script_cache.hpp"
#include "vm/text.hpp"

namespace bide::runtime {

using vm::Value;

bool ModRemoval::takes(std::string_view script_name) const {
    return !ScriptCache::is_internal(script_name) &&
           std::ranges::any_of(prefixes_, [&](const std::string& prefix) { return is_under(prefix, script_name); });
}

bool ModRemoval::takes_global(std::string_view name) const {
    const size_t end = name.find(after_prefix);
    return end != std::string_view::npos && takes(name.substr(0, end));
}

void ModRemoval::check_imports() const {
    for (const auto& script : machine_.scripts_in_use()) {
        for (const vm::Import& import : script->imports) {
            if (takes(import.script->name()) && !takes(script->name())) {
                fail(vm::ErrorKind::script, "cannot remove {}, as {} imports it", vm::quote(import.script->name()),
                     vm::quote(script->name()));
            }
        }
    }
}

bool ModRemoval::is_inside(ScriptProcess& process) const {
    const vm::Script* first = Mods::script_of(process);
    bool is_found = first != nullptr && (takes(first->name()) || ScriptCache::is_husk(*first));
    if (process.stack == nullptr) return is_found;
    for_each_strand(process, [&](const ScriptProcess& strand) {
        vm::Frame frame{strand.pc, strand.base};
        for (uint32_t depth = strand.depth; depth > 0 && !is_found; --depth, frame = frame.caller())
            is_found = takes(machine_.script_at(frame.pc).name());
    });
    return is_found;
}

std::vector<ScriptProcess*> ModRemoval::find_processes() const {
    std::unordered_set<const ScriptProcess*> of_runs;
    for (const auto& [number, run] : scheduler_.runs.all()) {
        if (!takes(run.lineage->name->view())) continue;
        of_runs.insert(run.process);
        for (const auto& [process_number, listener] : run.listeners) of_runs.insert(listener.process);
    }
    std::vector<ScriptProcess*> found;
    for (ScriptProcess* process = scheduler_.processes.oldest; process != nullptr; process = process->newer) {
        const uint16_t sandbox = scheduler_.mods.sandbox_of(*process);
        const bool is_member = sandbox != 0 && takes(scheduler_.mods.sandboxes[sandbox].prefix);
        if (is_member || of_runs.contains(process) || is_inside(*process)) found.push_back(process);
    }
    return found;
}

void ModRemoval::cut_off(std::span<const Value> cells, std::span<Value> globals) {
    for (const std::string& prefix : prefixes_) scheduler_.parcels.note_removed_mod(prefix);
    for (size_t slot = 0; slot < globals.size(); ++slot) {
        if (takes_global(machine_.global_names[slot]->view())) globals[slot] = Value::nil();
    }
    make_husks(cells, true);
}

// The mod may have been started afresh since, and its modules are then the world's.
void ModRemoval::cut_off_parcel(std::span<const Value> cells) { make_husks(cells, false); }

void ModRemoval::make_husks(std::span<const Value> cells, bool takes_modules_that_have_run) {
    Stores stores;
    for (const Value cell : cells) {
        if (cell.is<vm::Store>() && takes(cell.as<vm::Store>()->script->name())) stores.insert(cell.as<vm::Store>());
    }
    for (const auto& lineage : machine_.lineages()) {
        if (!takes(lineage->name->view()) || (lineage->module_has_run && !takes_modules_that_have_run)) continue;
        if (lineage->module != nullptr) stores.insert(lineage->module);
        lineage->forget_module();
    }
    forget_records();
    if (stores.empty()) return;
    replace_instances(cells, stores);
    replace_functions(stores);
}

void ModRemoval::forget_records() {
    Runs& runs = scheduler_.runs;
    for (auto each = runs.all().begin(); each != runs.all().end();) {
        const Run& run = (each++)->second;
        if (takes(run.lineage->name->view())) runs.remove(*runs.find(run.number));
    }
    std::erase_if(runs.scripts, [this](const auto& entry) { return takes(entry.first->name->view()); });
    std::erase_if(runs.renames.counts, [this](const auto& entry) {
        const vm::Name& from = entry.first.from;
        return from.lineage != nullptr ? takes(from.lineage->name->view()) : takes_global(from.text->view());
    });
    std::erase_if(scheduler_.variations.all, [this](const auto& entry) {
        return entry.first.place.script != nullptr && takes(entry.first.place.script->name());
    });
    std::erase_if(scheduler_.repairs, [this](const Repair& repair) { return takes(repair.script->name()); });
}

// A bound method and its instance must change together, so all that can fail comes first.
void ModRemoval::replace_instances(std::span<const Value> cells, const Stores& stores) {
    vm::Structs& structs = machine_.structs;
    std::unordered_map<uint16_t, const vm::Instance*> models;
    for (const Value cell : cells) {
        if (!cell.is<vm::Instance>() || !stores.contains(&structs.store_of(*cell.as<vm::Instance>()))) continue;
        const vm::Instance*& model = models[cell.as<vm::Instance>()->structure];
        if (model != nullptr) continue;
        const vm::Closure& made =
            scheduler_.services.scripts.removed_struct(structs.structure_of(*cell.as<vm::Instance>()));
        model = structs.make(*made.function->structure, *made.store);
    }
    for (const Value cell : cells) {
        if (!cell.is<vm::BoundMethod>()) continue;
        auto& method = *cell.as<vm::BoundMethod>();
        if (const auto model = models.find(method.instance->structure); model != models.end())
            method.function = structs.structure_of(*model->second).methods.front().method;
    }
    for (const Value cell : cells) {
        const auto model = cell.is<vm::Instance>() ? models.find(cell.as<vm::Instance>()->structure) : models.end();
        if (model == models.end()) continue;
        auto& instance = *cell.as<vm::Instance>();
        structs.keep_fields(instance, nullptr);
        instance.structure = model->second->structure;
        instance.store_high = model->second->store_high;
        instance.store_low = model->second->store_low;
    }
}

// A load makes closures that it does not list, so this goes through the heap. There it may meet garbage, and so follows
// no pointer.
void ModRemoval::replace_functions(const Stores& stores) {
    std::vector<vm::Closure*> closures;
    machine_.heap.visit_cells([&](vm::Cell* cell) {
        if (cell->kind == vm::Kind::closure && stores.contains(static_cast<vm::Closure*>(cell)->store))
            closures.push_back(static_cast<vm::Closure*>(cell));
        auto* process = cell->kind == vm::Kind::process ? static_cast<ScriptProcess*>(cell) : nullptr;
        if (process != nullptr && process->has_ended() && stores.contains(process->home())) process->is_start = false;
    });
    ScriptCache& scripts = scheduler_.services.scripts;
    // Each has a store of its own, by which a save tells it from the others.
    for (vm::Closure* closure : closures) {
        const vm::Closure& husk = scripts.removed_function();
        closure->function = husk.function;
        closure->store = husk.store;
        closure->count = 0;
    }
    // A register that is no longer in use may still hold one.
    vm::Script* harmless = scripts.removed_function().store->script;
    for (vm::Store* each : stores) {
        vm::Store& store = *each;
        std::fill_n(store.slots, store.count, Value::nil());
        store.arguments = Value::nil();
        store.script = harmless;
        store.run = 0;
    }
}

void ModRemoval::forget_current_scripts() noexcept {
    for (const auto& lineage : machine_.lineages()) {
        if (takes(lineage->name->view())) lineage->current = nullptr;
    }
}

}  // namespace bide::runtime
