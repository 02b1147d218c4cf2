#include "compiler/syntax/parser.hpp"

#include <fmt/format.h>

#include <utility>

namespace bide::compiler {

using enum TokenKind;

namespace {

struct Level {
    int precedence;
    NodeKind kind;

    bool operator==(const Level&) const = default;
};

constexpr Level level_of(TokenKind kind) {
    switch (kind) {
        case or_or: return {1, NodeKind::logical_or};
        case and_and: return {2, NodeKind::logical_and};
        case equal:
        case not_equal: return {3, NodeKind::comparison};
        case less:
        case at_most:
        case more:
        case at_least: return {4, NodeKind::comparison};
        case word_in: return {4, NodeKind::membership};
        case coalesce: return {5, NodeKind::coalesce};
        case plus:
        case minus: return {6, NodeKind::arithmetic};
        case star:
        case slash:
        case percent: return {7, NodeKind::arithmetic};
        default: return {0, NodeKind::omitted};
    }
}

}  // namespace

Node& Parser::expression() {
    Node& test = binary(1);
    if (!at(question)) return test;
    Builder node{*this, NodeKind::conditional, test.span.begin, here()};
    const Nesting nesting{*this};
    take();
    node.add(test).add(expression());
    expect(colon, {"`:`"});
    return node.add(expression()).finish();
}

Node& Parser::binary(int precedence) {
    Node* left = &unary();
    for (Level level = level_of(peek().kind); level.precedence >= precedence; level = level_of(peek().kind)) {
        Builder run{*this, level.kind, left->span.begin, here()};
        run.add(*left);
        do {
            const Token& joiner = take();
            Node& right = binary(level.precedence + 1);
            right.joiner = joiner.kind;
            right.joiner_at = joiner.span.begin;
            run.add(right);
        } while (level.kind != NodeKind::membership && level_of(peek().kind) == level);
        left = &run.finish();
    }
    return *left;
}

Node& Parser::unary() {
    if (at(word_spawn)) return spawn();
    if (!at(minus) && !at(bang)) return postfix();
    Builder node{*this, at(minus) ? NodeKind::negation : NodeKind::logical_not};
    const Nesting nesting{*this};
    if (take().kind == minus && at(number)) {
        node->kind = NodeKind::literal;
        node->hold_number(-take().number);
        return node.finish();
    }
    return node.add(unary()).finish();
}

Node& Parser::spawn() {
    Builder node{*this, NodeKind::spawn_block};
    take();
    node->has_call = true;
    if (at(open_curly)) return node.add(block()).finish();
    bool is_optional = false;
    Node& call = chain(is_optional);
    if (call.kind != NodeKind::call)
        fail(code::invalid_spawn, call.span, "`spawn` needs a call or a block",
             "write `spawn f(x)` or `spawn { ... }`");
    node->kind = NodeKind::spawn_call;
    return end_chain(node.add(call).finish(), is_optional);
}

Node& Parser::postfix() {
    bool is_optional = false;
    Node& node = chain(is_optional);
    return end_chain(node, is_optional);
}

Node& Parser::chain(bool& is_optional) {
    Node* left = &primary();
    while (at(open_round) || at(open_square) || at(dot) || (at_pair(question, dot) && peek(2).kind != number)) {
        if (at(question)) {
            Builder guard{*this, NodeKind::nil_guard, left->span.begin, take().span.begin};
            left = &guard.add(*left).finish();
            is_optional = true;
        }
        Builder node{*this, NodeKind::field, left->span.begin, here()};
        node.add(*left);
        if (accept(open_round)) {
            node->kind = NodeKind::call;
            node->has_call = true;
            separated(close_round, {"`,` or `)`"}, [&] { node.add(argument()); });
        } else if (accept(open_square)) {
            const Nesting nesting{*this};
            node->kind = NodeKind::index;
            node.add(expression());
            expect(close_square, {"`]`"});
        } else {
            take();
            node->at = here();
            node->hold_text(any_word({"a name after `.`", Wanted::Sort::phrase}));
        }
        left = &node.finish();
    }
    return *left;
}

std::string_view Parser::any_word(Wanted wanted) {
    if (!at(name) && !is_reserved(peek().kind)) fail_expecting(wanted);
    return text_of(take());
}

Node& Parser::leaf(NodeKind kind) {
    Builder node{*this, kind};
    take();
    return node.finish();
}

Node& Parser::literal(Node::Holds holds) {
    Node& node = leaf(NodeKind::literal);
    node.holds = holds;
    return node;
}

Node& Parser::number_literal(double value) {
    Node& node = leaf(NodeKind::literal);
    node.hold_number(value);
    return node;
}

Node& Parser::text_leaf(NodeKind kind) {
    const std::string_view held = peek().text();
    Node& node = leaf(kind);
    node.hold_text(held);
    return node;
}

Node& Parser::primary() {
    switch (peek().kind) {
        case number: return number_literal(peek().number);
        case TokenKind::string: return at_marked_string() ? text() : text_leaf(NodeKind::literal);
        case word_nil: return literal(Node::Holds::nil);
        case word_true: return literal(Node::Holds::truth);
        case word_false: return literal(Node::Holds::falsehood);
        case name: return named(NodeKind::name, here());
        case global: return text_leaf(NodeKind::global);
        case string_head: return at_marked_string() ? text() : interpolation();
        case at_sign: return text();
        case open_curly: return map();
        case word_fn: return function(false);
        case open_square: {
            Builder list{*this, NodeKind::list};
            take();
            separated(close_square, {"`,` or `]`"}, [&] { list.add(expression()); });
            return list.finish();
        }
        case open_round: {
            const Nesting nesting{*this};
            const uint32_t begin = take().span.begin;
            Node& inner = expression();
            inner.span = {begin, expect(close_round, {"`)`"}).span.end};
            return inner;
        }
        default: fail_expecting({"a value", Wanted::Sort::phrase});
    }
}

Node& Parser::interpolation() {
    Builder node{*this, NodeKind::interpolation};
    const Nesting nesting{*this};
    for (;;) {
        const bool is_last = at(string_tail);
        Node& piece = text_leaf(NodeKind::literal);
        if (!piece.text().empty()) node.add(piece);
        if (is_last) return node.finish();
        node.add(expression());
        if (at(comma) && (text_of(peek(1)) == "plural" || text_of(peek(1)) == "select")) {
            fail(code::invalid_arms, peek(1).span, fmt::format("only a Text can have a `{}`", text_of(peek(1))),
                 "write `@` before the string");
        }
        if (!at(string_middle) && !at(string_tail)) fail_expecting({"`}` in this string"});
    }
}

Node& Parser::map() {
    Builder node{*this, NodeKind::map};
    take();
    separated(close_curly, {"`,` or `}`"}, [&] {
        if (accept(open_square)) {
            node.add(expression());
            expect(close_square, {"`]`"});
        } else if (at_quote()) {
            node.add(primary());
        } else {
            Builder key{*this, NodeKind::literal};
            key->hold_text(any_word({"a key (a word, a string or [a value])", Wanted::Sort::phrase}));
            node.add(key.finish());
        }
        expect(colon, {"`:`"});
        node.add(expression());
    });
    return node.finish();
}

Node& Parser::function(bool has_name, bool is_method) {
    Builder node{*this, NodeKind::function};
    take();
    if (has_name) node->hold_text(expect(name, a_name).text());
    node->at = expect(open_round, {"`(`"}).span.begin;
    if (is_method) {
        const uint32_t after_bracket = node->at + 1;
        Builder receiver{*this, NodeKind::parameter, after_bracket, node->at};
        receiver->hold_text("this");
        node.add(receiver.finish());
    }
    bool has_defaults = false;
    separated(close_round, {"`,` or `)`"}, [&] {
        Builder parameter{*this, NodeKind::parameter};
        const Token& token = expect(name, a_name);
        parameter->hold_text(token.text());
        if (accept(assign)) {
            parameter.add(expression());
            has_defaults = true;
        } else if (has_defaults) {
            tree_.diagnostics.error(code::missing_default, token.span,
                                    "a parameter with no default cannot follow one that has a default");
        }
        node.add(parameter.finish());
    });
    node.add(!has_name && at_arrow() ? short_body() : block());
    // Making a closure runs none of its code.
    node->has_call = false;
    return node.finish();
}

}  // namespace bide::compiler
