#pragma once

#include "compiler/diagnostics.hpp"
#include "vm/machine.hpp"

namespace bide::compiler {

// clang-format off
enum class TokenKind : uint8_t {
    end, error, name, global, number,
    // "text", and the three pieces of "text{a}text{b}text".
    string, string_head, string_middle, string_tail,
    open_round, close_round, open_square, close_square, open_curly, close_curly,
    comma, semicolon, colon, dot, dot_dot, question, bang,
    or_or, and_and, equal, not_equal, less, at_most, more, at_least, coalesce, plus, minus, star, slash, percent,
    assign, plus_assign, minus_assign, star_assign, slash_assign, percent_assign, coalesce_assign, increment, decrement,
    // Reserved words come last.
    word_var, word_const, word_fn, word_return, word_if, word_else, word_while, word_for, word_in, word_break,
    word_continue, word_true, word_false, word_nil, word_spawn, word_defer, word_try, word_catch, word_throw, word_import,
};
// clang-format on

constexpr bool is_reserved(TokenKind kind) { return kind >= TokenKind::word_var; }

struct Token {
    TokenKind kind;
    bool starts_line;
    Span span;
    vm::Value value;  // A Number, or the interned text of a name or a string.
};

// All the tokens of decoded source, ending with `end`. An `error` token has been reported already.
vm::Vector<Token> lex(vm::Machine& machine, const vm::Text& source, Diagnostics& diagnostics);

}  // namespace bide::compiler
