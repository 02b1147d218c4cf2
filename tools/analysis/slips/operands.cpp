// `wrong-operand` and `object-arithmetic`: a value that an operator or a loop has no use for.
#include <fmt/format.h>

#include "tools/analysis/review.hpp"

namespace bide::tools::analysis {
namespace {

constexpr Kinds countable = kinds::number | kinds::object;

/// Tells whether it may fit.
bool expect_operand(const Node& value, Kinds wanted, std::string_view taker, const Review& review) {
    if (!review.is_never(value, wanted)) return true;
    // Nobody means an Object's serial, nor a Vec where they have written something else.
    const KnownType meant{wanted & ~kinds::vec & ~((wanted & kinds::number) != 0 ? kinds::object : 0)};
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

/// `joiner` is the operator of an assignment, whose value has none of its own.
void check_run(Nodes operands, TokenKind joiner, bool is_order, const Review& review) {
    const Node* text = nullptr;
    const Node* number = nullptr;
    KnownType so_far;
    for (const Node& operand : operands) {
        const TokenKind own =
            joiner != TokenKind::end ? joiner : (&operand == &operands.front() ? operands[1] : operand).joiner;
        const bool takes_text = is_order || own == TokenKind::plus;
        check_for_object(operand, review);
        if (own == TokenKind::percent && text_of(operand)) {
            return review.warn(warning::wrong_operand, operand.span, "`%` does not fill in a String",
                               "put each value in braces, as in \"Gold: {gold}\"");
        }
        const Kinds vec = is_order || own == TokenKind::percent ? 0 : kinds::vec;
        if (!expect_operand(operand, countable | vec | (takes_text ? kinds::string : 0),
                            is_order ? "an order" : "arithmetic", review))
            return;
        const KnownType type = review.types.of(operand);
        const Kinds result =
            &operand == &operands.front() ? type.kinds : kinds_of_result(so_far.kinds, own, type.kinds);
        if (result == 0 && (so_far.is(kinds::vec) || type.is(kinds::vec)) && !so_far.is(kinds::string) &&
            !type.is(kinds::string) && so_far.kinds != kinds::nil && type.kinds != kinds::nil) {
            return review.warn(warning::wrong_operand, operand.span,
                               fmt::format("this operator does not take {} and {}", so_far.text(), type.text()),
                               "add a Vec to a Vec, and multiply or divide one by a Number");
        }
        so_far = {result != 0 ? result : kinds::any};
        if (review.is_never(operand, countable | vec)) text = &operand;
        if (review.is_never(operand, kinds::string)) number = &operand;
        if (text == nullptr || number == nullptr) continue;
        return review.warn(
            warning::wrong_operand, operand.span,
            fmt::format("a String and {} cannot be {}", review.types.of(*number).text(),
                        is_order ? "ordered" : "added"),
            is_order ? "`num` reads a Number from a String" : "put the value in braces, as in \"Gold: {gold}\"");
    }
}

void check_order(const Node& node, const Review& review) {
    if (OperatorRun{node}.is_binary()) return check_run(OperatorRun{node}.operands(), TokenKind::end, true, review);
    review.warn(warning::wrong_operand, node.span, "the first comparison gives a Bool, which has no order",
                "write `a < b && b < c`");
}

void check_range(const Node& from, const Node& to, const Review& review) {
    expect_operand(from, kinds::number, "a range", review);
    expect_operand(to, kinds::number, "a range", review);
}

void check_rounds(const Node& subject, const Review& review) {
    if (review.types.of(subject).is_numeric()) {
        review.warn(warning::wrong_operand, subject.span, "`for` cannot go through a Number",
                    fmt::format("write `0..{}`", review.spelling(subject)));
    } else {
        expect_operand(subject, kinds::list | kinds::map | kinds::string, "`for`", review);
    }
}

void check_index(const Node& node, const Review& review) {
    if (member_name(node)) return;
    if (review.types.of(Indexing{node}.container()).is(kinds::list | kinds::string)) {
        expect_operand(Indexing{node}.key(), kinds::number, "a position", review);
    } else if (review.types.of(Indexing{node}.container()).may_be(kinds::instance)) {
        if (review.types.of(Indexing{node}.container()).is(kinds::instance))
            expect_operand(Indexing{node}.key(), kinds::string, "a field's name", review);
    } else if (review.types.of(Indexing{node}.container()).is(kinds::object)) {
        expect_operand(Indexing{node}.key(), kinds::string, "a property's name", review);
    } else {
        const Kinds vec = review.is_never(Indexing{node}.key(), kinds::string) ? 0 : kinds::vec;
        expect_operand(Indexing{node}.container(), kinds::list | kinds::map | kinds::string | kinds::object | vec,
                       "`[]`", review);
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
            check_for_object(Unary{node}.operand(), review);
            expect_operand(Unary{node}.operand(), countable | kinds::vec, "`-`", review);
            return;
        case NodeKind::arithmetic: return check_run(OperatorRun{node}.operands(), TokenKind::end, false, review);
        case NodeKind::comparison:
            if (!is_equality(node)) check_order(node, review);
            return;
        case NodeKind::assignment:
            if (node.operation != TokenKind::assign && node.operation != TokenKind::coalesce)
                check_run(node.children(), node.operation, false, review);
            return;
        case NodeKind::range_loop: return check_range(RangeLoop{node}.from(), RangeLoop{node}.to(), review);
        case NodeKind::each_loop: return check_rounds(EachLoop{node}.subject(), review);
        case NodeKind::together:
        case NodeKind::race:
            if (const Branching parts{node}; parts.is_range()) {
                check_range(parts.subjects().front(), parts.subjects().back(), review);
            } else if (parts.has_for()) {
                check_rounds(parts.subjects().front(), review);
            }
            return;
        case NodeKind::membership:
            expect_operand(Membership{node}.container(), kinds::list | kinds::map | kinds::string, "`in`", review);
            if (review.types.of(Membership{node}.container()).is(kinds::string))
                expect_operand(Membership{node}.item(), kinds::string, "`in` a String", review);
            return;
        case NodeKind::index: return check_index(node, review);
        case NodeKind::call: return check_callee(Call{node}.callee(), review);
        default: return;
    }
}

}  // namespace bide::tools::analysis
