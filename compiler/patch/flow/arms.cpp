#include <algorithm>

#include "compiler/patch/flow/changes.hpp"
#include "compiler/patch/similarity.hpp"
#include "vm/hash.hpp"

// What has become of the arms of an `if`, a `match` or a `?:`, for the values that choose between them.
namespace bide::compiler::flow {

namespace {

// Each arm of a chain, with no condition for the `else`.
struct Arm {
    const Node* condition;
    const Node* body;
};

vm::Vector<Arm> arms_in(vm::Memory& memory, const Node& chain) {
    vm::Vector<Arm> arms{&memory};
    for (const auto [condition, body] : IfChain{chain}.arms()) arms.push_back({&condition, &body});
    arms.push_back({nullptr, IfChain{chain}.else_body()});
    return arms;
}

Nodes statements_in(const Node* body) {
    if (body == nullptr) return {nullptr, 0};
    return body->kind == NodeKind::block ? BlockSyntax{*body}.statements() : Nodes{const_cast<Node*>(body), 1};
}

bool is_only_a_line(const Node& statement) {
    if (statement.kind != NodeKind::expression_statement) return false;
    const Node& expression = ExpressionStatement{statement}.expression();
    if (expression.kind != NodeKind::call) return false;
    for (const Node& argument : Call{expression}.arguments()) {
        if (argument.has_call) return false;
    }
    const vm::Native* native = native_called(expression);
    return native != nullptr && native->is_repeatable;
}

void add_words(const Node& node, vm::Text& words) {
    if (node.kind == NodeKind::literal && node.holds == Node::Holds::text) words.append(node.text()).push_back(' ');
    for (const Node& child : node) add_words(child, words);
}

}  // namespace

// A fingerprint of all that it does but say lines and pause. Zero if that is nothing.
uint64_t Changes::effects_of(Side body) {
    const Node& node = body.node;
    if (is_only_a_line(node) || node.traits().is_hoisted) return 0;
    if (!node.traits().is_compound) return body.print();
    if (const auto known = effects_.find(&node); known != effects_.end()) return known->second;
    uint64_t effects = 0;
    uint64_t header = 0;
    for (const Node& child : node) {
        const uint64_t inner = effects_of(body.at(child));
        uint64_t& sum = child.traits().is_statement || child.has_call ? effects : header;
        if (inner != 0) sum = sum == 0 ? inner : vm::combine(sum, inner);
    }
    return effects_[&node] = effects == 0 || header == 0 ? effects : vm::combine(effects, header);
}

bool Changes::is_same_arm(const Node& old_body, const Node& new_body) {
    const auto [place, is_new] = same_arms_.try_emplace({&old_body, &new_body});
    if (!is_new) return place->second;
    const auto old_effects = effects_.find(&old_body);
    const auto new_effects = effects_.find(&new_body);
    if (old_effects == effects_.end() || new_effects == effects_.end() || old_effects->second != new_effects->second)
        return false;
    vm::Text old_words{&machine_.memory};
    vm::Text new_words{&machine_.memory};
    add_words(old_body, old_words);
    add_words(new_body, new_words);
    return place->second = similarity(old_words, new_words) >= least_similarity;
}

size_t Changes::count_in_arms(Outline& outline, uint64_t print) {
    const auto [counts, is_new] = in_arms_.try_emplace(&outline);
    for (const Outline::Statement& each : is_new ? outline.statements : std::span<const Outline::Statement>{}) {
        if (!each.node->traits().has_arms) continue;
        for (const Arm& arm : arms_in(machine_.memory, *each.node)) {
            for (const Node& statement : statements_in(arm.body))
                ++counts->second[outline.fingerprint(statement).exact];
        }
    }
    return counts->second[print];
}

// An arm is paired by its condition here, whatever frames make of it: the question is where one value leads.
void Changes::if_chain(Side before, Side after) {
    if (const Node* subject = IfChain{before.node}.subject())
        expression(before.at(*subject), after.at(*IfChain{after.node}.subject()));
    const auto olds = arms_in(machine_.memory, before.node);
    const auto news = arms_in(machine_.memory, after.node);
    const auto items_of = [this](Side side, const vm::Vector<Arm>& arms) {
        vm::Vector<Item> items{&machine_.memory};
        for (const Arm& arm : std::span{arms}.first(arms.size() - 1))
            items.push_back({side.at(*arm.condition).print(), {}});
        return items;
    };
    auto matches = match_items(machine_.memory, items_of(before, olds), items_of(after, news));
    matches.push_back(static_cast<uint32_t>(news.size() - 1));
    const auto effects = [this](Side side, const Arm& arm) {
        return arm.body != nullptr ? effects_[arm.body] = effects_of(side.at(*arm.body)) : 0;
    };

    // The one new arm that has each statement, or no_index where several do.
    vm::HashMap<uint64_t, uint32_t> homes{&machine_.memory};
    for (uint32_t index = 0; index < news.size(); ++index) {
        effects(after, news[index]);
        for (const Node& statement : statements_in(news[index].body)) {
            const auto [place, is_new] = homes.emplace(after.at(statement).print(), index);
            if (place->second != index) place->second = vm::no_index;
        }
    }
    Doubts refused = 0;
    vm::Vector<bool> is_matched(news.size(), false, &machine_.memory);
    for (size_t index = 0; index < olds.size(); ++index) {
        const Arm& arm = olds[index];
        const uint32_t match = matches[index];
        const uint64_t old_effects = effects(before, arm);
        for (const Node& statement : statements_in(arm.body)) {
            const uint64_t print = before.at(statement).print();
            const auto home = homes.find(print);
            const bool is_in_another_arm =
                home != homes.end() ? home->second != vm::no_index && home->second != match
                                    : count_in_arms(after.outline, print) >= count_in_arms(before.outline, print);
            if (is_in_another_arm) refused |= doubt::when_recoded;
        }
        if (match == vm::no_index) {
            replaced_.insert(arm.condition);
            refused |= doubt::when_recoded;
            continue;
        }
        is_matched[match] = true;
        if (arm.condition != nullptr) expression(before.at(*arm.condition), after.at(*news[match].condition));
        const Node* body = news[match].body;
        const bool is_same =
            arm.body == nullptr || body == nullptr
                ? old_effects == effects(after, news[match])
                : before.at(*arm.body).print() == after.at(*body).print() || is_same_arm(*arm.body, *body);
        if (!is_same) refused |= doubt::when_redone;
    }
    for (size_t index = 0; index < news.size(); ++index) {
        if (!is_matched[index]) replaced_.insert(news[index].condition);
    }
    refusals_[&before.node] |= refused;
    refusals_[&after.node] |= refused;
}

void Changes::conditional(Side before, Side after) {
    const uint64_t old_true = before.at(Conditional{before.node}.when_true()).print();
    const uint64_t old_false = before.at(Conditional{before.node}.when_false()).print();
    const uint64_t new_true = after.at(Conditional{after.node}.when_true()).print();
    const uint64_t new_false = after.at(Conditional{after.node}.when_false()).print();
    if (old_true == new_true && old_false == new_false) return;
    // The parser bounds how long a chain of them is.
    const auto is_later_arm = [](Side chain, uint64_t print) {
        const Node* rest = &Conditional{chain.node}.when_false();
        for (; rest->kind == NodeKind::conditional; rest = &Conditional{*rest}.when_false()) {
            if (chain.at(*rest).print() == print || chain.at(Conditional{*rest}.when_true()).print() == print)
                return true;
        }
        return chain.at(*rest).print() == print;
    };
    Doubts refused = is_later_arm(after, old_true) || is_later_arm(before, new_true) ? doubt::when_recoded : 0;
    for (const auto arm : {&Conditional::when_true, &Conditional::when_false}) {
        const Node& old_arm = (Conditional{before.node}.*arm)();
        const Node& new_arm = (Conditional{after.node}.*arm)();
        const vm::Text old_text = fixed_text(machine_.memory, old_arm);
        const bool is_reworded =
            !old_text.empty() && similarity(old_text, fixed_text(machine_.memory, new_arm)) >= least_similarity;
        if (!is_reworded && before.at(old_arm).print() != after.at(new_arm).print()) refused |= doubt::when_redone;
    }
    refusals_[&before.node] |= refused;
    refusals_[&after.node] |= refused;
}

}  // namespace bide::compiler::flow
