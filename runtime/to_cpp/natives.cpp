#include "runtime/to_cpp/natives.hpp"

namespace bide::to_cpp {

using runtime::BuiltInTrait;

const BuiltInRow* row_of(std::string_view name) {
#define BIDE_ROW(name, entry, trait, parameters, result, ...) {name, BuiltInTrait::trait, result},
#define BIDE_GROUP(title, rows) rows(BIDE_ROW)
    static constexpr BuiltInRow rows[] = {BIDE_BUILT_IN_GROUPS(BIDE_GROUP)};
#undef BIDE_GROUP
#undef BIDE_ROW
    const auto* found = std::ranges::find(rows, name, &BuiltInRow::name);
    return found != std::end(rows) ? found : nullptr;
}

std::string_view built_in_name(const Node& call) {
    return call.native().origin == vm::Native::Origin::built_in ? call.native().name->view() : "";
}

bool is_handed_over(const Node& call) {
    const BuiltInRow* row = row_of(built_in_name(call));
    if (row == nullptr) return false;
    return row->name == "sort" ? call.inputs.size() == 2 : row->trait == BuiltInTrait::calls_back;
}

Passage passage_of_native(const Node& call, const vm::Script& caller) {
    const std::string_view name = built_in_name(call);
    if (name.empty()) {
        const bool is_dialogue = is_one_of(call.native().name->view(), {caller.dialogue.line, caller.dialogue.choose});
        return is_dialogue ? Passage::leaves : Passage::open;
    }
    if (!call.counts_step || name == "random" || name == "pick") return Passage::quiet;
    const BuiltInRow* row = row_of(name);
    if (row == nullptr) return name == "spawn" ? Passage::open : Passage::leaves;
    if (row->trait == BuiltInTrait::locks || is_handed_over(call)) return Passage::leaves;
    // A sandbox's guard asks the frames who has called `data`.
    const bool is_quiet = row->trait == BuiltInTrait::only_gives || row->trait == BuiltInTrait::changes_first;
    return is_quiet && name != "data" ? Passage::quiet : Passage::open;
}

}  // namespace bide::to_cpp
