#include "tests/format/scrambling.hpp"

#include <algorithm>
#include <array>

#include "compiler/syntax/tree.hpp"
#include "tests/properties/program.hpp"

namespace bide::tools::formatting {
namespace {

using compiler::Comment;
using compiler::TokenKind;
using Piece = compiler::Tree::Piece;

bool is_token(const Piece& piece, TokenKind kind) { return piece.token != nullptr && piece.token->kind == kind; }

bool must_touch(const Piece& left, const Piece& right) {
    return left.text.empty() || is_token(left, TokenKind::at_sign) || (left.text == "=" && right.text == ">") ||
           (left.text == "?" && right.text == ".");
}

bool is_punctuation(const Piece& piece) { return piece.text.size() == 1 && piece.text.find_first_of("(){}[],;") == 0; }

std::string blanks_between(const Piece& left, const Piece& right, std::size_t breaks, Scrambling how,
                           properties::Dice& dice) {
    constexpr std::array spaces{"", " ", " ", "   ", "\t", " \t ", "\xC2\xA0"};
    const bool ends_line = left.comment != nullptr && left.comment->kind != Comment::Kind::block;
    if (how == Scrambling::lines && dice.below(3) == 0 && !is_token(right, TokenKind::id))
        breaks = std::array{0U, 0U, 1U, 1U, 4U}.at(dice.below(5));
    std::string text = ends_line ? "\n" : "";
    if (ends_line && breaks > 0) --breaks;
    // A no-break space would be part of a tag.
    if (is_token(left, TokenKind::tag)) text += ' ';
    for (; breaks > 0; --breaks) text.append(spaces.at(dice.below(spaces.size()))).append("\n");
    text += spaces.at(dice.below(spaces.size()));
    return text.empty() && !is_punctuation(left) && !is_punctuation(right) ? " " : text;
}

}  // namespace

std::string scrambled(const std::string& script, Scrambling how, std::uint64_t seed) {
    const std::pmr::string source(script);
    properties::Dice dice(seed);
    std::string text;
    Piece left;
    std::string_view blanks;
    int open_strings = 0;
    compiler::read_tokens(*std::pmr::get_default_resource(), source).for_each_piece([&](const Piece& piece) {
        if (piece.token == nullptr && piece.comment == nullptr) {
            blanks = piece.text;
            return;
        }
        const auto breaks = static_cast<std::size_t>(std::ranges::count(blanks, '\n'));
        text += open_strings > 0 || must_touch(left, piece) ? std::string(blanks)
                                                            : blanks_between(left, piece, breaks, how, dice);
        text += piece.text;
        open_strings += int{is_token(piece, TokenKind::string_head)} - int{is_token(piece, TokenKind::string_tail)};
        left = piece;
        blanks = {};
    });
    return text;
}

}  // namespace bide::tools::formatting
