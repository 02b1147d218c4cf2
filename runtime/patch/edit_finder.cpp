#include "runtime/patch/edit_finder.hpp"

namespace bide::runtime {

using compiler::Obstacle;

EditFinder::EditFinder(const compiler::Match& match, const Footholds& footholds)
    : match_{match}, footholds_{footholds} {
    std::unordered_map<const compiler::Node*, const compiler::Node*> matched;
    for (const compiler::Match::Pair& pair : match.pairs) {
        if (pair.new_outline == &match.after) matched.emplace(pair.old_node, pair.new_node);
    }
    for (const compiler::Outline::Statement& each : match.before.statements) {
        const std::pair key{each.function, each.node->span.begin};
        olds_.emplace(key, each.node);
        if (const auto found = matched.find(each.node); found != matched.end()) anchors_.emplace(key, found->second);
    }
    for (const compiler::Outline::Statement& each : match.after.statements)
        news_.emplace(std::pair{each.function, each.node->span.begin}, each.node);
}

Places EditFinder::blame(const compiler::Reason& reason, const Places& places, const vm::Function& function,
                         uint32_t offset) {
    if (reason.edit.old_script != nullptr) return reason.edit;
    if (reason.edit.new_line != 0) {
        const Places edit{places.old_script, places.old_line, reason.edit.new_script, reason.edit.new_line};
        return by_new_line_.try_emplace({edit.new_script, edit.new_line}, edit).first->second;
    }
    const bool has_no_match = reason.obstacle == Obstacle::no_match || reason.obstacle == Obstacle::function_gone;
    return has_no_match ? gap_at(function, offset) : places;
}

// What follows the last matched statement before `offset`, in each version.
Places EditFinder::gap_at(const vm::Function& function, uint32_t offset) const {
    const vm::Script& old_script = match_.before.script;
    const vm::Script& new_script = match_.after.script;
    const auto counterpart = match_.functions.find(&function);
    if (counterpart == match_.functions.end()) {
        // A constructor has no parent.
        if (function.role != vm::Function::Role::top_level) {
            const vm::Function& outer = *footholds_.parents.at(&function).first;
            if (function.name == nullptr || !match_.functions.contains(&outer)) return gap_at(outer, function.offset);
        }
        return {&old_script, old_script.line_of(function.offset), &new_script};
    }
    auto next_old = olds_.lower_bound({&function, 0});
    auto next_new = news_.lower_bound({counterpart->second, 0});
    if (auto anchor = anchors_.upper_bound({&function, offset});
        anchor != anchors_.begin() && (--anchor)->first.first == &function) {
        next_old = olds_.upper_bound(anchor->first);
        next_new = news_.upper_bound({counterpart->second, anchor->second->span.begin});
        // The change is in the header of a statement that matches.
        if (next_old == olds_.end() || next_old->first > std::pair{&function, offset})
            return {&old_script, old_script.line_of(offset), &new_script,
                    new_script.line_of(anchor->second->span.begin)};
    }
    const bool has_old = next_old != olds_.end() && next_old->first <= std::pair{&function, offset};
    const bool has_new = next_new != news_.end() && next_new->first.first == counterpart->second &&
                         !match_.is_unchanged(*next_new->second);
    return {&old_script, old_script.line_of(has_old ? next_old->first.second : offset), &new_script,
            has_new ? new_script.line_of(next_new->first.second) : 0};
}

}  // namespace bide::runtime
