#include "runtime/scheduling/runs.hpp"

#include <algorithm>
#include <array>

#include "base/extensions.hpp"
#include "runtime/scheduling/channels.hpp"
#include "runtime/scheduling/parcels.hpp"

namespace bide::runtime {

using vm::Value;

Run* Runs::find(uint64_t number) {
    const auto found = runs_.find(number);
    return found != runs_.end() ? &found->second : nullptr;
}

void Runs::note_script(const vm::Script& script) {
    if (script.is_internal) return;
    RanScript& ran = scripts.try_emplace(script.lineage, machine_.memory).first->second;
    if (ran.fingerprint == script.fingerprint) return;
    for (const vm::GlobalDefault& each : script.defaults) ran.defaults.insert(each.slot);
    // What it makes from now on has the new names, so its renames have nothing left to do.
    renames.meet(std::array{&script});
    ran.source_hash = script.written_hash;
    ran.fingerprint = script.fingerprint;
}

Run& Runs::add(vm::Lineage& lineage, vm::Object* owner) {
    Run& run = runs_.try_emplace(runs_.end(), last_number_ + 1, machine_.memory)->second;
    run.number = ++last_number_;
    run.lineage = &lineage;
    run.owner = owner;
    return run;
}

Run& Runs::of(vm::Store& store) {
    Run* found = find(store.run);
    Run& run = found != nullptr ? *found : add(*store.script->lineage, nullptr);
    revive(run, store);
    return run;
}

Run& Runs::of(ScriptProcess& start) {
    Run& run = of(*start.home());
    run.owner = start.owner;
    run.process = &start;
    run.stage = Run::Stage::going;
    return run;
}

void Runs::note_call(ScriptProcess& strand, ScriptProcess& listener, vm::String* group) {
    if (strand.depth != 1 || !vm::environment_slot(strand.base).is<vm::Store>()) return;
    vm::Script& script = machine_.script_at(strand.pc);
    if (script.function_at(strand.pc).role != vm::Function::Role::file) return;
    Run& run = strand.is_start ? of(strand) : of(*strand.home());
    run.group = group;
    attach(run, listener, {&script, script.offset_at(strand.pc)});
}

void Runs::attach(Run& run, ScriptProcess& listener, OnSite site) {
    change(run);
    run.made.insert(site);
    makers_[&listener] = &run;
    listener.is_start = true;
    run.listeners.insert_or_assign(listener.number, Run::Listener{&listener, site});
}

void Runs::detach(ScriptProcess& listener) noexcept {
    change(*makers_.at(&listener));
    makers_.at(&listener)->listeners.erase(listener.number);
    makers_.erase(&listener);
    listener.is_start = false;
}

BIDE_NOINLINE void Runs::end(ScriptProcess& process, ScriptProcess::State how, vm::String* group) noexcept {
    if (const auto maker = makers_.find(&process); maker != makers_.end()) {
        Run& run = *maker->second;
        detach(process);
        return tidy(run);
    }
    const bool has_finished = how == ScriptProcess::State::finished;
    if (process.home()->script->is_internal || (!has_finished && process.home()->run == 0)) return;
    try {
        Run& run = of(process);
        run.process = nullptr;
        if (run.made.empty()) run.group = group;
        run.stage = has_finished ? Run::Stage::finished : Run::Stage::stopped;
        tidy(run);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it is forgotten, as an old one would be.
    }
}

Runs::IdleKey Runs::key_of(const Run& run) {
    return {run.owner != nullptr ? run.owner->serial : 0, reinterpret_cast<uintptr_t>(run.lineage), run.number};
}

void Runs::revive(Run& run, vm::Store& store) noexcept {
    change(run);
    machine_.heap.change(store);
    if (run.store == nullptr) idle_.erase(key_of(run));
    run.store = &store;
    store.run = run.number;
    run.arguments = Value::nil();
    run.variables.clear();
}

void Runs::remove(Run& run) noexcept {
    change(run);
    idle_.erase(key_of(run));
    runs_.erase(uint64_t{run.number});
}

void Runs::tidy(Run& run) noexcept {
    const bool is_module = run.store != nullptr && run.store == run.lineage->module;
    if (run.stage == Run::Stage::going || run.is_due || !run.listeners.empty() || is_module) return;
    if (run.stage == Run::Stage::stopped || (run.owner != nullptr && run.owner->is_gone())) return remove(run);
    try {
        if (run.store != nullptr) keep_variables(run);
        idle_.insert(key_of(run));
    } catch (const std::bad_alloc&) {
        return remove(run);
    }
    const auto [owner, lineage, number] = key_of(run);
    const auto oldest = idle_.lower_bound({owner, lineage, 0});
    if (static_cast<size_t>(std::distance(oldest, idle_.upper_bound({owner, lineage, UINT64_MAX}))) > most_idle)
        remove(runs_.at(std::get<2>(*oldest)));
}

// A function that outlives the run may yet assign a variable, and the copy would then be wrong.
void Runs::keep_variables(Run& run) {
    change(run);
    const vm::Store& store = *run.store;
    run.variables.reserve(store.script->variables.size());
    for (const auto& [name, slot] : store.script->variables) {
        const bool is_shared = std::ranges::binary_search(store.script->shared_slots, slot);
        vm::String* newest = store.script->aliases.newest(vm::Name::top_level(run.lineage, name));
        const Value held = store.slots[run.lineage->slot_of(newest)];
        run.variables.push_back({newest, is_shared ? Value::absent() : if_small(held)});
    }
    run.arguments = if_small(store.arguments);
    run.store = nullptr;
}

void Runs::forget_owner(const vm::Object& owner) noexcept {
    for (auto each = idle_.lower_bound({owner.serial, 0, 0});
         each != idle_.end() && std::get<0>(*each) == owner.serial;)
        remove(runs_.at(std::get<2>(*each++)));
}

std::vector<Run*> Runs::owned_by(std::span<ObjectSlot* const> owners, std::span<ScriptProcess* const> processes) {
    std::vector<Run*> found;
    for (const ObjectSlot* owner : owners) {
        for (auto each = idle_.lower_bound({owner->serial, 0, 0});
             each != idle_.end() && std::get<0>(*each) == owner->serial; ++each)
            found.push_back(find(std::get<2>(*each)));
    }
    for (const ScriptProcess* process : processes) {
        if (!process->is_start) continue;
        Run* run = process->stack != nullptr ? find(process->home()->run) : makers_.at(process);
        if (run != nullptr && run->owner == process->owner) found.push_back(run);
    }
    std::ranges::sort(found, {}, &Run::number);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
}

void Runs::hand_over(Run& run) noexcept {
    while (!run.listeners.empty()) detach(*run.listeners.begin()->second.process);
    remove(run);
}

void Runs::make_room_for(const Runs& other) { reserve_more(makers_, other.makers_.size()); }

void Runs::take_over(Runs& other, const std::function<ScriptProcess&(const ScriptProcess&)>& replacement) noexcept {
    for (auto& [number, run] : other.runs_) {
        if (run.process != nullptr) run.process = &replacement(*run.process);
        for (auto& [process_number, listener] : run.listeners) {
            auto maker = other.makers_.extract(listener.process);
            maker.key() = listener.process = &replacement(*listener.process);
            makers_.insert(std::move(maker));
        }
    }
    runs_.merge(other.runs_);
    idle_.merge(other.idle_);
    number_after(other);
}

Value Runs::if_small(Value value) const {
    int room = most_kept_values;
    return fits(value, room) ? value : Value::absent();
}

// A function or a Process would keep source in the save.
bool Runs::fits(Value value, int& room) const {
    if (--room < 0) return false;
    if (value.is<vm::String>()) return value.as<vm::String>()->size < vm::LongString::least_size;
    if (value.is<vm::List>())
        return std::ranges::all_of(value.as<vm::List>()->span(), [&](Value item) { return fits(item, room); });
    if (!value.is<vm::Map>())
        return !value.is_cell() || value.is<vm::Object>() || value.is<vm::Vec>() || value.is<vm::Group>();
    bool holds = value.as<vm::Map>()->size() <= most_kept_values;
    if (holds) {
        machine_.maps.for_each(*value.as<vm::Map>(),
                               [&](Value key, Value item) { holds = holds && fits(key, room) && fits(item, room); });
    }
    return holds;
}

void Runs::let_go_of_grown() noexcept {
    const auto weigh = [this](const Run& run, Value& kept) {
        if (!kept.is_cell() || !if_small(kept).is_absent()) return;
        change(run);
        kept = Value::absent();
    };
    for (auto& [number, run] : runs_) {
        weigh(run, run.arguments);
        for (Run::Variable& variable : run.variables) weigh(run, variable.value);
    }
}

void Runs::mark_roots() {
    for (auto& [number, run] : runs_) {
        machine_.heap.mark(run.owner);
        machine_.heap.mark(run.group);
        machine_.heap.mark(run.store);
        machine_.heap.mark(run.arguments);
        for (const Run::Variable& variable : run.variables) machine_.heap.mark(variable.value);
    }
}

}  // namespace bide::runtime
