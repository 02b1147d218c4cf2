#include "tools/format/layout.hpp"

#include <algorithm>

#include "base/utf8.hpp"
#include "tools/format/spacing.hpp"

namespace bide::tools::formatting {
namespace {

constexpr std::uint32_t indent_step = 4;

class Indenter {
public:
    explicit Indenter(const std::vector<Item>& items) : items_(items), gaps_(items.size()) {}

    std::vector<Gap> run() {
        std::size_t first_comment = 0;
        for (std::size_t index = 0; index < items_.size(); ++index) {
            const Item& token = items_[index];
            if (token.is_comment()) continue;
            while (!open_.empty() && open_.back().is_statement() &&
                   open_.back().first->statement_end <= token.span.begin)
                open_.pop_back();
            for (; first_comment < index; ++first_comment) place(first_comment, items_[first_comment].breaks, token);
            place(index, breaks_before(index), token);
            enter(token);
            first_comment = index + 1;
        }
        gaps_.front() = {};
        if (items_.size() > 1) gaps_.back() = {.breaks = 1};
        return std::move(gaps_);
    }

private:
    /// A statement or a pair of brackets that has begun.
    struct Open {
        const Item* first;
        bool is_bracket;
        std::uint32_t indent;          ///< Of the line that it hangs from.
        std::uint32_t element_indent;  ///< Of the line on which the latest argument or item began.

        [[nodiscard]] bool is_statement() const { return !is_bracket; }
        [[nodiscard]] bool has_elements() const {
            return first->role == Role::suffix || first->role == Role::map || first->kind == TokenKind::open_square;
        }
    };

    [[nodiscard]] bool is_in_statement() const { return !open_.empty() && open_.back().is_statement(); }

    [[nodiscard]] bool is_at_element() const {
        return previous_ == open_.back().first || previous_->kind == TokenKind::comma;
    }

    [[nodiscard]] bool is_next_clause(const Item& token) const {
        return is_in_statement() && previous_->kind != TokenKind::dot &&
               (token.kind == TokenKind::word_else || token.kind == TokenKind::word_catch);
    }

    [[nodiscard]] std::uint32_t breaks_before(std::size_t index) const {
        const Item& token = items_[index];
        if (index == 0 || token.is_pinned || items_[index - 1].is_comment()) return token.breaks;
        if (token.breaks == 0) {
            const Item& brace = token.closes_block() ? token : *previous_;
            return brace.is_tall && (token.closes_block() || previous_->opens_block()) ? 1 : 0;
        }
        const bool has_header =
            is_in_statement() || token.role == Role::value_block || previous_->kind == TokenKind::word_else;
        if (token.opens_block() && has_header) return 0;
        const bool follows_lone_brace = previous_->closes_block() && gaps_[index - 1].breaks > 0;
        return follows_lone_brace && is_next_clause(token) ? 0 : token.breaks;
    }

    /// Of a line that begins with the token, or with a comment before it.
    [[nodiscard]] std::uint32_t indent_for(const Item& token, bool is_comment) const {
        if (open_.empty()) return 0;
        const Open& inner = open_.back();
        if (inner.is_bracket) {
            if (token.closes()) return inner.indent + (is_comment ? indent_step : 0);
            const bool goes_on = inner.has_elements() && !is_at_element();
            return (goes_on ? inner.element_indent : inner.indent) + indent_step;
        }
        // Outside brackets, a comma can only be between an arm's patterns.
        const bool is_level =
            is_next_clause(token) || token.opens_block() || previous_->kind == TokenKind::comma ||
            (token.kind == TokenKind::word_if && token.statement_end == 0 && previous_->kind == TokenKind::word_else);
        return inner.indent + (is_level ? 0 : indent_step);
    }

    void place(std::size_t index, std::uint32_t breaks, const Item& token) {
        if (breaks > 0) {
            indent_ = indent_for(token, items_[index].is_comment());
            gaps_[index] = {breaks, indent_};
        } else if (index > 0 && has_space_between(items_[index - 1], items_[index])) {
            gaps_[index].spaces = 1;
        }
    }

    void enter(const Item& token) {
        if (!open_.empty() && is_at_element()) open_.back().element_indent = indent_;
        if (token.opens_block() && token.role != Role::value_block && is_in_statement()) indent_ = open_.back().indent;
        if (token.statement_end > 0) open_.push_back({&token, false, indent_, indent_});
        if (token.opens()) open_.push_back({&token, true, indent_, indent_});
        if (token.closes()) {
            // So what follows a header of several lines hangs from the first of those.
            indent_ = open_.back().indent;
            open_.pop_back();
        }
        previous_ = &token;
    }

    const std::vector<Item>& items_;
    std::vector<Gap> gaps_;
    std::vector<Open> open_;
    const Item* previous_ = nullptr;  ///< The last token.
    std::uint32_t indent_ = 0;
};

std::uint32_t column_after(std::string_view text, std::uint32_t column) {
    for (std::size_t at = 0; at < text.size(); at += base::sequence_size(text[at])) {
        if (text[at] == '\t') column += indent_step - 1 - column % indent_step;
        column = text[at] == '\n' ? 0 : column + 1;
    }
    return column;
}

/// Comments that the author put in one column, after the code of one paragraph, stay in one column.
class CommentAligner {
public:
    CommentAligner(const std::vector<Item>& items, std::string_view source, std::vector<Gap>& gaps)
        : items_(items), source_(source), gaps_(gaps) {}

    void run() {
        std::uint32_t old_column = 0;
        std::uint32_t new_column = 0;
        std::uint32_t position = 0;
        for (std::size_t index = 0; index < items_.size(); ++index) {
            const Span span = items_[index].span;
            const std::uint32_t old_end = old_column;
            old_column = column_after(source_.substr(position, span.begin - position), old_column);
            if (gaps_[index].breaks > 1) align();
            if (gaps_[index].breaks > 0) new_column = 0;
            if (items_[index].role == Role::line_comment && index > 0)
                add({index, new_column}, old_column, old_column != old_end + 1);
            const std::string_view text = source_.substr(span.begin, span.end - span.begin);
            old_column = column_after(text, old_column);
            new_column = column_after(text, new_column + gaps_[index].spaces);
            position = span.end;
        }
        align();
    }

private:
    struct Member {
        std::size_t index;
        std::uint32_t code_width;
    };

    void add(Member member, std::uint32_t column, bool is_padded) {
        const Gap gap = gaps_[member.index];
        if (gap.breaks > 0) {
            // One on a line of its own belongs only if it goes on from the comment above.
            const bool goes_on = !group_.empty() && group_.back().index + 1 == member.index && column == column_;
            if (!goes_on || column == gap.spaces) return;
        }
        if (column != column_) align();
        column_ = column;
        is_meant_ |= is_padded || gap.breaks > 0;
        group_.push_back(member);
    }

    void align() {
        if (is_meant_) {
            const std::uint32_t widest = std::ranges::max(group_, {}, &Member::code_width).code_width;
            for (const Member& member : group_) gaps_[member.index].spaces = widest + 1 - member.code_width;
        }
        group_.clear();
        is_meant_ = false;
    }

    const std::vector<Item>& items_;
    std::string_view source_;
    std::vector<Gap>& gaps_;
    std::vector<Member> group_;
    std::uint32_t column_ = 0;  ///< Of the group, in the source.
    bool is_meant_ = false;     ///< Its lines are not just equally long.
};

}  // namespace

std::vector<Gap> lay_out(const std::vector<Item>& items, std::string_view source) {
    std::vector<Gap> gaps = Indenter(items).run();
    CommentAligner(items, source, gaps).run();
    return gaps;
}

}  // namespace bide::tools::formatting
