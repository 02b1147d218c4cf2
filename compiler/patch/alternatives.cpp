// Aligns the arms of an `if` and the branches of a block. Their order says little, so they go by content first.
#include <algorithm>

#include "compiler/patch/gap.hpp"

namespace bide::compiler {

namespace {

constexpr double least_shared_by_alternatives = 0.45;
// It only breaks a tie.
constexpr double same_label_weight = 0.01;
constexpr uint64_t else_label = 1;

// The arms or the branches of one version. An entry's `kin` is its label: an arm's condition, or all of a branch.
struct Alternatives {
    Alternatives(vm::Memory& memory, Fingerprints& of_version) : prints{of_version}, entries{&memory} {}

    void add(const Node& node, uint64_t label) {
        entries.push_back({&node, prints.of(node)});
        entries.back().print.kin = label;
    }

    Fingerprints& prints;
    vm::Vector<Gap::Entry> entries;
};

Alternatives arms_of(vm::Memory& memory, Fingerprints& prints, const Node& chain) {
    Alternatives arms{memory, prints};
    for (const auto [condition, body] : IfChain{chain}.arms()) arms.add(body, prints.of(condition).exact);
    if (const Node* body = IfChain{chain}.else_body()) arms.add(*body, else_label);
    return arms;
}

class AlternativeAligner {
public:
    AlternativeAligner(vm::Memory& memory, Alternatives olds, Alternatives news)
        : memory_{memory}, olds_{std::move(olds)}, news_{std::move(news)}, aligned_{&memory} {}

    vm::Vector<Aligned> run() {
        const Gap whole{olds_.entries, news_.entries};
        const bool are_single = whole.olds.size() == 1 && whole.news.size() == 1;
        if (!are_single && !whole.is_equal_by(&Fingerprint::exact)) {
            const vm::Vector<Candidate> by_label = whole.pairs_by(memory_, &Fingerprint::kin);
            take_by_content(by_label);
            for (const Candidate& each : by_label) take(each);
        }
        // What is left goes in order, if none was added or removed but an `else`.
        for (Alternatives* side : {&olds_, &news_})
            std::erase_if(side->entries, [](const Gap::Entry& each) { return each.is_barred; });
        if (olds_.entries.size() != news_.entries.size()) {
            for (Alternatives* side : {&olds_, &news_})
                std::erase_if(side->entries, [](const Gap::Entry& each) { return each.print.kin == else_label; });
        }
        if (olds_.entries.size() == news_.entries.size() && !has_contradiction_) {
            for (uint32_t position = 0; position < olds_.entries.size(); ++position) take({position, position, 1});
        }
        return std::move(aligned_);
    }

private:
    // An entry that is taken is barred from other pairs.
    void take(const Candidate& pair) {
        Gap::Entry& old_entry = olds_.entries[pair.old_position];
        Gap::Entry& new_entry = news_.entries[pair.new_position];
        if (old_entry.is_barred || new_entry.is_barred) return;
        aligned_.push_back({old_entry.node, new_entry.node});
        old_entry.is_barred = new_entry.is_barred = true;
    }

    // Words alone never take a frame away from the arm that has its condition: what the arms do must agree with them.
    void take_by_content(std::span<const Candidate> by_label) {
        const auto contents_of = [this](const Alternatives& side) {
            vm::Vector<Content> contents{&memory_};
            for (const Gap::Entry& each : side.entries) contents.emplace_back(memory_, side.prints, *each.node);
            return contents;
        };
        const auto olds = contents_of(olds_);
        const auto news = contents_of(news_);
        vm::Vector<uint32_t> namesakes(olds.size(), vm::no_index, &memory_);
        for (const Candidate& each : by_label) namesakes[each.old_position] = each.new_position;
        auto candidates = resemblances(memory_, olds, news, least_shared_by_alternatives);
        for (Candidate& each : candidates)
            each.score += namesakes[each.old_position] == each.new_position ? same_label_weight : 0;
        for (const Candidate& each : clear_winners(memory_, candidates, same_label_weight / 2)) {
            const Content& content = olds[each.old_position];
            const uint32_t namesake = namesakes[each.old_position];
            const Content& other = news[each.new_position];
            if (namesake == vm::no_index || namesake == each.new_position) {
                if (namesake == each.new_position || content.acts_like(other)) take(each);
            } else if (content.effects_shared_with(news[namesake]) > content.effects_shared_with(other)) {
                continue;
            } else if (content.acts_like(other) && content.effects.size() == other.effects.size()) {
                take(each);
            } else {
                has_contradiction_ = olds_.entries[each.old_position].is_barred = true;
            }
        }
    }

    vm::Memory& memory_;
    Alternatives olds_;
    Alternatives news_;
    vm::Vector<Aligned> aligned_;
    bool has_contradiction_ = false;
};

}  // namespace

vm::Vector<Aligned> align_arms(Versions versions, const Node& old_chain, const Node& new_chain) {
    return AlternativeAligner{versions.memory, arms_of(versions.memory, versions.before, old_chain),
                              arms_of(versions.memory, versions.after, new_chain)}
        .run();
}

vm::Vector<Aligned> align_conditions(Versions versions, const Node& old_chain, const Node& new_chain) {
    const auto conditions_of = [&](Fingerprints& prints, const Node& chain) {
        vm::Vector<Gap::Entry> entries{&versions.memory};
        for (const auto [condition, body] : IfChain{chain}.arms()) {
            if (condition.has_call) entries.push_back({&condition, prints.of(condition)});
        }
        return entries;
    };
    auto olds = conditions_of(versions.before, old_chain);
    auto news = conditions_of(versions.after, new_chain);
    const auto equals = Gap{olds, news}.pairs_by(versions.memory, &Fingerprint::exact);
    const auto keeps_place = [](const Candidate& each) { return each.old_position == each.new_position; };
    vm::Vector<Aligned> aligned{&versions.memory};
    if (olds.size() == news.size() && std::ranges::all_of(equals, keeps_place)) {
        for (size_t index = 0; index < olds.size(); ++index) aligned.push_back({olds[index].node, news[index].node});
    } else if (const auto chain = best_chain(versions.memory, {equals, &versions.memory});
               chain.size() == equals.size()) {
        // None has crossed another, whose call would then be made twice or never.
        for (const Candidate& link : chain)
            aligned.push_back({olds[link.old_position].node, news[link.new_position].node});
    }
    return aligned;
}

vm::Vector<Aligned> align_variations(Versions versions, const Node& old_node, const Node& new_node) {
    const auto alternatives_of = [&](Fingerprints& prints, const Node& node) {
        Alternatives all{versions.memory, prints};
        for (const Node& each : Variation{node}.alternatives())
            all.add(each, node.kind == NodeKind::once ? all.entries.size() : prints.of(each).exact);
        return all;
    };
    return AlternativeAligner{versions.memory, alternatives_of(versions.before, old_node),
                              alternatives_of(versions.after, new_node)}
        .run();
}

vm::Vector<Aligned> align_branches(Versions versions, const Node& old_block, const Node& new_block) {
    const auto branches_of = [&](Fingerprints& prints, const Node& block) {
        Alternatives branches{versions.memory, prints};
        for (const Node& branch : Branching{block}.branches()) branches.add(branch, prints.of(branch).exact);
        return branches;
    };
    return AlternativeAligner{versions.memory, branches_of(versions.before, old_block),
                              branches_of(versions.after, new_block)}
        .run();
}

}  // namespace bide::compiler
