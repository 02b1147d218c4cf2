#include "tools/analysis/meanings.hpp"

#include "tools/analysis/built_in_types.hpp"

namespace bide::tools::analysis {
namespace {

bool names_parameter(const Node& node) {
    return names_variable(node) && node.symbol->declaration->kind == NodeKind::parameter;
}

/// Whether the child, which is at that position, decides if the later ones run.
bool is_test(const Node& parent, const Node& child, std::uint32_t position) {
    switch (parent.kind) {
        case NodeKind::match:
        case NodeKind::if_chain: return IfChain{parent}.is_condition(position);
        case NodeKind::option: return &child == compiler::Option{parent}.condition();
        case NodeKind::conditional: return &child == &Conditional{parent}.condition();
        case NodeKind::loop: return &child == &PlainLoop{parent}.condition();
        case NodeKind::logical_and:
        case NodeKind::logical_or:
        case NodeKind::coalesce: return !child.is_last();
        default: return false;
    }
}

}  // namespace

Meanings::Meanings(const Node& file, Exports& exports, const HostIndex& host) : exports_(exports), types_(file, host) {
    for (const Node& node : file) {
        if (node.kind == NodeKind::structure) exports.structs[node.symbol->function->structure] = index_struct(node);
    }
    note_variables(file, file);
    Body top_level;
    note_effects(file, top_level);
    spread_effects();
    for (const auto& [name, function] : exports.top_level_functions)
        exports.results[function] = types_.result_of(*function);
}

void Meanings::note_variables(const Node& node, const Node& body) {
    switch (node.kind) {
        case NodeKind::name:
            if (names_variable(node)) variables_[node.symbol].is_read = true;
            if (built_in_of(node) == "on" || built_in_of(node) == "spawn_for" || built_in_of(node) == "every")
                is_concurrent_ = true;
            return;
        case NodeKind::variable:
        case NodeKind::parameter: variables_[node.symbol].value = Declaration{node}.initialiser(); break;
        case NodeKind::assignment:
            if (names_variable(Assignment{node}.target())) return note_assignment(node, body);
            break;
        case NodeKind::spawn_call:
        case NodeKind::spawn_block:
        case NodeKind::branch: is_concurrent_ = true; break;
        default: break;
    }
    const bool is_body = runs_apart(node) || node.kind == NodeKind::branch;
    for (const Node& child : node) note_variables(child, is_body ? node : body);
}

void Meanings::note_assignment(const Node& node, const Node& body) {
    const Node& target = Assignment{node}.target();
    Variable& variable = variables_[target.symbol];
    variable.is_read |= node.operation != TokenKind::assign;
    if (node.operation == TokenKind::assign || node.operation == TokenKind::coalesce)
        variable.value = &Assignment{node}.value();
    if (target.symbol->declaration != &target) {
        variable.has_many_writers |= variable.writer != nullptr && variable.writer != &body;
        variable.writer = &body;
    }
    note_variables(Assignment{node}.value(), body);
}

void Meanings::note_effects(const Node& node, Body& body) {
    if (runs_apart(node) || node.kind == NodeKind::defer) {
        Body inner{node.kind == NodeKind::function ? node.scope->function : nullptr};
        for (const Node& child : node) note_effects(child, inner);
        return;
    }
    if (node.kind == NodeKind::call) note_call(Call{node}.callee(), body);
    if (node.kind == NodeKind::throw_value) add_effect({body.function, false}, {.throws = true});
    if (node.kind == NodeKind::assignment && !names(Assignment{node}.target(), Symbol::Kind::local))
        add_effect({body.function, false}, {.writes = true});
    const bool was_guarded = body.is_guarded;
    std::uint32_t position = 0;
    for (const Node& child : node.kind == NodeKind::spawn_call ? SpawnCall{node}.call() : node) {
        note_effects(child, body);
        if (!body.is_guarded && is_test(node, child, position++)) body.is_guarded = contains(child, names_parameter);
    }
    body.has_guarded_return |= was_guarded && node.traits().returns;
    body.is_guarded = was_guarded || body.has_guarded_return;
}

void Meanings::note_call(const Node& callee, const Body& body) {
    if (body.function == nullptr) return;
    const vm::Function* function = types_.function(callee);
    if (function != nullptr && function->script == &exports_) {
        callers_[function].push_back({body.function, body.is_guarded});
    } else {
        add_effect({body.function, body.is_guarded}, effect_of_calling(callee));
    }
}

bool Meanings::add_effect(Caller caller, Effect effect) {
    if (caller.function == nullptr || effect == Effect()) return false;
    if (caller.is_guarded) effect.lock = std::min(effect.lock, Effect::Lock::by_argument);
    Effect& known = exports_.effects[caller.function];
    const Effect both{std::max(known.lock, effect.lock), known.throws || effect.throws, known.writes || effect.writes};
    return std::exchange(known, both) != both;
}

void Meanings::spread_effects() {
    std::vector<const vm::Function*> waiting;
    waiting.reserve(exports_.effects.size());
    for (const auto& [function, effect] : exports_.effects) waiting.push_back(function);
    while (!waiting.empty()) {
        const vm::Function* function = waiting.back();
        waiting.pop_back();
        const auto callers = callers_.find(function);
        if (callers == callers_.end()) continue;
        for (const Caller caller : callers->second) {
            if (add_effect(caller, exports_.effects.at(function))) waiting.push_back(caller.function);
        }
    }
}

Meanings::Variable Meanings::variable(const Symbol& symbol) const {
    const auto found = variables_.find(&symbol);
    return found != variables_.end() ? found->second : Variable();
}

Effect Meanings::effect_of_calling(const Node& callee) const {
    using enum Effect::Lock;
    const Node& value = types_.value_of(callee);
    if (const vm::Function* function = types_.function(value)) {
        const auto& effects = static_cast<const Exports*>(function->script)->effects;
        const auto found = effects.find(function);
        return found != effects.end() ? found->second : Effect();
    }
    if (const std::string_view name = built_in_of(value); !name.empty()) {
        if (name == "await" || name == "take") return {by_argument};
        if (const BuiltInType* type = built_in_type(value);
            type != nullptr && type->work == BuiltInType::Work::calls_back)
            return {unknown};
        return {native_of(value)->can_lock ? can : never, name == "assert", name == "cancel" || name == "pause"};
    }
    if (const NativeDescription* native = types_.native(value)) {
        if (std::ranges::count(native->overloads, !native->locks, &NativeDescription::locks) > 0) return {unknown};
        return {native->locks ? can : never};
    }
    // The natives of tests are not described, and none of them locks.
    return {native_of(value) != nullptr ? never : unknown};
}

}  // namespace bide::tools::analysis
