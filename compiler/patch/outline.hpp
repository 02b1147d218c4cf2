#pragma once

#include <map>
#include <span>
#include <unordered_set>

#include "compiler/patch/fingerprint.hpp"
#include "compiler/recorded_surroundings.hpp"
#include "compiler/resolve/unit.hpp"

namespace bide::compiler {

// The resolved syntax of a compiled script, with what matching needs to know of it. The tree is parsed again, as
// keeping every script's would cost memory that only patches need. Its names are the newest that the script's aliases
// know.
class Outline {
public:
    struct Statement {
        Node* node;
        Fingerprint print;
        const vm::Function* function;
    };

    // A mention of a variable.
    struct Use {
        uint32_t offset;
        bool is_write;
        bool is_in_place;  // False in a closure or a defer block, which may run at any time.
        const Node* statement;
    };

    Outline(vm::Machine& machine, vm::Script& compiled);

    vm::Script& script;
    Node* file = nullptr;
    // At every depth, but for the hoisted ones.
    vm::Vector<Statement> statements;

    Unit& unit() { return unit_; }
    // Of a statement, or of an expression.
    Fingerprint fingerprint(const Node& node) { return prints_.of(node); }
    Fingerprints& fingerprints() { return prints_; }
    std::span<const Use> uses_of(const Symbol& variable) const;
    // `block` is as in vm::Live.
    const Symbol& local(const vm::String* name, uint32_t block) const { return *locals_.at({name, block}); }
    std::span<const Symbol* const> top_level_variables() const { return top_level_variables_; }
    // Whether the statement gives the variable its first value whenever its block runs: a loop or a `catch` does not
    // say what that is, and an assignment inside an `if` may not happen.
    bool is_unconditional(const Node& statement, const Symbol& variable) const {
        return variable.kind == Symbol::Kind::local
                   ? empty_statements_.contains(&statement) || !statement.children().empty()
                   : top_level_.contains(&statement);
    }
    // Of any but a constructor.
    const Node& top_level_function(const vm::Function& function) const { return *functions_.at(&function); }
    // So that a call of a renamed function is unchanged.
    void use_names(const NewNames& names);
    uint32_t line_of(uint32_t offset) const { return script.line_of(offset); }

private:
    struct Place {
        const FunctionScope* scope;
        bool in_defer;
        const Node* statement;
    };

    // What the tree keeps alive. It hangs from the script's own roots for as long as the outline lasts.
    class Roots {
    public:
        Roots(vm::Heap& heap, vm::List& owner);
        Roots(const Roots&) = delete;
        Roots& operator=(const Roots&) = delete;
        ~Roots();

        vm::List* const list;

    private:
        vm::Heap& heap_;
        vm::List& owner_;
    };

    void survey(Node& node, Place place, bool is_statement);
    void note_variable(const Node& node, Place place);

    Roots roots_;
    RecordedSurroundings surroundings_;
    Request request_;
    vm::Script scratch_;
    Unit unit_;
    Fingerprints prints_;
    vm::HashMap<const Symbol*, vm::Vector<Use>> uses_;
    std::pmr::map<std::pair<const vm::String*, uint32_t>, const Symbol*> locals_;
    vm::Vector<const Symbol*> top_level_variables_;
    std::pmr::unordered_set<const Node*> top_level_;
    std::pmr::unordered_set<const Node*> empty_statements_;  // Such as `var x;`.
    vm::HashMap<const vm::Function*, const Node*> functions_;
};

// The name that a statement gives a value to, and that value. Either may be null.
inline std::pair<vm::String*, const Node*> definition_in(const Node& statement) {
    if (statement.kind == NodeKind::variable) return {string_of(statement), Declaration{statement}.initialiser()};
    const bool is_plain = statement.kind == NodeKind::assignment && statement.operation == TokenKind::assign;
    if (!is_plain || Assignment{statement}.target().kind != NodeKind::name) return {};
    return {string_of(Assignment{statement}.target()), &Assignment{statement}.value()};
}

}  // namespace bide::compiler
