#include "compiler/syntax/parser.hpp"

// `match`, `goto`, and the short forms of a function and of a test for nil.
namespace bide::compiler {

using enum TokenKind;

bool Parser::at_pair(TokenKind first, TokenKind second, size_t ahead) const {
    const Token& next = peek(ahead + 1);
    return peek(ahead).kind == first && next.kind == second && peek(ahead).span.end == next.span.begin;
}

void Parser::take_arrow() {
    if (!at_arrow()) fail_expecting({"`=>`", Wanted::Sort::phrase});
    position_ += 2;
}

// Whether the name here is followed by `(...) {`, as no call can be.
bool Parser::at_header() const {
    if (peek(1).kind != open_round) return false;
    size_t ahead = 2;
    for (int depth = 1; depth > 0 && peek(ahead).kind != end; ++ahead)
        depth += int{peek(ahead).kind == open_round} - int{peek(ahead).kind == close_round};
    return peek(ahead).kind == open_curly;
}

Node& Parser::match() {
    Builder node{*this, NodeKind::match};
    take();
    node.add(condition());
    expect(open_curly, {"`{`"});
    for (bool has_else = false; !at(close_curly) && !at(end);) {
        if (accept(semicolon)) continue;
        if (has_else) {
            fail(code::misplaced_else, peek().span, "this arm comes after `else`, which fits everything",
                 "make `else` the last arm");
        }
        has_else = accept(word_else);
        if (!has_else) node.add(patterns());
        if (at(colon) && !find_habit())
            fail(code::unexpected_token, peek().span, "expected `=>`, but found `:`", "write an arm as `1 => a();`");
        take_arrow();
        node.add(body());
        if (at(comma)) fail(code::unexpected_token, peek().span, "no `,` comes between arms", "leave it out");
    }
    expect(close_curly, {"`}`"});
    return node.finish();
}

Node& Parser::patterns() {
    Builder node{*this, NodeKind::patterns};
    const Nesting nesting{*this};
    const auto add = [&](TokenKind joiner) {
        Builder pattern{*this, NodeKind::pattern};
        pattern->joiner = joiner;
        node.add(pattern.add(expression()).finish());
    };
    do {
        add(end);
        if (accept(dot_dot)) add(dot_dot);
    } while (accept(comma) && !at_arrow());
    // The compiler works them out, so none of their code runs.
    node->has_call = false;
    return node.finish();
}

Node& Parser::goto_call() {
    Builder node{*this, NodeKind::goto_call};
    take();
    bool is_optional = false;
    Node& call = chain(is_optional);
    if (call.kind != NodeKind::call)
        fail(code::invalid_goto, call.span, "`goto` needs a call", "there are no labels: write `goto f();`");
    node.add(end_chain(call, is_optional));
    end_statement();
    return node.finish();
}

Node& Parser::short_body() {
    Builder block{*this, NodeKind::block};
    Builder result{*this, NodeKind::return_value};
    const Nesting nesting{*this};
    take_arrow();
    const TokenKind first = peek(1).kind;
    if (at(open_curly) && (first == name || first == global || is_reserved(first)) && peek(2).kind != colon) {
        fail(code::unexpected_token, peek().span, "a `{` after `=>` starts a Map, and this is not one",
             "for statements, leave out `=>`: write `fn (x) { ... }`");
    }
    return block.add(result.add(expression()).finish()).finish();
}

Node& Parser::end_chain(Node& node, bool is_optional) {
    return is_optional ? Builder{*this, NodeKind::optional_chain, node.span.begin, node.at}.add(node).finish() : node;
}

}  // namespace bide::compiler
