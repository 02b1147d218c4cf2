#include "tools/analysis/review.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace bide::tools::analysis {
namespace {

constexpr std::size_t longest_spelling = 40;
constexpr std::size_t most_choices_listed = 12;

Site::Use use_of(const Node& child, const Site& parent) {
    using enum Site::Use;
    const bool is_last = child.is_last();
    switch (parent.node.kind) {
        case NodeKind::expression_statement:
        case NodeKind::spawn_call: return dropped;
        case NodeKind::if_chain:
        case NodeKind::loop:
        case NodeKind::logical_not: return tested;
        case NodeKind::logical_and:
        case NodeKind::logical_or: return is_last && parent.use == dropped ? dropped : tested;
        case NodeKind::coalesce:
            return is_last && (parent.use == dropped || parent.use == returned) ? parent.use : kept;
        case NodeKind::conditional: return &child == &Conditional{parent.node}.condition() ? tested : parent.use;
        case NodeKind::optional_chain: return parent.use == dropped || parent.use == returned ? parent.use : kept;
        case NodeKind::option: return &child == compiler::Option{parent.node}.condition() ? tested : kept;
        case NodeKind::goto_call: return dropped;
        case NodeKind::return_value: return returned;
        case NodeKind::assignment: return &child == &Assignment{parent.node}.target() ? assigned_to : kept;
        case NodeKind::call: {
            const Call call{parent.node};
            const bool is_first = !call.arguments().empty() && &child == &call.arguments().front();
            return is_first && built_in_of(call.callee()) == "assert" ? tested : kept;
        }
        default: return kept;
    }
}

void review_site(const Site& site, const Review& review) {
    for (const auto check : {check_arguments, check_conditions, check_equality, check_idle_code, check_members,
                             check_nil_results, check_operands, check_patterns}) {
        check(site, review);
    }

    for (const Node& child : site.node) {
        const bool in_try = (site.in_try && !runs_apart(child)) ||
                            (site.node.kind == NodeKind::try_catch && &child == &TryCatch{site.node}.body());
        review_site({child, &site, use_of(child, site), in_try}, review);
    }
}

}  // namespace

std::string_view Review::spelling(const Node& node) const {
    const auto text = std::string_view(script.source).substr(node.span.begin, node.span.end - node.span.begin);
    return text.size() > longest_spelling || text.find('\n') != std::string_view::npos ? "..." : text;
}

bool Review::is_never(const Node& value, Kinds wanted) const {
    const KnownType type = types.of(value);
    if (type.kinds == kinds::nil) return is_nil_literal(value) && !type.may_be(wanted);
    return !type.may_be(wanted & ~kinds::nil);
}

std::string Review::conversion_hint(const Node& value, const KnownType& wanted) const {
    const KnownType type = types.of(value);
    const std::string_view text = spelling(value);
    if (type.is(kinds::function)) return fmt::format("to call it, write `{}()`", text);
    if (is_logical(value)) return "`&&` and `||` give a Bool; to choose a value, use `??` or `? :`";
    if (type.is(kinds::text) && wanted.may_be(kinds::string))
        return "put the parts in one Text, as in @\"{a} {b}\"; `str` gives its words, but loses the translation";
    if (type.is(kinds::string) && wanted.may_be(kinds::number)) return "give a Number; `num` reads one from a String";
    if (type.is_numeric() && wanted.kinds == kinds::string) return fmt::format("write `str({})`", text);
    if (type.is(kinds::list) && wanted.is(kinds::number)) return fmt::format("for its length, write `len({})`", text);
    if (type.is(kinds::list | kinds::string) && wanted.kinds == kinds::vec)
        return fmt::format("make a Vec with `vec(x, y)`; to count its items, write `len({})`", text);
    if (value.kind == NodeKind::call && wanted.is(kinds::function))
        return fmt::format("to call it later, write `fn () {{ {}; }}`", text);
    return fmt::format("give {}", wanted.text());
}

std::string nearest_among(std::string_view wanted, const std::vector<std::string_view>& choices) {
    compiler::NearestName nearest(wanted);
    for (const std::string_view choice : choices) nearest.offer(choice);
    return nearest.hint();
}

void Review::warn_among(std::string_view name, Span span, std::string message, std::string_view written,
                        const std::vector<std::string_view>& choices) const {
    compiler::NearestName nearest(written);
    for (const std::string_view choice : choices) nearest.offer(choice);
    const auto listed = std::span(choices).first(std::min(choices.size(), most_choices_listed));
    warn(name, span, std::move(message),
         !nearest.best().empty()
             ? nearest.hint()
             : fmt::format("use one of {}{}", fmt::join(listed, ", "), listed.size() < choices.size() ? " ..." : ""));
    warnings.back().meant = nearest.best();
}

void review(const Node& file, const vm::Script& script, const Meanings& meanings, const Surroundings& project,
            std::vector<Finding>& warnings) {
    const Types types(file, project.host, &project.ledger);
    const Review whole{script, meanings, project, types, warnings};
    review_site({file, nullptr, Site::Use::dropped, false}, whole);
    check_renames(file, whole);
    check_texts(file, whole);
}

}  // namespace bide::tools::analysis
