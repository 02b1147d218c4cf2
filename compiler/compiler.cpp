#include "compiler/compiler.hpp"

#include <algorithm>

#include "compiler/generate/generate.hpp"
#include "vm/hash.hpp"

namespace bide::compiler {

namespace {

uint64_t fingerprint_of(const vm::FreeName& free) {
    const vm::Value meaning = free.meaning;
    if (free.is_built_in()) return 0;
    if (meaning.is<vm::Native>()) return vm::hash_text(meaning.as<vm::Native>()->name->view());
    return vm::combine(vm::hash_text(free.name->view()),
                       meaning.is<vm::String>() ? vm::hash_text(meaning.as<vm::String>()->view()) : meaning.bits());
}

void find_fingerprint(vm::Script& script) {
    uint64_t hash = vm::hash_text(script.source);
    for (const vm::Import& import : script.imports) {
        hash = vm::combine(hash, import.script->fingerprint);
        script.import_depth = std::max(script.import_depth, import.script->import_depth + 1);
    }
    // A sum, as the order in which names are met is the compiler's own affair.
    for (const vm::FreeName& free : script.free_names) hash += fingerprint_of(free);
    script.fingerprint = hash;
}

}  // namespace

vm::Owned<vm::Script> compile(vm::Machine& machine, const Request& request, Surroundings& surroundings,
                              std::vector<Diagnostic>& diagnostics) {
    const vm::SeparateBudget budget{machine.meter, compile_budget};
    auto script = vm::make_owned<vm::Script>(machine.memory, machine.memory);
    script->lineage = &machine.lineage(request.name);
    script->path = request.path;
    script->source = request.source;
    script->language_version = request.language_version;
    script->roots = vm::make_list(machine.heap, 0);

    Unit unit{machine, request, surroundings, *script};

    if (unit.tree.diagnostics.empty()) generate(unit);
    std::ranges::sort(script->shared_slots);
    std::ranges::sort(script->changed_members);
    find_fingerprint(*script);
    if (unit.tree.diagnostics.empty()) return script;
    unit.tree.diagnostics.move_to(diagnostics);
    return nullptr;
}

}  // namespace bide::compiler
