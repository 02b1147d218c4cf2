#include "vm/aliases.hpp"

#include <fmt/format.h>

#include "vm/machine.hpp"

namespace bide::vm {

Aliases::Aliases(Memory& memory)
    : renames_{&memory}, names_{&memory}, function_names_{&memory}, renamed_functions_{&memory}, uses_{&memory} {}

Aliases::Aliases(Machine& machine, Script& script, std::span<const Rename> applied) : Aliases{machine.memory} {
    renames_.assign(applied.begin(), applied.end());
    // From the last, so that it is known where each new name leads.
    std::for_each(renames_.rbegin(), renames_.rend(), [this](Rename rename) {
        Name& from = rename.from;
        if (from.owner != nullptr) from.owner = newest(Name::top_level(from.lineage, from.owner));
        names_.insert_or_assign(from, newest(rename.target()));
    });
    follow_functions(machine, script);
    follow_variables(machine, script);
}

void Aliases::follow_functions(Machine& machine, Script& script) {
    const auto follow = [&](Function& function, String* name) {
        if (name == function.name) return;
        const bool is_first = renamed_functions_.emplace(name, &function).second;
        function_names_[&function] = is_first ? name : nullptr;
        if (const Function* displaced = script.find_function(name)) function_names_.emplace(displaced, nullptr);
    };
    for (Function& function : script.functions) {
        if (function.role != Function::Role::top_level || function.is_method()) continue;
        String* name = newest(Name::top_level(script.lineage, function.name));
        follow(function, name);
        if (function.structure == nullptr) continue;
        for (const Structure::Member& method : function.structure->methods) {
            String* own = newest({Name::Sort::member, script.lineage, name, method.name});
            follow(*method.method, machine.strings.pin(fmt::format("{}.{}", name->view(), own->view())));
        }
    }
}

void Aliases::follow_variables(Machine& machine, Script& script) {
    HashMap<uint32_t, uint32_t> slots{&machine.memory};
    for (const auto& [name, slot] : script.variables)
        slots.emplace(slot, script.lineage->slot_of(newest(Name::top_level(script.lineage, name))));
    for (const auto& [pc, slot] : script.variable_uses) {
        const uint32_t moved = uses_a_global(script.code[pc].narrow.op)
                                   ? machine.global_slot(newest(Name::global(machine.global_names[slot]))->view())
                                   : slots.at(slot);
        if (moved != slot) uses_.push_back({pc, moved});
    }
}

String* Aliases::newest(const Name& name) const {
    const auto found = names_.find(name);
    return found != names_.end() ? found->second : name.text;
}

String* Aliases::member(const Structure& structure, String* name) const {
    if (names_.empty()) return name;
    const Script& home = *structure.script;
    return newest(
        {Name::Sort::member, home.lineage, home.aliases.newest(Name::top_level(home.lineage, structure.name)), name});
}

String* Aliases::function(const Function& function) const {
    const auto found = function_names_.find(&function);
    return found != function_names_.end() ? found->second : function.name;
}

void exchange_aliases(Machine& machine, Script& script, Aliases& other) noexcept {
    std::swap(script.aliases, other);
    for (const Vector<VariableUse>* uses : {&script.variable_uses, &script.aliases.uses_}) {
        for (const auto& [pc, slot] : *uses) script.code[pc].wide.wide = static_cast<int32_t>(slot);
    }
    for (Function& function : script.functions) function.value_slot = no_index;
    script.forget_cached_structures();
    machine.has_had_aliases = true;
}

Function* find_namesake(const Script& version, const Function& function) {
    if (function.script == &version) return version.find_function(function.name);
    String* name = function.script->aliases.function(function);
    const auto& renamed = version.aliases.renamed_functions_;
    if (const auto found = renamed.find(name); found != renamed.end()) return found->second;
    Function* same = version.find_function(name);
    return same != nullptr && version.aliases.function(*same) == name ? same : nullptr;
}

}  // namespace bide::vm
