#include "compiler/patch/content.hpp"

#include <algorithm>
#include <map>

#include "base/letter_case.hpp"
#include "vm/hash.hpp"

namespace bide::compiler {

namespace {

// A feature that more things have tells none of them apart, and to follow it would take quadratic time.
constexpr size_t most_holders = 16;

// An id weighs about as much as the words of its line, which may all change.
constexpr uint64_t features_of_an_id = 12;

using FeatureVisitor = std::function<void(uint64_t, uint32_t)>;

void visit_word_pairs(std::string_view text, uint32_t depth, const FeatureVisitor& visit) {
    uint64_t previous = 0;
    uint64_t word = 0;
    const auto end_word = [&] {
        if (word == 0) return;
        visit(vm::combine(previous, word), depth);
        previous = std::exchange(word, 0);
    };
    for (const char byte : text) {
        const auto letter = static_cast<uint8_t>(base::lower_ascii(byte));
        if (letter >= 0x80 || (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) {
            word = word * 257 + letter;
        } else {
            end_word();
        }
    }
    end_word();
    if (previous != 0) visit(vm::combine(previous, 0), depth);
}

// Tells whether it has any text.
bool visit_features(Fingerprints& prints, const Node& node, uint32_t depth, const FeatureVisitor& visit) {
    bool has_text = node.kind == NodeKind::literal && node.holds == Node::Holds::text;
    if (has_text) visit_word_pairs(node.text(), depth, visit);
    if (node.kind == NodeKind::text && !node.details().id.empty()) {
        for (uint64_t share = 0; share < features_of_an_id; ++share)
            visit(vm::combine(vm::hash_text(node.details().id), share), depth);
    }
    const auto visit_whole = [&](const Node& whole) {
        const Fingerprint print = prints.of(whole);
        visit(print.exact, depth);
        if (has_text && !print.changes_state) return;
        visit(~print.exact, depth);
        visit(print.gist + 1, depth);
    };
    uint32_t position = 0;
    for (const Node& child : node) {
        const bool is_own_block = child.kind == NodeKind::block && node.kind != NodeKind::block;
        const bool is_deeper = child.traits().is_statement && !is_own_block;
        if (node.traits().has_arms && IfChain{node}.is_condition(position++)) {
            visit_whole(child);
        } else {
            has_text |= visit_features(prints, child, is_deeper ? depth + 1 : depth, visit);
        }
    }
    if (!node.traits().is_statement) return has_text;
    if (!node.traits().is_compound && !node.traits().is_hoisted) visit_whole(node);
    return false;
}

void add_effects(Fingerprints& prints, const Node& node, vm::Vector<uint64_t>& effects) {
    if (node.traits().is_compound) {
        for (const Node& child : node) add_effects(prints, child, effects);
    } else if (const Fingerprint print = prints.of(node); print.changes_state) {
        effects.insert(effects.end(), {print.exact, print.gist + 1});
    }
}

}  // namespace

void for_each_feature(Fingerprints& prints, const Node& node, const FeatureVisitor& visit) {
    visit_features(prints, node, 0, visit);
}

Content::Content(vm::Memory& memory, Fingerprints& prints, const Node& node) : Content{memory} {
    for_each_feature(prints, node, [this](uint64_t feature, uint32_t /*depth*/) { features.push_back(feature); });
    std::ranges::sort(features);
    features.erase(std::unique(features.begin(), features.end()), features.end());
    add_effects(prints, node, effects);
    std::ranges::sort(effects);
}

size_t Content::effects_shared_with(const Content& other) const {
    vm::Vector<uint64_t> shared{effects.get_allocator()};
    std::ranges::set_intersection(effects, other.effects, std::back_inserter(shared));
    return shared.size();
}

bool Content::acts_like(const Content& other) const {
    return std::min(effects.size(), other.effects.size()) <= 2 * effects_shared_with(other);
}

vm::Vector<Candidate> resemblances(vm::Memory& memory, std::span<const Content> olds, std::span<const Content> news,
                                   double least) {
    using Holder = std::pair<uint64_t, uint32_t>;
    vm::Vector<Holder> holders{&memory};
    for (uint32_t position = 0; position < news.size(); ++position) {
        for (const uint64_t feature : news[position].features) holders.emplace_back(feature, position);
    }
    std::ranges::sort(holders);
    const auto holders_of = [&](uint64_t feature) {
        return std::ranges::equal_range(holders, feature, {}, &Holder::first);
    };
    const auto is_telling = [&](uint64_t feature) { return holders_of(feature).size() <= most_holders; };
    vm::Vector<ptrdiff_t> sizes{&memory};
    for (const Content& each : news) sizes.push_back(std::ranges::count_if(each.features, is_telling));

    vm::Vector<Candidate> candidates{&memory};
    for (uint32_t position = 0; position < olds.size(); ++position) {
        std::pmr::map<uint32_t, uint32_t> shared{&memory};
        ptrdiff_t size = 0;
        for (const uint64_t feature : olds[position].features) {
            const auto found = holders_of(feature);
            if (found.size() > most_holders) continue;
            ++size;
            for (const Holder& holder : found) ++shared[holder.second];
        }
        for (const auto& [other, count] : shared) {
            const double score = 2.0 * count / static_cast<double>(size + sizes[other]);
            if (score >= least) candidates.push_back({position, other, score});
        }
    }
    return candidates;
}

vm::Vector<Candidate> clear_winners(vm::Memory& memory, std::span<const Candidate> candidates, double margin) {
    // The best score and the second best.
    using Scores = vm::HashMap<uint32_t, std::pair<double, double>>;
    Scores olds{&memory};
    Scores news{&memory};
    for (const Candidate& each : candidates) {
        for (auto* scores : {&olds[each.old_position], &news[each.new_position]})
            *scores = {std::max(scores->first, each.score), std::clamp(each.score, scores->second, scores->first)};
    }
    vm::Vector<Candidate> winners{&memory};
    std::ranges::copy_if(candidates, std::back_inserter(winners), [&](const Candidate& each) {
        return each.score > std::max(olds[each.old_position].second, news[each.new_position].second) + margin;
    });
    return winners;
}

}  // namespace bide::compiler
