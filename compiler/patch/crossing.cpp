#include "compiler/patch/crossing.hpp"

#include <algorithm>

namespace bide::compiler {

// A reward may be retuned in the same patch that moves it, so an assignment with no match also goes by its likeness.
Crossings::Crossings(vm::Memory& memory, const Match& match) : arena_{&memory}, strays_{&memory} {
    const Outline& before = match.before;
    const Outline& after = match.after;
    std::pmr::unordered_set<const Node*> matched{&arena_};
    for (const auto& [old_node, new_node, outline] : match.pairs) {
        if (old_node->kind == NodeKind::assignment) matched.insert({old_node, new_node});
    }
    vm::HashMap<uint64_t, Strays> groups{&arena_};
    for (const Outline* outline : {&before, &after}) {
        for (const auto& [node, print, function] : outline->statements) {
            if (match.is_unchanged(*node)) continue;
            const auto add = [&, node = node](uint64_t key) {
                if (outline == &after && !groups.contains(key)) return;
                Strays& strays =
                    groups.try_emplace(key, Strays{vm::Vector<const Node*>{&arena_}, vm::Vector<const Node*>{&arena_}})
                        .first->second;
                (outline == &before ? strays.olds : strays.news).push_back(node);
            };
            add(print.exact);
            if (node->kind == NodeKind::assignment && !matched.contains(node)) add(~print.likeness);
        }
    }
    const auto offset = [](const Node* node) { return node->span.begin; };
    for (auto& [key, strays] : groups) {
        if (strays.news.empty()) continue;
        std::ranges::sort(strays.olds, {}, offset);
        std::ranges::sort(strays.news, {}, offset);
        strays_.push_back(std::move(strays));
    }
    std::ranges::sort(strays_, {}, [](const Strays& strays) { return strays.news.front()->span.begin; });
}

// A statement is either ahead of the frame, in what is left of its function, or it is not. Copies that were only
// added or only removed have not crossed.
const Node* Crossings::at(const Match::Site& site) const {
    const auto ahead = [](const vm::Vector<const Node*>& nodes, const Node& point, uint32_t end) {
        const bool is_block = point.kind == NodeKind::together || point.kind == NodeKind::race;
        const auto offset = [](const Node* node) { return node->span.begin; };
        return std::span{std::ranges::lower_bound(nodes, is_block ? point.span.end : point.at + 1, {}, offset),
                         std::ranges::lower_bound(nodes, end, {}, offset)};
    };
    for (const Strays& strays : strays_) {
        const auto old_ahead = ahead(strays.olds, *site.old_node, site.around->old_end);
        const auto new_ahead = ahead(strays.news, *site.new_node, site.around->new_end);
        const size_t old_behind = strays.olds.size() - old_ahead.size();
        const size_t new_behind = strays.news.size() - new_ahead.size();
        if (new_ahead.size() > old_ahead.size() && new_behind < old_behind) return new_ahead.front();
        if (new_ahead.size() < old_ahead.size() && new_behind > old_behind) return strays.news.front();
        // The frame's own statement has gone elsewhere, and another that is only like it stands in its place.
        const bool is_own = std::ranges::binary_search(strays.olds, site.old_statement->span.begin, {},
                                                       [](const Node* node) { return node->span.begin; });
        if (is_own && !site.old_statement->traits().is_compound) return strays.news.front();
    }
    return nullptr;
}

}  // namespace bide::compiler
