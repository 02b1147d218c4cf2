#pragma once

#include <unordered_set>

#include "compiler/patch/flow/graph.hpp"
#include "compiler/patch/items.hpp"
#include "compiler/patch/match.hpp"

namespace bide::compiler::flow {

// What patches did to each expression, told of the nodes of both versions.
class Changes {
public:
    explicit Changes(vm::Machine& machine);

    void compare(std::span<const Match* const> matches);
    // For a script that is the same in both versions, and so has no match.
    void add_unchanged(const Outline& outline);

    // Whether the other version has nothing that stands for it. A statement inside another answers for itself.
    bool is_replaced(const Node& node) const;
    // Those that its own change casts on its value.
    Doubts doubts_of(const Node& expression) const { return look_up(doubts_, &expression); }
    // The constant that it names, or the part of one that it was compared as.
    std::optional<vm::Value> constant_in(const Node& expression) const;
    // For an `if` or a `?:`, what its conditions refuse for what has become of its arms.
    Doubts refused_by(const Node& choice) const { return look_up(refusals_, &choice); }
    // Whether two bodies change the same things, and say much the same.
    bool is_same_arm(const Node& old_body, const Node& new_body);
    // Of a List or a Map in a constant.
    Doubts doubts_of(vm::Value constant) const {
        const auto found = constant.is_cell() ? tables_.find(constant.as_cell()) : tables_.end();
        return found != tables_.end() ? found->second : 0;
    }
    // What an old one has been compared with, or null.
    const vm::Cell* heir_of(const vm::Cell& table) const {
        const auto found = heirs_.find(&table);
        return found != heirs_.end() ? found->second : nullptr;
    }

private:
    using NodeDoubts = vm::HashMap<const Node*, Doubts>;

    // One side of a comparison.
    struct Side {
        Outline& outline;
        const Node& node;

        Side at(const Node& other) const { return {outline, other}; }
        uint64_t print() const { return outline.fingerprint(node).exact; }
    };

    static Doubts look_up(const NodeDoubts& table, const Node* node) {
        const auto found = table.find(node);
        return found != table.end() ? found->second : 0;
    }
    void suspect(Side before, Side after, Doubts doubts);
    void replace(Side before, Side after) { replaced_.insert({&before.node, &after.node}); }

    // changes.cpp
    // Makes way for another old version of what an earlier turn has compared.
    void unpair(std::span<const Match* const> turn);
    void add(const Match& match);
    void defaults(const Match& match);
    // Pairs the statements that have gone elsewhere unchanged, as into a new function.
    void add_strays(const Match& match);
    void statement(Side before, Side after);
    void in_turn(Side before, Side after, Nodes olds, Nodes news);
    void expression(Side before, Side after);
    void call(Side before, Side after);
    void construction(Side before, Side after);
    void list(Side before, Side after);
    void map(Side before, Side after);
    void interpolation(Side before, Side after);
    Doubts between(vm::Value old_value, vm::Value new_value);
    void find_swapped_names(const Match& match);
    void find_renamed_tables(const Match& match);

    // arms.cpp
    void if_chain(Side before, Side after);
    void conditional(Side before, Side after);
    uint64_t effects_of(Side body);
    // How many statements with that fingerprint stand directly in an arm, of any `if` or `match`.
    size_t count_in_arms(Outline& outline, uint64_t print);

    vm::Machine& machine_;
    ConstantItems constants_;
    std::pmr::unordered_set<const Node*> paired_;
    std::pmr::unordered_set<const Node*> replaced_;
    vm::HashMap<const Node*, vm::Value> constant_values_;
    NodeDoubts doubts_;
    NodeDoubts refusals_;
    vm::HashMap<const vm::Function*, const vm::Function*> functions_;
    std::pmr::map<std::pair<const vm::Cell*, const vm::Cell*>, Doubts> compared_;
    vm::HashMap<const vm::Cell*, Doubts> tables_;
    vm::HashMap<const vm::Cell*, const vm::Cell*> heirs_{&machine_.memory};
    vm::HashMap<const Node*, uint64_t> effects_;
    std::pmr::map<std::pair<const Node*, const Node*>, bool> same_arms_;
    vm::HashMap<const Outline*, vm::HashMap<uint64_t, size_t>> in_arms_{&machine_.memory};
};

// The native or built-in that a call names, or null.
inline const vm::Native* native_called(const Node& call) {
    const Node& callee = Call{call}.callee();
    const bool is_native = callee.kind == NodeKind::name && callee.symbol->kind == Symbol::Kind::native;
    return is_native ? callee.symbol->value.as<vm::Native>() : nullptr;
}

// The text of a literal, or all the fixed text of an interpolation.
vm::Text fixed_text(vm::Memory& memory, const Node& node);

}  // namespace bide::compiler::flow
