#include "runtime/patch/patches.hpp"

#include "compiler/patch/flow/disputes.hpp"
#include "compiler/patch/listener_sites.hpp"
#include "compiler/patch/patch.hpp"
#include "compiler/patch/renames.hpp"

namespace bide::runtime {

Patches::Patches(vm::Machine& machine)
    : machine_{machine}, outlines_{&machine.memory}, listeners_{&machine.memory}, patches_{&machine.memory} {}

Patches::~Patches() = default;

compiler::Outline& Patches::outline_of(vm::Script& script) {
    if (const auto found = outlines_.find(&script); found != outlines_.end()) return *found->second;
    auto made = vm::make_owned<compiler::Outline>(machine_.memory, machine_, script);
    return *outlines_.emplace(&script, std::move(made)).first->second;
}

const compiler::ListenerSites& Patches::listeners_of(vm::Script& script) {
    if (const auto found = listeners_.find(&script); found != listeners_.end()) return *found->second;
    auto made = vm::make_owned<compiler::ListenerSites>(machine_.memory, machine_.memory, outline_of(script));
    return *listeners_.emplace(&script, std::move(made)).first->second;
}

compiler::Patch& Patches::between(vm::Script& old_script, vm::Script& new_script) {
    const auto found = patches_.find(&old_script);
    if (found != patches_.end() && &found->second->target() == &new_script) return *found->second;
    compiler::Outline& before = outline_of(old_script);
    compiler::Outline& after = outline_of(new_script);
    const compiler::OutlineOf outlines = [this](vm::Script& script) -> compiler::Outline& {
        return outline_of(script);
    };
    const auto followed = compiler::follow_functions(machine_.memory, before, after, outlines);
    compiler::NewNames names{&machine_.memory};
    for (const compiler::Match::Pair& pair : followed)
        names.emplace(pair.old_node->scope->function, pair.new_node->scope->function->name);
    vm::Vector<const compiler::Crossings*> imports{&machine_.memory};
    // The compiler bounds how deep imports nest.
    for (const vm::Import& import : old_script.imports) {
        vm::Script* current = import.script->lineage->current;
        if (current == nullptr || current->fingerprint == import.script->fingerprint) continue;
        const compiler::Patch& imported = between(*import.script, *current);
        names.insert(imported.new_names().begin(), imported.new_names().end());
        imports.push_back(&imported.crossings());
    }
    before.use_names(names);
    auto made = vm::make_owned<compiler::Patch>(machine_.memory, machine_, before, after,
                                                compiler::Patch::Setting{followed, imports, outlines});
    return *patches_.insert_or_assign(&old_script, std::move(made)).first->second;
}

compiler::Patch* Patches::to_current(vm::Script& script) {
    const auto patch_of = [this](vm::Script& each) {
        vm::Script* current = each.lineage->current;
        return each.is_superseded && current != nullptr && current != &each ? &between(each, *current) : nullptr;
    };
    compiler::Patch* patch = patch_of(script);
    if (patch == nullptr || patch->is_judged()) return patch;
    vm::Vector<compiler::Patch*> all{&machine_.memory};
    for (const auto& each : machine_.scripts_in_use()) {
        if (compiler::Patch* found = patch_of(*each)) all.push_back(found);
    }
    judge(all);
    return patch;
}

std::vector<compiler::flow::Escape> Patches::judge(std::span<compiler::Patch* const> patches) {
    vm::Vector<const compiler::Match*> matches{&machine_.memory};
    compiler::Crossings::Reasons crossed{&machine_.memory};
    for (const compiler::Patch* patch : patches) {
        matches.insert(matches.end(), patch->matches().begin(), patch->matches().end());
        crossed.insert(patch->crossings().functions().begin(), patch->crossings().functions().end());
    }
    const compiler::flow::Disputes disputes{
        machine_, matches, [this](vm::Script& script) -> compiler::Outline& { return outline_of(script); }};
    for (compiler::Patch* patch : patches) patch->hold(disputes, crossed);
    return disputes.escapes();
}

void Patches::forget(const std::function<bool(const vm::Script&)>& is_unused) noexcept {
    std::erase_if(patches_,
                  [&](const auto& each) { return is_unused(*each.first) || is_unused(each.second->target()); });
    std::erase_if(listeners_, [&](const auto& each) { return is_unused(*each.first); });
    std::erase_if(outlines_, [&](const auto& each) { return is_unused(*each.first); });
}

}  // namespace bide::runtime
