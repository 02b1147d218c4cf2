#include "compiler/compiler.hpp"

#include <algorithm>

#include "compiler/generate/generate.hpp"
#include "compiler/syntax/comments.hpp"
#include "vm/hash.hpp"

namespace bide::compiler {

namespace {

uint64_t hash_of_meaning(const vm::FreeName& free) {
    const vm::Value meaning = free.meaning;
    if (free.is_built_in()) return 0;
    if (meaning.is<vm::Native>()) return vm::hash_text(meaning.as<vm::Native>()->name->view());
    return vm::combine(vm::hash_text(free.name->view()),
                       meaning.is<vm::String>() ? vm::hash_text(meaning.as<vm::String>()->view()) : meaning.bits());
}

}  // namespace

uint64_t fingerprint_of(const vm::Script& script, uint64_t source_hash,
                        const std::function<uint64_t(const vm::Script&)>& of_import) {
    uint64_t hash = source_hash;
    for (const vm::Import& import : script.imports) hash = vm::combine(hash, of_import(*import.script));
    // A sum, as the order in which names are met is the compiler's own affair.
    for (const vm::FreeName& free : script.free_names) hash += hash_of_meaning(free);
    return hash;
}

void find_fingerprint(vm::Script& script) {
    script.fingerprint = fingerprint_of(script, script.source_hash, &vm::Script::fingerprint);
    script.import_depth = 0;
    for (const vm::Import& import : script.imports)
        script.import_depth = std::max(script.import_depth, import.script->import_depth + 1);
}

vm::Owned<vm::Script> compile(vm::Machine& machine, const Request& request, Surroundings& surroundings,
                              std::vector<Diagnostic>& diagnostics) {
    const vm::SeparateBudget budget{machine.meter, compile_budget};
    auto script = vm::make_owned<vm::Script>(machine.memory, machine.memory);
    script->lineage = &machine.lineage(request.name);
    script->path = request.path;
    script->source = request.source;
    script->written_hash = vm::hash_text(request.source);
    script->language_version = request.language_version;
    script->roots = vm::make_list(machine.heap, 0);

    Unit unit{machine, request, surroundings, *script};

    if (unit.tree.diagnostics.empty()) generate(unit);
    std::ranges::sort(script->shared_slots);
    std::ranges::sort(script->changed_members);
    auto& imported = script->imported_names;
    std::ranges::sort(imported);
    imported.erase(std::ranges::unique(imported).begin(), imported.end());
    imported.shrink_to_fit();
    if (!unit.tree.diagnostics.empty()) {
        unit.tree.diagnostics.move_to(diagnostics);
        return nullptr;
    }
    // This comes last, so that a diagnostic shows its line as it was written.
    blank_comments(unit.tree, script->source);
    script->source_hash = unit.tree.comments.empty() ? script->written_hash : vm::hash_text(script->source);
    find_fingerprint(*script);
    return script;
}

}  // namespace bide::compiler
