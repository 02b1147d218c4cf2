#include "runtime/patch/relinking.hpp"

#include <algorithm>
#include <unordered_set>

#include "compiler/patch/flow/disputes.hpp"
#include "compiler/patch/patch.hpp"
#include "runtime/patch/migration.hpp"

namespace bide::runtime {

namespace {

using Scripts = vm::Vector<vm::Script*>;

bool is_replaced(const vm::Script& script) {
    return !script.is_internal && script.lineage->current != nullptr && script.lineage->current != &script;
}

// A patch follows calls into the imports of both its versions, so those must have two versions as well. And a rename
// changes what any old code means.
Scripts needed_by_patches(vm::Machine& machine, const Relinker& relinker) {
    Scripts needed{&machine.memory};
    const bool any_has_renames =
        std::ranges::any_of(machine.scripts_in_use(), [](const auto& script) { return !script->renames.empty(); });
    for (const auto& script : machine.scripts_in_use()) {
        if (relinker.has(*script)) continue;
        for (const vm::Import& import : script->imports) {
            if (relinker.has(*import.script)) needed.push_back(import.script);
        }
        if (!is_replaced(*script)) continue;
        vm::Script* current = script->lineage->current;
        if (relinker.has(*current)) needed.push_back(current);
        const auto is_new = [&](const vm::Import& import) {
            const auto lineage = [](const vm::Import& each) { return each.script->lineage; };
            return std::ranges::count(script->imports, import.script->lineage, lineage) == 0 && any_has_renames;
        };
        if (!script->is_superseded &&
            (script->renames != current->renames || std::ranges::any_of(current->imports, is_new)))
            return {relinker.scripts().begin(), relinker.scripts().end(), &machine.memory};
    }
    return needed;
}

// Values are followed through the edited scripts alone, and then through each relinked one that they reach.
Scripts reached_by_disputes(Patches& patches, const Relinker& relinker,
                            std::span<const compiler::Match* const> matches) {
    constexpr int most_rounds = 3;
    vm::Machine& machine = patches.machine();
    Scripts reached{&machine.memory};
    Scripts others{relinker.scripts().begin(), relinker.scripts().end(), &machine.memory};
    for (int round = 1;; ++round) {
        const compiler::flow::Disputes disputes{
            machine,
            matches,
            [&](vm::Script& script) -> compiler::Outline& { return patches.outline_of(script); },
            {reached, [&](const vm::Function& function) -> const vm::Function& { return relinker.earlier(function); }}};
        const compiler::flow::Reach reach = disputes.reach();
        const auto is_reached = [&](const vm::Script* script) { return reach.takes_in(machine, *script); };
        const bool has_more = std::ranges::any_of(others, is_reached);
        std::erase_if(others, [&](vm::Script* script) {
            if (!has_more || (round < most_rounds && !is_reached(script))) return false;
            reached.push_back(script);
            return true;
        });
        if (disputes.holds_any()) return reached;
        if (!has_more) return Scripts{&machine.memory};
    }
}

}  // namespace

Scripts find_affected(Patches& patches, const Relinker& relinker) {
    vm::Machine& machine = patches.machine();
    Scripts affected = needed_by_patches(machine, relinker);
    if (!affected.empty()) return affected;
    vm::Vector<const compiler::Match*> matches{&machine.memory};
    std::pmr::unordered_set<const vm::Script*> restless{&machine.memory};
    for (const auto& script : machine.scripts_in_use()) {
        if (!is_replaced(*script)) continue;
        const compiler::Patch& patch = patches.between(*script, *script->lineage->current);
        matches.insert(matches.end(), patch.matches().begin(), patch.matches().end());
        if (patch.crossings().is_restless() && !script->is_superseded) restless.insert(script->lineage->current);
    }
    for (vm::Script* script : relinker.scripts()) {
        if (std::ranges::none_of(script->imports,
                                 [&](const vm::Import& each) { return restless.contains(each.script); }))
            continue;
        restless.insert(script);
        affected.push_back(script);
    }
    if (!affected.empty()) return affected;
    return reached_by_disputes(patches, relinker, matches);
}

void note_relinked(Runs& runs, const Relinker& relinker) noexcept {
    for (const vm::Script* script : relinker.scripts()) {
        const auto ran = runs.scripts.find(script->lineage);
        if (ran != runs.scripts.end() && ran->second.fingerprint == relinker.old_fingerprint(*script))
            ran->second.fingerprint = script->fingerprint;
    }
}

void report_relinked(vm::Machine& machine, Scheduler& scheduler, const Relinker& relinker, LoadReport& report) {
    if (relinker.scripts().empty()) return;
    auto entry = report.processes.begin();
    for (ScriptProcess* process = scheduler.processes.oldest; process != nullptr; process = process->newer, ++entry) {
        if (entry->fate != ProcessFate::unchanged || process->is_stub()) continue;
        const auto note = [&](const vm::Script& script, uint32_t offset) {
            if (!relinker.has(script)) return false;
            entry->fate = ProcessFate::moved;
            entry->file = script.path;
            entry->line = script.line_of(offset);
            return true;
        };
        if (const vm::Value waiting = waiting_function(*process); !waiting.is_nil()) {
            const vm::Function* function = waiting.is<vm::Closure>() ? waiting.as<vm::Closure>()->function : nullptr;
            if (function != nullptr) note(*function->script, function->offset);
            continue;
        }
        for_each_strand(*process, [&](const ScriptProcess& strand) {
            vm::Frame frame{strand.pc, strand.base};
            for (uint32_t depth = strand.depth; depth > 0; --depth, frame = frame.caller()) {
                const vm::Script& script = machine.script_at(frame.pc);
                if (note(script, script.offset_at(frame.pc))) break;
            }
        });
    }
}

}  // namespace bide::runtime
