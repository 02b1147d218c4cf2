#include "compiler/patch/calls.hpp"

#include "compiler/patch/effects.hpp"
#include "compiler/resolve/structures.hpp"

namespace bide::compiler {

namespace {

const Symbol* symbol_called(const Node& call) {
    const Node& callee = Call{call}.callee();
    return callee.kind == NodeKind::name ? callee.symbol : nullptr;
}

}  // namespace

const Symbol* local_set_by(const Node& statement) {
    const Node& target = statement.kind == NodeKind::assignment ? Assignment{statement}.target() : statement;
    const bool is_named = target.kind == NodeKind::variable || (target.kind == NodeKind::name && &target != &statement);
    return is_named && target.symbol->kind == Symbol::Kind::local ? target.symbol : nullptr;
}

Calls::Calls(vm::Memory& memory, Outline& outline, const OutlineOf& outline_of)
    : calls_{&memory}, imported_{&memory}, actions_{&memory}, changing_{&memory}, methods_{&memory} {
    add_methods(outline.script);
    for (const vm::Import& import : outline.script.imports) add_methods(*import.script);
    walk(*outline.file, {nullptr, nullptr, &outline.script.functions.front(), &outline});
    while (!imported_.empty()) {
        const vm::Function* function = imported_.back();
        imported_.pop_back();
        Outline& home = outline_of(*function->script);
        if (&home == &outline) continue;
        for (const Node& part : home.top_level_function(*function)) walk(part, {nullptr, nullptr, function, &home});
    }

    vm::Vector<const vm::Function*> waiting{&memory};
    for (const Action& action : actions_) {
        const Symbol* local = local_set_by(*action.node);
        const bool is_own = local != nullptr && local->owner->function == action.function;
        const auto changes = [this](const Node& part) { return could_change_state(part); };
        bool is_changing = !is_own && changes(*action.node);
        for (const Node& part : is_own ? action.node->children() : Nodes{nullptr, 0}) is_changing |= changes(part);
        if (is_changing) waiting.push_back(action.function);
    }
    while (!waiting.empty()) {
        const vm::Function* function = waiting.back();
        waiting.pop_back();
        if (!changing_.insert(function).second) continue;
        for (const Call& call : calls_of(*function)) waiting.push_back(call.caller);
    }
    for (Action& action : actions_)
        action.only_steers = (is_exit(*action.node) || action.is_in_guard) && !could_change_state(*action.node);
    std::erase_if(actions_,
                  [this](const Action& action) { return !action.only_steers && !could_change_state(*action.node); });
}

void Calls::add_methods(const vm::Script& script) {
    for (const auto& structure : script.structures) {
        for (const vm::Structure::Member& member : structure->methods)
            methods_[script.aliases.member(*structure, member.name)].push_back(member.method);
    }
}

std::span<const Calls::Call> Calls::calls_of(const vm::Function& function) const {
    const auto found = calls_.find(&function);
    return found != calls_.end() ? found->second : std::span<const Call>{};
}

// The parser bounds how deep syntax nests.
void Calls::walk(const Node& node, Action place) {
    if (node.kind == NodeKind::constant || node.kind == NodeKind::import) return;
    if (node.traits().is_closure || node.kind == NodeKind::branch) {
        const vm::Function* function = node.scope->function;
        if (function->name == nullptr || node.kind != NodeKind::function)
            calls_[function].push_back({place.function, node.span.begin});
        place = {nullptr, nullptr, function, place.outline};
    } else if (node.traits().is_statement && !node.traits().is_hoisted) {
        place.statement = &node;
        place.is_in_guard = is_guard(node);
        place.node = node.traits().is_compound ? nullptr : &node;
        if (place.node != nullptr) actions_.push_back(place);
    } else if (node.traits().is_expression && place.node == nullptr) {
        place.node = &node;
        if (place.statement == nullptr) {
            place.statement = &node;
            place.is_in_guard = is_guard(node);
        }
        if (node.has_call || place.is_in_guard) actions_.push_back(place);
    }
    if (node.kind == NodeKind::call && structure_made_by(node) == nullptr) note_call(node, *place.function);
    for (const Node& child : node) walk(child, place);
}

// `a.b(...)` may be of any method of that name.
void Calls::note_call(const Node& node, const vm::Function& caller) {
    const auto add = [&](const vm::Function* callee) {
        vm::Vector<Call>& calls = calls_[callee];
        if (calls.empty() && callee->role == vm::Function::Role::top_level) imported_.push_back(callee);
        calls.push_back({&caller, node.span.end - 1});
    };
    if (const Symbol* callee = symbol_called(node); callee != nullptr && callee->function != nullptr)
        add(callee->function);
    const Node& callee = compiler::Call{node}.callee();
    const auto methods = callee.kind == NodeKind::field ? methods_.find(string_of(callee)) : methods_.end();
    if (methods != methods_.end()) std::ranges::for_each(methods->second, add);
}

bool Calls::is_harmless_call(const Node& node) const {
    const Symbol* callee = node.kind == NodeKind::call ? symbol_called(node) : nullptr;
    if (callee == nullptr) return false;
    if (const vm::Native* native = native_named(compiler::Call{node}.callee())) return native->only_gives;
    return callee->function != nullptr && !changing_.contains(callee->function);
}

bool Calls::could_change_state(const Node& node) const {
    if (node.kind == NodeKind::function) return false;
    if (acts_by_itself(node) && !is_harmless_call(node)) return true;
    for (const Node& child : node) {
        if (could_change_state(child)) return true;
    }
    return false;
}

}  // namespace bide::compiler
