// Small questions about resolved syntax.
#pragma once

#include <optional>

#include "runtime/tooling/resolved_syntax.hpp"

namespace bide::tools::analysis {

using compiler::AnyLoop;
using compiler::Assignment;
using compiler::BlockSyntax;
using compiler::Branching;
using compiler::Call;
using compiler::Conditional;
using compiler::Declaration;
using compiler::DeclaredFunction;
using compiler::EachLoop;
using compiler::ExpressionStatement;
using compiler::FunctionSyntax;
using compiler::IfChain;
using compiler::Indexing;
using compiler::MemberAccess;
using compiler::Membership;
using compiler::Node;
using compiler::NodeKind;
using compiler::Nodes;
using compiler::OperatorRun;
using compiler::Patterns;
using compiler::PlainLoop;
using compiler::RangeLoop;
using compiler::Return;
using compiler::SpawnCall;
using compiler::Symbol;
using compiler::TokenKind;
using compiler::TryCatch;
using compiler::Unary;

inline bool names(const Node& node, Symbol::Kind kind) {
    return node.kind == NodeKind::name && node.symbol != nullptr && node.symbol->kind == kind;
}

inline bool names_variable(const Node& node) {
    return (names(node, Symbol::Kind::local) && node.symbol->function == nullptr) ||
           names(node, Symbol::Kind::top_level_variable);
}

inline const vm::Native* native_of(const Node& node) {
    return names(node, Symbol::Kind::native) ? node.symbol->value.as<vm::Native>() : nullptr;
}

/// The built-in function that the node names, or empty.
inline std::string_view built_in_of(const Node& node) {
    const vm::Native* native = native_of(node);
    return native != nullptr && native->origin == vm::Native::Origin::built_in ? native->name->view() : "";
}

/// The script function that the node is or names, or null.
inline const vm::Function* function_of(const Node& node) {
    if (node.kind == NodeKind::function) return node.scope->function;
    if (node.kind != NodeKind::name || node.symbol == nullptr) return nullptr;
    const vm::Value value = node.symbol->value;
    return value.is<vm::Closure>() ? value.as<vm::Closure>()->function : node.symbol->function;
}

/// What a literal or a constant's name stands for, or absent.
inline vm::Value constant_of(const Node& node) {
    if (node.kind == NodeKind::literal) return held_by(node);
    return names(node, Symbol::Kind::constant) ? node.symbol->value : vm::Value::absent();
}

/// The same, if it is a String.
inline std::optional<std::string_view> text_of(const Node& node) {
    const vm::Value value = constant_of(node);
    return value.is<vm::String>() ? std::optional(value.as<vm::String>()->view()) : std::nullopt;
}

inline bool is_nil_literal(const Node& node) { return node.kind == NodeKind::literal && held_by(node).is_nil(); }

inline bool is_logical(const Node& node) {
    return node.kind == NodeKind::logical_and || node.kind == NodeKind::logical_or;
}

/// Whether it is a run of `==` and `!=`.
inline bool is_equality(const Node& node) {
    return node.kind == NodeKind::comparison && (OperatorRun{node}.right().joiner == TokenKind::equal ||
                                                 OperatorRun{node}.right().joiner == TokenKind::not_equal);
}

inline bool is_callee(const Node& node, const Node& parent) {
    return parent.kind == NodeKind::call && &Call{parent}.callee() == &node;
}

/// Whether it declares the `this` of a method.
inline bool is_receiver(const Node& node) {
    return node.kind == NodeKind::parameter && node.span.begin == node.span.end;
}

inline bool is_member(const Node& node) { return node.kind == NodeKind::field || node.kind == NodeKind::index; }

/// The name in `x.name` or `x["name"]`.
inline std::optional<std::string_view> member_name(const Node& node) {
    if (node.kind == NodeKind::field) return string_of(node)->view();
    return node.kind == NodeKind::index ? text_of(Indexing{node}.key()) : std::nullopt;
}

/// The `a` of `a.b[c]`.
inline const Node& root_of(const Node& node) {
    const Node* root = &node;
    while (is_member(*root)) root = &MemberAccess{*root}.container();
    return *root;
}

/// Whether a node's code runs at another time or in another process than the code around it.
inline bool runs_apart(const Node& node) { return node.traits().is_closure; }

/// Whether the test holds for the node or any below it.
template <class Test>
bool contains(const Node& node, const Test& test) {
    if (test(node)) return true;
    for (const Node& child : node) {
        if (contains(child, test)) return true;
    }
    return false;
}

}  // namespace bide::tools::analysis
