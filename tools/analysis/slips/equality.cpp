// `never-equal`: `==` or `!=` between values that cannot be the same.
#include <fmt/format.h>

#include "runtime/tooling/text.hpp"
#include "tools/analysis/review.hpp"

namespace bide::tools::analysis {
namespace {

bool is_newly_made(const Node& node) {
    return node.kind == NodeKind::list || node.kind == NodeKind::map || node.kind == NodeKind::function;
}

bool is_new_instance(const Node& node) {
    return node.kind == NodeKind::call && struct_made_by(function_of(Call{node}.callee())) != nullptr;
}

/// The kinds that the value may equal. A gone Object equals nil and 0.
Kinds equal_kinds(const Node& value, const KnownType& type, const Node& other) {
    const vm::Value constant = constant_of(value);
    Kinds all = type.kinds;
    if (is_nil_literal(other) && type.may_be_unset) all |= kinds::nil;
    // That both sides may be nil is no reason to compare them.
    if (!is_nil_literal(value) && !is_nil_literal(other)) all &= ~kinds::nil;
    if (is_nil_literal(value) || (type.may_be(kinds::number) && (!constant.is_number() || constant.as_number() == 0)))
        all |= kinds::object;
    return all;
}

bool check_choices(const Node& comparison, const KnownType& type, const Node& other, const Review& review) {
    const std::optional<std::string_view> text = text_of(other);
    if (!text || !review.check_choice(comparison.span, type, *text)) return false;
    if (Finding& finding = review.warnings.back(); other.kind == NodeKind::literal && !finding.meant.empty())
        finding.fix = compiler::Fix{other.span, tooling::quote(finding.meant)};
    return true;
}

std::string equality_hint(const Node& left, const Node& right, const Review& review) {
    if (left.kind == NodeKind::logical_not) return "`!` applies before `==`; use `!=`";
    if (left.kind == NodeKind::call && built_in_of(Call{left}.callee()) == "index_of")
        return "if it finds none, it gives -1";
    if (review.types.of(right).is(kinds::function)) return review.conversion_hint(right, {});
    const KnownType type = review.types.of(left);
    if (type.is(kinds::function)) return review.conversion_hint(left, {});
    return fmt::format("compare `{}` with {}", review.spelling(left), type.text());
}

}  // namespace

bool Review::check_choice(Span span, const KnownType& type, std::string_view text) const {
    if (type.values == nullptr || std::ranges::count(*type.values, text) > 0) return false;
    std::vector<std::string_view> choices(type.values->begin(), type.values->end());
    if (type.values == &built_in_type_names()) {
        if (project.ledger.has_struct(text)) return false;
        std::ranges::copy(project.ledger.structs(), std::back_inserter(choices));
    }
    warn_among(warning::never_equal, span, fmt::format("this is never {}", tooling::quote(text)), text, choices);
    return true;
}

void check_equality(const Site& site, const Review& review) {
    const Node& node = site.node;
    if (!is_equality(node)) return;
    const Node& left = OperatorRun{node}.left();
    const Node& right = OperatorRun{node}.right();
    for (const Node& later : OperatorRun{node}.after_left().without_first()) {
        if (!review.is_never(later, kinds::boolean)) continue;
        review.warn(warning::never_equal, later.span, "this is compared with the Bool that the comparison before gives",
                    "write `a == b && b == c`");
    }
    if (is_newly_made(left) || is_newly_made(right)) {
        return review.warn(warning::never_equal, node.span,
                           "a List, a Map or a Function equals only itself, and this one is new",
                           "compare what it holds, as in `len(x) == 0`");
    }
    if (is_new_instance(left) || is_new_instance(right)) {
        return review.warn(warning::never_equal, node.span, "an instance equals only itself, and this one is new",
                           "compare their fields");
    }
    const KnownType one = review.types.of(left);
    const KnownType other = review.types.of(right);
    if (check_choices(node, one, right, review) || check_choices(node, other, left, review)) return;
    // A call that gives nil has a warning of its own.
    if ((one.kinds == kinds::nil && !is_nil_literal(left)) || (other.kinds == kinds::nil && !is_nil_literal(right)))
        return;
    // A variable that holds a setting may be made nil by the next edit, and a constant too.
    if ((is_nil_literal(right) && left.kind == NodeKind::name && review.types.value_of(left).kind != NodeKind::call) ||
        (is_nil_literal(left) && right.kind == NodeKind::name && review.types.value_of(right).kind != NodeKind::call))
        return;
    if ((equal_kinds(left, one, right) & other.kinds) != 0 || (equal_kinds(right, other, left) & one.kinds) != 0)
        return;
    review.warn(warning::never_equal, node.span, fmt::format("{} never equals {}", one.text(), other.text()),
                equality_hint(left, right, review));
}

}  // namespace bide::tools::analysis
