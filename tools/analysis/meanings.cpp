#include "tools/analysis/meanings.hpp"

namespace bide::tools::analysis {
namespace {

/// Variables may be given one another's values in a circle.
constexpr int longest_trail = 16;

bool names_variable(const Node& node) {
    return node.kind == NodeKind::name && node.symbol != nullptr && node.symbol->function == nullptr &&
           (node.symbol->kind == Symbol::Kind::local || node.symbol->kind == Symbol::Kind::top_level_variable);
}

bool names_parameter(const Node& node) {
    return names_variable(node) && node.symbol->declaration->kind == NodeKind::parameter;
}

const vm::Native* native_of(const Node& node) {
    const bool is_native =
        node.kind == NodeKind::name && node.symbol != nullptr && node.symbol->kind == Symbol::Kind::native;
    return is_native ? node.symbol->value.as<vm::Native>() : nullptr;
}

const vm::Function* function_of(const Node& node) {
    if (node.kind == NodeKind::function) return node.scope->function;
    if (node.kind != NodeKind::name || node.symbol == nullptr) return nullptr;
    const vm::Value value = node.symbol->value;
    return value.is<vm::Closure>() ? value.as<vm::Closure>()->function : node.symbol->function;
}

/// Whether the child at that position decides if the later ones run.
bool is_test(const Node& parent, std::uint32_t position) {
    switch (parent.kind) {
        case NodeKind::if_chain: return position % 2 == 0 && position + 1 < parent.count;
        case NodeKind::conditional: return position == 0;
        case NodeKind::loop: return position == 1;
        case NodeKind::logical_and:
        case NodeKind::logical_or:
        case NodeKind::coalesce: return position + 1 < parent.count;
        default: return false;
    }
}

}  // namespace

HostIndex::HostIndex(const HostDescription& description) {
    for (const NativeDescription& each : description.natives) natives_.emplace(each.name, &each);
    for (const ClassDescription& each : description.classes) classes_.emplace(each.name, &each);
}

const NativeDescription* HostIndex::native(std::string_view name) const {
    const auto found = natives_.find(name);
    return found != natives_.end() ? found->second : nullptr;
}

template <class Member>
const Member* HostIndex::member(std::vector<Member> ClassDescription::* list, std::string_view class_name,
                                std::string_view name) const {
    for (auto owner = classes_.find(class_name); owner != classes_.end(); owner = classes_.find(owner->second->base)) {
        for (const Member& each : owner->second->*list) {
            if (each.name == name) return &each;
        }
    }
    return nullptr;
}

const NativeDescription* HostIndex::method(std::string_view class_name, std::string_view name) const {
    return member(&ClassDescription::methods, class_name, name);
}

const PropertyDescription* HostIndex::property(std::string_view class_name, std::string_view name) const {
    return member(&ClassDescription::properties, class_name, name);
}

std::string_view built_in_of(const Node& node) {
    const vm::Native* native = native_of(node);
    return native != nullptr && native->origin == vm::Native::Origin::built_in ? native->name->view() : "";
}

std::optional<std::string_view> text_of(const Node& node) {
    const bool is_constant =
        node.kind == NodeKind::name && node.symbol != nullptr && node.symbol->kind == Symbol::Kind::constant;
    if (!is_constant && node.kind != NodeKind::literal) return std::nullopt;
    const vm::Value value = is_constant ? node.symbol->value : node.value;
    return value.is<vm::String>() ? std::optional(value.as<vm::String>()->view()) : std::nullopt;
}

Meanings::Meanings(const Node& file, Exports& exports, const HostIndex& host) : exports_(exports), host_(host) {
    note_variables(file, file);
    Body top_level;
    note_effects(file, top_level);
    spread_effects();
}

void Meanings::note_variables(const Node& node, const Node& body) {
    switch (node.kind) {
        case NodeKind::name:
            if (names_variable(node)) variables_[node.symbol].is_read = true;
            if (built_in_of(node) == "on" || built_in_of(node) == "spawn_for") is_concurrent_ = true;
            return;
        case NodeKind::variable:
        case NodeKind::parameter: {
            Variable& variable = variables_[node.symbol];
            variable.has_many_values |=
                node.kind == NodeKind::parameter || node.first == nullptr || variable.value != nullptr;
            variable.value = node.first;
            break;
        }
        case NodeKind::assignment:
            if (names_variable(*node.first)) return note_assignment(node, body);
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
    const Node& target = *node.first;
    Variable& variable = variables_[target.symbol];
    variable.is_read |= node.operation != TokenKind::assign;
    if (node.operation == TokenKind::assign || node.operation == TokenKind::coalesce) {
        variable.has_many_values |= variable.value != nullptr;
        variable.value = target.next;
    }
    if (target.symbol->declaration != &target) {
        variable.has_many_writers |= variable.writer != nullptr && variable.writer != &body;
        variable.writer = &body;
    }
    note_variables(*target.next, body);
}

void Meanings::note_effects(const Node& node, Body& body) {
    if (runs_apart(node) || node.kind == NodeKind::defer) {
        Body inner{node.kind == NodeKind::function ? node.scope->function : nullptr};
        for (const Node& child : node) note_effects(child, inner);
        return;
    }
    if (node.kind == NodeKind::call) note_call(*node.first, body);
    if (node.kind == NodeKind::throw_value) add_effect({body.function, false}, {.throws = true});
    const bool was_guarded = body.is_guarded;
    std::uint32_t position = 0;
    for (const Node& child : node.kind == NodeKind::spawn_call ? *node.first : node) {
        note_effects(child, body);
        if (!body.is_guarded && is_test(node, position++)) body.is_guarded = contains(child, names_parameter);
    }
    body.has_guarded_return |= was_guarded && node.kind == NodeKind::return_value;
    body.is_guarded = was_guarded || body.has_guarded_return;
}

void Meanings::note_call(const Node& callee, const Body& body) {
    if (body.function == nullptr) return;
    const vm::Function* function = function_of(value_of(callee));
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
    const Effect both{std::max(known.lock, effect.lock), known.throws || effect.throws};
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

/// Looks through variables that are given one value only.
const Node& Meanings::value_of(const Node& node) const {
    const Node* value = &node;
    for (int step = 0; step < longest_trail && names_variable(*value); ++step) {
        const Variable known = variable(*value->symbol);
        if (known.has_many_values || known.value == nullptr) break;
        value = known.value;
    }
    return *value;
}

const NativeDescription* Meanings::described(const Node& callee, int depth) const {
    if (const vm::Native* native = native_of(callee)) return host_.native(native->name->view());
    if (callee.kind != NodeKind::field) return nullptr;
    const std::optional<std::string_view> owner = class_of(*callee.first, depth + 1);
    return owner ? host_.method(*owner, callee.name()->view()) : nullptr;
}

std::optional<std::string_view> Meanings::class_of(const Node& node, int depth) const {
    if (depth > longest_trail) return std::nullopt;
    const Node& value = value_of(node);
    const TypeDescription* type = nullptr;
    if (value.kind == NodeKind::name && value.symbol != nullptr && value.symbol->kind == Symbol::Kind::self) return "";
    if (value.kind == NodeKind::call) {
        if (const NativeDescription* native = described(value_of(*value.first), depth)) type = &native->result;
    } else if (value.kind == NodeKind::field) {
        const std::optional<std::string_view> owner = class_of(*value.first, depth + 1);
        const PropertyDescription* property = owner ? host_.property(*owner, value.name()->view()) : nullptr;
        if (property != nullptr) type = &property->type;
    }
    if (type == nullptr || type->type != Type::object) return std::nullopt;
    return type->class_name;
}

Effect Meanings::effect_of_calling(const Node& callee) const {
    using enum Effect::Lock;
    const Node& value = value_of(callee);
    if (const vm::Function* function = function_of(value)) {
        const auto& effects = static_cast<const Exports*>(function->script)->effects;
        const auto found = effects.find(function);
        return found != effects.end() ? found->second : Effect();
    }
    if (const std::string_view name = built_in_of(value); !name.empty()) {
        if (name == "await" || name == "take") return {by_argument};
        return {native_of(value)->can_lock ? can : never, name == "assert"};
    }
    if (const NativeDescription* native = described(value, 0)) return {native->locks ? can : never};
    // The natives of tests are not described, and none of them locks.
    return {native_of(value) != nullptr ? never : unknown};
}

}  // namespace bide::tools::analysis
