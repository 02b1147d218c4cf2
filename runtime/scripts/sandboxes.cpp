#include "runtime/scripts/sandboxes.hpp"

#include <algorithm>

#include "base/letter_case.hpp"
#include "vm/text.hpp"

namespace bide::runtime {

namespace {

// The name begins with it.
bool ends_a_prefix(std::string_view prefix, std::string_view name) {
    return name.size() == prefix.size() || name[prefix.size()] == '/' || prefix.ends_with('_') || prefix.ends_with('-');
}

}  // namespace

bool is_under(std::string_view prefix, std::string_view name) {
    if (prefix.ends_with('/')) prefix.remove_suffix(1);
    return std::ranges::equal(prefix, name.substr(0, prefix.size()), {}, base::lower_ascii, base::lower_ascii) &&
           ends_a_prefix(prefix, name);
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

bool Sandboxes::IgnoringCase::operator()(std::string_view first, std::string_view second) const {
    return std::ranges::lexicographical_compare(first, second, {}, base::lower_ascii, base::lower_ascii);
}

uint16_t Sandboxes::number_of(std::string_view script_name) const {
    for (size_t size = 1; size <= script_name.size() && !numbers_.empty(); ++size) {
        const std::string_view start = script_name.substr(0, size);
        if (!ends_a_prefix(start, script_name)) continue;
        if (const auto found = numbers_.find(start); found != numbers_.end()) return found->second;
    }
    return 0;
}

uint16_t Sandboxes::overlapping(std::string_view prefix) const {
    if (const uint16_t outer = number_of(prefix); outer != 0) return outer;
    const bool is_open = prefix.ends_with('_') || prefix.ends_with('-');
    const auto inner = numbers_.lower_bound(std::string{prefix}.append(is_open ? "" : "/"));
    return inner != numbers_.end() && is_under(prefix, inner->first) ? inner->second : 0;
}

void Sandboxes::put(Sandbox sandbox) {
    // With the room, nothing can fail once it has its number.
    if (all_.size() == all_.capacity()) all_.reserve(2 * all_.size() + 1);
    const auto [place, is_new] = numbers_.try_emplace(sandbox.prefix, static_cast<uint16_t>(all_.size() + 1));
    if (is_new) return all_.push_back(std::move(sandbox));
    all_[place->second - 1] = std::move(sandbox);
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
