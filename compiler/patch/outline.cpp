#include "compiler/patch/outline.hpp"

#include <algorithm>

#include "compiler/patch/respelling.hpp"

namespace bide::compiler {

namespace {

vm::Script& prepare(vm::Script& scratch, const vm::Script& compiled, vm::List* roots) {
    scratch.lineage = compiled.lineage;
    scratch.source = compiled.source;
    scratch.roots = roots;
    return scratch;
}

}  // namespace

Outline::Roots::Roots(vm::Heap& heap, vm::List& owner) : list{make_list(heap, 0)}, heap_{heap}, owner_{owner} {
    push(heap, owner, vm::Value::of(list));
}

Outline::Roots::~Roots() {
    const std::span all = owner_.span();
    vm::Value& own = *std::find(all.rbegin(), all.rend(), vm::Value::of(list));
    heap_.overwrite(owner_, own);
    heap_.overwrite(owner_, all.back());
    own = all.back();
    --owner_.size;
}

Outline::Outline(vm::Machine& machine, vm::Script& compiled)
    : script{compiled},
      statements{&machine.memory},
      roots_{machine.heap, *compiled.roots},
      surroundings_{machine.memory, compiled},
      request_{.optimise = true,
               .from_save = true,
               .language_version = compiled.language_version,
               .dialogue = compiled.dialogue},
      scratch_{machine.memory},
      unit_{machine, request_, surroundings_, prepare(scratch_, compiled, roots_.list), {.compiled = &compiled}},
      prints_{unit_.tree.arena},
      uses_{&unit_.tree.arena},
      locals_{&unit_.tree.arena},
      top_level_variables_{&machine.memory},
      top_level_{&unit_.tree.arena},
      empty_statements_{&unit_.tree.arena},
      functions_{&unit_.tree.arena} {
    file = unit_.tree.file;
    respell(unit_);
    survey(*file, {file->scope, false, nullptr}, false);
    for (const Node& statement : *file) top_level_.insert(&statement);
    for_each_declared_function(*file, [this](const Node& node) {
        if (node.kind == NodeKind::declared_function)
            functions_.emplace(node.symbol->function, &DeclaredFunction{node}.function());
    });
}

void Outline::use_names(const NewNames& names) {
    if (!prints_.use_names(names)) return;
    for (Statement& statement : statements) statement.print = prints_.of(*statement.node);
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

void Outline::survey(Node& node, Place place, bool is_statement) {
    const bool is_closure = node.traits().is_closure;
    if (is_closure || node.kind == NodeKind::branch) place = {node.scope, false, nullptr};
    if (node.traits().is_statement || node.kind == NodeKind::parameter) place.statement = &node;
    place.in_defer |= node.kind == NodeKind::defer;
    if (node.kind == NodeKind::literal || node.kind == NodeKind::field || node.kind == NodeKind::global ||
        node.kind == NodeKind::name) {
        unit_.keep(held_by(node));
    }
    const bool has_symbol = node.kind == NodeKind::name || node.kind == NodeKind::variable ||
                            node.kind == NodeKind::parameter || node.kind == NodeKind::declared_function;
    if (has_symbol) note_variable(node, place);

    uint32_t position = 0;
    for (Node& child : node) {
        // A body in braces stands for its statements.
        const bool is_bare_body = is_body(node, position++) && child.kind != NodeKind::block;
        survey(child, place, node.kind == NodeKind::block || is_bare_body);
    }
    if (!is_statement || node.kind == NodeKind::omitted) return;
    if (node.children().empty()) empty_statements_.insert(&node);
    if (!node.traits().is_hoisted) statements.push_back({&node, prints_.of(node), place.scope->function});
}

}  // namespace bide::compiler
