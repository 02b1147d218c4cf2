#pragma once

#include "compiler/lexer.hpp"

namespace bide::compiler {

struct Symbol;
struct FunctionScope;

// Each kind lists its children. `?` marks one that may be left out, and `omitted` stands in where that would be
// unclear.
enum class NodeKind : uint8_t {
    literal,        // `value`.
    name,           // `value` is the name. Once resolved, also `module.member`.
    global,         // `value` is the name.
    interpolation,  // Its parts, text and expressions alike.
    list,           // Its items.
    map,            // Key, value, key, value ...
    function,       // Its parameters, then a block. `value` is the name, if it is a declaration.
    parameter,      // A default?. `value` is the name.
    negation,
    logical_not,
    // A run of operators of one precedence is one node, so a long sum does not nest. Each child but the first has a
    // `joiner`.
    arithmetic,
    comparison,
    logical_and,
    logical_or,
    coalesce,
    conditional,  // Condition, then, else.
    call,         // Callee, arguments ...
    index,        // Container, key.
    field,        // Container. `value` is the name.
    spawn_call,   // A call.
    spawn_block,  // A block.
    omitted,

    expression_statement,
    assignment,         // Target, value. `operation` is `assign`, `coalesce` or an arithmetic operator.
    variable,           // An initialiser?. `value` is the name.
    constant,           // An initialiser. `value` is the name.
    declared_function,  // A function.
    block,
    if_chain,    // Condition, body, condition, body ..., else?.
    loop,        // Initialiser, condition, step, body; a `while` omits the first and third.
    range_loop,  // Variable, from, to, body.
    each_loop,   // Variable, variable or omitted, subject, body.
    break_loop,
    continue_loop,
    return_value,  // A value?.
    throw_value,
    try_catch,  // Block, variable, block.
    defer,      // A block.
    together,   // Branches. If `operation` is `for`: a subject, or from and to; then one branch.
    race,
    branch,  // The parameters that a `for` gives it, then a statement.
    import,  // A literal with the script's name. `value` is the alias.
};

// One shape for all syntax, so that trees can be compared without knowing each kind.
struct Node {
    // For `for (Node& child : node)`.
    struct Iterator {
        Node* node;

        Node& operator*() const { return *node; }
        Iterator& operator++() {
            node = node->next;
            return *this;
        }
        bool operator==(const Iterator&) const = default;
    };
    enum class Folding : uint8_t { untried, unknown, known };

    NodeKind kind;
    TokenKind operation = TokenKind::end;
    TokenKind joiner = TokenKind::end;
    bool has_call = false;  // So a frame may stop, and anything may change, while it is evaluated.
    uint16_t height = 1;
    Folding folding = Folding::untried;
    uint32_t count = 0;
    Span span;        // With any brackets around it.
    uint32_t at = 0;  // Where messages point: its operator, opening bracket, keyword or name.
    uint32_t joiner_at = 0;
    Node* first = nullptr;
    Node* next = nullptr;
    vm::Value value;
    union {
        Symbol* symbol = nullptr;  // Of a name or a declaration.
        FunctionScope* scope;      // Of a function, a spawn block or a branch.
        uint64_t folded;           // The bits of another expression's value, if that is `known`.
    };

    Iterator begin() const { return {first}; }
    static Iterator end() { return {nullptr}; }
    Node& child(uint32_t position) const {
        Node* node = first;
        while (position-- > 0) node = node->next;
        return *node;
    }
    vm::String* name() const { return value.as<vm::String>(); }
    Span name_span() const { return {at, at + name()->size}; }
};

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
