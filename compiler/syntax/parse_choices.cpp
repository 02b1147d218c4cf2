#include "compiler/syntax/parser.hpp"

// `choose`, `once`, `sequence`, `cycle` and `shuffle`.
namespace bide::compiler {

using enum TokenKind;

Node* Parser::choice() {
    if (at_word("choose") && peek(1).kind == open_curly) return &choose();
    if (peek(1).kind != open_curly && peek(1).kind != id) return nullptr;
    if (at_word("once")) return &variation(NodeKind::once);
    if (at_word("sequence")) return &variation(NodeKind::sequence);
    if (at_word("cycle")) return &variation(NodeKind::cycle);
    return at_word("shuffle") ? &variation(NodeKind::shuffle) : nullptr;
}

Node& Parser::choose() {
    Builder node{*this, NodeKind::choose};
    const Nesting nesting{*this};
    Builder call{*this, NodeKind::call};
    call.add(implied_name(dialogue_.choose));
    Builder menu{*this, NodeKind::menu};
    take();
    call->has_call = true;
    node.add(call.add(menu.finish()).finish());
    expect(open_curly, {"`{`"});
    statements(node, &Parser::option);
    expect(close_curly, {"`}`"});
    return node.finish();
}

Node& Parser::option() {
    if (at(word_else)) {
        const Span keyword = take().span;
        Node& otherwise = block();
        while (accept(semicolon)) continue;
        if (at(close_curly) || at(end)) return otherwise;
        tree_.diagnostics.error(code::misplaced_else, keyword, "something follows the `else` of this `choose`",
                                "put `else` after the last option");
        return omitted();
    }
    Builder node{*this, NodeKind::option};
    if (at_word("once")) node->operation = take().kind;
    node.add(at(word_for) ? option_rounds() : omitted());
    if (!at_quote()) fail_expecting({"an option's text in quotes", Wanted::Sort::phrase});
    node.add(text());
    node.add(accept(word_if) ? condition() : omitted());
    return node.add(block()).finish();
}

Node& Parser::option_rounds() {
    Builder loop{*this, NodeKind::each_loop};
    loop->operation = take().kind;
    expect(open_round, {"`(`"});
    if (peek(1).kind != word_in && peek(1).kind != comma) {
        fail(code::invalid_loop_header, peek().span,
             "an option's `for` goes through a List, a Map, a String or a range",
             "write `for (x in list)` or `for (i in 0..n)`");
    }
    for_in_header(loop);
    return loop.add(omitted()).finish();
}

Node& Parser::variation(NodeKind kind) {
    Builder node{*this, kind};
    const Nesting nesting{*this};
    take();
    Builder label{*this, at(id) ? NodeKind::literal : NodeKind::omitted};
    if (at(id)) label->hold_text(optional_id());
    node.add(label.finish());
    if (kind == NodeKind::once) {
        node.add(block());
        // An `else =>` is an arm of the `match` around it.
        if (!at_arrow(1) && accept(word_else)) node.add(body());
        return node.finish();
    }
    expect(open_curly, {"`{`"});
    statements(node, &Parser::body);
    expect(close_curly, {"`}`"});
    return node.finish();
}

}  // namespace bide::compiler
