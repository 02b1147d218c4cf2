#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "compiler/syntax/diagnostics.hpp"

namespace bide::compiler {

// The order means nothing.
// clang-format off
enum class TokenKind : uint8_t {
    end, error, name, global, number,
    // "text", and the three pieces of "text{a}text{b}text". The `{text}` of an arm of a `plural` or a `select` is
    // read in the same way.
    string, string_head, string_middle, string_tail,
    // The `@` of `@"text"`; `@name`; `#name`.
    at_sign, id, tag,
    open_round, close_round, open_square, close_square, open_curly, close_curly,
    comma, semicolon, colon, dot, dot_dot, question, bang,
    or_or, and_and, equal, not_equal, less, at_most, more, at_least, coalesce, plus, minus, star, slash, percent,
    assign, plus_assign, minus_assign, star_assign, slash_assign, percent_assign, coalesce_assign, increment, decrement,
    word_var, word_const, word_fn, word_return, word_if, word_else, word_while, word_for, word_in, word_break,
    word_continue, word_true, word_false, word_nil, word_spawn, word_defer, word_try, word_catch, word_throw, word_import,
};
// clang-format on

struct ReservedWord {
    std::string_view spelling;
    TokenKind kind;
};

// This list never grows, as that would break scripts. A later keyword is a name that the parser knows by its place.
inline constexpr ReservedWord reserved_words[] = {
    {"var", TokenKind::word_var},
    {"const", TokenKind::word_const},
    {"fn", TokenKind::word_fn},
    {"return", TokenKind::word_return},
    {"if", TokenKind::word_if},
    {"else", TokenKind::word_else},
    {"while", TokenKind::word_while},
    {"for", TokenKind::word_for},
    {"in", TokenKind::word_in},
    {"break", TokenKind::word_break},
    {"continue", TokenKind::word_continue},
    {"true", TokenKind::word_true},
    {"false", TokenKind::word_false},
    {"nil", TokenKind::word_nil},
    {"spawn", TokenKind::word_spawn},
    {"defer", TokenKind::word_defer},
    {"try", TokenKind::word_try},
    {"catch", TokenKind::word_catch},
    {"throw", TokenKind::word_throw},
    {"import", TokenKind::word_import},
};

constexpr bool is_reserved(TokenKind kind) { return std::ranges::count(reserved_words, kind, &ReservedWord::kind) > 0; }
constexpr bool is_reserved(std::string_view word) {
    return std::ranges::count(reserved_words, word, &ReservedWord::spelling) > 0;
}

// In the text of an arm, it stands for a `#` that was written as an escape. No UTF-8 has this byte.
constexpr char escaped_number_sign = '\xFF';

struct Token {
    TokenKind kind;
    bool starts_line;
    uint32_t text_size = 0;
    Span span;
    union {
        const char* text_data = nullptr;
        double number;
    };

    // A name, a global, an id or a tag without its sign, or a piece of a string with its escapes worked out.
    std::string_view text() const { return {text_data, text_size}; }
};

// Source that is neither a token nor blank.
struct Comment {
    enum class Kind : uint8_t {
        line,     // Without its line end.
        block,    // With its `*/`.
        shebang,  // The `#!` line.
        unread,   // The rest of a file with too many errors.
    };

    Kind kind;
    Span span;
};

}  // namespace bide::compiler
