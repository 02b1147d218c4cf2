// The Bide way to write the syntax of other languages. Only source that has failed to compile is looked up here.
#pragma once

#include <span>
#include <string_view>

namespace bide::compiler {

// A pattern has spaces between its parts. It stays on one line, though a `{` may begin the next.
//
//   ^                  where the parser stopped
//   word, or a/b/c     a token with that text, unless it is a name that the script declares
//   NAME, FOREIGN      any name; one that the script does not declare
//   NUMBER, STRING     a literal
//   VALUE              a name, a global or a literal
//   ...                any tokens short of a `;`, a brace, or a bracket that closes an earlier one
//   START, BREAK       the start of a statement; the end of a line
//   GLUED, SPACED      no space before the next token; some, or the start of the file
//   << and >>          round the tokens that `replacement` is to stand for
struct SyntaxHint {
    std::string_view pattern;
    std::string_view hint;
    std::string_view replacement{};
};

// The first that fits wins.
std::span<const SyntaxHint> syntax_hints();

// For source that begins with no token. Empty if it is no known habit.
std::string_view hint_for_characters(std::string_view rest);

}  // namespace bide::compiler
