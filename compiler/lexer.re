#include "compiler/lexer.hpp"

#include <charconv>

#include "compiler/syntax_hints.hpp"
#include "vm/names.hpp"
#include "vm/text.hpp"
#include "vm/utf8.hpp"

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
    Lexer(vm::Machine& machine, const vm::Text& source, Diagnostics& diagnostics)
        : machine_{machine}, diagnostics_{diagnostics}, source_{source},
          begin_{reinterpret_cast<const uint8_t*>(source.c_str())}, limit_{begin_ + source.size()}, cursor_{begin_},
          tokens_{&machine.memory}, open_strings_{&machine.memory}, text_{&machine.memory} {}

    vm::Vector<Token> run() {
        if (source_.starts_with("#!")) skip_line();
        tokens_.reserve(source_.size() / 4 + 1);
        for (TokenKind kind = TokenKind::error; kind != TokenKind::end;) {
            value_ = vm::Value::nil();
            kind = diagnostics_.is_full() ? TokenKind::end : next();
            tokens_.push_back({kind, starts_line_, span(), value_});
            starts_line_ = false;
        }
        return std::move(tokens_);
    }

private:
    struct OpenString {
        uint32_t quote;
        uint32_t braces;
    };

    uint32_t offset(const uint8_t* at) const { return static_cast<uint32_t>(at - begin_); }
    Span span() const { return {offset(start_), offset(cursor_)}; }
    std::string_view text_from(const uint8_t* from) const { return source_.substr(offset(from), offset(cursor_) - offset(from)); }
    void skip_line() { cursor_ = begin_ + std::min(source_.find('\n', offset(cursor_)), source_.size()); }

    TokenKind fail(std::string message, std::string hint = {}) {
        diagnostics_.error(span(), std::move(message), std::move(hint));
        return TokenKind::error;
    }

    // For a fault after which the rest of the line cannot be trusted.
    TokenKind fail_line(std::string message, std::string hint) {
        fail(std::move(message), std::move(hint));
        skip_line();
        open_strings_.clear();
        return TokenKind::error;
    }

    TokenKind unclosed_string(uint32_t quote, bool in_braces) {
        diagnostics_.error({quote, offset(cursor_)}, "this string has no closing quote on its line",
                           in_braces || !open_strings_.empty() ? "close each { with }, or write \\{ for a brace"
                                                               : "a string cannot span lines; write \\n for a line break");
        open_strings_.clear();
        return TokenKind::error;
    }

    TokenKind word(TokenKind kind, const uint8_t* from) {
        if (*cursor_ >= 0x80) cursor_ = from + vm::name_size(source_.substr(offset(from)));
        if (cursor_ == from) return unexpected();
        value_ = vm::Value::of(machine_.strings.intern(text_from(from)));
        return kind;
    }

    TokenKind reserved(TokenKind kind) {
        const bool goes_on = *cursor_ >= 0x80 && start_ + vm::name_size(source_.substr(offset(start_))) != cursor_;
        return goes_on ? word(TokenKind::name, start_) : kind;
    }

    TokenKind unexpected() {
        const std::string_view rest = source_.substr(offset(start_));
        cursor_ = start_ + vm::sequence_size(rest[0]);
        const char32_t point = vm::first_code_point(rest);
        if (point >= 0x2018 && point <= 0x201F) {
            return fail_line("curly quotes cannot enclose a string",
                             "use straight quotes (\"), and turn off smart quotes in your editor");
        }
        if (point == '\'') return fail_line("single quotes cannot enclose a string", "use double quotes (\")");
        std::string hint{hint_for_characters(rest)};
        if (point == '`') return fail_line("backticks cannot enclose a string", std::move(hint));
        if (point == '#' && (starts_line_ || rest.starts_with("# "))) return fail_line("unexpected character `#`", std::move(hint));
        if (point == '$') return fail("`$` must be followed by the name of a global", std::move(hint));
        if (point == '&' || point == '|') {
            return fail(fmt::format("there is no operator `{}`", rest[0]), fmt::format("did you mean `{0}{0}`?", rest[0]));
        }
        if (point > ' ' && point < 0x7F) return fail(fmt::format("unexpected character `{}`", rest[0]), std::move(hint));
        return fail(fmt::format("unexpected character U+{:04X}", static_cast<uint32_t>(point)));
    }

    // Only `;` or `)` can follow a decrement, so this is a comment from Lua. Its text must not be read as tokens.
    TokenKind dashes() {
        cursor_ = start_ + 2;
        return fail_line("`--` does not begin a comment", std::string{hint_for_characters(text_from(start_))});
    }

    TokenKind number() {
        const auto parsed = vm::parse_number(text_from(start_));
        if (!parsed) return fail("this is not a valid number", "numbers are written as 10, 0.5, 1e3, 0xff or 1_000");
        value_ = vm::Value::number(*parsed);
        return TokenKind::number;
    }

    void code_point_escape(const uint8_t* from) {
        const std::string_view digits = text_from(from + 3);
        uint32_t point = 0;
        std::from_chars(digits.data(), digits.data() + digits.size(), point, 16);
        if (vm::is_scalar_value(point)) return vm::append_code_point(text_, point);
        diagnostics_.error({offset(from), offset(cursor_)}, "this is not a Unicode character");
    }

    // From after an opening quote, or after the } of an interpolation.
    TokenKind string(uint32_t quote, bool is_first) {
        text_.clear();
        const auto finish = [this](TokenKind kind) {
            value_ = vm::Value::of(machine_.strings.intern(text_));
            return kind;
        };
        for (;;) {
            const uint8_t* from = cursor_;
            const uint8_t* marker = nullptr;
            /*!re2c
                ["] { return finish(is_first ? TokenKind::string : TokenKind::string_tail); }
                "{" {
                    open_strings_.push_back({quote, 0});
                    return finish(is_first ? TokenKind::string_head : TokenKind::string_middle);
                }
                [^"{\\\n]+ { text_ += text_from(from); continue; }
                "\\n" { text_ += '\n'; continue; }
                "\\t" { text_ += '\t'; continue; }
                "\\r" { text_ += '\r'; continue; }
                "\\" ["\\{}] { text_ += static_cast<char>(from[1]); continue; }
                "\\u{" [0-9a-fA-F]{1,6} "}" { code_point_escape(from); continue; }
                "\\" ("u{" [^}"\n]* "}"?)? {
                    diagnostics_.error({offset(from), offset(cursor_)}, "unknown escape",
                                       R"(the escapes are \n \t \r \" \\ \{ \} and \u{1F600})");
                    continue;
                }
                "\n" { --cursor_; return unclosed_string(quote, false); }
                $ { return unclosed_string(quote, false); }
            */
        }
    }

    TokenKind close_curly() {
        if (open_strings_.empty() || open_strings_.back().braces-- > 0) return TokenKind::close_curly;
        const uint32_t quote = open_strings_.back().quote;
        open_strings_.pop_back();
        return string(quote, false);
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
                        --cursor_;
                        return unclosed_string(open_strings_.front().quote, true);
                    }
                    starts_line_ = true;
                    continue;
                }
                // The no-break spaces U+00A0, U+2007, U+202F and U+FEFF come with text pasted from documents.
                ([ \t\f\v] | "\xC2\xA0" | "\xE2\x80" [\x87\xAF] | "\xEF\xBB\xBF")+ { continue; }
                "//" [^\n]* { continue; }
                "/*" {
                    const size_t close = source_.find("*" "/", offset(cursor_));
                    if (close == std::string_view::npos) {
                        fail("this comment is never closed");
                        cursor_ = limit_;
                        return error;
                    }
                    cursor_ = begin_ + close + 2;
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
                ["] { return this->string(offset(start_), true); }

                "{" {
                    if (!open_strings_.empty()) ++open_strings_.back().braces;
                    return open_curly;
                }
                "}" { return this->close_curly(); }
                "(" { return open_round; }
                ")" { return close_round; }
                "[" { return open_square; }
                "]" { return close_square; }
                "," { return comma; }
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

    vm::Machine& machine_;
    Diagnostics& diagnostics_;
    std::string_view source_;
    const uint8_t* begin_;
    const uint8_t* limit_;
    const uint8_t* cursor_;
    const uint8_t* start_ = begin_;
    bool starts_line_ = true;
    vm::Value value_;
    vm::Vector<Token> tokens_;
    vm::Vector<OpenString> open_strings_;
    vm::Text text_;
};

}  // namespace

vm::Vector<Token> lex(vm::Machine& machine, const vm::Text& source, Diagnostics& diagnostics) {
    return Lexer{machine, source, diagnostics}.run();
}

}  // namespace bide::compiler
