#include "compiler/syntax/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/names.hpp"
#include "base/numbers.hpp"
#include "base/utf8.hpp"
#include "compiler/syntax/syntax_hints.hpp"

namespace bide::compiler {

namespace {

/*!re2c
    re2c:yyfill:enable = 0;
    re2c:eof = 0;
    re2c:define:YYCTYPE = uint8_t;
    re2c:define:YYCURSOR = cursor_;
    re2c:define:YYLIMIT = limit_;
    re2c:define:YYMARKER = marker;
*/

class Lexer {
public:
    explicit Lexer(Tree& tree)
        : tree_{tree}, diagnostics_{tree.diagnostics}, source_{tree.source},
          begin_{reinterpret_cast<const uint8_t*>(source_.data())}, limit_{begin_ + source_.size()}, cursor_{begin_},
          open_strings_{tree.tokens.get_allocator()}, breaks_{tree.tokens.get_allocator()},
          text_{tree.tokens.get_allocator()} {}

    void run() {
        if (source_.starts_with("#!")) {
            skip_line();
            comment(Comment::Kind::shebang);
        }
        tree_.tokens.reserve(source_.size() / 4 + 1);
        do {
            token_ = {};
            token_.kind = diagnostics_.is_full() ? give_up() : next();
            token_.starts_line = starts_line_;
            token_.span = span();
            tree_.tokens.push_back(token_);
            starts_line_ = false;
        } while (token_.kind != TokenKind::end);
    }

private:
    struct OpenString {
        uint32_t quote;
        bool is_arm;  // The `{` that is open is in an arm, and not directly in the string.
        uint32_t braces = 0;
        int brackets = 0;
        bool has_arms = false;  // A comma has ended its expression.
    };

    // A line break in a backtick string that has yet to close.
    struct LineBreak {
        uint32_t offset;
        std::string_view indentation;  // Of the line after it.
        size_t token;
        size_t position;  // In that token's text.
    };

    bool is_backtick(uint32_t quote) const { return source_[quote] == '`'; }

    uint32_t offset(const uint8_t* at) const { return static_cast<uint32_t>(at - begin_); }
    Span span() const { return {offset(start_), offset(cursor_)}; }
    std::string_view text_from(const uint8_t* from) const { return source_.substr(offset(from), offset(cursor_) - offset(from)); }
    void skip_line() { cursor_ = begin_ + std::min(source_.find('\n', offset(cursor_)), source_.size()); }

    void comment(Comment::Kind kind) { tree_.comments.push_back({kind, span()}); }

    TokenKind give_up() {
        start_ = cursor_;
        cursor_ = limit_;
        if (start_ != limit_) comment(Comment::Kind::unread);
        start_ = limit_;
        return TokenKind::end;
    }

    TokenKind with_text(TokenKind kind, std::string_view text) {
        token_.text_data = text.data();
        token_.text_size = static_cast<uint32_t>(text.size());
        return kind;
    }

    // Every escape is longer than what it stands for, so a piece of the same length has none and needs no copy.
    TokenKind string_piece(TokenKind kind) {
        const std::string_view written = source_.substr(offset(start_) + 1, offset(cursor_) - offset(start_) - 2);
        return with_text(kind, written.size() == text_.size() ? written : kept_text());
    }

    std::string_view kept_text() {
        auto* copy = static_cast<char*>(tree_.arena.allocate(text_.size() + 1, 1));
        return {copy, text_.copy(copy, text_.size())};
    }

    // Only the closing mark tells how far a string is indented, so its pieces are mended once that has been read.
    void drop_layout(uint32_t quote) {
        const auto first = std::ranges::upper_bound(breaks_, quote, {}, &LineBreak::offset);
        if (first == breaks_.end()) return;
        const LineBreak& last = breaks_.back();
        const bool mark_begins_line = last.offset + 1 + last.indentation.size() == offset(cursor_) - 1;
        const std::string_view margin = mark_begins_line ? last.indentation : "";
        for (auto each = first; each != breaks_.end();) {
            const size_t index = each->token;
            Token& token = index < tree_.tokens.size() ? tree_.tokens[index] : token_;
            size_t from = 0;
            text_.clear();
            for (; each != breaks_.end() && each->token == index; ++each) {
                const bool is_dropped = each->offset == quote + 1 || (mark_begins_line && &*each == &last);
                text_ += token.text().substr(from, each->position - from + (is_dropped ? 0 : 1));
                const auto shared = std::ranges::mismatch(margin, each->indentation).in1 - margin.begin();
                from = each->position + 1 + static_cast<size_t>(shared);
            }
            text_ += token.text().substr(from);
            token.text_data = kept_text().data();
            token.text_size = static_cast<uint32_t>(text_.size());
        }
        breaks_.erase(first, breaks_.end());
    }

    TokenKind fail(Code code, std::string message, std::string hint = {}) {
        diagnostics_.error(code, span(), std::move(message), std::move(hint));
        return TokenKind::error;
    }

    // For a fault after which the rest of the line cannot be trusted.
    TokenKind fail_line(Code code, std::string message, std::string hint) {
        fail(code, std::move(message), std::move(hint));
        skip_line();
        open_strings_.clear();
        return TokenKind::error;
    }

    TokenKind unclosed_string(uint32_t quote, bool in_braces) {
        if (is_backtick(quote)) {
            diagnostics_.error(code::unclosed_backtick, {quote, quote + 1}, "this string has no closing backtick",
                               in_braces ? "close each { with }, or write \\{ for a brace" : "");
            open_strings_.clear();
            return TokenKind::error;
        }
        diagnostics_.error(code::unclosed_string, {quote, offset(cursor_)}, "this string has no closing quote on its line",
                           in_braces || !open_strings_.empty() ? "close each { with }, or write \\{ for a brace"
                                                               : "only a string in backticks may span lines; or write \\n for a line break");
        open_strings_.clear();
        return TokenKind::error;
    }

    TokenKind word(TokenKind kind, const uint8_t* from) {
        if (*cursor_ >= 0x80) cursor_ = from + base::name_size(source_.substr(offset(from)));
        if (cursor_ == from) return unexpected();
        return with_text(kind, text_from(from));
    }

    TokenKind reserved(TokenKind kind) {
        const bool goes_on = *cursor_ >= 0x80 && start_ + base::name_size(source_.substr(offset(start_))) != cursor_;
        return goes_on ? word(TokenKind::name, start_) : kind;
    }

    TokenKind unexpected() {
        const std::string_view rest = source_.substr(offset(start_));
        cursor_ = start_ + base::sequence_size(rest[0]);
        const char32_t point = base::first_code_point(rest);
        if (point >= 0x2018 && point <= 0x201F) {
            return fail_line(code::wrong_quotes, "curly quotes cannot enclose a string",
                             "use straight quotes (\"), and turn off smart quotes in your editor");
        }
        if (point == '\'') return fail_line(code::wrong_quotes, "single quotes cannot enclose a string", "use double quotes (\")");
        std::string hint{hint_for_characters(rest)};
        if (point == '#' && (starts_line_ || rest.starts_with("# "))) return fail_line(code::unexpected_character, "unexpected character `#`", std::move(hint));
        if (point == '$') return fail(code::unexpected_character, "`$` must be followed by the name of a global", std::move(hint));
        if (point == '&' || point == '|') {
            return fail(code::unexpected_character, fmt::format("there is no operator `{}`", rest[0]),
                        fmt::format("did you mean `{0}{0}`? For bits, write `bit_{1}(a, b)`", rest[0], point == '&' ? "and" : "or"));
        }
        if (point > ' ' && point < 0x7F) return fail(code::unexpected_character, fmt::format("unexpected character `{}`", rest[0]), std::move(hint));
        return fail(code::unexpected_character, fmt::format("unexpected character U+{:04X}", static_cast<uint32_t>(point)));
    }

    // Only `;` or `)` can follow a decrement, so this is a comment from Lua. Its text must not be read as tokens.
    TokenKind dashes() {
        cursor_ = start_ + 2;
        return fail_line(code::unexpected_character, "`--` does not begin a comment", std::string{hint_for_characters(text_from(start_))});
    }

    TokenKind previous() const { return tree_.tokens.empty() ? TokenKind::end : tree_.tokens.back().kind; }
    bool follows_string() const { return previous() == TokenKind::string || previous() == TokenKind::string_tail; }

    // Elsewhere `@` and `#` are another language's, and get its hint.
    TokenKind id() {
        const bool is_in_place = follows_string() || (previous() == TokenKind::name && !starts_line_);
        return is_in_place ? word(TokenKind::id, start_ + 1) : unexpected();
    }

    TokenKind tag() {
        const bool is_in_place = follows_string() || previous() == TokenKind::id || previous() == TokenKind::tag;
        return is_in_place ? with_text(TokenKind::tag, text_from(start_ + 1)) : unexpected();
    }

    TokenKind number() {
        const auto parsed = base::parse_number(text_from(start_));
        if (!parsed) return fail(code::invalid_number, "this is not a valid number", "numbers are written as 10, 0.5, 1e3, 0xff or 1_000");
        token_.number = *parsed;
        return TokenKind::number;
    }

    void code_point_escape(const uint8_t* from, bool is_arm) {
        const std::string_view digits = text_from(from + 3);
        uint32_t point = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(), point, 16);
        if (is_arm && point == '#') return text_.push_back(escaped_number_sign);
        if (base::is_scalar_value(point)) return base::append_code_point(text_, point);
        diagnostics_.error(code::invalid_escape, {offset(from), offset(cursor_)}, "this is not a Unicode character");
    }

    void unknown_escape(const uint8_t* from) {
        diagnostics_.error(code::invalid_escape, {offset(from), offset(cursor_)}, "unknown escape",
                           R"(the escapes are \n \t \r \" \\ \{ \} and \u{1F600})");
    }

    // A quote of the other kind is only text.
    bool closes(uint32_t quote, uint8_t mark) {
        if (mark == begin_[quote]) return true;
        text_ += static_cast<char>(mark);
        return false;
    }

    // From after an opening quote, the { of an arm, or the } of an interpolation.
    TokenKind string(uint32_t quote, bool is_first, bool is_arm = false) {
        text_.clear();
        for (;;) {
            const uint8_t* from = cursor_;
            const uint8_t* marker = nullptr;
            /*!re2c
                ["`] {
                    if (is_arm) text_ += text_from(from);
                    if (is_arm || !closes(quote, *from)) continue;
                    const TokenKind kind = string_piece(is_first ? TokenKind::string : TokenKind::string_tail);
                    if (is_backtick(quote)) drop_layout(quote);
                    return kind;
                }
                "{" {
                    open_strings_.push_back({quote, is_arm});
                    return string_piece(is_first ? TokenKind::string_head : TokenKind::string_middle);
                }
                "}" {
                    if (is_arm) return string_piece(is_first ? TokenKind::string : TokenKind::string_tail);
                    text_ += text_from(from);
                    continue;
                }
                [^"`{}\\\n]+ { text_ += text_from(from); continue; }
                "\\n" { text_ += '\n'; continue; }
                "\\t" { text_ += '\t'; continue; }
                "\\r" { text_ += '\r'; continue; }
                "\\" ["\\{}] { text_ += static_cast<char>(from[1]); continue; }
                "\\u{" [0-9a-fA-F]{1,6} "}" { code_point_escape(from, is_arm); continue; }
                "\\#" {
                    if (is_arm) text_ += escaped_number_sign;
                    if (!is_arm) unknown_escape(from);
                    continue;
                }
                "\\`" {
                    if (is_backtick(quote)) text_ += text_from(from + 1);
                    if (!is_backtick(quote)) unknown_escape(from);
                    continue;
                }
                "\\" ("u{" [^}"`\n]* "}"?)? { unknown_escape(from); continue; }
                "\n" [ \t]* {
                    if (!is_backtick(quote)) {
                        cursor_ = from;
                        return unclosed_string(quote, false);
                    }
                    breaks_.push_back({offset(from), text_from(from + 1), tree_.tokens.size(), text_.size()});
                    text_ += text_from(from);
                    continue;
                }
                $ { return unclosed_string(quote, false); }
            */
        }
    }

    TokenKind close_curly() {
        if (open_strings_.empty() || open_strings_.back().braces-- > 0) return TokenKind::close_curly;
        const OpenString closed = open_strings_.back();
        open_strings_.pop_back();
        return string(closed.quote, false, closed.is_arm);
    }

    TokenKind open_curly() {
        if (open_strings_.empty()) return TokenKind::open_curly;
        if (open_strings_.back().has_arms) return string(open_strings_.back().quote, true, true);
        ++open_strings_.back().braces;
        return TokenKind::open_curly;
    }

    TokenKind bracket(TokenKind kind, int change) {
        if (!open_strings_.empty()) open_strings_.back().brackets += change;
        return kind;
    }

    TokenKind comma() {
        if (!open_strings_.empty() && open_strings_.back().braces == 0 && open_strings_.back().brackets == 0)
            open_strings_.back().has_arms = true;
        return TokenKind::comma;
    }

    TokenKind next() {
        using enum TokenKind;
        for (;;) {
            start_ = cursor_;
            const uint8_t* marker = nullptr;
            /*!re2c
                letter = [a-zA-Z_];
                tail = [a-zA-Z0-9_];

                $ { return open_strings_.empty() ? end : unclosed_string(open_strings_.front().quote, true); }
                "\n" {
                    if (!open_strings_.empty()) {
                        if (is_backtick(open_strings_.back().quote)) continue;
                        --cursor_;
                        const auto is_quoted = [this](const OpenString& each) { return !is_backtick(each.quote); };
                        return unclosed_string(std::ranges::find_if(open_strings_, is_quoted)->quote, true);
                    }
                    starts_line_ = true;
                    continue;
                }
                // The no-break spaces U+00A0, U+2007, U+202F and U+FEFF come with text pasted from documents.
                ([ \t\f\v] | "\xC2\xA0" | "\xE2\x80" [\x87\xAF] | "\xEF\xBB\xBF")+ { continue; }
                "//" [^\n]* { comment(Comment::Kind::line); continue; }
                "/*" {
                    const size_t close = source_.find("*" "/", offset(cursor_));
                    if (close == std::string_view::npos) {
                        fail(code::unclosed_comment, "this comment is never closed");
                        cursor_ = limit_;
                        return error;
                    }
                    cursor_ = begin_ + close + 2;
                    comment(Comment::Kind::block);
                    continue;
                }

                "var" { return reserved(word_var); }
                "const" { return reserved(word_const); }
                "fn" { return reserved(word_fn); }
                "return" { return reserved(word_return); }
                "if" { return reserved(word_if); }
                "else" { return reserved(word_else); }
                "while" { return reserved(word_while); }
                "for" { return reserved(word_for); }
                "in" { return reserved(word_in); }
                "break" { return reserved(word_break); }
                "continue" { return reserved(word_continue); }
                "true" { return reserved(word_true); }
                "false" { return reserved(word_false); }
                "nil" { return reserved(word_nil); }
                "spawn" { return reserved(word_spawn); }
                "defer" { return reserved(word_defer); }
                "try" { return reserved(word_try); }
                "catch" { return reserved(word_catch); }
                "throw" { return reserved(word_throw); }
                "import" { return reserved(word_import); }
                letter tail* { return word(name, start_); }
                [\x80-\xFF] { --cursor_; return word(name, start_); }
                "$" (letter tail*)? { return word(global, start_ + 1); }

                "0" [xX] tail* { return this->number(); }
                [0-9] [0-9_]* ("." [0-9] [0-9_]*)? ([eE] [+-])? tail* { return this->number(); }
                ["`] { return this->string(offset(start_), true); }

                "@" ["`] { --cursor_; return at_sign; }
                "@" tail* { return this->id(); }
                "#" [^\x00-\x20;,(){}[\]"`]+ { return this->tag(); }

                "{" { return this->open_curly(); }
                "}" { return this->close_curly(); }
                "(" { return bracket(open_round, 1); }
                ")" { return bracket(close_round, -1); }
                "[" { return bracket(open_square, 1); }
                "]" { return bracket(close_square, -1); }
                "," { return this->comma(); }
                ";" { return semicolon; }
                ":" { return colon; }
                "." { return dot; }
                ".." { return dot_dot; }
                "?" { return question; }
                "!" { return bang; }
                "||" { return or_or; }
                "&&" { return and_and; }
                "==" { return equal; }
                "!=" { return not_equal; }
                "<" { return less; }
                "<=" { return at_most; }
                ">" { return more; }
                ">=" { return at_least; }
                "??" { return coalesce; }
                "+" { return plus; }
                "-" { return minus; }
                "*" { return star; }
                "/" { return slash; }
                "%" { return percent; }
                "=" { return assign; }
                "+=" { return plus_assign; }
                "-=" { return minus_assign; }
                "*=" { return star_assign; }
                "/=" { return slash_assign; }
                "%=" { return percent_assign; }
                "??" "=" { return coalesce_assign; }
                "++" { return increment; }
                "--" { return decrement; }
                "--" (" "+ [0-9a-zA-Z"'] | "-" | "[[") { return dashes(); }
                * { return unexpected(); }
            */
        }
    }

    Tree& tree_;
    Diagnostics& diagnostics_;
    std::string_view source_;
    const uint8_t* begin_;
    const uint8_t* limit_;
    const uint8_t* cursor_;
    const uint8_t* start_ = begin_;
    bool starts_line_ = true;
    Token token_{};
    std::pmr::vector<OpenString> open_strings_;
    std::pmr::vector<LineBreak> breaks_;
    std::pmr::string text_;
};

}  // namespace

void lex(Tree& tree) { Lexer{tree}.run(); }

}  // namespace bide::compiler
