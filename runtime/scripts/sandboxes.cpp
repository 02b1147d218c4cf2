#include "runtime/scripts/sandboxes.hpp"

#include <algorithm>

#include "vm/text.hpp"

namespace bide::runtime {

bool is_under(std::string_view prefix, std::string_view name) {
    const auto small = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : int{letter}; };
    if (prefix.ends_with('/')) prefix.remove_suffix(1);
    if (!std::ranges::equal(prefix, name.substr(0, prefix.size()), {}, small, small)) return false;
    return name.size() == prefix.size() || name[prefix.size()] == '/' || prefix.ends_with('_') || prefix.ends_with('-');
}

Sandbox::Sandbox(std::string_view its_prefix, const SandboxOptions& given)
    : prefix{its_prefix},
      options{given},
      natives_{given.natives.begin(), given.natives.end()},
      classes_{given.classes.begin(), given.classes.end()},
      events_{given.events.begin(), given.events.end()} {}

bool Sandbox::allows_native(std::string_view name) const {
    return has(natives_, name) || natives_.contains(name.substr(0, name.find('.')));
}

bool Sandbox::allows_class(const vm::Class& type) const {
    for (const vm::Class* level = &type; level != nullptr; level = level->base) {
        if (has(classes_, level->name->view())) return true;
    }
    return false;
}

// A class brings what it inherits, but not what a class derived from it adds.
bool Sandbox::allows_member(const vm::Class& type, const vm::Native& member) const {
    for (const vm::Class* level = &type; level != nullptr && level->find(member.name) != nullptr; level = level->base) {
        const std::string_view name = level->name->view();
        if (has(classes_, name) || classes_.contains(fmt::format("{}.{}", name, member.name->view()))) return true;
    }
    return false;
}

bool Sandbox::allows_script(std::string_view name) const {
    return is_under(prefix, name) || std::ranges::any_of(options.scripts, [name](const std::string& allowed) {
               return allowed == "*" || is_under(allowed, name);
           });
}

bool Sandbox::allows_meaning(const vm::FreeName& free) const {
    if (free.is_built_in()) return true;
    return allows_native((free.is_host_constant() ? free.name : free.meaning.as<vm::Native>()->name)->view());
}

bool Sandbox::allows_names_of(const vm::Script& script) const {
    return std::ranges::all_of(script.free_names, [this](const vm::FreeName& free) { return allows_meaning(free); }) &&
           std::ranges::all_of(script.imports,
                               [this](const vm::Import& import) { return allows_script(import.script->name()); });
}

std::string Sandbox::refusal(std::string_view action) const {
    return fmt::format("the mod {} may not {}", vm::quote(prefix), action);
}

uint16_t Sandboxes::number_of(std::string_view script_name) const {
    const auto found =
        std::ranges::find_if(all_, [&](const Sandbox& each) { return is_under(each.prefix, script_name); });
    return found != all_.end() ? static_cast<uint16_t>(found - all_.begin() + 1) : 0;
}

uint16_t Sandboxes::overlapping(std::string_view prefix) const {
    const auto found = std::ranges::find_if(
        all_, [&](const Sandbox& each) { return is_under(each.prefix, prefix) || is_under(prefix, each.prefix); });
    return found != all_.end() ? static_cast<uint16_t>(found - all_.begin() + 1) : 0;
}

void Sandboxes::put(Sandbox sandbox) {
    const auto found = std::ranges::find(all_, sandbox.prefix, &Sandbox::prefix);
    if (found == all_.end()) return all_.push_back(std::move(sandbox));
    *found = std::move(sandbox);
}

const Sandbox* Sandboxes::place(vm::Machine& machine, std::string_view script_name) const {
    const uint16_t number = number_of(script_name);
    if (number == 0) return nullptr;
    const Sandbox& sandbox = (*this)[number];
    vm::Lineage& lineage = machine.lineage(script_name);
    lineage.own_globals = sandbox.options.shares_globals ? nullptr : machine.strings.pin(sandbox.prefix + after_prefix);
    lineage.sandbox = number;
    return &sandbox;
}

vm::Value ConfinedSurroundings::find(vm::String* name) {
    const vm::Value meaning = all_.find(name);
    return sandbox_.allows_meaning({name, meaning}) ? meaning : vm::Value::absent();
}

std::string ConfinedSurroundings::refusal_of(vm::String* name) {
    return all_.find(name).is_absent() ? "" : sandbox_.refusal(fmt::format("use `{}`", name->view()));
}

compiler::Surroundings::Import ConfinedSurroundings::import(std::string_view name) {
    if (sandbox_.allows_script(name)) return all_.import(name);
    return {nullptr, sandbox_.refusal(fmt::format("import {}", vm::quote(name)))};
}

}  // namespace bide::runtime
