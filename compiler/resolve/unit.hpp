#pragma once

#include "compiler/resolve/request.hpp"
#include "compiler/resolve/symbols.hpp"
#include "compiler/syntax/tree.hpp"

namespace bide::compiler {

// Evaluating constants has a budget of its own, so a string that doubles on each line is an error and not a hang.
constexpr int64_t compile_budget = 2'000'000;

// Why a file is read, if not just to be compiled.
struct Purpose {
    // For a patch: the source's compiled form, whose functions and constants the tree then names.
    vm::Script* compiled = nullptr;
    bool keeps_tokens = false;
};

// One file, parsed and resolved. Making one is the way in for all who need to know what its names mean.
struct Unit {
    // `output` has its lineage, path, source and roots. It gains its lines, functions, variables, constants and
    // imports. Errors go to the tree's diagnostics, and stop nothing.
    Unit(vm::Machine& target, const Request& wanted, Surroundings& outside, vm::Script& output, Purpose purpose = {});

    vm::Machine& machine;
    const Request& request;
    Surroundings& surroundings;
    vm::Script& script;
    vm::Script* compiled;
    Tree tree;

    // A symbol or a scope, whose destructor never runs.
    template <class T, class... Arguments>
    T& make(Arguments&&... arguments) {
        return *new (tree.arena.allocate(sizeof(T), alignof(T))) T{std::forward<Arguments>(arguments)...};
    }

    // Keeps a value alive for as long as the script.
    vm::Value keep(vm::Value value) {
        if (value.is_cell() && !value.as_cell()->has(vm::Cell::pinned)) push(machine.heap, *script.roots, value);
        return value;
    }
    vm::String* keep(vm::String* text) { return keep(vm::Value::of(text)).as<vm::String>(); }
};

// The message of a `text` node, which the script lists from then on.
const vm::Message& message_of(Unit& unit, const Node& text);

void find_line_starts(vm::Script& script);

// That of a script with globals of its own has a prefix, by which all later stages know it.
std::string_view full_name_of_global(Unit& unit, std::string_view written);

}  // namespace bide::compiler
