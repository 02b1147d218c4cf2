#include "runtime/patch/patches.hpp"

#include <algorithm>
#include <functional>

#include "compiler/patch/flow/disputes.hpp"
#include "compiler/patch/listener_sites.hpp"
#include "compiler/patch/patch.hpp"
#include "compiler/patch/renames.hpp"
#include "runtime/patch/parameters.hpp"

namespace bide::runtime {

namespace {

// A constructor has no statements to match, and goes by its name.
vm::Function* successor_in(const compiler::Patch& patch, const vm::Function& function) {
    if (function.structure == nullptr || function.is_method()) return patch.counterpart(function);
    vm::Function* namesake = find_namesake(patch.target(), function);
    return namesake != nullptr && namesake->structure != nullptr ? namesake : nullptr;
}

void set_watched(vm::Function& function, bool is_watched) {
    if (function.script->is_superseded) return;
    function.entry = &function.script->code[function.first_pc + (is_watched ? 0 : 1)];
    review_compiled(*function.script);
}

// An order that is the same in every run.
std::pair<std::string_view, uint64_t> rank_of_version(const vm::Script* script) {
    return {script->name(), script->fingerprint};
}

}  // namespace

Patches::Patches(vm::Machine& machine)
    : machine_{machine},
      outlines_{&machine.memory},
      listeners_{&machine.memory},
      patches_{&machine.memory},
      watched_{&machine.memory},
      siblings_{&machine.memory} {}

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
    if (patch == nullptr || (patch->is_judged() && has_watched_all_)) return patch;
    has_watched_all_ = false;
    vm::Vector<compiler::Patch*> all{&machine_.memory};
    vm::Vector<vm::Script*> old_scripts{&machine_.memory};
    for (const auto& each : machine_.scripts_in_use()) {
        compiler::Patch* found = patch_of(*each);
        if (found == nullptr) continue;
        all.push_back(found);
        old_scripts.push_back(each.get());
    }
    judge(all);
    std::ranges::sort(old_scripts, {}, rank_of_version);
    watch_entries(old_scripts);
    has_watched_all_ = true;
    return patch;
}

void Patches::watch_entries(std::span<vm::Script* const> old_scripts) {
    for (const auto& [old_function, function] : watched_) set_watched(*function, false);
    watched_.clear();
    for (vm::Script* script : old_scripts) {
        const compiler::Patch& patch = *patches_.at(script);
        bool is_witness = false;
        for (vm::Function& function : script->functions) {
            const bool is_top_level = function.role == vm::Function::Role::top_level;
            const bool may_differ = function.is_held ? is_top_level || function.role == vm::Function::Role::nested
                                                     : function.structure != nullptr && !function.is_method();
            vm::Function* newest = may_differ ? successor_in(patch, function) : nullptr;
            if (newest == nullptr) continue;
            const bool is_reordered = Parameters{*this, function}.is_reordered_in({*this, *newest});
            if (!is_reordered && !(function.is_held && is_top_level)) continue;
            watched_.emplace(&function, newest);
            set_watched(*newest, true);
            is_witness |= is_reordered && function.is_held;
        }
        // Old code that does not import the script has nothing else to show which order it uses.
        for (vm::Script* other : is_witness ? old_scripts : std::span<vm::Script* const>{}) {
            if (other->lineage != script->lineage) other->witnesses.push_back(script);
        }
    }
}

vm::Function* Patches::newest_of(vm::Function& function) {
    if (!function.script->is_superseded) return &function;
    const compiler::Patch* patch = to_current(*function.script);
    return patch != nullptr ? successor_in(*patch, function) : nullptr;
}

vm::Function* Patches::sibling_in(vm::Script& version, const vm::Function& function) {
    auto matched = siblings_.find({function.script, &version});
    if (matched == siblings_.end()) {
        Siblings siblings{&machine_.memory};
        if (version.is_superseded && version.lineage == function.script->lineage) {
            compiler::Outline& own = outline_of(*function.script);
            compiler::Outline& other = outline_of(version);
            const auto followed =
                compiler::follow_functions(machine_.memory, own, other, std::bind_front(&Patches::outline_of, this));
            siblings = compiler::Match{machine_.memory, own, other, followed}.functions;
            for (const compiler::Match::Pair& pair : followed)
                siblings.emplace(pair.old_node->scope->function, pair.new_node->scope->function);
        }
        matched = siblings_.emplace(std::pair{function.script, &version}, std::move(siblings)).first;
    }
    if (const auto found = matched->second.find(&function); found != matched->second.end()) return found->second;
    vm::Function* reordered = find_reordered(*this, function, version);
    return matched->second[&function] = reordered;
}

vm::Function& Patches::forerunner_of(vm::Function& function) const {
    vm::Function* found = &function;
    for (const auto& [old_function, newest] : watched_) {
        if (newest == &function &&
            (found == &function || rank_of_version(old_function->script) < rank_of_version(found->script)))
            found = old_function;
    }
    return *found;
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
    for (const auto& [old_function, function] : watched_) set_watched(*function, false);
    std::erase_if(watched_,
                  [&](const auto& each) { return is_unused(*each.first->script) || is_unused(*each.second->script); });
    for (const auto& [old_function, function] : watched_) set_watched(*function, true);
    std::erase_if(patches_,
                  [&](const auto& each) { return is_unused(*each.first) || is_unused(each.second->target()); });
    std::erase_if(siblings_,
                  [&](const auto& each) { return is_unused(*each.first.first) || is_unused(*each.first.second); });
    std::erase_if(listeners_, [&](const auto& each) { return is_unused(*each.first); });
    std::erase_if(outlines_, [&](const auto& each) { return is_unused(*each.first); });
}

}  // namespace bide::runtime
