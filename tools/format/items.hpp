// A script as the formatter sees it: a row of things that it never changes, with blanks between them.
#pragma once

#include <vector>

#include "compiler/syntax/tree.hpp"

namespace bide::tools::formatting {

using compiler::Span;
using compiler::TokenKind;

/// What only the tree can tell about a token.
enum class Role : std::uint8_t {
    plain,
    line_comment,
    block_comment,
    suffix,       ///< The bracket of a call, an index or a declared function's parameters; the `?` of `?.`.
    sign,         ///< A `-` with nothing to its left.
    loose_colon,  ///< That of `? :`, or of a line with no speaker.
    map,          ///< Either brace.
    value_block,  ///< The `{` of a `fn` or a `spawn` in an expression.
};

/// A token, a comment, or a whole string with all that is in its braces.
struct Item {
    Span span;
    TokenKind kind = TokenKind::error;  ///< That, for a comment.
    Role role = Role::plain;
    std::uint8_t breaks = 0;          ///< The line ends before it, up to two.
    bool is_pinned = false;           ///< A comment may speak of its line, which must then stay whole and apart.
    bool is_tall = false;             ///< A brace of a block whose statements are not all on one line with both.
    std::uint32_t statement_end = 0;  ///< If it starts a statement or an arm.

    [[nodiscard]] bool is_comment() const { return role == Role::line_comment || role == Role::block_comment; }
    [[nodiscard]] bool opens() const {
        return kind == TokenKind::open_round || kind == TokenKind::open_square || kind == TokenKind::open_curly;
    }
    [[nodiscard]] bool closes() const {
        return kind == TokenKind::close_round || kind == TokenKind::close_square || kind == TokenKind::close_curly;
    }
    [[nodiscard]] bool opens_block() const { return kind == TokenKind::open_curly && role != Role::map; }
    [[nodiscard]] bool closes_block() const { return kind == TokenKind::close_curly && role != Role::map; }
};

/// The tree must have no errors. The last item is `end`.
std::vector<Item> find_items(const compiler::Tree& tree);

/// A line comment without the blanks at its end, unless they are part of a test's expected output.
std::string_view trimmed_comment(std::string_view comment);

}  // namespace bide::tools::formatting
