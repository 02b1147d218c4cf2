#pragma once

#include "compiler/habits.hpp"
#include "compiler/unit.hpp"

namespace bide::compiler {

// Recursive descent. An error abandons its statement, and parsing goes on at the next.
class Parser {
public:
    explicit Parser(Unit& unit);

    Node& file();

private:
    struct Abandoned {
        bool is_habit = false;  // Of another language, whose statements may end with their lines.
    };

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
        Node** last_;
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
    const Token& expect(TokenKind kind, std::string_view wanted);
    std::string_view text_of(const Token& token) const;
    [[noreturn]] void fail(Span span, std::string message, std::string hint = {});
    [[noreturn]] void fail_expecting(std::string_view wanted);
    std::optional<Habits::Found> find_habit();

    void statements(Builder& parent, bool as_branches);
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
    Node& for_in_loop(Builder& loop);
    Node& keyword_statement(NodeKind kind);
    Node& try_catch();
    Node& branches(NodeKind kind);
    Node& branches_for(Builder& node, const Token& keyword);
    Node& import();
    Node& omitted() { return Builder{*this, NodeKind::omitted}.finish(); }

    Node& expression();
    Node& binary(int precedence);
    Node& unary();
    Node& spawn();
    Node& postfix();
    Node& primary();
    Node& literal(vm::Value value);
    Node& interpolation();
    Node& map();
    Node& function(bool has_name);
    vm::Value any_word(std::string_view wanted);
    // Items separated by commas, up to and including the closing bracket.
    template <class ParseItem>
    void separated(TokenKind close, std::string_view wanted, ParseItem parse_item) {
        const Nesting nesting{*this};
        while (!at(close)) {
            parse_item();
            if (!accept(TokenKind::comma)) break;
        }
        expect(close, wanted);
    }

    Unit& unit_;
    vm::Vector<Token> tokens_;
    std::optional<Habits> habits_;  // Made at the first error.
    size_t position_ = 0;
    uint32_t depth_ = 0;
    bool reported_end_ = false;
};

}  // namespace bide::compiler
