// `unknown-property` and `read-only`: a member that is not there, or that cannot be changed.
#include <fmt/format.h>

#include "tools/analysis/built_in_types.hpp"
#include "tools/analysis/review.hpp"

namespace bide::tools::analysis {
namespace {

std::string hint_for_plain_value(std::string_view name, const Node& owner, const Review& review) {
    const std::string_view text = review.spelling(owner);
    if (review.types.of(owner).is(kinds::vec))
        return fmt::format("a Vec has only `x`, `y` and `z`; a built-in takes it first, as in `length({})`", text);
    for (const std::string_view size : {"length", "Length", "len", "size", "count", "Count"}) {
        if (name == size) return fmt::format("write `len({})`", text);
    }
    if (review.types.of(owner).is(kinds::function) || is_logical(owner)) return review.conversion_hint(owner, {});
    return fmt::format(
        "only a Map, an instance or an Object has any; a built-in takes its subject first, as in `f({})`", text);
}

void check_property_write(const Node& assignment, const Review& review) {
    const Node& target = Assignment{assignment}.target();
    const auto [property, method] = review.types.member(target);
    if (method != nullptr || review.types.function(target) != nullptr) {
        review.warn(warning::read_only, target.span, fmt::format("`{}` is a method", *member_name(target)),
                    fmt::format("to call it, write `{}(...)`", review.spelling(target)));
    } else if (property != nullptr && !property->accepts) {
        review.warn(warning::read_only, target.span, fmt::format("the property `{}` is read-only", property->name),
                    "keep the value in a variable, or change it through one of the game's natives");
    } else if (property != nullptr &&
               (assignment.operation == TokenKind::assign || assignment.operation == TokenKind::coalesce)) {
        review.check_fit(warning::wrong_argument, fmt::format("the property `{}`", property->name),
                         Assignment{assignment}.value(), *property->accepts);
    }
}

Span span_of_member(const Node& node) {
    return node.kind == NodeKind::field ? node.name_span() : Indexing{node}.key().span;
}

void warn_of_member(const Node& node, std::string message, std::string_view name,
                    const std::vector<std::string_view>& known, const Review& review) {
    review.warn_among(warning::unknown_property, span_of_member(node), std::move(message), name, known);
    Finding& finding = review.warnings.back();
    if (node.kind == NodeKind::field && !finding.meant.empty())
        finding.fix = compiler::Fix{finding.span, finding.meant};
}

void check_field(const vm::Structure& structure, std::string_view name, const Node& node, const Review& review) {
    const StructIndex& index = index_of(structure);
    if (!index.is_whole || index.members.contains(name)) return;
    std::vector<std::string_view> known;
    for (const auto* members : {&structure.fields, &structure.methods}) {
        for (const StructMember& member : *members) known.push_back(member.name->view());
    }
    std::string message = fmt::format("{} has no field `{}`", structure.name->view(), name);
    if (known.empty())
        return review.warn(warning::unknown_property, span_of_member(node), std::move(message),
                           "declare it in the struct");
    warn_of_member(node, std::move(message), name, known, review);
}

void check_name(const Node& node, std::string_view name, const Review& review) {
    const Span span = span_of_member(node);
    const Node& container = MemberAccess{node}.container();
    const KnownType owner = review.types.of(container);
    if (owner.sure_struct() != nullptr) return check_field(*owner.structure, name, node, review);
    const auto message = [&] { return fmt::format("{} has no property `{}`", owner.text(), name); };
    if (owner.may_be(kinds::vec) && (name == "x" || name == "y" || name == "z")) return;
    if (review.is_never(container, kinds::map | kinds::object | kinds::instance)) {
        review.warn(warning::unknown_property, span, message(), hint_for_plain_value(name, container, review));
    } else if (owner.is(kinds::object) && !review.project.host.member(owner.class_name, name)) {
        const std::vector<std::string_view> known = review.project.host.member_names(owner.class_name);
        // A description may leave its classes out.
        if (known.empty() && owner.class_name.empty()) return;
        // With no description of the game, `self` may be of a class that the stage lacks.
        if (owner.class_name.empty() && review.project.is_on_stage && nearest_among(name, known).empty()) return;
        if (known.empty())
            return review.warn(warning::unknown_property, span, message(), "the host binds no member of this class");
        warn_of_member(node, message(), name, known, review);
    }
}

void check_changed(const Node& container, const Review& review) {
    const PropertyDescription* property = review.types.member(container).property;
    if (property != nullptr && (property->type.type == Type::list || property->type.type == Type::map)) {
        return review.warn(warning::read_only, container.span,
                           fmt::format("the property `{}` gives a copy", property->name),
                           "put it in a variable, change that, and assign it to the property");
    }
    const Node& root = root_of(container);
    const vm::Value constant = constant_of(root);
    if (!constant.is<vm::List>() && !constant.is<vm::Map>() && !constant.is<vm::Vec>()) return;
    review.warn(warning::read_only, container.span, fmt::format("`{}` is a constant", review.spelling(root)),
                "change a `copy` of it, or declare it with `var`");
}

}  // namespace

void check_members(const Site& site, const Review& review) {
    const Node& node = site.node;
    if (node.kind == NodeKind::call && !Call{node}.arguments().empty()) {
        const BuiltInType* built_in = built_in_type(Call{node}.callee());
        if (built_in != nullptr && built_in->work == BuiltInType::Work::changes_first)
            check_changed(Call{node}.arguments().front(), review);
    }
    if (!is_member(node)) return;
    const std::optional<std::string_view> name = member_name(node);
    if (name) check_name(node, *name, review);
    if (site.use != Site::Use::assigned_to) return;
    check_property_write(site.parent->node, review);
    if (site.parent->node.operation != TokenKind::coalesce) check_changed(MemberAccess{node}.container(), review);
    const PropertyDescription* holder = review.types.member(MemberAccess{node}.container()).property;
    if (holder != nullptr && holder->type.type == Type::vec && !holder->accepts) {
        review.warn(warning::read_only, node.span, fmt::format("the property `{}` is read-only", holder->name),
                    "put its Vec in a variable, and change that");
    }
    if (!name && review.types.of(MemberAccess{node}.container()).is(kinds::string)) {
        review.warn(warning::read_only, node.span, "a String never changes", "make a new one with `slice` and `+`");
    }
}

}  // namespace bide::tools::analysis
