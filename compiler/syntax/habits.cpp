#include "compiler/syntax/habits.hpp"

#include <algorithm>

#include "compiler/syntax/syntax_hints.hpp"

namespace bide::compiler {

using enum TokenKind;

namespace {

// How many tokens a pattern may reach on either side of the fault, so that a long line costs no more than a short one.
constexpr size_t habit_reach = 32;

std::string_view take_part(std::string_view& text, char separator) {
    const std::string_view part = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    return part;
}

}  // namespace

Habits::Habits(std::span<const Token> tokens, std::string_view source, std::pmr::memory_resource& memory)
    : tokens_{tokens}, source_{source}, declared_{&memory} {
    note_declarations();
}

// The file did not parse, so this goes by tokens and knows no scopes.
void Habits::note_declarations() {
    bool in_header = false;
    TokenKind before = semicolon;
    for (size_t position = 0; position + 1 < tokens_.size(); before = tokens_[position++].kind) {
        const Token& token = tokens_[position];
        const TokenKind after = tokens_[position + 1].kind;
        if (token.kind == word_fn || token.kind == word_for || token.kind == word_catch) in_header = true;
        if (token.kind == close_round || token.kind == word_in || token.kind == semicolon) in_header = false;
        if (token.kind != name) continue;
        const bool is_parameter = in_header && (before == open_round || before == comma) &&
                                  (after == comma || after == close_round || after == assign || after == word_in);
        const bool is_named = before == word_var || before == word_const || before == word_fn ||
                              (before == name && text_of(tokens_[position - 1]) == "as");
        if (is_parameter || (is_named && after != name) || (after == assign && starts_statement(position)))
            declared_.insert(text_of(token));
    }
}

std::string_view Habits::text_of(const Token& token) const {
    return source_.substr(token.span.begin, token.span.end - token.span.begin);
}

bool Habits::starts_statement(size_t position) const {
    if (position == 0 || tokens_[position].starts_line) return true;
    const TokenKind before = tokens_[position - 1].kind;
    return before == semicolon || before == open_curly || before == close_curly || before == close_round ||
           before == word_else;
}

bool Habits::fits_gap(std::string_view part, size_t position) const {
    const Token& token = tokens_[position];
    if (part == "START") return starts_statement(position);
    if (part == "BREAK") return token.starts_line || token.kind == end;
    const bool is_glued = position > 0 && tokens_[position - 1].span.end == token.span.begin;
    return part == (is_glued ? "GLUED" : "SPACED");
}

bool Habits::fits_token(std::string_view part, const Token& token) const {
    const bool is_string = token.kind == string || token.kind == string_head;
    if (part == "NAME") return token.kind == name;
    if (part == "FOREIGN") return token.kind == name && !is_declared(token);
    if (part == "NUMBER") return token.kind == number;
    if (part == "STRING") return is_string;
    if (part == "VALUE") {
        return is_string || token.kind == name || token.kind == global || token.kind == number ||
               token.kind == word_true || token.kind == word_false || token.kind == word_nil;
    }
    // One letter before a quote is a prefix, whatever else it names.
    return part == text_of(token) && (part.size() == 1 || !is_declared(token));
}

bool Habits::fits_any_run(std::string_view rest, size_t position, Attempt attempt) const {
    for (int depth = 0; position < attempt.fault + habit_reach; ++position) {
        if (fits(rest, position, attempt)) return true;
        const Token& token = tokens_[position];
        const TokenKind kind = token.kind;
        if (kind == open_round || kind == open_square) ++depth;
        if (kind == close_round || kind == close_square) --depth;
        if (depth < 0 || token.starts_line || kind == end || kind == semicolon || kind == open_curly ||
            kind == close_curly) {
            break;
        }
    }
    return false;
}

bool Habits::fits(std::string_view pattern, size_t position, Attempt attempt) const {
    if (pattern.empty()) return true;
    if (!attempt.has_met_fault && position > attempt.fault) return false;
    std::string_view choices = take_part(pattern, ' ');
    if (choices == "...") return fits_any_run(pattern, position, attempt);
    if (choices == "<<" || choices == ">>") {
        (choices == "<<" ? attempt.marked->first : attempt.marked->after) = position;
        return fits(pattern, position, attempt);
    }
    if (choices == "^") {
        attempt.has_met_fault = true;
        return position == attempt.fault && fits(pattern, position, attempt);
    }
    const Token& token = tokens_[position];
    const bool is_in_line =
        token.kind != end && (!token.starts_line || position == attempt.line_begin || token.kind == open_curly);
    while (!choices.empty()) {
        const std::string_view part = take_part(choices, '/');
        if (fits_gap(part, position)) {
            Attempt onward = attempt;
            if (part == "BREAK") onward.line_begin = position;
            if (fits(pattern, position, onward)) return true;
        } else if (is_in_line && fits_token(part, token) && fits(pattern, position + 1, attempt)) {
            return true;
        }
    }
    return false;
}

std::optional<Fix> Habits::fix_for(const SyntaxHint& row, Marked marked) const {
    if (marked.after == marked.first) return std::nullopt;
    Span span{tokens_[marked.first].span.begin, tokens_[marked.after - 1].span.end};
    const bool needs_no_space = row.replacement.empty() || row.replacement == "!";
    if (needs_no_space && source_.substr(span.end).starts_with(' ')) ++span.end;
    return Fix{span, std::string{row.replacement}};
}

std::optional<Habits::Found> Habits::find(size_t fault) const {
    // A pattern may begin with the last token of the line above.
    size_t first = fault - std::min<size_t>(fault, 1);
    while (first > 0 && fault - first < habit_reach && !tokens_[first].starts_line) --first;
    first -= std::min<size_t>(first, 1);
    for (const SyntaxHint& row : syntax_hints()) {
        for (size_t begin = first; begin <= fault; ++begin) {
            Marked marked;
            if (fits(row.pattern, begin, {fault, begin, &marked}))
                return Found{row.hint, begin == fault, fix_for(row, marked)};
        }
    }
    return std::nullopt;
}

}  // namespace bide::compiler
