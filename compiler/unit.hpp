#pragma once

#include <unordered_set>

#include "compiler/compiler.hpp"
#include "compiler/syntax.hpp"

namespace bide::compiler {

// Evaluating constants has a budget of its own, so a string that doubles on each line is an error and not a hang.
constexpr int64_t compile_budget = 2'000'000;

// What the stages share while they compile one file.
struct Unit {
    Unit(vm::Machine& target, const Request& wanted, Surroundings& outside, vm::Script& output)
        : machine{target},
          request{wanted},
          surroundings{outside},
          script{output},
          arena{&target.memory},
          diagnostics{output.path, output.source},
          doubtful_names{&arena} {}

    vm::Machine& machine;
    const Request& request;
    Surroundings& surroundings;
    vm::Script& script;
    // When the source is read again for a patch: its compiled form, whose functions and constants the tree then names.
    vm::Script* compiled = nullptr;
    // Nodes, symbols and scopes. Their destructors never run.
    std::pmr::monotonic_buffer_resource arena;
    Diagnostics diagnostics;
    // Names in statements that did not parse. They may have been declared there, so they are not reported as unknown.
    std::pmr::unordered_set<const vm::String*> doubtful_names;

    template <class T, class... Arguments>
    T& make(Arguments&&... arguments) {
        return *new (arena.allocate(sizeof(T), alignof(T))) T{std::forward<Arguments>(arguments)...};
    }

    // Keeps a value alive for as long as the script.
    vm::Value keep(vm::Value value) {
        if (value.is_cell() && !value.as_cell()->has(vm::Cell::pinned)) push(machine.heap, *script.roots, value);
        return value;
    }
    vm::String* keep(vm::String* text) { return keep(vm::Value::of(text)).as<vm::String>(); }
};

// The stages, in order. The first two go on past errors; the last runs only if there were none.
Node& parse(Unit& unit);
FunctionScope& resolve(Unit& unit, Node& file);
void generate(Unit& unit, FunctionScope& file);

}  // namespace bide::compiler
