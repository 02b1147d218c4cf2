#include "compiler/patch/gap.hpp"

#include <algorithm>
#include <map>

#include "compiler/patch/similarity.hpp"

namespace bide::compiler {

namespace {

constexpr size_t shortest_telling_text = 12;
// How far from its old place, counted from either end of a gap, a line is looked for. What is found splits the gap, and
// the parts are searched again.
constexpr size_t search_reach = 24;
constexpr double least_resemblance = 0.4;
// A rival that scores within this of the best leaves a doubt.
constexpr double doubt_margin = 0.1;

// An equal line outweighs a reworded one, and that a pause. What changes state or holds statements outweighs them all.
constexpr double pause_weight = 0.5;
constexpr double rewording_weight = 0.9;
constexpr double same_speaker_weight = 0.05;
constexpr double same_id_weight = 1.01;
constexpr double statement_weight = 3;

template <class Visit>
void for_each_text(const Node& node, Visit& visit) {
    if (node.kind == NodeKind::literal && node.holds == Node::Holds::text) visit(node.text());
    for (const Node& child : node) for_each_text(child, visit);
}

void add_lines(const Gap& gap, vm::Memory& memory, vm::Vector<Candidate>& candidates) {
    const auto texts_of = [&](std::span<const Gap::Entry> entries) {
        vm::Vector<vm::Text> texts{&memory};
        for (const Gap::Entry& each : entries)
            texts.push_back(each.is_line() ? words_of(memory, *each.node) : vm::Text{&memory});
        return texts;
    };
    const auto old_texts = texts_of(gap.olds);
    const auto new_texts = texts_of(gap.news);
    const auto score_of = [&](size_t old_position, size_t new_position) -> double {
        const Fingerprint& old_print = gap.olds[old_position].print;
        const Fingerprint& new_print = gap.news[new_position].print;
        const vm::Text& text = old_texts[old_position];
        if (old_print.exact == new_print.exact) return text.empty() ? pause_weight : 1;
        if (old_print.kin != new_print.kin || text.empty() || new_texts[new_position].empty()) return 0;
        const double score = similarity(text, new_texts[new_position]);
        if (score < least_similarity) return 0;
        return rewording_weight * score + (old_print.likeness == new_print.likeness ? same_speaker_weight : 0);
    };
    // A whole conversation that is only touched up needs no search.
    bool is_in_place = gap.olds.size() > search_reach && gap.is_equal_by(&Fingerprint::likeness);
    for (size_t position = 0; is_in_place && position < gap.olds.size(); ++position)
        is_in_place = old_texts[position].empty() || score_of(position, position) >= rewording_weight * 0.9;
    const size_t reach = is_in_place ? 1 : search_reach;

    for (uint32_t position = 0; position < gap.olds.size(); ++position) {
        if (!gap.olds[position].is_line()) continue;
        const size_t from_the_end = gap.news.size() - std::min(gap.news.size(), gap.olds.size() - position);
        size_t other = 0;
        for (const size_t centre :
             {std::min<size_t>(position, from_the_end), std::max<size_t>(position, from_the_end)}) {
            other = std::max(other, centre - std::min(centre, reach));
            for (; other <= centre + reach && other < gap.news.size(); ++other) {
                if (const double score = score_of(position, other); score > 0)
                    candidates.push_back({position, static_cast<uint32_t>(other), score});
            }
        }
    }
}

void add_compounds(const Gap& gap, Versions versions, vm::Vector<Candidate>& candidates) {
    const auto is_compound = [](const Gap::Entry& entry) { return entry.node->traits().is_compound; };
    if (std::ranges::none_of(gap.olds, is_compound) || std::ranges::none_of(gap.news, is_compound)) return;
    const auto contents_of = [&](std::span<const Gap::Entry> entries, Fingerprints& prints) {
        vm::Vector<Content> contents{&versions.memory};
        for (const Gap::Entry& each : entries)
            contents.push_back(is_compound(each) ? Content{versions.memory, prints, *each.node}
                                                 : Content{versions.memory});
        return contents;
    };
    const auto olds = contents_of(gap.olds, versions.before);
    const auto news = contents_of(gap.news, versions.after);
    auto found = resemblances(versions.memory, olds, news, least_resemblance);
    std::erase_if(found, [&](const Candidate& each) {
        return gap.olds[each.old_position].print.kin != gap.news[each.new_position].print.kin ||
               !olds[each.old_position].acts_like(news[each.new_position]);
    });
    for (const Candidate& each : clear_winners(versions.memory, found, doubt_margin))
        candidates.push_back({each.old_position, each.new_position, statement_weight * each.score});
}

// One side of a gap, as `settle_doubts` sees it.
struct GapSide {
    GapSide(std::span<Gap::Entry> all, uint32_t Candidate::* of, std::pmr::memory_resource* memory)
        : entries{all}, position{of}, changes_before(1, 0, memory) {
        for (const Gap::Entry& each : all)
            changes_before.push_back(changes_before.back() + (each.print.changes_state ? 1 : 0));
    }

    // The unmatched entries before the link at `index` start here, and those after it end there.
    uint32_t start(std::span<const Candidate> chain, size_t index) const {
        return index > 0 ? chain[index - 1].*position + 1 : 0;
    }
    uint32_t end(std::span<const Candidate> chain, size_t index) const {
        return index + 1 < chain.size() ? chain[index + 1].*position : static_cast<uint32_t>(entries.size());
    }
    int changes_between(uint32_t first, uint32_t last) const { return changes_before[last] - changes_before[first]; }

    std::span<Gap::Entry> entries;
    uint32_t Candidate::* position;
    vm::Vector<int> changes_before;
};

}  // namespace

vm::Text words_of(vm::Memory& memory, const Node& statement) {
    vm::Text words{&memory};
    auto add = [&](std::string_view text) { words.append(words.empty() ? "" : " ").append(text); };
    for_each_text(statement, add);
    return words;
}

bool is_stock(const Gap::Entry& entry) {
    if (!entry.is_line() || !id_of_line(*entry.node).empty()) return false;
    size_t size = 0;
    auto add = [&](std::string_view text) { size += text.size(); };
    for_each_text(*entry.node, add);
    return size < shortest_telling_text;
}

bool Gap::is_equal_by(Key key) const {
    const auto key_of = [key](const Entry& entry) { return entry.print.*key; };
    return std::ranges::equal(olds, news, {}, key_of, key_of);
}

vm::Vector<Candidate> Gap::pairs_by(vm::Memory& memory, Key key, size_t most) const {
    using Keyed = std::pair<uint64_t, uint32_t>;
    const auto sorted = [&](std::span<const Entry> entries) {
        vm::Vector<Keyed> keyed{&memory};
        for (uint32_t position = 0; position < entries.size(); ++position)
            keyed.emplace_back(entries[position].print.*key, position);
        std::ranges::sort(keyed);
        return keyed;
    };
    const auto old_keys = sorted(olds);
    const auto new_keys = sorted(news);
    vm::Vector<Candidate> pairs{&memory};
    auto other = new_keys.begin();
    for (auto first = old_keys.begin(); first != old_keys.end();) {
        const uint64_t wanted = first->first;
        const auto is_past = [wanted](const Keyed& each) { return each.first > wanted; };
        const auto last = std::find_if(first, old_keys.end(), is_past);
        other = std::find_if(other, new_keys.end(), [wanted](const Keyed& each) { return each.first >= wanted; });
        const auto count = std::find_if(other, new_keys.end(), is_past) - other;
        if (count == last - first && static_cast<size_t>(count) <= most) {
            for (; first != last; ++first, ++other) pairs.push_back({first->second, other->second, 1});
        }
        first = last;
    }
    return pairs;
}

vm::Vector<Candidate> Gap::pairs_by_id(vm::Memory& memory) const {
    vm::HashMap<std::string_view, uint32_t> positions{&memory};
    for (uint32_t position = 0; position < news.size(); ++position) {
        if (const std::string_view id = id_of_line(*news[position].node); !id.empty()) positions.emplace(id, position);
    }
    vm::Vector<Candidate> pairs{&memory};
    for (uint32_t position = 0; position < olds.size(); ++position) {
        const auto found = positions.find(id_of_line(*olds[position].node));
        if (found != positions.end() && olds[position].print.kin == news[found->second].print.kin)
            pairs.push_back({position, found->second, same_id_weight});
    }
    return pairs;
}

vm::Vector<Candidate> Gap::candidates_by_content(Versions versions) const {
    // What is more than a line has a clear place only if none of its copies was added or removed.
    vm::Vector<Candidate> candidates = pairs_by(versions.memory, &Fingerprint::exact);
    for (Candidate& each : candidates) each.score = olds[each.old_position].is_line() ? pause_weight : statement_weight;
    add_lines(*this, versions.memory, candidates);
    add_compounds(*this, versions, candidates);
    return candidates;
}

void Gap::settle_doubts(vm::Vector<Candidate>& chain, std::span<const Candidate> rivals) const {
    std::pmr::memory_resource* memory = chain.get_allocator().resource();
    const GapSide before{olds, &Candidate::old_position, memory};
    const GapSide after{news, &Candidate::new_position, memory};
    const auto is_exact = [this](const Candidate& pair) {
        return olds[pair.old_position].print.exact == news[pair.new_position].print.exact;
    };
    const auto bar = [this](const Candidate& pair) {
        olds[pair.old_position].is_barred = news[pair.new_position].is_barred = true;
    };
    for (const Candidate& rival : rivals) {
        for (const auto& [same, other] : {std::pair{&before, &after}, {&after, &before}}) {
            const auto link = std::ranges::lower_bound(chain, rival.*same->position, {}, same->position);
            if (link == chain.end() || (*link).*same->position != rival.*same->position) continue;
            const auto index = static_cast<size_t>(link - chain.begin());
            const uint32_t chosen = (*link).*other->position;
            const uint32_t offered = rival.*other->position;
            const bool is_free = other->start(chain, index) <= offered && offered < other->end(chain, index);
            if (!is_free || !olds[rival.old_position].is_line() || (is_exact(*link) && !is_exact(rival))) continue;
            // An earlier new line, or a later old one, leaves more to be said.
            const bool repeats = other == &after ? offered < chosen : offered > chosen;
            if (other->changes_between(std::min(chosen, offered), std::max(chosen, offered)) > 0) {
                bar(*link);
            } else if (repeats && rival.score >= link->score - doubt_margin) {
                (*link).*other->position = offered;
            }
        }
    }
    // A change of state that is lost on one side of a guess and gained on the other may be one that was rewritten.
    for (size_t index = 0; index < chain.size(); ++index) {
        const Candidate& link = chain[index];
        if (is_exact(link) || olds[link.old_position].node->traits().is_compound) continue;
        const int gained_behind = after.changes_between(after.start(chain, index), link.new_position) -
                                  before.changes_between(before.start(chain, index), link.old_position);
        const int gained_ahead = after.changes_between(link.new_position + 1, after.end(chain, index)) -
                                 before.changes_between(link.old_position + 1, before.end(chain, index));
        if ((gained_behind < 0 && gained_ahead > 0) || (gained_behind > 0 && gained_ahead < 0)) bar(link);
    }
    std::erase_if(chain, [this](const Candidate& link) {
        return olds[link.old_position].is_barred || news[link.new_position].is_barred;
    });
}

vm::Vector<Candidate> best_chain(vm::Memory& memory, vm::Vector<Candidate> candidates) {
    // In this order no two of one old entry can follow each other.
    std::ranges::sort(candidates, [](const Candidate& left, const Candidate& right) {
        return std::pair{left.old_position, right.new_position} < std::pair{right.old_position, left.new_position};
    });
    struct End {
        double total;
        uint32_t index;
    };
    // The best chain that ends at each new position, where it beats all that end sooner.
    std::pmr::map<uint32_t, End> ends{&memory};
    vm::Vector<uint32_t> earlier{&memory};
    for (uint32_t index = 0; index < candidates.size(); ++index) {
        auto next = ends.lower_bound(candidates[index].new_position);
        const End last = next == ends.begin() ? End{0, vm::no_index} : std::prev(next)->second;
        const End end{last.total + candidates[index].score, index};
        earlier.push_back(last.index);
        while (next != ends.end() && next->second.total <= end.total) next = ends.erase(next);
        ends.emplace(candidates[index].new_position, end);
    }
    vm::Vector<Candidate> chain{&memory};
    for (uint32_t index = ends.empty() ? vm::no_index : ends.rbegin()->second.index; index != vm::no_index;
         index = earlier[index]) {
        chain.push_back(candidates[index]);
    }
    std::ranges::reverse(chain);
    return chain;
}

}  // namespace bide::compiler
