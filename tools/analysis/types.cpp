#include "tools/analysis/types.hpp"

#include "runtime/tooling/resolved_syntax.hpp"
#include "tools/analysis/built_in_types.hpp"
#include "tools/analysis/ledger.hpp"
#include "tools/analysis/meanings.hpp"

namespace bide::tools::analysis {
namespace {

/// Inference follows variables and calls by recursion, and knows nothing of what lies deeper.
constexpr int deepest_inference = 200;
/// Variables may be given one another's values in a circle.
constexpr int longest_trail = 16;

KnownType type_of_constant(vm::Value value) {
    if (value.is_absent()) return {};
    return {kind_of(static_cast<Type>(std::ranges::find(type_names, vm::type_name(value)) - type_names.begin()))};
}

/// A name that only ever holds nil is a placeholder, which the code around it tests.
KnownType unless_placeholder(const KnownType& type) { return type.may_be(~kinds::nil) ? type : KnownType(); }

/// Forgets all but a struct or a class. Code that takes other values often allows for more than it is given today.
KnownType if_struct_or_class(KnownType type) {
    if (type.sure_struct() == nullptr && !type.is(kinds::object)) return {};
    type.values = nullptr;
    return type |= {kinds::nil};
}

bool is_among(std::string_view name, std::initializer_list<std::string_view> choices) {
    return std::ranges::find(choices, name) != choices.end();
}

bool adds_item(std::string_view built_in) { return is_among(built_in, {"push", "insert"}); }
bool gives_item(std::string_view built_in) { return is_among(built_in, {"pop", "remove_at", "pick", "find"}); }
bool gives_same_items(std::string_view built_in) { return is_among(built_in, {"copy", "slice", "filter"}); }
bool asks_of_items(std::string_view built_in) {
    return is_among(built_in, {"map", "filter", "find", "any", "all", "sort"});
}

/// Whether the List that the node names gains no item there but those that `collect` sees.
bool keeps_items_known(const Node& parent, const Node& node) {
    if (parent.kind == NodeKind::call) {
        const std::string_view name = built_in_of(Call{parent}.callee());
        if (is_among(name, {"len", "print", "has", "index_of", "join", "reverse", "shuffle"})) return true;
        return (adds_item(name) || gives_item(name) || gives_same_items(name) || asks_of_items(name)) &&
               &Call{parent}.arguments().front() == &node;
    }
    return parent.kind == NodeKind::each_loop || parent.kind == NodeKind::membership ||
           parent.kind == NodeKind::together || parent.kind == NodeKind::race ||
           (parent.kind == NodeKind::index && &Indexing{parent}.container() == &node) ||
           (parent.kind == NodeKind::assignment && &Assignment{parent}.target() == &node);
}

bool asserts_literal(const Node& statement) {
    if (statement.kind != NodeKind::expression_statement) return false;
    const Node& value = ExpressionStatement{statement}.expression();
    if (value.kind != NodeKind::call) return false;
    const Call call{value};
    return built_in_of(call.callee()) == "assert" && !call.arguments().empty() &&
           call.arguments().front().kind == NodeKind::literal;
}

}  // namespace

Kinds kinds_of_result(Kinds left, TokenKind operation, Kinds right) {
    constexpr Kinds countable = kinds::number | kinds::object;
    const auto may_be = [&](Kinds first, Kinds second) { return (left & first) != 0 && (right & second) != 0; };
    const bool is_sum = operation == TokenKind::plus || operation == TokenKind::minus;
    const bool gives_vec = is_sum ? may_be(kinds::vec, kinds::vec)
                                  : (operation != TokenKind::percent && may_be(kinds::vec, kinds::number)) ||
                                        (operation == TokenKind::star && may_be(kinds::number, kinds::vec));
    const bool gives_string = operation == TokenKind::plus && may_be(kinds::string, kinds::string);
    return (may_be(countable, countable) ? kinds::number : 0) | (gives_string ? kinds::string : 0) |
           (gives_vec ? kinds::vec : 0);
}

Types::Types(const Node& file, const HostIndex& host, const Ledger* project)
    : file_(file), host_(host), project_(project) {
    for (const Node& statement : file) collect(statement, file, {});
}

void Types::collect(const Node& node, const Node& parent, Context context) {
    switch (node.kind) {
        case NodeKind::name:
            if (function_of(node) != nullptr && !is_callee(node, parent)) function_values_.insert(function_of(node));
            if (!names_variable(node)) return;
            variables_[node.symbol].is_handed_on |= !keeps_items_known(parent, node);
            if (const std::uint32_t declared = node.symbol->declaration->at;
                node.at < declared || declared < context.hoisted_at) {
                early_reads_.insert(&node);
            }
            return;
        case NodeKind::variable:
            if (const Node* value = Declaration{node}.initialiser()) {
                variables_[node.symbol].values.push_back(value);
            } else if (parent.kind != NodeKind::each_loop && parent.kind != NodeKind::range_loop) {
                variables_[node.symbol].others |= parent.kind == NodeKind::try_catch ? kinds::any : kinds::nil;
            }
            break;
        case NodeKind::parameter:
            if (parent.kind == NodeKind::function) collect_parameter(node, *parent.scope->function);
            break;
        case NodeKind::call: collect_call(node); break;
        case NodeKind::assignment: collect_assignment(node, &parent == &file_); break;
        case NodeKind::range_loop:
            collect_rounds(RangeLoop{node}.variable(), nullptr, RangeLoop{node}.from(), true);
            break;
        case NodeKind::each_loop:
            collect_rounds(EachLoop{node}.variable(), EachLoop{node}.second_variable(), EachLoop{node}.subject(),
                           false);
            break;
        case NodeKind::together:
        case NodeKind::race:
            if (const Branching parts{node}; parts.has_for()) {
                const Nodes variables = FunctionSyntax{parts.branches().front()}.parameters();
                collect_rounds(variables.front(), variables.size() > 1 ? &variables.back() : nullptr,
                               parts.subjects().front(), parts.is_range());
            }
            break;
        case NodeKind::declared_function: context.hoisted_at = node.at; break;
        case NodeKind::function: collect_function(node, context); break;
        case NodeKind::spawn_block: context.result = nullptr; break;
        case NodeKind::goto_call:
        case NodeKind::return_value:
            if (context.result == nullptr) break;
            if (const Node* value = Return{node}.value()) {
                context.result->values.push_back(value);
            } else {
                context.result->others |= kinds::nil;
            }
            break;
        default: break;
    }
    for (const Node& child : node) collect(child, node, context);
}

void Types::collect_assignment(const Node& node, bool is_always_run) {
    const Node& target = Assignment{node}.target();
    if (!names_variable(root_of(target))) return;
    Holder& variable = variables_[root_of(target).symbol];
    if (is_member(target)) {
        variable.is_handed_on |= &MemberAccess{target}.container() == &root_of(target);
    } else if (node.operation == TokenKind::assign || node.operation == TokenKind::coalesce) {
        variable.values.push_back(&Assignment{node}.value());
        if (target.symbol->declaration == &target && !is_always_run) variable.others |= kinds::nil;
    } else if (node.operation == TokenKind::star) {
        variable.factors.push_back(&Assignment{node}.value());
    }
}

void Types::collect_parameter(const Node& node, const vm::Function& taker) {
    Holder& parameter = variables_[node.symbol];
    if (is_receiver(node)) {
        parameter.others = kinds::instance;
        parameter.structure = taker.structure;
        return;
    }
    parameter.others = kinds::any;
    parameter.taker = &taker;
    if (const Node* fallback = Declaration{node}.initialiser()) parameter.values.push_back(fallback);
}

void Types::collect_call(const Node& node) {
    const Node& callee = Call{node}.callee();
    Nodes arguments = Call{node}.arguments();
    if (arguments.empty() || callee.kind != NodeKind::name || callee.symbol == nullptr) return;
    if (const std::string_view name = built_in_of(callee); !name.empty()) return collect_built_in_call(name, arguments);
    const Node* declaration = callee.symbol->declaration;
    if (declaration == nullptr || declaration->kind != NodeKind::declared_function) return;
    for (const Node& parameter : FunctionSyntax{DeclaredFunction{*declaration}.function()}.parameters()) {
        if (arguments.empty()) break;
        const Node& argument = arguments.take();
        // A function that hands a parameter back to itself gives it nothing new.
        if (!names_variable(argument) || argument.symbol != parameter.symbol)
            variables_[parameter.symbol].arguments.push_back(&argument);
    }
}

void Types::collect_built_in_call(std::string_view name, Nodes arguments) {
    const Node& first = arguments.front();
    const Node& last = arguments.back();
    if (name == "type" && names_variable(first)) variables_[first.symbol].is_type_asked = true;
    if (adds_item(name) && names_variable(first)) variables_[first.symbol].added_items.push_back(&last);
    if (!asks_of_items(name) || last.kind != NodeKind::function) return;
    for (const Node& parameter : FunctionSyntax{last}.parameters().first(name == "sort" ? 2 : 1))
        variables_[parameter.symbol].subject = &first;
}

void Types::collect_function(const Node& node, Context& context) {
    context.result = &results_[node.scope->function];
    const Node& body = FunctionSyntax{node}.body();
    const Nodes statements = BlockSyntax{body}.statements();
    const Node& last = statements.empty() ? body : statements.back();
    // A call that never comes back may stand for any value, as in `found ?? fail()`.
    if (last.kind == NodeKind::throw_value || last.kind == NodeKind::omitted || asserts_literal(last)) {
        context.result->others = kinds::any;
    } else if (!last.traits().returns) {
        context.result->others = kinds::nil;
    }
}

void Types::collect_rounds(const Node& first, const Node* second, const Node& subject, bool is_range) {
    const bool is_pair = second != nullptr;
    if (is_range || is_pair) variables_[first.symbol].others |= is_range ? kinds::number : kinds::any;
    if (!is_range) variables_[(is_pair ? *second : first).symbol].subject = &subject;
}

/// What is asked for again while it is worked out may be anything.
template <class Infer>
KnownType Types::remember(const void* key, const Infer& infer) const {
    if (depth_ == deepest_inference) return {};
    const auto [place, is_new] = known_.try_emplace(key);
    KnownType& type = place->second;
    if (is_new) {
        ++depth_;
        type = infer();
        --depth_;
    }
    return type;
}

KnownType Types::of(const Node& expression) const {
    switch (expression.kind) {
        case NodeKind::literal: return type_of_constant(held_by(expression));
        case NodeKind::name: return of_name(expression);
        case NodeKind::global: return of_global(string_of(expression)->view());
        case NodeKind::interpolation: return {kinds::string};
        case NodeKind::text: return {kinds::text};
        case NodeKind::list: return {kinds::list};
        case NodeKind::map: return {kinds::map};
        case NodeKind::function: return {kinds::function};
        case NodeKind::membership:
        case NodeKind::logical_not:
        case NodeKind::comparison: return {kinds::boolean};
        case NodeKind::spawn_call:
        case NodeKind::spawn_block: return {kinds::process};
        default: return remember(&expression, [&] { return infer(expression); });
    }
}

KnownType Types::infer(const Node& node) const {
    switch (node.kind) {
        case NodeKind::call: return of_call(node);
        case NodeKind::field:
        case NodeKind::index: return of_member(node);
        case NodeKind::arithmetic: return of_arithmetic(node);
        case NodeKind::negation: {
            const KnownType operand = of(Unary{node}.operand());
            return {operand.is(kinds::vec) ? kinds::vec : kinds::number | (operand.kinds & kinds::vec)};
        }
        // One slip must not draw a warning at every use of its result.
        case NodeKind::logical_and:
        case NodeKind::logical_or: return {is_meant_as_value(node) ? kinds::any : kinds::boolean};
        case NodeKind::conditional: return of(Conditional{node}.when_true()) |= of(Conditional{node}.when_false());
        case NodeKind::optional_chain: return of(Unary{node}.operand()) |= {kinds::nil};
        case NodeKind::nil_guard: return unless_placeholder(of(Unary{node}.operand()));
        case NodeKind::coalesce: {
            KnownType type{0};
            for (const Node& operand : node) {
                type.kinds &= ~kinds::nil;
                type.may_be_unset = false;
                type |= of(operand);
            }
            return type;
        }
        default: return {};
    }
}

bool Types::is_private(const vm::Function& function) const {
    if (function_values_.contains(&function)) return false;
    return function.role != vm::Function::Role::top_level || (project_ != nullptr && !project_->is_borrowed(function));
}

KnownType Types::of_holder(const Holder& holder) const {
    const bool is_parameter = holder.taker != nullptr;
    if (is_parameter &&
        (holder.is_type_asked || (holder.arguments.empty() && holder.subject == nullptr) || !is_private(*holder.taker)))
        return {};
    const KnownType given = remember(&holder, [&] {
        KnownType type{.kinds = is_parameter ? 0 : holder.others, .structure = holder.structure};
        for (const Node* argument : holder.arguments) type |= of(*argument);
        if (holder.subject != nullptr) type |= of_item(*holder.subject);
        for (const Node* value : holder.values) type |= of(*value);
        for (const Node* factor : holder.factors)
            type.kinds |= kinds_of_result(type.kinds, TokenKind::star, of(*factor).kinds) & kinds::vec;
        return type;
    });
    return is_parameter ? if_struct_or_class(given) : given;
}

KnownType Types::of_variable(const Symbol& variable) const {
    const auto found = variables_.find(&variable);
    return found != variables_.end() ? unless_placeholder(of_holder(found->second)) : KnownType();
}

KnownType Types::of_global(std::string_view name) const {
    KnownType type = project_ != nullptr ? unless_placeholder(project_->type_of(name)) : KnownType();
    // The ledger knows only of the tests of `type` that a script shows by itself.
    if (type.values == &built_in_type_names()) type.values = nullptr;
    return type |= {kinds::nil};
}

KnownType Types::of_name(const Node& node) const {
    if (node.symbol == nullptr || names(node, Symbol::Kind::arguments)) return {};
    if (names(node, Symbol::Kind::self)) return {kinds::object | kinds::nil};
    if (names(node, Symbol::Kind::constant)) return unless_placeholder(type_of_constant(node.symbol->value));
    if (!names_variable(node)) return {kinds::function};
    KnownType type = of_variable(*node.symbol);
    type.may_be_unset |= early_reads_.contains(&node);
    return type;
}

KnownType Types::result_of(const NativeDescription& native) {
    KnownType type{0};
    for (const NativeDescription* form : native.forms()) type |= KnownType::of(form->result);
    return type;
}

KnownType Types::result_of(const vm::Function& function) const {
    if (const vm::Structure* made = struct_made_by(&function)) return KnownType::of(made);
    if (const auto own = results_.find(&function); own != results_.end()) {
        const KnownType type = of_holder(own->second);
        return own->second.values.empty() ? type : unless_placeholder(type);
    }
    const auto& imported = static_cast<const Exports*>(function.script)->results;
    const auto found = imported.find(&function);
    return found != imported.end() ? found->second : KnownType();
}

KnownType Types::of_call(const Node& node) const {
    const Node& callee = value_of(Call{node}.callee());
    if (const vm::Function* called = function(callee)) return result_of(*called);
    if (const NativeDescription* described = native(callee)) return result_of(*described);
    const BuiltInType* built_in = built_in_type(callee);
    if (built_in == nullptr) return {};
    const std::string_view name = built_in_of(callee);
    if (name == "type") return {kinds::string, "", &built_in_type_names()};
    if (const Nodes arguments = Call{node}.arguments(); !arguments.empty()) {
        if (gives_item(name)) return if_struct_or_class(of_item(arguments.front()));
        if (name == "copy" && of(arguments.front()).is(kinds::instance | kinds::object)) return of(arguments.front());
    }
    if ((name == "copy" || name == "slice" || name == "lerp") && !Call{node}.arguments().empty()) {
        const Kinds same = of(Call{node}.arguments().front()).kinds & built_in->result;
        if (same != 0 && same != kinds::nil) return {same, "", nullptr, name == "copy"};
    }
    return {built_in->result};
}

KnownType Types::of_member(const KnownType& owner, std::string_view name) const {
    if (const StructMember* own = find_member(owner, name)) {
        if (own->method != nullptr) return {kinds::function};
        return project_ != nullptr ? if_struct_or_class(project_->type_of_field(name)) : KnownType();
    }
    const HostIndex::Member found = member(owner, name);
    if (found.property != nullptr) return KnownType::of(found.property->type);
    if (owner.is(kinds::vec)) return {kinds::number};
    return found.method != nullptr ? KnownType{kinds::function} : KnownType();
}

KnownType Types::of_member(const Node& node) const {
    const Node& container = MemberAccess{node}.container();
    const std::optional<std::string_view> name = member_name(node);
    return name ? of_member(of(container), *name) : of_item(container);
}

KnownType Types::of_arithmetic(const Node& node) const {
    Kinds so_far = of(OperatorRun{node}.left()).kinds;
    for (const Node& operand : OperatorRun{node}.after_left())
        so_far = kinds_of_result(so_far, operand.joiner, of(operand).kinds);
    return {so_far != 0 ? so_far : kinds::any};
}

KnownType Types::of_item(const Node& container) const {
    if (of(container).is(kinds::string)) return {kinds::string};
    return names_variable(container) ? of_items(*container.symbol) : unless_placeholder(of_first_item(container));
}

KnownType Types::of_items(const Symbol& variable) const {
    const auto found = variables_.find(&variable);
    if (found == variables_.end()) return {};
    const Holder& list = found->second;
    if (list.is_handed_on || list.values.size() != 1 || list.others != 0 || list.subject != nullptr) return {};
    return remember(&list.added_items, [&] {
        KnownType type = of_first_item(*list.values.front());
        for (const Node* item : list.added_items) type |= of(*item);
        return list.added_items.empty() ? unless_placeholder(type) : if_struct_or_class(type);
    });
}

/// Of the items with which a List is made.
KnownType Types::of_first_item(const Node& made) const {
    if (made.kind == NodeKind::list) {
        return remember(&made, [&] {
            KnownType type{0};
            for (const Node& item : made) type |= of(item);
            return type;
        });
    }
    const TypeDescription* described = nullptr;
    if (made.kind == NodeKind::call) {
        const Call call{made};
        if (built_in_of(call.callee()) == "split") return {kinds::string};
        if (gives_same_items(built_in_of(call.callee())) && !call.arguments().empty())
            return if_struct_or_class(of_item(call.arguments().front()));
        const NativeDescription* maker = native(call.callee());
        if (maker != nullptr && maker->overloads.empty()) described = &maker->result;
    } else if (const PropertyDescription* property = member(made).property) {
        described = &property->type;
    }
    const bool is_known = described != nullptr && described->type == Type::list && described->item != nullptr;
    return is_known ? KnownType::of(*described->item) : KnownType();
}

HostIndex::Member Types::member(const Node& node) const {
    const std::optional<std::string_view> name = member_name(node);
    return name ? member(of(MemberAccess{node}.container()), *name) : HostIndex::Member();
}

HostIndex::Member Types::member(const KnownType& owner, std::string_view name) const {
    return owner.is(kinds::object) ? host_.member(owner.class_name, name).value_or(HostIndex::Member())
                                   : HostIndex::Member();
}

const vm::Function* Types::function(const Node& node) const {
    const Node& value = value_of(node);
    const std::optional<std::string_view> name = member_name(value);
    if (!name) return function_of(value);
    const StructMember* own = find_member(of(MemberAccess{value}.container()), *name);
    return own != nullptr ? own->method : nullptr;
}

const NativeDescription* Types::native(const Node& callee) const {
    const Node& value = value_of(callee);
    const vm::Native* named = native_of(value);
    return named != nullptr ? host_.native(named->name->view()) : member(value).method;
}

const Node& Types::value_of(const Node& node) const {
    const Node* value = &node;
    for (int step = 0; step < longest_trail && names_variable(*value); ++step) {
        const Holder& variable = variables_.at(value->symbol);
        if (variable.values.size() != 1 || (variable.others & ~kinds::nil) != 0 || variable.subject != nullptr) break;
        value = variable.values.front();
    }
    return *value;
}

bool Types::is_meant_as_value(const Node& logical) const {
    const Node& last = OperatorRun{logical}.operands().back();
    const KnownType type = of(last);
    const KnownType first = of(OperatorRun{logical}.left());
    if (logical.kind == NodeKind::logical_or && first.is_true() && !first.may_be_unset) return true;
    if (last.kind == NodeKind::literal) return !held_by(last).is_bool();
    // A constant of 0 or 1 may be a switch.
    if (const vm::Value constant = constant_of(last); constant.is_number())
        return constant.as_number() != 0 && constant.as_number() != 1;
    // An Object in a variable may be gone.
    return type.is_true() || (last.kind == NodeKind::call && type.kinds == kinds::object);
}

}  // namespace bide::tools::analysis
