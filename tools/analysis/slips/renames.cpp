// `wrong-rename`: a `renamed` line that leads nowhere, or that loses a value.
#include <fmt/format.h>

#include <set>
#include <string>

#include "tools/analysis/review.hpp"

namespace bide::tools::analysis {
namespace {

using compiler::RenameStatement;

/// As `renamed` writes them.
std::set<std::string, std::less<>> renamable_names(const vm::Script& script) {
    std::set<std::string, std::less<>> names;
    for (const vm::StoreVariable& variable : script.variables) names.emplace(variable.name->view());
    for (const auto& [name, function] : script.top_level_functions) names.emplace(name->view());
    for (const auto& structure : script.structures) {
        for (const vm::Structure::Member& field : structure->fields)
            names.insert(fmt::format("{}.{}", structure->name->view(), field.name->view()));
    }
    return names;
}

}  // namespace

void check_renames(const Node& file, const Review& review) {
    if (review.script.renames.empty()) return;
    const auto declared = renamable_names(review.script);
    const auto is_in_use = [&](std::string_view name) {
        return name.starts_with('$') ? review.project.ledger.is_set(name.substr(1)) : declared.contains(name);
    };
    std::set<std::string_view> old_names;
    for (const Node& node : file) {
        if (node.kind == NodeKind::rename) old_names.insert(RenameStatement{node}.old_name());
    }
    const Node* previous = nullptr;
    for (const Node& node : file) {
        if (node.kind != NodeKind::rename) continue;
        const std::string_view old_name = RenameStatement{node}.old_name();
        const std::string_view new_name = RenameStatement{node}.new_name();
        const bool undoes = previous != nullptr && RenameStatement{*previous}.old_name() == new_name &&
                            RenameStatement{*previous}.new_name() == old_name;
        const bool leads_on =
            old_names.contains(new_name) || old_names.contains(new_name.substr(0, new_name.find('.')));
        if (undoes && is_in_use(old_name) && is_in_use(new_name)) {
            review.warn(
                warning::wrong_rename, node.span,
                fmt::format("renames apply in turn, so this undoes the one before, and `{}` loses its value", old_name),
                "to swap two names, go through a third");
        } else if (!new_name.starts_with('$') && !leads_on && !declared.contains(new_name)) {
            const std::string nearest = nearest_among(new_name, {declared.begin(), declared.end()});
            review.warn(warning::wrong_rename, node.span,
                        fmt::format("this file has no variable, function, struct or member `{}`", new_name),
                        nearest.empty() ? "put the line in the file that declares it, or remove it" : nearest);
        }
        previous = &node;
    }
}

}  // namespace bide::tools::analysis
