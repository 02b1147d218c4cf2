// What resolving adds to the syntax.
#pragma once

#include "compiler/syntax/views.hpp"
#include "vm/machine.hpp"

namespace bide::compiler {

// What a node of a Unit holds, as the VM has it.
inline vm::Value held_by(const Node& node) { return vm::Value::from_bits(node.value_bits); }
// The same for a node with text. It is interned, so addresses can be compared.
inline vm::String* string_of(const Node& node) { return held_by(node).as<vm::String>(); }

// The constant of a `pattern`, or absent if it has an error. A String is interned.
inline vm::Value pattern_value(const Node& pattern) { return vm::Value::from_bits(pattern.folded); }

struct Symbol {
    enum class Kind : uint8_t {
        local,
        top_level_variable,
        constant,
        top_level_function,
        module,
        native,
        self,
        arguments
    };
    enum class Progress : uint8_t { waiting, under_way, done };

    Kind kind;
    vm::String* name = nullptr;
    Node* declaration = nullptr;
    Span block;                // Where it is in scope. The start names the declaring block in saves.
    Symbol* hidden = nullptr;  // What its name meant before.
    FunctionScope* owner = nullptr;
    bool is_captured = false;
    bool is_assigned = false;
    bool is_reached = true;  // False for a top-level `var` until its statement.
    bool has_place = false;
    Progress progress = Progress::done;  // Of evaluating a constant.
    uint32_t place = 0;                  // A register, or a slot of the store.
    vm::Value value;                     // Of a constant or a native; absent for a constant that failed.
    vm::Function* function = nullptr;    // Of anything declared with `fn`.
    vm::Script* module = nullptr;

    // The one that it declares, or that it holds as a constant. Null for anything else.
    const vm::Function* named_function() const {
        return value.is<vm::Closure>() ? value.as<vm::Closure>()->function : function;
    }
};

// A function, spawn block or branch, or the file.
struct FunctionScope {
    FunctionScope(std::pmr::memory_resource& arena, FunctionScope* enclosing, Node& syntax, vm::Function& compiled)
        : parent{enclosing}, node{&syntax}, function{&compiled}, captures{&arena}, capture_positions{&arena} {}

    FunctionScope* parent;
    Node* node;
    vm::Function* function;
    vm::Vector<Symbol*> captures;
    vm::HashMap<const Symbol*, uint16_t> capture_positions;
};

}  // namespace bide::compiler
