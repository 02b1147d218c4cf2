#include <utility>

#include "compiler/syntax/parser.hpp"

namespace bide::compiler {

using enum TokenKind;

Node& Parser::structure() {
    Builder node{*this, NodeKind::structure, here(), peek(1).span.begin};
    const Nesting nesting{*this};
    take();
    node->hold_text(take().text());
    const Span opening = take().span;
    while (!at(end) && !at(close_curly)) {
        if (accept(semicolon)) continue;
        const size_t start = position_;
        try {
            node.add(at(word_fn) ? declared_function(true) : field_declaration());
        } catch (const Abandoned& abandoned) {
            skip_statement(start, abandoned.is_habit);
            node.add(omitted());
        }
    }
    if (!accept(close_curly) && !std::exchange(reported_end_, true))
        tree_.diagnostics.error(code::unclosed_block, opening, "this `{` is never closed");
    return node.finish();
}

Node& Parser::field_declaration() {
    const TokenKind next = peek(1).kind;
    const bool is_word = at(name) || is_reserved(peek().kind);
    if (!at(error) && (!is_word || (next != assign && next != semicolon && next != close_curly))) {
        tree_.diagnostics.error(code::invalid_member, peek().span, "a struct holds only fields and methods",
                                "write a field as `name = default;`, and a method as `fn name() { ... }`");
        throw Abandoned{true};
    }
    Builder node{*this, NodeKind::field_declaration};
    node->hold_text(any_word(a_name));
    if (accept(assign)) node.add(expression());
    end_statement();
    return node.finish();
}

// It is read in any call, as only the resolver knows which make an instance.
Node& Parser::argument() {
    if (peek(1).kind != colon || (!at(name) && !is_reserved(peek().kind))) return expression();
    Builder node{*this, NodeKind::named_argument};
    node->hold_text(any_word(a_name));
    take();
    return node.add(expression()).finish();
}

}  // namespace bide::compiler
