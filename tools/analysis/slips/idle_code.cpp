// `no-effect` and `empty-body`: code that does nothing.
#include <fmt/format.h>

#include "tools/analysis/built_in_types.hpp"
#include "tools/analysis/hazards.hpp"
#include "tools/analysis/review.hpp"

namespace bide::tools::analysis {
namespace {

bool is_working_call(const Node& node) {
    if (node.kind != NodeKind::call) return node.kind == NodeKind::spawn_block;
    const BuiltInType* built_in = built_in_type(Call{node}.callee());
    return built_in == nullptr || built_in->work != BuiltInType::Work::only_gives;
}

/// Whether the last thing that the expression does is only to give a value.
bool ends_idly(const Node& node) {
    switch (node.kind) {
        case NodeKind::spawn_call: return false;
        case NodeKind::optional_chain: return ends_idly(Unary{node}.operand());
        case NodeKind::logical_and:
        case NodeKind::logical_or:
        case NodeKind::coalesce: return ends_idly(OperatorRun{node}.operands().back());
        case NodeKind::conditional:
            return ends_idly(Conditional{node}.when_true()) && ends_idly(Conditional{node}.when_false());
        default: return !is_working_call(node);
    }
}

std::string idle_hint(const Node& value, const Review& review) {
    if (value.kind == NodeKind::function) return "give the function a name, or run its block with `spawn { ... }`";
    if (review.types.of(value).is(kinds::function)) return review.conversion_hint(value, {});
    if (value.kind == NodeKind::comparison && OperatorRun{value}.right().joiner == TokenKind::equal)
        return "to assign, write `=`";
    if (value.kind == NodeKind::coalesce) return "to assign, write `?\?=`";
    if (value.kind == NodeKind::arithmetic) {
        return fmt::format("to keep the result, write `{}=`",
                           review.script.source[OperatorRun{value}.right().joiner_at]);
    }
    if (value.kind == NodeKind::call) return "it changes none of its arguments; assign its result";
    return "use the value, or remove the statement";
}

void check_statement(const Site& site, const Review& review) {
    const Node& value = ExpressionStatement{site.node}.expression();
    // Inside a `try`, it may be there to see whether it fails.
    const bool is_probe = site.in_try && !value.children().empty() && value.kind != NodeKind::function &&
                          !is_equality(value) && review.types.member(value).method == nullptr;
    if (is_probe || !ends_idly(value)) return;
    const bool is_function = review.types.of(value).is(kinds::function);
    review.warn(warning::no_effect, value.span,
                is_function ? "this function is not called" : "this value is worked out and then dropped",
                idle_hint(value, review));
}

void check_self_assignment(const Node& node, const Review& review) {
    const Node& target = Assignment{node}.target();
    // A property's setter may do work.
    if (node.operation != TokenKind::assign || is_member(target) || !is_same_place(target, Assignment{node}.value()))
        return;
    review.warn(warning::no_effect, node.span, "this gives a variable the value that it has",
                "assign another value, or remove the statement");
}

/// Empty if other code comes before it on its line.
std::optional<std::size_t> indentation_of(const Node& node, std::string_view source) {
    const std::string_view before = source.substr(0, node.span.begin);
    const std::size_t last = before.find_last_not_of(" \t");
    if (last != std::string_view::npos && before[last] != '\n') return std::nullopt;
    return before.size() - (last + 1);
}

/// Whether a loop's header does all its work, and nothing after it is laid out as its body.
bool needs_no_body(const Node& loop, std::string_view source) {
    if (loop.kind != NodeKind::loop) return false;
    const Node& step = PlainLoop{loop}.step();
    const Node& initialiser = PlainLoop{loop}.initialiser();
    const bool has_own_counter = initialiser.kind == NodeKind::variable && step.kind == NodeKind::assignment &&
                                 Assignment{step}.target().kind == NodeKind::name &&
                                 Assignment{step}.target().symbol == initialiser.symbol;
    const bool works = contains(PlainLoop{loop}.condition(), is_working_call) || contains(step, is_working_call) ||
                       (step.kind == NodeKind::assignment && !has_own_counter);
    const Node* after = loop.next_sibling();
    if (!works || after == nullptr) return works;
    const std::optional<std::size_t> own = indentation_of(loop, source);
    return after->kind != NodeKind::block && !(own && indentation_of(*after, source) > own);
}

void check_body(const Site& site, const Review& review) {
    const Node& body = site.node;
    const std::string_view source = review.script.source;
    if (site.parent == nullptr || !BlockSyntax{body}.statements().empty() || source[body.span.begin] != ';') return;
    if (!body.is_last() || site.parent->node.kind == NodeKind::match || needs_no_body(site.parent->node, source))
        return;
    review.warn(warning::empty_body, body.span, "this `;` is the whole body, so what follows is not part of it",
                "remove it, or write `{}` if the body is meant to be empty");
}

}  // namespace

void check_idle_code(const Site& site, const Review& review) {
    switch (site.node.kind) {
        case NodeKind::expression_statement: return check_statement(site, review);
        case NodeKind::assignment: return check_self_assignment(site.node, review);
        case NodeKind::block: return check_body(site, review);
        default: return;
    }
}

}  // namespace bide::tools::analysis
