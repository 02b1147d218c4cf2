#include "compiler/compiler.hpp"

#include "compiler/unit.hpp"
#include "vm/hash.hpp"

namespace bide::compiler {

namespace {

void find_fingerprint(vm::Script& script) {
    uint64_t hash = vm::hash_text(script.source);
    for (const vm::Import& import : script.imports) {
        hash = vm::combine(hash, import.script->fingerprint);
        script.import_depth = std::max(script.import_depth, import.script->import_depth + 1);
    }
    // A sum, as the order in which names are met is the compiler's own affair.
    for (const vm::FreeName& free : script.free_names)
        hash += free.is_built_in() ? 0 : vm::hash_text(free.meaning.as<vm::Native>()->name->view());
    script.fingerprint = hash;
}

void find_line_starts(vm::Script& script) {
    size_t start = 0;
    do {
        script.line_starts.push_back(static_cast<uint32_t>(start));
        start = script.source.find('\n', start) + 1;
    } while (start != 0);
}

}  // namespace

vm::Owned<vm::Script> compile(vm::Machine& machine, const Request& request, Surroundings& surroundings,
                              std::vector<Diagnostic>& diagnostics) {
    const vm::SeparateBudget budget{machine.meter, compile_budget};
    auto script = vm::make_owned<vm::Script>(machine.memory, machine.memory);
    script->lineage = &machine.lineage(request.name);
    script->path = request.path;
    script->source = request.source;
    script->roots = vm::make_list(machine.heap, 0);
    find_line_starts(*script);

    Unit unit{machine, request, surroundings, *script};
    FunctionScope& file = resolve(unit, parse(unit));
    if (unit.diagnostics.empty()) generate(unit, file);
    find_fingerprint(*script);
    if (unit.diagnostics.empty()) return script;
    unit.diagnostics.move_to(diagnostics);
    return nullptr;
}

}  // namespace bide::compiler
