#include "compiler/patch/fingerprint.hpp"

#include "compiler/patch/effects.hpp"
#include "compiler/resolve/structures.hpp"
#include "vm/hash.hpp"

namespace bide::compiler {

using vm::combine;

namespace {

// Names and literal text are interned, so their addresses stand for them. A native goes by what it is, so that one
// which the host has renamed is unchanged.
uint64_t head_of(const Node& node, const NewNames& new_names) {
    const vm::Native* native = native_named(node);
    vm::Value identity = native != nullptr ? vm::Value::of(native->name) : held_by(node);
    const auto renamed = node.kind == NodeKind::name ? new_names.find(node.symbol->function) : new_names.end();
    if (renamed != new_names.end()) identity = vm::Value::of(renamed->second);
    // Only the text of such an argument is respelled.
    const uint64_t bits = node.kind == NodeKind::named_argument ? vm::hash_text(node.text()) : identity.bits();
    const NodeKind kind = has_words(node.kind) ? NodeKind::interpolation : node.kind;
    return combine(combine(static_cast<uint64_t>(kind), static_cast<uint64_t>(node.operation)), bits);
}

// Whether no frame can be inside it, or in a function that it makes.
bool is_inert(const Node& node) {
    if (node.traits().is_closure || node.kind == NodeKind::spawn_call ||
        (node.kind == NodeKind::call && structure_made_by(node) == nullptr))
        return false;
    for (const Node& child : node) {
        if (!is_inert(child)) return false;
    }
    return true;
}

}  // namespace

const Node* bare_call(const Node& statement) {
    if (statement.kind != NodeKind::expression_statement) return nullptr;
    const Node& expression = ExpressionStatement{statement}.expression();
    const Node& last = expression.kind == NodeKind::optional_chain ? Unary{expression}.operand() : expression;
    return last.kind == NodeKind::call ? &last : nullptr;
}

std::string_view id_of_line(const Node& statement) {
    const Node* call = bare_call(statement);
    for (const Node& argument : call != nullptr ? Call{*call}.arguments() : Nodes{nullptr, 0}) {
        if (argument.kind == NodeKind::text) return argument.details().id;
    }
    return {};
}

bool is_literal(const Node& node) {
    if (node.kind == NodeKind::text) return node.details().placeholders.empty();
    if (node.kind != NodeKind::list && node.kind != NodeKind::map) return node.kind == NodeKind::literal;
    for (const Node& child : node) {
        if (!is_literal(child)) return false;
    }
    return true;
}

bool is_body(const Node& node, uint32_t position) {
    if (node.traits().has_arms) return !IfChain{node}.is_condition(position);
    if (node.traits().varies) return position > 0;
    return (node.kind == NodeKind::branch || node.kind == NodeKind::option || node.traits().is_loop) &&
           position + 1 == node.children().size();
}

bool Fingerprints::use_names(const NewNames& names) {
    if (names == new_names_) return false;
    new_names_ = names;
    known_.clear();
    return true;
}

Fingerprint Fingerprints::of(const Node& node) {
    if (node.kind == NodeKind::text && is_literal(node)) return of(Sequence{node}.items().front());
    const KindTraits traits = node.traits();
    if (traits.is_statement) {
        if (const auto found = known_.find(&node); found != known_.end()) return found->second;
    }
    const uint64_t head = head_of(node, new_names_);
    Fingerprint print{head, node.holds == Node::Holds::number ? 0 : head, head, head, head, head, acts_by_itself(node)};
    uint32_t position = 0;
    for (const Node& child : node) {
        const bool is_braced = child.kind == NodeKind::block && child.children().size() == 1 && is_body(node, position);
        const Fingerprint inner = of(is_braced ? BlockSyntax{child}.statements().front() : child);
        const auto add = [&](uint64_t Fingerprint::* key, uint64_t part) {
            print.*key = combine(combine(print.*key, static_cast<uint64_t>(child.joiner)), part);
        };
        add(&Fingerprint::exact, inner.exact);
        add(&Fingerprint::gist, inner.gist);
        if (!has_words(node.kind) || child.kind != NodeKind::literal) add(&Fingerprint::form, inner.form);
        add(&Fingerprint::likeness, inner.likeness);
        if (position <= 1) add(&Fingerprint::subject, node.kind == NodeKind::call ? inner.likeness : inner.subject);
        if (position == 0) add(&Fingerprint::kin, node.kind == NodeKind::call ? inner.form : inner.kin);
        print.changes_state |= inner.changes_state && node.kind != NodeKind::function;
        ++position;
    }
    if (traits.is_compound || traits.is_closure) print.form = print.likeness = head;
    // Which fields are given, and how, changes with the struct.
    if (node.kind == NodeKind::call && is_inert(node)) print.form = print.likeness = print.kin;
    if (is_literal(node)) print.form = print.likeness = 0;
    if (has_words(node.kind)) print.likeness = 0;
    if (!traits.is_statement) return print;
    if (bare_call(node) == nullptr) print.likeness = print.subject = print.kin = print.form;
    return known_[&node] = print;
}

}  // namespace bide::compiler
