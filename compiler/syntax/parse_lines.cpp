#include "compiler/syntax/parser.hpp"

// A line, which is a call that the source does not spell.
namespace bide::compiler {

using enum TokenKind;

bool Parser::at_line() const {
    size_t ahead = 0;
    if (at(name) || at(global)) {
        ahead = 1;
        while (peek(ahead).kind == dot && (peek(ahead + 1).kind == name || is_reserved(peek(ahead + 1).kind)))
            ahead += 2;
    }
    return peek(ahead).kind == colon && at_quote(ahead + 1);
}

Node& Parser::line() {
    Builder statement{*this, NodeKind::expression_statement};
    Builder call{*this, NodeKind::call};
    Node& speaker = at(colon) ? Builder{*this, NodeKind::literal}.finish() : postfix();
    call->at = here();
    call->has_call = true;
    call.add(implied_name(dialogue_.line)).add(speaker);
    take();
    Node& said = statement.add(call.add(text(true)).finish()).finish();
    end_statement();
    return said;
}

Node& Parser::implied_name(std::string_view function) {
    tree_.has_implied_names = true;
    const size_t dot_at = function.find('.');
    Builder first{*this, NodeKind::name};
    first->hold_text(function.substr(0, dot_at));
    if (dot_at == std::string_view::npos) return first.finish();
    Builder member{*this, NodeKind::field};
    member->hold_text(function.substr(dot_at + 1));
    return member.add(first.finish()).finish();
}

}  // namespace bide::compiler
