#include "runtime/patch/late_fixes.hpp"

#include <algorithm>

#include "compiler/patch/listener_changes.hpp"
#include "compiler/patch/patch.hpp"
#include "compiler/resolve/evaluator.hpp"
#include "runtime/scripts/script_cache.hpp"
#include "vm/hash.hpp"

namespace bide::runtime {

namespace {

bool may_listen(const vm::Lineage& lineage) {
    return lineage.current != nullptr && compiler::ListenerSites::names_built_in(*lineage.current, "on");
}

}  // namespace

// Reading a file costs far less than compiling it, and few have changed.
vm::Vector<vm::Script*> find_edited_scripts(Scheduler& scheduler) {
    ScriptCache& scripts = scheduler.services.scripts;
    vm::Vector<vm::Script*> edited{&scripts.machine().memory};
    std::pmr::map<std::string_view, vm::Lineage*> by_name{&scripts.machine().memory};
    for (const auto& [lineage, ran] : scheduler.runs.scripts) by_name.emplace(lineage->name->view(), lineage);
    for (const auto& [name, lineage] : by_name) {
        const RanScript& ran = scheduler.runs.scripts.at(lineage);
        if (lineage->current != nullptr && lineage->current->fingerprint == ran.fingerprint) continue;
        if (lineage->current == nullptr && scripts.hash_of_source(name).value_or(ran.source_hash) == ran.source_hash)
            continue;
        // The file may differ only in its comments.
        const Result<vm::Script*> script = scripts.try_get(name);
        if (script && (*script)->fingerprint != ran.fingerprint) edited.push_back(*script);
    }
    return edited;
}

LateFixes::LateFixes(Mover& mover, Scheduler& scheduler, std::span<vm::Script* const> edited,
                     std::span<const vm::Value> cells, LoadReport& report)
    : mover_{mover}, scheduler_{scheduler}, report_{report}, queued_before_{scheduler.repairs.size()}, edited_{edited} {
    vm::Machine& machine = mover.machine();
    if (edited_.empty() &&
        std::ranges::none_of(machine.scripts_in_use(), [](const auto& script) { return script->is_superseded; }))
        return;
    Runs& runs = scheduler.runs;
    for (ScriptProcess* process = scheduler.processes.oldest; process != nullptr; process = process->newer) {
        if (!process->is_start || process->stack == nullptr) continue;
        const vm::Script& script = *process->home()->script;
        if (script.is_superseded &&
            (may_listen(*script.lineage) || compiler::ListenerSites::names_built_in(script, "on")))
            runs.of(*process).is_due = true;
    }
    for (const vm::Value cell : cells) {
        vm::Store* store = cell.is<vm::Store>() ? cell.as<vm::Store>() : nullptr;
        if (store == nullptr || !store->script->is_superseded) continue;
        const vm::Lineage& lineage = *store->script->lineage;
        if (runs.find(store->run) != nullptr ||
            (lineage.module == store && lineage.module_has_run && may_listen(lineage)))
            meet_patch(runs.of(*store));
    }
    std::pmr::unordered_set<const vm::Lineage*> listening{&machine.memory};
    for (const vm::Script* script : edited_) {
        if (may_listen(*script->lineage)) listening.insert(script->lineage);
    }
    const auto is_old = [](OnSite site) { return site.script->is_superseded; };
    for (const auto& [number, run] : runs.all()) {
        if (listening.contains(run.lineage) || std::ranges::any_of(run.made, is_old)) runs.find(number)->is_due = true;
    }
}

// An `on` that has come out of a function may have run there.
void LateFixes::meet_patch(Run& run) {
    run.is_due = true;
    compiler::Patch* patch = mover_.patches().to_current(*run.store->script);
    if (patch == nullptr) return;
    const compiler::ListenerChanges& changes = patch->listeners();
    for (const compiler::ListenerSite& site : changes.after.all) {
        if (changes.twin_of(site) == nullptr && changes.has_come_from_function(site))
            run.made.insert({&patch->target(), site.offset()});
    }
}

// The migration has queued those that are new to some store's version, which may be older than the last patch.
void LateFixes::queue_defaults() {
    vm::Machine& machine = mover_.machine();
    vm::Vector<Repair>& repairs = scheduler_.repairs;
    const auto was_there = [this](const Repair& repair) {
        const auto& defaults = repair.script->defaults;
        const auto found = std::ranges::lower_bound(defaults, repair.offset, {}, &vm::GlobalDefault::offset);
        const auto ran = scheduler_.runs.scripts.find(repair.script->lineage);
        return found != defaults.end() && found->offset == repair.offset && ran != scheduler_.runs.scripts.end() &&
               ran->second.defaults.contains(found->slot);
    };
    repairs.erase(std::remove_if(repairs.begin() + static_cast<ptrdiff_t>(queued_before_), repairs.end(), was_there),
                  repairs.end());
    std::pmr::set<OnSite> queued{&machine.memory};
    for (const Repair& repair : repairs) queued.insert({repair.script, repair.offset});
    for (vm::Script* script : edited_) {
        std::pmr::unordered_set<uint32_t> fresh{&machine.memory};
        for (const auto& [slot, offset] : script->defaults) {
            if (!queued.contains({script, offset}) && !was_there({script, nullptr, offset})) fresh.insert(offset);
        }
        if (!fresh.empty()) {
            compiler::Outline& outline = mover_.patches().outline_of(*script);
            vm::Store* store = machine.make_store(*script, vm::Value::nil());
            for (const compiler::Node& statement : *outline.file) {
                if (fresh.contains(statement.span.begin) &&
                    compiler::evaluate_afresh(outline.unit(), compiler::Assignment{statement}.value()))
                    repairs.push_back({script, store, statement.span.begin});
            }
        }
    }
}

void LateFixes::apply(std::span<vm::Value> globals, bool is_live) {
    queue_defaults();
    scheduler_.fix_due_runs([&](Run& run) { fix_listeners({mover_, scheduler_, globals, &report_, is_live}, run); });
    // This comes last, so that a reload which runs out of memory leaves the rest to the next.
    for (const vm::Script* script : edited_) scheduler_.runs.note_script(*script);
}

}  // namespace bide::runtime
