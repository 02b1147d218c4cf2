// `logical-value` and `constant-condition`: a truth taken for a value, and a value taken for a truth.
#include <fmt/format.h>

#include "tools/analysis/hazards.hpp"
#include "tools/analysis/review.hpp"

namespace bide::tools::analysis {
namespace {

/// Whether a Number after `state == IDLE ||`, or after `state != IDLE &&`, is meant as one more to compare with.
bool is_alternative(const Node& operand, const Node& comparison, const Node& logical) {
    const Node& compared = OperatorRun{comparison}.right();
    return names(operand, Symbol::Kind::constant) && constant_of(operand).is_number() &&
           names(compared, Symbol::Kind::constant) && constant_of(compared).is_number() &&
           (compared.joiner == TokenKind::equal) == (logical.kind == NodeKind::logical_or);
}

void check_truth(const Node& value, const Review& review) {
    const KnownType type = review.types.of(value);
    if (!type.is_true() || type.may_be_unset) return;
    const std::string_view text = review.spelling(value);
    if (type.is(kinds::instance) || type.is(kinds::group)) {
        return review.warn(
            warning::constant_condition, value.span, fmt::format("this is {}, which is always true", type.text()),
            type.is(kinds::group) ? "keep what you want to know of it in a variable" : "test one of its fields");
    }
    review.warn(warning::constant_condition, value.span, fmt::format("this is {}, which is always true", type.text()),
                type.is(kinds::function)  ? fmt::format("to call it, write `{}()`", text)
                : type.is(kinds::vec)     ? fmt::format("even a zero one is; write `length({}) > 0`", text)
                : type.is(kinds::process) ? fmt::format("write `alive({})`", text)
                                          : fmt::format("even an empty one is; write `len({}) > 0`", text));
}

/// `x != 1 || x != 2`, and `x == 1 && x == 2`.
void check_opposites(const Node& logical, const Node& one, const Node& other, const Review& review) {
    const bool is_or = logical.kind == NodeKind::logical_or;
    for (const Node* side : {&one, &other}) {
        if (!is_equality(*side) || !OperatorRun{*side}.is_binary() ||
            (OperatorRun{*side}.right().joiner == TokenKind::not_equal) != is_or)
            return;
        if (!constant_of(OperatorRun{*side}.right()).is_number() && !text_of(OperatorRun{*side}.right())) return;
    }
    const Node& first = OperatorRun{one}.right();
    const Node& second = OperatorRun{other}.right();
    const bool are_same = text_of(first) ? text_of(first) == text_of(second)
                                         : constant_of(first).as_number() == constant_of(second).as_number();
    if (are_same || !is_same_place(OperatorRun{one}.left(), OperatorRun{other}.left())) return;
    review.warn(warning::constant_condition, {one.span.begin, other.span.end},
                fmt::format("nothing equals both, so this is always {}", is_or), is_or ? "write `&&`" : "write `||`");
}

void check_logical_operands(const Node& logical, bool is_last_tested, const Review& review) {
    const Node* comparison = nullptr;
    for (const Node& operand : logical) {
        if (operand.is_last() && !is_last_tested) return;
        if (!operand.is_last()) check_opposites(logical, operand, *operand.next_sibling(), review);
        if (operand.kind == NodeKind::comparison) comparison = &operand;
        const bool is_number = operand.kind == NodeKind::literal && held_by(operand).is_number();
        const bool is_bare_value =
            comparison != nullptr && ((operand.kind == NodeKind::literal && !held_by(operand).is_bool()) ||
                                      text_of(operand) || is_alternative(operand, *comparison, logical));
        if (is_bare_value) {
            const Node& compared = OperatorRun{*comparison}.right();
            const std::string_view source = review.script.source;
            const bool is_long = compared.joiner != TokenKind::less && compared.joiner != TokenKind::more;
            review.warn(warning::constant_condition, operand.span,
                        "this is tested by itself, not compared, so it is the same each time",
                        fmt::format("write `{} {} {}`", review.spelling(OperatorRun{*comparison}.left()),
                                    source.substr(compared.joiner_at, is_long ? 2 : 1), review.spelling(operand)));
        } else if (is_number && &operand != &OperatorRun{logical}.left()) {
            review.warn(warning::constant_condition, operand.span, "this Number is the same each time it is tested",
                        "compare something with it");
        } else {
            check_truth(operand, review);
        }
    }
}

/// Whether it is `x == 1 || 2`, where a Bool is meant, and not `x == 1 && "one"`.
bool lists_alternatives(const Node& logical) {
    const Node& first = OperatorRun{logical}.left();
    return is_equality(first) &&
           (OperatorRun{first}.right().joiner == TokenKind::equal) == (logical.kind == NodeKind::logical_or);
}

}  // namespace

void check_conditions(const Site& site, const Review& review) {
    const Node& node = site.node;
    if (!is_logical(node)) {
        const bool is_test = site.use == Site::Use::tested && node.traits().is_expression;
        // The sides of a `? :` are tested in its place.
        if (is_test && !is_logical(site.parent->node) && node.kind != NodeKind::conditional) check_truth(node, review);
        return;
    }
    // `a && b || c` is one slip.
    const Node& parent = site.parent->node;
    if (is_logical(parent) && review.types.is_meant_as_value(parent) && review.types.is_meant_as_value(node) &&
        !lists_alternatives(node))
        return;
    const bool is_shown = has_words(parent.kind);
    const bool is_value = (site.use == Site::Use::kept || site.use == Site::Use::returned) &&
                          !lists_alternatives(node) &&
                          (review.types.is_meant_as_value(node) ||
                           (is_shown && review.is_never(OperatorRun{node}.operands().back(), kinds::boolean)));
    if (!is_value) return check_logical_operands(node, site.use != Site::Use::dropped, review);
    const bool is_or = node.kind == NodeKind::logical_or;
    review.warn(warning::logical_value, node.span,
                fmt::format("`{}` gives a Bool, never one of its operands", is_or ? "||" : "&&"),
                is_or && OperatorRun{node}.left().kind != NodeKind::logical_and
                    ? "for a value in the place of nil, use `??`"
                    : "to choose a value, write `condition ? a : b`");
}

}  // namespace bide::tools::analysis
