#pragma once

#include <map>
#include <unordered_set>

#include "compiler/patch/alignment.hpp"
#include "compiler/patch/outline.hpp"
#include "compiler/script_index.hpp"

namespace bide::compiler {

// Which parts of an old version of a script are which parts of a new one.
class Match {
public:
    // What surrounds a pair of matched statements.
    struct Around {
        uint32_t old_end;  // Of the function.
        uint32_t new_end;
        const Around* outer_loop = nullptr;
        const Node* new_loop = nullptr;  // The innermost.
    };

    // A resume point that both versions have.
    struct Site {
        const Node* old_node;  // The call, the loop, or the `together` or `race`.
        const Node* new_node;
        const Node* old_statement;
        const Node* new_statement;
        const Node* old_root;  // The statement, or the part of its header, that holds the call.
        const Node* new_root;
        const Around* around;
    };

    // Two statements or functions that match. The new one may be in another file.
    struct Pair {
        const Node* old_node;
        const Node* new_node;
        Outline* new_outline;
    };

    // Two `choose` statements that match.
    struct Menu {
        uint32_t old_offset;
        vm::Vector<uint32_t> positions;  // Where each old option has gone, or vm::no_index.
        bool keeps_order;                // Each option is where it was, and none is new.
    };

    // `followed` are functions that go by another name or are in another file. Those that are in `new_version` match.
    // If that is another script, nothing else does.
    Match(vm::Memory& memory, Outline& old_version, Outline& new_version, std::span<const Pair> followed = {});

    bool is_whole() const { return before.script.lineage == after.script.lineage; }

    Outline& before;
    Outline& after;
    vm::HashMap<uint64_t, Site> sites;  // By `key_of` the old point.
    vm::HashMap<const vm::Function*, vm::Function*> functions;
    vm::Vector<Pair> pairs;
    // From new to old: the offsets of loops and defers.
    vm::HashMap<uint32_t, uint32_t> statements;
    vm::HashMap<uint32_t, Menu> menus;  // By the new offset.

    // The offset of the old block that declared what is this variable in the new version, or vm::no_index.
    uint32_t old_block_of(const vm::Live& variable) const;
    bool is_unchanged(const Node& statement) const { return unchanged_.contains(&statement); }

    // Visits the corresponding parts of two alike expressions or simple statements, but not what is inside a closure.
    template <class Visit>
    static void in_parallel(const Node& old_node, const Node& new_node, Visit& visit) {
        visit(old_node, new_node);
        if (old_node.kind != new_node.kind || old_node.traits().is_closure || is_literal(old_node)) {
            return;
        }
        const auto has_more = [&](Nodes& parts) {
            while (!parts.empty() && has_words(old_node.kind) && parts.front().kind == NodeKind::literal) parts.take();
            return !parts.empty();
        };
        Nodes olds = old_node.children();
        Nodes news = new_node.children();
        while (has_more(olds) && has_more(news)) in_parallel(olds.take(), news.take(), visit);
    }

private:
    void function(const Node& old_node, const Node& new_node);
    void body(const Node& old_node, const Node& new_node, const Around& around);
    void named_functions(const Node& old_block, const Node& new_block);
    void statement(const Node& old_node, const Node& new_node, const Around& around);
    void expression(const Node& old_root, const Node& new_root, const Site& holder);
    void if_chain(const Site& holder);
    void loop(const Site& holder);
    void branches(const Site& holder);
    void choose(const Site& holder);
    void option(const Site& holder);
    Versions versions() { return {memory_, before.fingerprints(), after.fingerprints()}; }

    vm::Memory& memory_;
    std::pmr::monotonic_buffer_resource arena_;
    std::pmr::deque<Around> arounds_;
    std::pmr::unordered_set<const Node*> unchanged_;
    // From new to old: the offsets of declaring blocks, and by name those of variables that were wrapped or unwrapped.
    vm::HashMap<uint32_t, uint32_t> blocks_;
    std::pmr::map<std::pair<uint32_t, const vm::String*>, uint32_t> rewrapped_;
};

}  // namespace bide::compiler
