// Names for the children of each kind of node, as in `Call{node}.callee()`. Only the parser and these know their order.
// node_kind.hpp says which view fits which kind. A child that may be absent is given as a pointer.
#pragma once

#include <array>

#include "compiler/syntax/node.hpp"

namespace bide::compiler {

class View {
public:
    explicit View(const Node& node) : node_{node} {}

protected:
    Node& child(uint32_t position) const { return children()[position]; }
    Node* only_child() const { return children().empty() ? nullptr : &child(0); }
    Nodes children() const { return node_.children(); }
    NodeKind kind() const { return node_.kind; }
    TokenKind operation() const { return node_.operation; }

private:
    const Node& node_;
};

// Siblings taken two at a time. An odd one at the end is left out.
template <class Pair>
struct Pairs {
    Nodes rest;

    uint32_t size() const { return rest.size() / 2; }
    Pairs begin() const { return *this; }
    static Pairs end() { return {{nullptr, 0}}; }
    Pair operator*() const { return {rest[0], rest[1]}; }
    Pairs& operator++() {
        rest = rest.without_first(2);
        return *this;
    }
    bool operator==(const Pairs& other) const { return size() == other.size(); }
};

struct Sequence : View {
    using View::View;
    Nodes items() const { return children(); }
};

struct MapLiteral : View {
    struct Entry {
        Node& key;
        Node& value;
    };

    using View::View;
    Pairs<Entry> entries() const { return {children()}; }
    Nodes keys_and_values() const { return children(); }
};

// A function, a spawn block or a branch. A branch has the parameters that a `for` gives it, and any statement for a
// body.
struct FunctionSyntax : View {
    using View::View;
    Nodes parameters() const { return children().without_last(); }
    Node& body() const { return children().back(); }
    // Whether it is `fn (x) => value`, whose body is a block with only a `return`. Both of those begin at the arrow.
    bool is_short() const {
        const Node& block = body();
        return kind() == NodeKind::function && !block.children().empty() && block.children().front().at == block.at;
    }
};

struct Unary : View {
    using View::View;
    Node& operand() const { return child(0); }
};

// Operators of one precedence make one node, so a long sum does not nest. Each operand but the first has a `joiner`.
struct OperatorRun : View {
    using View::View;
    Nodes operands() const { return children(); }
    bool is_binary() const { return children().size() == 2; }
    // The operands of the first operator.
    Node& left() const { return child(0); }
    Node& right() const { return child(1); }
    Nodes after_left() const { return children().without_first(); }
};

// `item in container`.
struct Membership : View {
    using View::View;
    Node& item() const { return child(0); }
    Node& container() const { return child(1); }
};

struct Patterns : View {
    using View::View;
    // Gives each pattern with the one that ends its range, whose `joiner` is `..`, or else with null.
    template <class Visit>
    void for_each(Visit visit) const {
        for (Nodes rest = children(); !rest.empty();) {
            Node& first = rest.take();
            visit(first, !rest.empty() && rest.front().joiner == TokenKind::dot_dot ? &rest.take() : nullptr);
        }
    }
};

struct Conditional : View {
    using View::View;
    Node& condition() const { return child(0); }
    Node& when_true() const { return child(1); }
    Node& when_false() const { return child(2); }
};

struct Call : View {
    using View::View;
    Node& callee() const { return child(0); }
    Nodes arguments() const { return children().without_first(); }
    Nodes callee_and_arguments() const { return children(); }
    // A line is a call with an implied callee, a speaker and a Text. Its `at` is that of the colon.
    bool is_line() const { return callee().is_implied() && arguments().size() == 2; }
};

// `a.b` or `a[b]`.
struct MemberAccess : View {
    using View::View;
    Node& container() const { return child(0); }
};

struct Indexing : MemberAccess {
    using MemberAccess::MemberAccess;
    Node& key() const { return child(1); }
};

struct SpawnCall : View {
    using View::View;
    Node& call() const { return child(0); }
};

struct ExpressionStatement : View {
    using View::View;
    Node& expression() const { return child(0); }
};

// The node's `operation` is `assign`, `coalesce` or an arithmetic operator. `i++` adds a literal 1.
struct Assignment : View {
    using View::View;
    Node& target() const { return child(0); }
    Node& value() const { return child(1); }
};

// A variable, a constant, a parameter or a field.
struct Declaration : View {
    using View::View;
    // A constant always has one. That of a parameter or a field is its default.
    Node* initialiser() const { return only_child(); }
    bool holds_function() const { return initialiser() != nullptr && initialiser()->kind == NodeKind::function; }
};

struct DeclaredFunction : View {
    using View::View;
    Node& function() const { return child(0); }
};

struct StructSyntax : View {
    using View::View;
    // Each is a `field_declaration`, a `declared_function` or `omitted`. A method's first parameter is `this`, which
    // has an empty span.
    Nodes members() const { return children(); }
};

struct BlockSyntax : View {
    using View::View;
    Nodes statements() const { return children(); }
};

// Visits each `fn` that a block declares, each struct, and each of its methods.
template <class Visit>
void for_each_declared_function(const Node& block, const Visit& visit) {
    for (const Node& node : block) {
        if (node.kind == NodeKind::declared_function || node.kind == NodeKind::structure) visit(node);
        if (node.kind == NodeKind::structure) for_each_declared_function(node, visit);
    }
}

// An `if` with all its `else if`s; or a `match`, whose subject comes first and whose conditions are its Patterns.
struct IfChain : View {
    struct Arm {
        Node& condition;
        Node& body;
    };

    using View::View;
    // Null for an `if`.
    Node* subject() const { return kind() == NodeKind::match ? &child(0) : nullptr; }
    Pairs<Arm> arms() const { return {children().without_first(first_arm())}; }
    bool has_else() const { return (children().size() - first_arm()) % 2 == 1; }
    Node* else_body() const { return has_else() ? &children().back() : nullptr; }
    // Of the child at that position, for walks over all children. A subject counts as one.
    bool is_condition(uint32_t position) const {
        return position < first_arm() || (position % 2 == first_arm() && position + 1 < children().size());
    }

private:
    uint32_t first_arm() const { return kind() == NodeKind::match ? 1 : 0; }
};

struct AnyLoop : View {
    using View::View;
    // What stands between the brackets.
    Nodes header() const { return children().without_last(); }
    Node& body() const { return children().back(); }
};

// A `while`, or a `for` with three parts. A part that is not there is `omitted`.
struct PlainLoop : AnyLoop {
    using AnyLoop::AnyLoop;
    Node& initialiser() const { return child(0); }
    Node& condition() const { return child(1); }
    Node& step() const { return child(2); }
};

struct RangeLoop : AnyLoop {
    using AnyLoop::AnyLoop;
    Node& variable() const { return child(0); }
    Node& from() const { return child(1); }
    Node& to() const { return child(2); }
};

struct EachLoop : AnyLoop {
    using AnyLoop::AnyLoop;
    Node& variable() const { return child(0); }
    Node* second_variable() const { return child(1).kind != NodeKind::omitted ? &child(1) : nullptr; }
    Node& subject() const { return child(2); }
};

struct Choose : View {
    using View::View;
    // Of the function that shows the menu, with a `menu` for its argument. It lies at the keyword.
    Node& call() const { return child(0); }
    // One that did not parse is `omitted`.
    Nodes options() const { return (else_body() != nullptr ? children().without_last() : children()).without_first(); }
    Node* else_body() const { return children().back().kind == NodeKind::block ? &children().back() : nullptr; }
};

struct Option : View {
    using View::View;
    bool is_once() const { return operation() == TokenKind::name; }
    // Its `for`, as a loop whose body is `omitted`. The variables are in scope throughout the option.
    Node* rounds() const { return child(0).kind != NodeKind::omitted ? &child(0) : nullptr; }
    // Those of its `for`. Either may be null.
    std::array<Node*, 2> variables() const {
        if (rounds() == nullptr) return {};
        const bool is_each = rounds()->kind == NodeKind::each_loop;
        return {&rounds()->children().front(), is_each ? EachLoop{*rounds()}.second_variable() : nullptr};
    }
    Node& text() const { return child(1); }
    Node* condition() const { return child(2).kind != NodeKind::omitted ? &child(2) : nullptr; }
    Node& body() const { return child(3); }
};

// `once`, whose second alternative is its `else`; or `sequence`, `cycle` or `shuffle`.
struct Variation : View {
    using View::View;
    // Or empty.
    std::string_view id() const { return child(0).text(); }
    Nodes alternatives() const { return children().without_first(); }
};

// Of an option or a variation. It is empty if there is none.
inline std::string_view id_of_choice(const Node& node) {
    return node.kind == NodeKind::option ? Option{node}.text().details().id : Variation{node}.id();
}

struct Return : View {
    using View::View;
    Node* value() const { return only_child(); }
};

struct Throw : View {
    using View::View;
    Node& value() const { return child(0); }
};

struct TryCatch : View {
    using View::View;
    Node& body() const { return child(0); }
    // Its span begins at `catch`.
    Node& variable() const { return child(1); }
    Node& handler() const { return child(2); }
};

struct Defer : View {
    using View::View;
    Node& body() const { return child(0); }
};

// `together` or `race`, with a block of branches or with `for`.
struct Branching : View {
    using View::View;
    bool has_for() const { return operation() == TokenKind::word_for; }
    // What follows `in`: one subject, or the two ends of a range. Empty with no `for`.
    Nodes subjects() const { return children().first(has_for() ? children().size() - 1 : 0); }
    bool is_range() const { return subjects().size() == 2; }
    // With `for` there is one, which runs for each round. One that did not parse is `omitted`.
    Nodes branches() const { return children().without_first(subjects().size()); }
};

// Each name is written as `$name`, `name` or `Struct.name`.
class RenameStatement {
public:
    explicit RenameStatement(const Node& node) : text_{node.text()} {}

    std::string_view old_name() const { return text_.substr(0, text_.find(' ')); }
    std::string_view new_name() const { return text_.substr(text_.find(' ') + 1); }

private:
    std::string_view text_;
};

struct ImportStatement : View {
    using View::View;
    // A literal.
    Node& script_name() const { return child(0); }
};

}  // namespace bide::compiler
