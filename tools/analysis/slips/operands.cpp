// `wrong-operand` and `object-arithmetic`: a value that an operator or a loop has no use for.
#include <fmt/format.h>

#include "tools/analysis/review.hpp"

namespace bide::tools::analysis {
namespace {

constexpr Kinds countable = kinds::number | kinds::object;

/// Tells whether it may fit.
bool expect_operand(const Node& value, Kinds wanted, std::string_view taker, const Review& review) {
    if (!review.is_never(value, wanted)) return true;
    // Nobody means an Object's serial.
    const KnownType meant{(wanted & kinds::number) != 0 ? wanted & ~kinds::object : wanted};
    review.warn(warning::wrong_operand, value.span,
                fmt::format("{} needs {}, but this is {}", taker, meant.text(), review.types.of(value).text()),
                review.conversion_hint(value, meant));
    return false;
}

void check_for_object(const Node& operand, const Review& review) {
    if (!review.types.of(operand).is(kinds::object)) return;
    review.warn(warning::object_arithmetic, operand.span,
                "this is an Object, which counts here only as its serial number", "use one of its properties");
}

/// The operands from `first` on. `joiner` is the operator of an assignment, whose value has none of its own.
void check_run(const Node& first, TokenKind joiner, bool is_order, const Review& review) {
    const Node* text = nullptr;
    const Node* number = nullptr;
    for (const Node* operand = &first; operand != nullptr; operand = operand->next) {
        const TokenKind own = joiner != TokenKind::end ? joiner : (operand == &first ? first.next : operand)->joiner;
        const bool takes_text = is_order || own == TokenKind::plus;
        check_for_object(*operand, review);
        if (own == TokenKind::percent && text_of(*operand)) {
            return review.warn(warning::wrong_operand, operand->span, "`%` does not fill in a String",
                               "put each value in braces, as in \"Gold: {gold}\"");
        }
        if (!expect_operand(*operand, countable | (takes_text ? kinds::string : 0),
                            is_order ? "an order" : "arithmetic", review))
            return;
        if (review.is_never(*operand, countable)) text = operand;
        if (review.is_never(*operand, kinds::string)) number = operand;
        if (text == nullptr || number == nullptr) continue;
        return review.warn(
            warning::wrong_operand, operand->span,
            fmt::format("a String and {} cannot be {}", review.types.of(*number).text(),
                        is_order ? "ordered" : "added"),
            is_order ? "`num` reads a Number from a String" : "put the value in braces, as in \"Gold: {gold}\"");
    }
}

void check_order(const Node& node, const Review& review) {
    if (node.count == 2) return check_run(*node.first, TokenKind::end, true, review);
    review.warn(warning::wrong_operand, node.span, "the first comparison gives a Bool, which has no order",
                "write `a < b && b < c`");
}

void check_rounds(const Node& subject, bool is_range, const Review& review) {
    if (is_range) {
        expect_operand(subject, kinds::number, "a range", review);
        expect_operand(*subject.next, kinds::number, "a range", review);
    } else if (review.types.of(subject).is(kinds::number)) {
        review.warn(warning::wrong_operand, subject.span, "`for` cannot go through a Number",
                    fmt::format("write `0..{}`", review.spelling(subject)));
    } else {
        expect_operand(subject, kinds::list | kinds::map | kinds::string, "`for`", review);
    }
}

void check_index(const Node& node, const Review& review) {
    if (member_name(node)) return;
    if (review.types.of(*node.first).is(kinds::list | kinds::string)) {
        expect_operand(node.child(1), kinds::number, "a position", review);
    } else if (review.types.of(*node.first).is(kinds::object)) {
        expect_operand(node.child(1), kinds::string, "a property's name", review);
    } else {
        expect_operand(*node.first, kinds::list | kinds::map | kinds::string | kinds::object, "`[]`", review);
    }
}

void check_callee(const Node& callee, const Review& review) {
    if (!review.is_never(callee, kinds::function)) return;
    review.warn(warning::wrong_operand, callee.span,
                fmt::format("this is {}, which cannot be called", review.types.of(callee).text()),
                names_variable(callee) ? "leave out the brackets, or rename the variable if it hides a function"
                                       : "leave out the brackets");
}

}  // namespace

void check_operands(const Site& site, const Review& review) {
    const Node& node = site.node;
    switch (node.kind) {
        case NodeKind::negation:
            check_for_object(*node.first, review);
            expect_operand(*node.first, countable, "`-`", review);
            return;
        case NodeKind::arithmetic: return check_run(*node.first, TokenKind::end, false, review);
        case NodeKind::comparison:
            if (!is_equality(node)) check_order(node, review);
            return;
        case NodeKind::assignment:
            if (node.operation != TokenKind::assign && node.operation != TokenKind::coalesce)
                check_run(*node.first, node.operation, false, review);
            return;
        case NodeKind::range_loop: return check_rounds(node.child(1), true, review);
        case NodeKind::each_loop: return check_rounds(node.child(2), false, review);
        case NodeKind::together:
        case NodeKind::race:
            if (node.operation == TokenKind::word_for) check_rounds(*node.first, node.count > 2, review);
            return;
        case NodeKind::index: return check_index(node, review);
        case NodeKind::call: return check_callee(*node.first, review);
        default: return;
    }
}

}  // namespace bide::tools::analysis
