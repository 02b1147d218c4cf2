// The parser turns tokens into nodes by recursive descent: one function for each form, which looks at the next token
// or two, takes what is its own, and adds children through a Builder in the order that views.hpp names them. Operators
// go by a table of precedence. It decides nothing by what a name means; that is the resolver's work.
//
// An error throws Abandoned up to the nearest list of statements. That skips to where the next statement seems to
// begin and leaves an `omitted` node, so every file gives a tree and one mistake gives one message. Before it reports,
// the parser asks Habits whether the tokens are another language's way of writing something, for a hint. Nesting and
// the height of the tree are limited here, so that later stages may recurse freely.
#pragma once

#include "compiler/syntax/habits.hpp"
#include "compiler/syntax/tree.hpp"

namespace bide::compiler {

class Parser {
public:
    Parser(Tree& tree, base::DialogueFunctions dialogue) : tree_{tree}, tokens_{tree.tokens}, dialogue_{dialogue} {}

    Node& file();

private:
    struct Abandoned {
        bool is_habit = false;  // Of another language, whose statements may end with their lines.
    };

    // What the grammar asks for at some place, in the words of a message.
    struct Wanted {
        enum class Sort : uint8_t { symbol, semicolon, name, phrase };

        std::string_view words;
        Sort sort = Sort::symbol;
    };
    static constexpr Wanted a_semicolon{"`;`", Wanted::Sort::semicolon};
    static constexpr Wanted a_name{"a name", Wanted::Sort::name};

    // Adds children to a node, in order.
    class Builder {
    public:
        Builder(Parser& parser, NodeKind kind, uint32_t begin, uint32_t at);
        // Starting at the next token.
        Builder(Parser& parser, NodeKind kind) : Builder{parser, kind, parser.here(), parser.here()} {}

        Builder& add(Node& child);
        Node* operator->() { return &node_; }
        // Ends the span at the last token taken.
        Node& finish();

    private:
        Parser& parser_;
        Node& node_;
        Node* last_ = nullptr;
    };

    class Nesting {
    public:
        explicit Nesting(Parser& parser);
        Nesting(const Nesting&) = delete;
        Nesting& operator=(const Nesting&) = delete;
        ~Nesting() { --parser_.depth_; }

    private:
        Parser& parser_;
    };

    const Token& peek(size_t ahead = 0) const { return tokens_[std::min(position_ + ahead, tokens_.size() - 1)]; }
    uint32_t here() const { return tokens_[position_].span.begin; }
    bool at(TokenKind kind) const { return tokens_[position_].kind == kind; }
    bool at_word(std::string_view word) const { return at(TokenKind::name) && text_of(peek()) == word; }
    const Token& take() { return tokens_[at(TokenKind::end) ? position_ : position_++]; }
    bool accept(TokenKind kind) {
        if (!at(kind)) return false;
        ++position_;
        return true;
    }
    const Token& expect(TokenKind kind, Wanted wanted);
    std::string_view text_of(const Token& token) const { return tree_.spelling(token.span); }
    [[noreturn]] void fail(Code code, Span span, std::string message, std::string hint = {});
    [[noreturn]] void fail_expecting(Wanted wanted);
    std::optional<Habits::Found> find_habit();

    // Adds what `item` parses, up to a `}`.
    void statements(Builder& parent, Node& (Parser::*item)());
    void skip_statement(size_t start, bool ends_with_line);
    void end_statement();
    Node& statement();
    Node& simple_statement();
    Node& named(NodeKind kind, uint32_t begin);
    Node& declaration(NodeKind kind);
    Node& block();
    Node& body();
    Node& condition();
    Node& if_chain();
    Node& while_loop();
    Node& for_loop();
    void for_in_header(Builder& loop);
    Node& keyword_statement(NodeKind kind);
    Node& try_catch();
    Node& branch();
    Node& branches(NodeKind kind);
    Node& branches_for(Builder& node, const Token& keyword);
    Node& import();
    Node& declared_function(bool is_method);
    Node& structure();
    Node& field_declaration();
    Node& rename();
    std::string renamed_name();
    Node& omitted() { return Builder{*this, NodeKind::omitted}.finish(); }

    // parse_control.cpp
    // Whether the two tokens from `ahead` on are those, with nothing between them. So `=>` and `?.` are each two.
    bool at_pair(TokenKind first, TokenKind second, size_t ahead = 0) const;
    bool at_arrow(size_t ahead = 0) const { return at_pair(TokenKind::assign, TokenKind::more, ahead); }
    void take_arrow();
    bool at_header() const;
    Node& match();
    Node& patterns();
    Node& goto_call();
    Node& short_body();
    // The node itself, unless it needs an `optional_chain` round it.
    Node& end_chain(Node& node, bool is_optional);

    // parse_lines.cpp and parse_texts.cpp
    struct TextDraft;
    // Whether a string or an `@"` is that far ahead.
    bool at_quote(size_t ahead = 0) const;
    bool at_line() const;
    // Whether an id or a tag follows the string that begins here.
    bool at_marked_string() const;
    Node& line();
    // One of `dialogue_`, as a callee that stands before the next token.
    Node& implied_name(std::string_view function);
    // A string, with any `@` before it and any id and tags after it.
    Node& text(bool is_said = false);
    // Takes an id if one is here, and reports it if the file has it already. Gives its name, or nothing.
    std::string_view optional_id();
    void wording(TextDraft& draft, bool is_counting, uint32_t depth);
    void words(TextDraft& draft, bool is_counting);
    void placeholder(TextDraft& draft, uint32_t depth);
    void arms(TextDraft& draft, uint32_t depth);
    std::string arm_key(bool is_plural);

    // parse_choices.cpp
    // Null if no `choose`, `once`, `sequence`, `cycle` or `shuffle` begins here.
    Node* choice();
    Node& choose();
    Node& option();
    Node& option_rounds();
    Node& variation(NodeKind kind);

    Node& expression();
    Node& binary(int precedence);
    Node& unary();
    Node& spawn();
    Node& postfix();
    // Sets `is_optional` if it has a `?.`.
    Node& chain(bool& is_optional);
    Node& primary();
    // Of one token, which it takes.
    Node& leaf(NodeKind kind);
    Node& literal(Node::Holds holds);
    Node& number_literal(double value);
    Node& text_leaf(NodeKind kind);
    Node& interpolation();
    Node& map();
    Node& function(bool has_name, bool is_method = false);
    Node& argument();
    std::string_view any_word(Wanted wanted);
    // Items separated by commas, up to and including the closing bracket.
    template <class ParseItem>
    void separated(TokenKind close, Wanted wanted, ParseItem parse_item) {
        const Nesting nesting{*this};
        while (!at(close)) {
            parse_item();
            if (!accept(TokenKind::comma)) break;
        }
        expect(close, wanted);
    }

    Tree& tree_;
    std::span<const Token> tokens_;
    base::DialogueFunctions dialogue_;
    std::pmr::unordered_set<std::string_view> ids_{&tree_.arena};
    std::optional<Habits> habits_;  // Made at the first error.
    size_t position_ = 0;
    uint32_t depth_ = 0;
    bool reported_end_ = false;
};

}  // namespace bide::compiler
