#include "runtime/patch/footholds.hpp"

#include <algorithm>

#include "compiler/patch/flow/changes.hpp"
#include "compiler/patch/items.hpp"

namespace bide::runtime {

using compiler::Node;
using compiler::NodeKind;

namespace {

const vm::Function* function_called_at(const vm::Word* pc) {
    const bool is_named = pc->narrow.op == vm::Op::CallFunction || pc->narrow.op == vm::Op::CallModule;
    return is_named ? pc[1].as<vm::Function>() : nullptr;
}

bool leaves_loop(const Node& node, bool is_in_inner_loop) {
    if (node.traits().returns || (node.kind == NodeKind::break_loop && !is_in_inner_loop)) return true;
    if (node.traits().is_expression) return false;
    for (const Node& child : node) {
        if (leaves_loop(child, is_in_inner_loop || node.traits().is_loop)) return true;
    }
    return false;
}

bool is_endless(const Node& node) {
    if (node.kind != NodeKind::loop) return false;
    const compiler::PlainLoop loop{node};
    return (loop.condition().kind == NodeKind::omitted || loop.condition().holds == Node::Holds::truth) &&
           !leaves_loop(loop.body(), false);
}

// The depth that is held of a child's value, given that of its parent's.
uint32_t held_depth_of(const Node& child, const Node& parent, uint32_t depth) {
    switch (parent.kind) {
        case NodeKind::field:
        case NodeKind::index:
            if (&child != &compiler::MemberAccess{parent}.container()) return 0;
            return depth == vm::no_index ? depth : depth + 1;
        case NodeKind::each_loop: return &child == &compiler::EachLoop{parent}.subject() ? 1 : 0;
        case NodeKind::text:
        case NodeKind::interpolation: return vm::no_index;
        case NodeKind::call: {
            const vm::Native* native = compiler::flow::native_called(parent);
            if (native == nullptr) return 0;
            // A host's native, such as a menu, may give back an item.
            if (native->origin != vm::Native::Origin::built_in) return 1;
            return native->name->view() == "len" || native->name->view() == "print" ? vm::no_index : 0;
        }
        default: return 0;
    }
}

}  // namespace

Footholds::Footholds(std::span<const Versions> scripts, const CanLock& can_lock) : can_lock_{can_lock} {
    // A call is looked at again only when the function that it names is found to lock.
    using Site = std::pair<const vm::Script*, const vm::ResumePoint*>;
    std::vector<Site> waiting;
    std::unordered_map<const vm::Function*, std::vector<Site>> calls;
    std::vector<const vm::Script*> olds;
    for (const Versions& each : scripts) olds.push_back(each.old_script);
    std::unordered_set<const vm::Script*> seen{olds.begin(), olds.end()};
    while (!olds.empty()) {
        const vm::Script* script = olds.back();
        olds.pop_back();
        for (const vm::Import& import : script->imports) {
            if (seen.insert(import.script).second) olds.push_back(import.script);
        }
        for (const vm::ResumePoint& point : script->points) {
            waiting.emplace_back(script, &point);
            if (const vm::Function* callee = function_called_at(&script->code[point.pc]))
                calls[callee].push_back(waiting.back());
        }
    }
    while (!waiting.empty()) {
        const auto [script, point] = waiting.back();
        waiting.pop_back();
        const vm::Function* caller = &script->function_at(&script->code[point->pc]);
        if (can_lock_in(*script, *point) && locking_.insert(caller).second)
            waiting.insert(waiting.end(), calls[caller].begin(), calls[caller].end());
    }
}

bool Footholds::can_stand_at(const vm::Script& script, const vm::ResumePoint& point) const {
    return !point.is_replaced && can_lock_in(script, point);
}

bool Footholds::can_lock_in(const vm::Script& script, const vm::ResumePoint& point) const {
    const vm::Word* pc = &script.code[point.pc];
    if (point.role == vm::ResumePoint::Role::loop_head || script.is_in_defer_body(pc)) return false;
    if (const vm::Function* callee = function_called_at(pc)) return locking_.contains(callee);
    return calls_a_value(pc->narrow.op) || pc[1].as<vm::Native>()->origin == vm::Native::Origin::built_in ||
           can_lock_(*pc[1].as<vm::Native>());
}

void Footholds::add(const compiler::Outline& outline) {
    for (const Node& statement : *outline.file) visit(statement, *outline.file, {&outline.script.functions.front()});
}

// The compiler bounds how deep a tree is.
void Footholds::visit(const Node& node, const Node& parent, Position position) {
    const vm::Function& user = *position.function;
    if (node.kind == NodeKind::name && node.symbol != nullptr && node.symbol->function != nullptr)
        note_value(*node.symbol->function, node, parent, user);
    if (node.traits().is_closure || node.kind == NodeKind::branch) {
        position = {node.scope->function};
        parents.try_emplace(position.function, &user, parent.at);
        // A `spawn` block and a branch begin at once, so a save has them only at their locks.
        if (node.kind == NodeKind::function && position.function->role != vm::Function::Role::top_level)
            note_value(*position.function, node, parent, user);
    }
    if (is_endless(node)) position.endless_loop = &node;
    const bool may_lock = node.kind == NodeKind::call || node.kind == NodeKind::together || node.kind == NodeKind::race;
    if (may_lock && position.endless_loop != nullptr)
        endless_loops.try_emplace({user.script, node.at}, position.endless_loop);
    if (node.kind == NodeKind::name || node.kind == NodeKind::constant) note_constant(node, position);
    for (const Node& child : node)
        visit(child, node, {position.function, position.endless_loop, held_depth_of(child, node, position.held_depth)});
}

void Footholds::note_constant(const Node& node, Position position) {
    const compiler::Symbol* symbol = node.symbol;
    if (symbol == nullptr || symbol->kind != compiler::Symbol::Kind::constant || !compiler::is_table(symbol->value))
        return;
    const vm::Cell* table = symbol->value.as_cell();
    if (node.kind == NodeKind::constant) {
        const vm::Script* script = position.function->script;
        constant_lines.try_emplace({script, table}, script->line_of(node.at));
    } else {
        uint32_t& depth = held_depths.try_emplace(table, vm::no_index).first->second;
        depth = std::min(depth, position.held_depth);
    }
}

void Footholds::note_value(const vm::Function& function, const Node& node, const Node& parent,
                           const vm::Function& user) {
    if (cancelled.contains(&node)) return;
    const bool is_in_call = parent.kind == NodeKind::call;
    const vm::Native* native = is_in_call ? compiler::flow::native_called(parent) : nullptr;
    const std::string_view built_in =
        native != nullptr && native->origin == vm::Native::Origin::built_in ? native->name->view() : "";
    // These are done with the function before any save can be made.
    if (built_in == "sort" || (is_in_call && &compiler::Call{parent}.callee() == &node)) return;
    const Use use = built_in != "on"                        ? Use::value
                    : user.role == vm::Function::Role::file ? Use::top_level_listener
                                                            : Use::listener;
    Use& known = values[&function];
    known = std::max(known, use);
}

}  // namespace bide::runtime
