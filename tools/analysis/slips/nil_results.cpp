// `nil-result`: using the result of a call that gives none.
#include <fmt/format.h>

#include "tools/analysis/built_in_types.hpp"
#include "tools/analysis/review.hpp"

namespace bide::tools::analysis {
namespace {

/// `return f();` is a short way to call and leave, but there is no need to leave at a function's last statement.
bool is_final_return(const Site& statement) {
    return statement.node.kind == NodeKind::return_value && statement.node.is_last() &&
           statement.parent->parent != nullptr && statement.parent->parent->node.kind == NodeKind::function &&
           !FunctionSyntax{statement.parent->parent->node}.is_short();
}

}  // namespace

void check_nil_results(const Site& site, const Review& review) {
    const Node& call = site.node;
    if (call.kind != NodeKind::call || site.use == Site::Use::dropped || review.types.of(call).kinds != kinds::nil)
        return;
    const BuiltInType* built_in = built_in_type(Call{call}.callee());
    const bool works_in_place = built_in != nullptr && built_in->work == BuiltInType::Work::changes_first;
    if (site.use == Site::Use::returned && !(works_in_place && is_final_return(*site.parent))) return;
    const Node& parent = site.parent->node;
    // `var migrated = migrate();` is how a patch runs a function once.
    if (parent.kind == NodeKind::variable && parent.symbol->kind == Symbol::Kind::top_level_variable &&
        built_in == nullptr && !review.meanings.variable(*parent.symbol).is_read)
        return;
    const std::string_view taker = parent.kind == NodeKind::call ? built_in_of(Call{parent}.callee()) : "";
    std::string hint = "call it as a statement of its own";
    if (works_in_place) {
        hint = "it changes the List in place; " + hint;
    } else if (taker == "on" || taker == "spawn_for") {
        hint = fmt::format("to call it later, write `fn () {{ {}; }}`", review.spelling(call));
    } else if (taker == "await" || taker == "cancel") {
        hint = "to make it a Process, write `spawn` before it";
    } else if (review.types.function(Call{call}.callee()) != nullptr) {
        hint = "make it `return` a value, or " + hint;
    }
    review.warn(warning::nil_result, call.span,
                fmt::format("`{}` always gives nil", review.spelling(Call{call}.callee())), std::move(hint));
}

}  // namespace bide::tools::analysis
