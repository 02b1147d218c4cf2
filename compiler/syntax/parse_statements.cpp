#include "compiler/syntax/parser.hpp"

#include <fmt/format.h>

#include <utility>

namespace bide::compiler {

using enum TokenKind;

namespace {

// Later stages recurse on the tree, and a chain such as `a.b.c` grows it without nesting brackets.
constexpr uint16_t tallest_tree = 1200;

TokenKind operation_of_assignment(TokenKind kind) {
    switch (kind) {
        case assign: return assign;
        case plus_assign:
        case increment: return plus;
        case minus_assign:
        case decrement: return minus;
        case star_assign: return star;
        case slash_assign: return slash;
        case percent_assign: return percent;
        case coalesce_assign: return coalesce;
        default: return end;
    }
}

Code code_of_surprise(TokenKind found, bool wants_semicolon) {
    if (found == end) return wants_semicolon ? code::missing_last_semicolon : code::unexpected_end;
    return wants_semicolon ? code::missing_semicolon : code::unexpected_token;
}

}  // namespace

Parser::Builder::Builder(Parser& parser, NodeKind kind, uint32_t begin, uint32_t at)
    : parser_{parser}, node_{*new(parser.tree_.arena.allocate(sizeof(Node), alignof(Node))) Node{kind}} {
    node_.span.begin = begin;
    node_.at = at;
}

Parser::Builder& Parser::Builder::add(Node& child) {
    node_.add_child(child, std::exchange(last_, &child));
    return *this;
}

Node& Parser::Builder::finish() {
    const size_t position = parser_.position_;
    node_.span.end = std::max(node_.span.begin, position > 0 ? parser_.tokens_[position - 1].span.end : 0);
    if (node_.height > tallest_tree && !node_.traits().is_statement) {
        parser_.fail(code::chain_too_long, {node_.at, node_.at}, "this expression is too long a chain",
                     "split it, using variables");
    }
    return node_;
}

Parser::Nesting::Nesting(Parser& parser) : parser_{parser} {
    if (parser.depth_ == deepest_nesting) {
        parser.fail(code::nested_too_deep, parser.peek().span,
                    fmt::format("this nests more than {} deep", deepest_nesting),
                    "move the inner part to a function or a variable");
    }
    ++parser.depth_;
}

void Parser::fail(Code code, Span span, std::string message, std::string hint) {
    tree_.diagnostics.error(code, span, std::move(message), std::move(hint));
    throw Abandoned{};
}

void Parser::fail_expecting(Wanted wanted) {
    const Token& token = peek();
    const bool follows_error = position_ > 0 && tokens_[position_ - 1].kind == error;
    if (token.kind == error || follows_error || (token.kind == end && std::exchange(reported_end_, true)))
        throw Abandoned{};
    std::string found = fmt::format("`{}`", text_of(token));
    std::string hint;
    if (token.kind == end) found = "the end of the file";
    if (token.kind == TokenKind::string || token.kind == string_head) found = "a string";
    if (token.kind == string_middle || token.kind == string_tail) found = "`}`";
    const bool wants_semicolon = wanted.sort == Wanted::Sort::semicolon;
    std::optional<Habits::Found> habit = find_habit();
    // After a forgotten semicolon, the next line gets an error of its own.
    if (habit && habit->begins_at_fault && token.starts_line && wants_semicolon) habit.reset();
    if (habit) {
        hint = habit->hint;
    } else if (is_reserved(token.kind) && wanted.sort == Wanted::Sort::name) {
        hint = fmt::format("{} is a reserved word", found);
    } else if (operation_of_assignment(token.kind) != end && (wanted.sort == Wanted::Sort::symbol || wants_semicolon)) {
        hint = fmt::format("an assignment is a statement of its own{}", at(assign) ? "; to compare, use ==" : "");
    }
    // What is missing at the end of a line belongs to that line.
    const bool blames_previous =
        position_ > 0 && (token.starts_line || token.kind == end) && !(habit && habit->begins_at_fault);
    const uint32_t previous_end = blames_previous ? tokens_[position_ - 1].span.end : 0;
    std::optional<Fix> fix = habit ? habit->fix : std::nullopt;
    if (wants_semicolon && hint.empty() && (blames_previous || token.kind == close_curly)) {
        const uint32_t after = tokens_[position_ - 1].span.end;
        fix = Fix{{after, after}, ";"};
    }
    tree_.diagnostics.error(
        code_of_surprise(token.kind, wants_semicolon), blames_previous ? Span{previous_end, previous_end} : token.span,
        fmt::format("expected {}, but found {}", wanted.words, found), std::move(hint), std::move(fix));
    throw Abandoned{habit.has_value()};
}

std::optional<Habits::Found> Parser::find_habit() {
    if (tree_.diagnostics.is_full()) return std::nullopt;
    if (!habits_) habits_.emplace(tokens_, tree_.source, tree_.arena);
    return habits_->find(position_);
}

const Token& Parser::expect(TokenKind kind, Wanted wanted) {
    if (!at(kind)) fail_expecting(wanted);
    return take();
}

Node& Parser::file() {
    Builder file{*this, NodeKind::block, 0, 0};
    for (statements(file, &Parser::statement); !at(end); statements(file, &Parser::statement)) {
        tree_.diagnostics.error(code::unopened_block, take().span, "this `}` closes nothing");
    }
    file.finish().span.end = static_cast<uint32_t>(tree_.source.size());
    return *file.operator->();
}

void Parser::statements(Builder& parent, Node& (Parser::*item)()) {
    while (!at(end) && !at(close_curly)) {
        if (accept(semicolon)) continue;
        const size_t start = position_;
        try {
            parent.add((this->*item)());
        } catch (const Abandoned& abandoned) {
            skip_statement(start, abandoned.is_habit);
            parent.add(omitted());
        }
    }
}

void Parser::skip_statement(size_t start, bool ends_with_line) {
    const size_t fault = position_;
    if (tree_.diagnostics.is_full()) {
        position_ = tokens_.size() - 1;
        return;
    }
    position_ = start;
    int brackets = 0;
    for (uint32_t braces = 0; !at(end) && (braces > 0 || !at(close_curly) || position_ == start);) {
        const Token& token = take();
        if (token.kind == name) tree_.doubtful_names.insert(token.text());
        if (token.kind == open_curly) ++braces;
        if (token.kind == close_curly && braces > 0) --braces;
        if (token.kind == open_round || token.kind == open_square) ++brackets;
        if (token.kind == close_round || token.kind == close_square) --brackets;
        if (braces > 0 || position_ < fault || !peek().starts_line || at(word_else) || at(word_catch)) continue;
        const bool is_at_fault = ends_with_line ? brackets <= 0 && !at(open_curly) : position_ == fault && !at(error);
        if (token.kind == semicolon || token.kind == close_curly || token.kind == error || is_at_fault) return;
    }
}

void Parser::end_statement() {
    if (accept(semicolon)) return;
    try {
        fail_expecting(a_semicolon);
    } catch (const Abandoned& abandoned) {
        // A forgotten semicolon spoils nothing else.
        if (abandoned.is_habit) throw;
        if (!peek().starts_line && !at(close_curly)) throw;
    }
}

Node& Parser::statement() {
    if (at_line()) return line();
    switch (peek().kind) {
        case open_curly: return block();
        case word_if: return if_chain();
        case word_while: return while_loop();
        case word_for: return for_loop();
        case word_break: return keyword_statement(NodeKind::break_loop);
        case word_continue: return keyword_statement(NodeKind::continue_loop);
        case word_return: return keyword_statement(NodeKind::return_value);
        case word_throw: return keyword_statement(NodeKind::throw_value);
        case word_try: return try_catch();
        case word_import: return import();
        case word_defer: {
            Builder defer{*this, NodeKind::defer};
            take();
            return defer.add(block()).finish();
        }
        case word_fn:
            if (peek(1).kind == open_round) break;
            return declared_function(false);
        case word_spawn: {
            if (peek(1).kind != open_curly) break;
            Builder spawned{*this, NodeKind::expression_statement};
            return spawned.add(spawn()).finish();
        }
        case name:
            if (at_word("renamed") && (peek(1).kind == name || peek(1).kind == global)) return rename();
            if (at_word("struct") && peek(1).kind == name && peek(2).kind == open_curly) return structure();
            if (at_word("match") && at_header()) return match();
            if (at_word("goto") && (peek(1).kind == name || peek(1).kind == global)) return goto_call();
            if (Node* node = choice()) return *node;
            if (peek(1).kind != open_curly && peek(1).kind != word_for) break;
            if (at_word("together")) return branches(NodeKind::together);
            if (at_word("race")) return branches(NodeKind::race);
            break;
        default: break;
    }
    Node& node = at(word_const) ? declaration(NodeKind::constant) : simple_statement();
    end_statement();
    return node;
}

Node& Parser::declared_function(bool is_method) {
    Builder declared{*this, NodeKind::declared_function, here(), peek(1).span.begin};
    Node& definition = function(true, is_method);
    declared->hold_text(definition.text());
    return declared.add(definition).finish();
}

Node& Parser::simple_statement() {
    if (at(word_var)) return declaration(NodeKind::variable);
    Builder statement{*this, NodeKind::expression_statement};
    Node& target = expression();
    statement.add(target);
    const TokenKind operation = operation_of_assignment(peek().kind);
    if (operation == end) return statement.finish();
    const NodeKind kind = target.kind;
    if (kind != NodeKind::name && kind != NodeKind::global && kind != NodeKind::index && kind != NodeKind::field) {
        if (find_habit()) fail_expecting(a_semicolon);
        fail(code::invalid_target, target.span, "cannot assign to this",
             kind == NodeKind::optional_chain ? "`?.` only reads: write `if (a != nil) a.b = value;`"
                                              : "assign to a variable, a global, `x[i]` or `x.name`");
    }
    statement->kind = NodeKind::assignment;
    statement->operation = operation;
    statement->at = here();
    if (at(increment) || at(decrement)) return statement.add(number_literal(1)).finish();
    take();
    return statement.add(expression()).finish();
}

Node& Parser::named(NodeKind kind, uint32_t begin) {
    Builder node{*this, kind, begin, here()};
    node->hold_text(expect(name, a_name).text());
    return node.finish();
}

Node& Parser::declaration(NodeKind kind) {
    Builder node{*this, kind, here(), peek(1).span.begin};
    take();
    node->hold_text(expect(name, a_name).text());
    if (kind == NodeKind::constant || at(assign)) {
        expect(assign, {"`=`"});
        node.add(expression());
    }
    return node.finish();
}

Node& Parser::block() {
    Builder node{*this, NodeKind::block};
    const Nesting nesting{*this};
    const Span opening = expect(open_curly, {"`{`"}).span;
    statements(node, &Parser::statement);
    if (!accept(close_curly) && !std::exchange(reported_end_, true)) {
        tree_.diagnostics.error(code::unclosed_block, opening, "this `{` is never closed");
    }
    return node.finish();
}

Node& Parser::body() {
    if (at(open_curly)) return block();
    if (at(semicolon)) {
        Builder empty{*this, NodeKind::block};
        take();
        return empty.finish();
    }
    const Nesting nesting{*this};
    Node& node = statement();
    if (node.traits().is_declaration) {
        fail(code::lone_declaration, node.span, "a declaration cannot stand alone here, as nothing could use it",
             "declare it before, or put it in { }");
    }
    return node;
}

Node& Parser::condition() {
    expect(open_round, {"`(`"});
    Node& node = expression();
    expect(close_round, {"`)`"});
    return node;
}

Node& Parser::if_chain() {
    Builder node{*this, NodeKind::if_chain};
    while (accept(word_if)) {
        node.add(condition());
        node.add(body());
        // An `else =>` is an arm of the `match` around it.
        if (at_arrow(1) || !accept(word_else)) return node.finish();
    }
    return node.add(body()).finish();
}

Node& Parser::while_loop() {
    Builder loop{*this, NodeKind::loop};
    loop->operation = take().kind;
    loop.add(omitted());
    loop.add(condition());
    loop.add(omitted());
    return loop.add(body()).finish();
}

Node& Parser::for_loop() {
    Builder loop{*this, NodeKind::loop};
    loop->operation = take().kind;
    expect(open_round, {"`(`"});
    if (at(word_var) && (peek(2).kind == word_in || peek(2).kind == comma)) {
        fail(code::invalid_loop_header, peek().span, "a for-in loop declares its variables itself", "leave out `var`");
    }
    if (peek(1).kind == word_in || peek(1).kind == comma) {
        for_in_header(loop);
        return loop.add(body()).finish();
    }
    loop.add(at(semicolon) ? omitted() : simple_statement());
    expect(semicolon, a_semicolon);
    loop.add(at(semicolon) ? omitted() : expression());
    expect(semicolon, a_semicolon);
    if (at(word_var)) fail_expecting({"an assignment or a call"});
    loop.add(at(close_round) ? omitted() : simple_statement());
    expect(close_round, {"`)`"});
    return loop.add(body()).finish();
}

void Parser::for_in_header(Builder& loop) {
    loop.add(named(NodeKind::variable, here()));
    Node& second = accept(comma) ? named(NodeKind::variable, here()) : omitted();
    expect(word_in, {"`in`"});
    Node& subject = expression();
    if (accept(dot_dot)) {
        if (second.kind != NodeKind::omitted)
            fail(code::invalid_loop_header, second.span, "a loop over a range has one variable");
        loop->kind = NodeKind::range_loop;
        loop.add(subject).add(expression());
    } else {
        loop->kind = NodeKind::each_loop;
        loop.add(second).add(subject);
    }
    expect(close_round, {"`)`"});
}

Node& Parser::keyword_statement(NodeKind kind) {
    Builder node{*this, kind};
    take();
    const bool is_bare = at(semicolon) || at(close_curly);
    if (kind == NodeKind::throw_value || (kind == NodeKind::return_value && !is_bare)) node.add(expression());
    end_statement();
    return node.finish();
}

Node& Parser::try_catch() {
    Builder node{*this, NodeKind::try_catch};
    take();
    node.add(block());
    const uint32_t keyword = expect(word_catch, {"`catch`"}).span.begin;
    expect(open_round, {"`(`"});
    node.add(named(NodeKind::variable, keyword));
    expect(close_round, {"`)`"});
    return node.add(block()).finish();
}

Node& Parser::branch() {
    Builder node{*this, NodeKind::branch};
    return node.add(body()).finish();
}

Node& Parser::branches(NodeKind kind) {
    Builder node{*this, kind};
    const Token& keyword = take();
    if (at(word_for)) return branches_for(node, keyword);
    expect(open_curly, {"`{`"});
    statements(node, &Parser::branch);
    expect(close_curly, {"`}`"});
    if (node->children().size() < 2) {
        tree_.diagnostics.error(code::too_few_branches, keyword.span,
                                fmt::format("`{}` needs at least two branches", text_of(keyword)),
                                "each statement in it is a branch; put { } around those that run in turn");
    }
    return node.finish();
}

Node& Parser::branches_for(Builder& node, const Token& keyword) {
    Builder branch{*this, NodeKind::branch};
    node->operation = take().kind;
    expect(open_round, {"`(`"});
    if (at(word_var) && (peek(2).kind == word_in || peek(2).kind == comma)) {
        fail(code::invalid_loop_header, peek().span, "a for-in loop declares its variables itself", "leave out `var`");
    }
    if (peek(1).kind != word_in && peek(1).kind != comma) {
        fail(code::invalid_loop_header, peek().span,
             fmt::format("`{} for` needs to know all its rounds before they start", text_of(keyword)),
             "write `for (x in list)` or `for (i in 0..n)`");
    }
    branch.add(named(NodeKind::parameter, here()));
    Node* second = accept(comma) ? &named(NodeKind::parameter, here()) : nullptr;
    if (second != nullptr) branch.add(*second);
    expect(word_in, {"`in`"});
    node.add(expression());
    if (accept(dot_dot)) {
        if (second != nullptr) fail(code::invalid_loop_header, second->span, "a loop over a range has one variable");
        node.add(expression());
    }
    expect(close_round, {"`)`"});
    return node.add(branch.add(body()).finish()).finish();
}

Node& Parser::import() {
    Builder node{*this, NodeKind::import};
    take();
    if (!at(TokenKind::string)) fail_expecting({"a script's name in quotes", Wanted::Sort::phrase});
    node.add(text_leaf(NodeKind::literal));
    if (!at_word("as")) fail_expecting({"`as`"});
    take();
    node->at = here();
    node->hold_text(expect(name, a_name).text());
    end_statement();
    return node.finish();
}

}  // namespace bide::compiler
