#include "compiler/patch/listener_sites.hpp"

#include <algorithm>

#include "compiler/resolve/evaluator.hpp"
#include "vm/hash.hpp"

namespace bide::compiler {

namespace {

bool makes_listener(const Node& node) {
    return ListenerSites::calls_built_in(node, "on") &&
           (Call{node}.arguments().size() == 2 || Call{node}.arguments().size() == 3);
}

const Node& event_argument(const Node& call) {
    const Nodes arguments = Call{call}.arguments();
    return arguments[arguments.size() - 2];
}

bool is_kind_of_name(const Node& node, Symbol::Kind kind) {
    return node.kind == NodeKind::name && node.symbol->kind == kind;
}

// What a plain assignment or a declaration gives its target, or null.
const Node* value_given_by(const Node& statement) {
    if (statement.kind == NodeKind::variable) return Declaration{statement}.initialiser();
    const bool is_plain = statement.kind == NodeKind::assignment && statement.operation == TokenKind::assign;
    return is_plain ? &Assignment{statement}.value() : nullptr;
}

}  // namespace

bool ListenerSites::names_built_in(const vm::Script& script, std::string_view name) {
    return std::ranges::any_of(script.free_names, [name](const vm::FreeName& free) {
        return free.name->view() == name && free.is_built_in();
    });
}

bool ListenerSites::calls_built_in(const Node& node, std::string_view name) {
    if (node.kind != NodeKind::call || !is_kind_of_name(Call{node}.callee(), Symbol::Kind::native)) return false;
    const vm::Value callee = Call{node}.callee().symbol->value;
    return callee.is<vm::Native>() && callee.as<vm::Native>()->origin == vm::Native::Origin::built_in &&
           callee.as<vm::Native>()->name->view() == name;
}

ListenerSites::ListenerSites(vm::Memory& memory, Outline& source)
    : outline{source}, all{&memory}, inner_events{&memory}, memory_{memory}, guards_{&memory}, given_{&memory} {
    if (!names_built_in(outline.script, "on")) return;
    visit(*outline.file, nullptr, nullptr);
    std::ranges::sort(all, {}, &ListenerSite::offset);
    for (const Outline::Statement& each : outline.statements) {
        if (each.function == &outline.script.functions.front()) note_arguments(*each.node);
    }
}

void ListenerSites::note_arguments(const Node& statement) {
    if (statement.kind != NodeKind::expression_statement) return;
    const Node& call = ExpressionStatement{statement}.expression();
    if (call.kind != NodeKind::call || calls_built_in(call, "print")) return;
    for (const Node& argument : Call{call}.arguments()) {
        if (argument.kind == NodeKind::global || argument.kind == NodeKind::name)
            given_.try_emplace({argument.kind, argument.value_bits, statement.span.begin}, &statement);
    }
}

void ListenerSites::visit(const Node& node, const Node* statement, const ListenerGuard* guard) {
    if (node.traits().is_closure || node.kind == NodeKind::branch || node.kind == NodeKind::spawn_call)
        return count_inner(node);
    if (node.kind == NodeKind::if_chain) return visit_arms(node, guard);
    if (node.traits().is_statement) statement = &node;
    if (node.traits().is_compound && node.kind != NodeKind::block) guard = within(guard, node, false, true);
    for (const Node& child : node) visit(child, statement, guard);
    if (makes_listener(node)) return add(node, statement, guard);
    calls_ += node.kind == NodeKind::call || node.kind == NodeKind::together || node.kind == NodeKind::race ? 1 : 0;
    returns_ += node.traits().returns ? 1 : 0;
}

void ListenerSites::visit_arms(const Node& chain, const ListenerGuard* guard) {
    for (const IfChain::Arm arm : IfChain{chain}.arms()) {
        visit(arm.condition, &chain, guard);
        visit(arm.body, &chain, within(guard, arm.condition, true, true));
        guard = within(guard, arm.condition, true, false);
    }
    if (const Node* body = IfChain{chain}.else_body()) visit(*body, &chain, guard);
}

void ListenerSites::count_inner(const Node& node) {
    if (makes_listener(node)) ++inner_events[outline.fingerprint(event_argument(node)).exact];
    for (const Node& child : node) count_inner(child);
}

const ListenerGuard* ListenerSites::within(const ListenerGuard* outer, const Node& node, bool is_condition,
                                           bool wanted) {
    const ListenerGuard around = outer != nullptr ? *outer : ListenerGuard{nullptr, nullptr, true, false, true, 0};
    uint64_t print = vm::combine(around.print, wanted ? 1 : 2);
    if (is_condition) print = vm::combine(print, outline.fingerprint(node).exact);
    if (node.traits().is_loop) {
        for (const Node& part : AnyLoop{node}.header()) print = vm::combine(print, outline.fingerprint(part).exact);
    }
    return &guards_.emplace_back(
        ListenerGuard{outer, is_condition ? &node : nullptr, wanted, around.is_in_loop || node.traits().is_loop,
                      around.is_known && is_condition && is_pure(node, Reach::condition), print});
}

void ListenerSites::add(const Node& call, const Node* statement, const ListenerGuard* guard) {
    const Node* handle = nullptr;
    if (value_given_by(*statement) == &call) {
        const Node& target = statement->kind == NodeKind::variable ? *statement : Assignment{*statement}.target();
        const bool is_named = target.kind == NodeKind::name || target.kind == NodeKind::variable;
        if (target.kind == NodeKind::global || (is_named && target.symbol->kind == Symbol::Kind::top_level_variable))
            handle = &target;
    }
    const bool is_alone =
        statement->kind == NodeKind::expression_statement && &ExpressionStatement{*statement}.expression() == &call;
    const Nodes arguments = Call{call}.arguments();
    all.push_back({&call, is_alone || handle != nullptr ? statement : nullptr, handle,
                   arguments.size() == 3 ? &arguments.front() : nullptr, &event_argument(call), &arguments.back(),
                   guard, returns_, calls_});
}

const ListenerSite* ListenerSites::at(uint32_t offset) const {
    const auto found = std::ranges::lower_bound(all, offset, {}, &ListenerSite::offset);
    return found != all.end() && found->offset() == offset ? &*found : nullptr;
}

// An argument may be a global as it is now, since the listener is for now. A condition is a question about the past.
bool ListenerSites::is_pure(const Node& node, Reach reach) const {
    if (evaluate_afresh(outline.unit(), node)) return true;
    const auto has_pure_parts = [&] {
        for (const Node& child : node) {
            if (!is_pure(child, reach)) return false;
        }
        return true;
    };
    switch (node.kind) {
        case NodeKind::global: return reach != Reach::condition;
        case NodeKind::name:
            if (node.symbol->kind != Symbol::Kind::top_level_variable) return node.symbol->kind != Symbol::Kind::local;
            return reach != Reach::round_of_loop &&
                   std::ranges::count(outline.uses_of(*node.symbol), true, &Outline::Use::is_write) == 1;
        case NodeKind::field:
        case NodeKind::index: {
            // A property of an Object is the host's code.
            const Node& container = MemberAccess{node}.container();
            return !is_kind_of_name(container, Symbol::Kind::self) && has_pure_parts() &&
                   (reach != Reach::condition || is_kind_of_name(container, Symbol::Kind::arguments));
        }
        case NodeKind::comparison: {
            const TokenKind operation = OperatorRun{node}.right().joiner;
            return OperatorRun{node}.is_binary() &&
                   (operation == TokenKind::equal || operation == TokenKind::not_equal) && has_pure_parts();
        }
        case NodeKind::interpolation:
        case NodeKind::logical_not: return has_pure_parts();
        default: return false;
    }
}

bool ListenerSites::can_work_out(const ListenerSite& site, const Node& part) const {
    if (&part == site.function && part.kind == NodeKind::function) return part.scope->function->captures.empty();
    return is_pure(part, site.is_in_loop() ? Reach::round_of_loop : Reach::anywhere);
}

bool ListenerSites::can_make(const ListenerSite& site) const {
    return site.statement != nullptr && !site.is_in_loop() && can_work_out(site, *site.event) &&
           can_work_out(site, *site.function) && (site.object == nullptr || can_work_out(site, *site.object));
}

const Node* ListenerSites::next_use_of_handle(const ListenerSite& site) const {
    if (site.handle == nullptr) return nullptr;
    const uint64_t print = vm::Value::of(string_of(*site.handle)).bits();
    const NodeKind kind = site.handle->kind == NodeKind::global ? NodeKind::global : NodeKind::name;
    const auto next = given_.lower_bound({kind, print, site.call->span.end});
    return next != given_.upper_bound({kind, print, vm::no_index}) ? next->second : nullptr;
}

vm::Vector<const Symbol*> ListenerSites::variables_of(const ListenerSite& site) const {
    vm::Vector<const Symbol*> variables{&memory_};
    std::pmr::unordered_set<const Symbol*> seen{&memory_};
    for (vm::Vector<const Node*> waiting{{site.call}, &memory_}; !waiting.empty();) {
        const Node& node = *waiting.back();
        waiting.pop_back();
        for (const Node& child : node) waiting.push_back(&child);
        if (node.kind != NodeKind::name || node.symbol->module != nullptr || !seen.insert(node.symbol).second) continue;
        const Symbol::Kind kind = node.symbol->kind;
        if (kind == Symbol::Kind::top_level_variable) variables.push_back(node.symbol);
        if ((kind == Symbol::Kind::top_level_function || kind == Symbol::Kind::constant) &&
            node.symbol->declaration != nullptr)
            waiting.push_back(node.symbol->declaration);
    }
    return variables;
}

std::optional<vm::Value> ListenerSites::first_value(const Symbol& variable) const {
    const Node* statement = nullptr;
    for (const Outline::Use& use : outline.uses_of(variable)) {
        if (!use.is_write || !use.is_in_place) continue;
        if (statement != nullptr) return std::nullopt;
        statement = use.statement;
    }
    if (statement == nullptr || !outline.is_unconditional(*statement, variable)) return std::nullopt;
    const Node* value = value_given_by(*statement);
    return value != nullptr ? evaluate_afresh(outline.unit(), *value) : vm::Value::nil();
}

}  // namespace bide::compiler
