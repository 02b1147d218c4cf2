#pragma once

#include <cstdint>

namespace bide::compiler {

// Beside each kind is its view in views.hpp, and what its `text` is. The order means nothing.
enum class NodeKind : uint8_t {
    literal,        // See `Node::holds`.
    name,           // The name. Once resolved, also `module.member`.
    global,         // The name, without its `$`.
    interpolation,  // Sequence, of text and expressions alike.
    text,           // The same, with those of all its arms. See `Node::details`.
    list,           // Sequence.
    map,            // MapLiteral.
    function,       // FunctionSyntax. The name, if it is declared.
    parameter,      // Declaration. The name.
    negation,       // Unary.
    logical_not,    // Unary.
    arithmetic,     // OperatorRun, as are the next four.
    comparison,
    logical_and,
    logical_or,
    coalesce,
    membership,      // Membership.
    optional_chain,  // Unary: all of a run of `.`, `[]` and calls that has a `?.` in it.
    nil_guard,       // Unary: what stands before a `?.`. If that is nil, the optional chain around it ends there.
    patterns,        // Patterns: what stands before the `=>` of an arm.
    pattern,         // Unary: one constant among those.
    conditional,     // Conditional.
    call,            // Call.
    named_argument,  // Unary. The field's name.
    index,           // Indexing, and MemberAccess.
    field,           // MemberAccess. The member's name.
    spawn_call,      // SpawnCall.
    spawn_block,     // FunctionSyntax.
    menu,            // The Texts that a `choose` passes to its call. It has no source.
    omitted,         // A part of a loop's header that is left out, or a statement that did not parse.

    expression_statement,  // ExpressionStatement.
    assignment,            // Assignment.
    variable,              // Declaration. The name.
    constant,              // Declaration. The name.
    declared_function,     // DeclaredFunction. The name.
    structure,             // StructSyntax. The name.
    rename,                // RenameStatement. Its two names, with a space between.
    field_declaration,     // Declaration. The name.
    block,                 // BlockSyntax.
    if_chain,              // IfChain.
    match,                 // IfChain.
    choose,                // Choose.
    option,                // Option.
    once,                  // Variation, as are the next three.
    sequence,
    cycle,
    shuffle,
    loop,        // PlainLoop, and AnyLoop.
    range_loop,  // RangeLoop, and AnyLoop.
    each_loop,   // EachLoop, and AnyLoop.
    break_loop,
    continue_loop,
    return_value,  // Return.
    goto_call,     // Return, whose value is the call.
    throw_value,   // Throw.
    try_catch,     // TryCatch.
    defer,         // Defer.
    together,      // Branching.
    race,          // Branching.
    branch,        // FunctionSyntax.
    import,        // ImportStatement. The alias.
};

// What generic walks need to know of a kind.
struct KindTraits {
    bool is_expression = false;  // Or a parameter, which is part of one.
    bool is_statement = false;   // Or a branch, which holds one.
    bool is_compound = false;    // A statement that holds statements.
    bool is_loop = false;
    bool has_arms = false;        // An `if` or a `match`.
    bool varies = false;          // It runs another of its statements each time.
    bool returns = false;         // A `return` or a `goto`.
    bool is_declaration = false;  // It gives its block a name, so it cannot be a body by itself.
    bool is_hoisted = false;      // It holds throughout its block, and does nothing where it stands.
    bool is_closure = false;      // Its code runs at another time, or in another process, than the code around it.
    bool fits_constant = false;   // A `const` may be made of it.
};

// Whether its children are words and the values between them.
constexpr bool has_words(NodeKind kind) { return kind == NodeKind::interpolation || kind == NodeKind::text; }

// There is no default, so a kind with no row does not compile.
constexpr KindTraits traits_of(NodeKind kind) {
    using enum NodeKind;
    switch (kind) {
        case literal:
        case name:
        case interpolation:
        case text:
        case list:
        case map:
        case negation:
        case logical_not:
        case arithmetic:
        case comparison:
        case logical_and:
        case logical_or:
        case coalesce:
        case optional_chain:
        case nil_guard:
        case conditional:
        case index:
        case membership:
        case field: return {.is_expression = true, .fits_constant = true};
        case patterns:
        case pattern:
        case global:
        case parameter:
        case call:
        case named_argument:
        case menu:
        case spawn_call: return {.is_expression = true};
        case function:
        case spawn_block: return {.is_expression = true, .is_closure = true};
        case expression_statement:
        case assignment:
        case break_loop:
        case continue_loop:
        case throw_value: return {.is_statement = true};
        case return_value:
        case goto_call: return {.is_statement = true, .returns = true};
        case if_chain:
        case match: return {.is_statement = true, .is_compound = true, .has_arms = true};
        case once:
        case sequence:
        case cycle:
        case shuffle: return {.is_statement = true, .is_compound = true, .varies = true};
        case variable: return {.is_statement = true, .is_declaration = true};
        case constant:
        case structure:
        case declared_function: return {.is_statement = true, .is_declaration = true, .is_hoisted = true};
        case field_declaration:
        case rename:
        case import: return {.is_statement = true, .is_hoisted = true};
        case block:
        case choose:
        case option:
        case try_catch:
        case defer:
        case together:
        case race:
        case branch: return {.is_statement = true, .is_compound = true};
        case loop:
        case range_loop:
        case each_loop: return {.is_statement = true, .is_compound = true, .is_loop = true};
        case omitted: break;
    }
    return {};
}

}  // namespace bide::compiler
