#include "compiler/resolve/declared_renames.hpp"

#include <fmt/format.h>

#include <unordered_set>

namespace bide::compiler {

namespace {

// Every old version of every script keeps a list of them, also in saves.
constexpr size_t most_renames = 1000;

vm::Name name_spelt(Unit& unit, std::string_view spelling) {
    vm::Strings& strings = unit.machine.strings;
    if (spelling.starts_with('$')) return vm::Name::global(strings.pin(full_name_of_global(unit, spelling.substr(1))));
    const size_t dot = spelling.find('.');
    if (dot == std::string_view::npos) return vm::Name::top_level(unit.script.lineage, strings.pin(spelling));
    return {vm::Name::Sort::member, unit.script.lineage, strings.pin(spelling.substr(0, dot)),
            strings.pin(spelling.substr(dot + 1))};
}

}  // namespace

void declare_renames(Unit& unit) {
    std::pmr::unordered_set<std::string_view> old_names{&unit.machine.memory};
    for (const Node& node : *unit.tree.file) {
        if (node.kind == NodeKind::rename) old_names.insert(RenameStatement{node}.old_name());
    }
    for (const Node& node : *unit.tree.file) {
        if (node.kind != NodeKind::rename) continue;
        if (unit.script.renames.size() == most_renames) {
            return unit.tree.diagnostics.error(code::too_many_renames, node.span,
                                               fmt::format("a file has at most {} renames", most_renames),
                                               "remove those that no player's save still needs");
        }
        vm::Name from = name_spelt(unit, RenameStatement{node}.old_name());
        const vm::Name to = name_spelt(unit, RenameStatement{node}.new_name());
        if (from.owner != to.owner && !old_names.contains(from.owner->view())) {
            unit.tree.diagnostics.error(code::invalid_rename, node.span, "a member cannot go to another struct",
                                        fmt::format("if the struct has a new name, add `renamed {} to {};`",
                                                    from.owner->view(), to.owner->view()));
        }
        from.owner = to.owner;
        unit.script.renames.push_back({from, to.text});
    }
}

}  // namespace bide::compiler
