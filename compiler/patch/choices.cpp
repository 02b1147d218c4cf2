#include "compiler/patch/choices.hpp"

#include <algorithm>

#include "vm/hash.hpp"

namespace bide::compiler {

namespace {

// Zero is no key.
using ChoiceKey = uint64_t (*)(Fingerprints& prints, const Node& node);

uint64_t key_by_id(Fingerprints& /*prints*/, const Node& node) {
    const std::string_view id = id_of_choice(node);
    return id.empty() ? 0 : vm::hash_text(id);
}

uint64_t key_by_all(Fingerprints& prints, const Node& node) { return prints.of(node).exact; }

uint64_t key_by_wording(Fingerprints& /*prints*/, const Node& option) {
    return option.kind == NodeKind::option ? vm::hash_text(Option{option}.text().details().wording) : 0;
}

uint64_t key_by_arm(Fingerprints& prints, const Node& option) { return prints.of(Option{option}.body()).exact; }

uint64_t key_by_wording_and_arm(Fingerprints& prints, const Node& option) {
    return vm::combine(key_by_wording(prints, option), key_by_arm(prints, option));
}

uint64_t key_by_wording_and_condition(Fingerprints& prints, const Node& option) {
    const Node* condition = Option{option}.condition();
    return vm::combine(key_by_wording(prints, option), condition != nullptr ? prints.of(*condition).exact : 0);
}

// Pairs off two lists of nodes by one key after another.
class ChoicePairing {
public:
    explicit ChoicePairing(Versions versions)
        : olds{&versions.memory}, news{&versions.memory}, positions{&versions.memory}, versions_{versions} {}

    vm::Vector<const Node*> olds;
    vm::Vector<const Node*> news;
    vm::Vector<uint32_t> positions;  // In `news`, for each of `olds`.

    // Takes the free ones whose key is on both sides equally often, in order. If it `must_be_unique`, no other may have
    // it, free or not.
    void take_by(ChoiceKey key, bool must_be_unique) {
        positions.resize(olds.size(), vm::no_index);
        vm::Vector<bool> is_taken(news.size(), false, &versions_.memory);
        for (const uint32_t position : positions) {
            if (position != vm::no_index) is_taken[position] = true;
        }
        using Holders = vm::HashMap<uint64_t, vm::Vector<uint32_t>>;
        Holders old_holders{&versions_.memory};
        Holders new_holders{&versions_.memory};
        for (uint32_t index = 0; index < olds.size(); ++index) {
            if (must_be_unique || positions[index] == vm::no_index)
                old_holders[key(versions_.before, *olds[index])].push_back(index);
        }
        for (uint32_t index = 0; index < news.size(); ++index) {
            if (must_be_unique || !is_taken[index]) new_holders[key(versions_.after, *news[index])].push_back(index);
        }
        old_holders.erase(0);
        for (const auto& [print, from] : old_holders) {
            const vm::Vector<uint32_t>& to = new_holders[print];
            if (from.size() != to.size() || (must_be_unique && from.size() > 1)) continue;
            for (size_t index = 0; index < from.size(); ++index) {
                if (positions[from[index]] == vm::no_index && !is_taken[to[index]]) positions[from[index]] = to[index];
            }
        }
    }

private:
    Versions versions_;
};

bool may_be_remembered(const Node& node) { return node.traits().varies || node.kind == NodeKind::option; }

// The parser bounds how deep syntax nests.
void add_unmatched_choices(const Node& node, const std::pmr::unordered_set<const Node*>& matched,
                           vm::Vector<const Node*>& found) {
    if (may_be_remembered(node) && !matched.contains(&node)) found.push_back(&node);
    for (const Node& child : node) add_unmatched_choices(child, matched, found);
}

}  // namespace

vm::Vector<uint32_t> align_options(Versions versions, const Node& old_choose, const Node& new_choose) {
    ChoicePairing pairing{versions};
    for (const Node& option : Choose{old_choose}.options()) pairing.olds.push_back(&option);
    for (const Node& option : Choose{new_choose}.options()) pairing.news.push_back(&option);
    // Options with one wording are told apart by the rest.
    for (const ChoiceKey key :
         {key_by_id, key_by_all, key_by_wording_and_arm, key_by_wording_and_condition, key_by_wording})
        pairing.take_by(key, false);
    pairing.take_by(key_by_arm, true);
    return std::move(pairing.positions);
}

bool takes_same_items(const Node& old_option, const Node& new_option) {
    const Option before{old_option};
    const Option after{new_option};
    if (after.rounds() == nullptr) return true;
    return before.rounds() != nullptr && before.rounds()->kind == after.rounds()->kind &&
           (before.variables()[1] == nullptr) == (after.variables()[1] == nullptr);
}

// Matching keeps the order of statements, so one that has only changed its place is looked for afterwards.
Successors find_successors(vm::Memory& memory, std::span<const Match* const> matches) {
    Successors successors{&memory};
    std::pmr::unordered_set<const Node*> matched{&memory};
    for (const Match* match : matches) {
        for (const Match::Pair& pair : match->pairs) {
            if (!may_be_remembered(*pair.old_node)) continue;
            successors.emplace(pair.old_node->at, pair);
            matched.insert({pair.old_node, pair.new_node});
        }
    }
    const Match& whole = *matches.front();
    ChoicePairing pairing{{memory, whole.before.fingerprints(), whole.after.fingerprints()}};
    add_unmatched_choices(*whole.before.file, matched, pairing.olds);
    add_unmatched_choices(*whole.after.file, matched, pairing.news);
    pairing.take_by(key_by_all, false);
    pairing.take_by(key_by_wording, true);
    for (size_t index = 0; index < pairing.olds.size(); ++index) {
        if (const uint32_t position = pairing.positions[index]; position != vm::no_index)
            successors.emplace(pairing.olds[index]->at,
                               Match::Pair{pairing.olds[index], pairing.news[position], &whole.after});
    }
    return successors;
}

}  // namespace bide::compiler
