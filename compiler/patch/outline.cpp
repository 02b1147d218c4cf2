#include "compiler/patch/outline.hpp"

#include <algorithm>

#include "vm/hash.hpp"

namespace bide::compiler {

using vm::combine;
using vm::Value;

namespace {

vm::Script& prepare(vm::Script& scratch, const vm::Script& compiled) {
    scratch.lineage = compiled.lineage;
    scratch.source = compiled.source;
    scratch.roots = compiled.roots;
    return scratch;
}

// Names and literal text are interned, so their addresses stand for them. A native goes by what it is, so that one
// which the host has renamed is unchanged.
uint64_t identity_of(const Node& node) {
    const bool is_native = node.kind == NodeKind::name && node.symbol->kind == Symbol::Kind::native;
    return is_native ? Value::of(node.symbol->value.as<vm::Native>()->name).bits() : held_by(node).bits();
}

// Whether the child at `position` is a statement, or a body that stands for its statements.
bool holds_statement(const Node& node, uint32_t position) {
    switch (node.kind) {
        case NodeKind::block: return true;

        case NodeKind::if_chain: return !IfChain{node}.is_condition(position);
        case NodeKind::branch:
        case NodeKind::loop:
        case NodeKind::range_loop:
        case NodeKind::each_loop: return position + 1 == node.children().size();
        default: return false;
    }
}

}  // namespace

Outline::Outline(vm::Machine& machine, vm::Script& compiled)
    : script{compiled},
      statements{&machine.memory},
      surroundings_{machine.memory, compiled},
      request_{.optimise = true, .from_save = true, .language_version = compiled.language_version},
      scratch_{machine.memory},
      unit_{machine, request_, surroundings_, prepare(scratch_, compiled), {.compiled = &compiled}},
      prints_{&unit_.tree.arena},
      uses_{&unit_.tree.arena},
      locals_{&unit_.tree.arena},
      top_level_variables_{&machine.memory},
      top_level_{&unit_.tree.arena} {
    file = unit_.tree.file;
    survey(*file, {file->scope, false, nullptr}, false);
    for (const Node& statement : *file) top_level_.insert(&statement);
    is_surveyed_ = true;
}

bool Outline::is_literal(const Node& node) {
    if (node.kind != NodeKind::list && node.kind != NodeKind::map) return node.kind == NodeKind::literal;
    for (const Node& child : node) {
        if (!is_literal(child)) return false;
    }
    return true;
}

Fingerprint Outline::fingerprint(const Node& node) {
    const auto found = prints_.find(&node);
    return found != prints_.end() ? found->second : survey(const_cast<Node&>(node), {}, false);
}

std::span<const Outline::Use> Outline::uses_of(const Symbol& variable) const {
    const auto found = uses_.find(&variable);
    return found != uses_.end() ? found->second : std::span<const Use>{};
}

void Outline::note_variable(const Node& node, Place place) {
    const Symbol& symbol = *node.symbol;
    if (symbol.kind != Symbol::Kind::local && symbol.kind != Symbol::Kind::top_level_variable) return;
    if (symbol.declaration == &node) {
        if (symbol.kind == Symbol::Kind::local) locals_.emplace(std::pair{symbol.name, symbol.block.begin}, &symbol);
        if (symbol.kind != Symbol::Kind::local) top_level_variables_.push_back(&symbol);
    }
    const FunctionScope* home = symbol.kind == Symbol::Kind::local ? symbol.owner : file->scope;
    const Node* statement = place.statement;
    const bool is_target =
        statement != nullptr && statement->kind == NodeKind::assignment && &Assignment{*statement}.target() == &node;
    const auto add = [&](bool is_write) {
        uses_[&symbol].push_back({node.at, is_write, place.scope == home && !place.in_defer, statement});
    };
    if (node.kind != NodeKind::name || is_target) add(true);
    if (node.kind == NodeKind::name && (!is_target || statement->operation != TokenKind::assign)) add(false);
}

// Fingerprints leave out layout and comments, as the tree does, and braces around a body of one statement.
Fingerprint Outline::survey(Node& node, Place place, bool is_statement) {
    const bool is_closure = node.traits().is_closure;
    if (is_closure || node.kind == NodeKind::branch) place = {node.scope, false, nullptr};
    if (node.traits().is_statement || node.kind == NodeKind::parameter) place.statement = &node;
    place.in_defer |= node.kind == NodeKind::defer;
    if (!is_surveyed_) {
        if (node.kind == NodeKind::literal || node.kind == NodeKind::field || node.kind == NodeKind::global ||
            node.kind == NodeKind::name) {
            unit_.keep(held_by(node));
        }
        const bool has_symbol = node.kind == NodeKind::name || node.kind == NodeKind::variable ||
                                node.kind == NodeKind::parameter || node.kind == NodeKind::declared_function;
        if (has_symbol) note_variable(node, place);
    }

    const uint64_t kind = combine(static_cast<uint64_t>(node.kind), static_cast<uint64_t>(node.operation));
    Fingerprint print{combine(kind, identity_of(node)), combine(kind, identity_of(node))};
    uint32_t position = 0;
    for (Node& child : node) {
        const bool holds = holds_statement(node, position++);
        const bool is_body = holds && node.kind != NodeKind::block;
        Fingerprint inner = survey(child, place, holds && !(is_body && child.kind == NodeKind::block));
        if (is_body && child.kind == NodeKind::block && child.children().size() == 1)
            inner = fingerprint(BlockSyntax{child}.statements().front());
        print.exact = combine(combine(print.exact, static_cast<uint64_t>(child.joiner)), inner.exact);
        if (node.kind == NodeKind::interpolation && child.kind == NodeKind::literal) continue;
        print.likeness = combine(combine(print.likeness, static_cast<uint64_t>(child.joiner)), inner.likeness);
    }
    if (node.traits().is_compound || is_closure) print.likeness = kind;
    if (is_literal(node)) print.likeness = 0;
    if (!is_surveyed_ && (is_statement || node.kind == NodeKind::branch)) {
        prints_.emplace(&node, print);
        if (is_statement && !node.traits().is_hoisted) statements.push_back({&node, print, place.scope->function});
    }
    return print;
}

}  // namespace bide::compiler
