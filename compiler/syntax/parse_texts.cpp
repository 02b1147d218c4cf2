#include <fmt/format.h>

#include <memory>

#include "base/plurals.hpp"
#include "base/wording.hpp"
#include "compiler/syntax/parser.hpp"

// Texts, with their ids, tags and arms.
namespace bide::compiler {

using enum TokenKind;

namespace {

template <class Items>
std::span<const typename Items::value_type> kept_in(std::pmr::memory_resource& arena, const Items& items) {
    using Item = typename Items::value_type;
    auto* first = static_cast<Item*>(arena.allocate((items.size() + 1) * sizeof(Item), alignof(Item)));
    return {first, std::uninitialized_copy(items.begin(), items.end(), first)};
}

std::string_view kept_words(std::pmr::memory_resource& arena, std::string_view words) {
    return {kept_in(arena, words).data(), words.size()};
}

bool may_differ_each_time(const Node& node) {
    if (node.has_call || node.traits().is_closure) return true;
    for (const Node& child : node) {
        if (may_differ_each_time(child)) return true;
    }
    return false;
}

bool fits_a_wording(std::string_view source) {
    constexpr size_t none = std::string_view::npos;
    return source.find_first_of("{}`\n#") == none && source.find("//") == none && source.find("/*") == none;
}

}  // namespace

struct Parser::TextDraft {
    Builder& node;
    std::pmr::string wording;
    std::pmr::vector<TextDetails::Placeholder> placeholders;
    std::pmr::unordered_set<std::string_view> names;
};

bool Parser::at_quote(size_t ahead) const {
    const TokenKind kind = peek(ahead).kind;
    return kind == TokenKind::string || kind == string_head || kind == at_sign;
}

bool Parser::at_marked_string() const {
    size_t ahead = 0;
    uint32_t depth = 0;
    do {
        const TokenKind kind = peek(ahead++).kind;
        if (kind == end || kind == error || depth > deepest_nesting) return false;
        if (kind == string_head) ++depth;
        if (kind == string_tail) --depth;
    } while (depth > 0);
    return peek(ahead).kind == id || peek(ahead).kind == tag;
}

Node& Parser::text(bool is_said) {
    std::pmr::memory_resource* memory = tree_.arena.upstream_resource();
    Builder node{*this, NodeKind::text};
    accept(at_sign);
    if (!at(TokenKind::string) && !at(string_head)) fail_expecting({"a string", Wanted::Sort::phrase});
    TextDraft draft{node, std::pmr::string{memory}, std::pmr::vector<TextDetails::Placeholder>{memory},
                    std::pmr::unordered_set<std::string_view>{memory}};
    wording(draft, false, 0);
    const uint32_t end_of_string = tokens_[position_ - 1].span.end;
    const std::string_view own_id = optional_id();
    std::pmr::vector<std::string_view> tags{memory};
    while (at(tag)) tags.push_back(take().text());
    node->hold_details(*new (tree_.arena.allocate(sizeof(TextDetails), alignof(TextDetails)))
                           TextDetails{own_id, kept_words(tree_.arena, draft.wording), kept_in(tree_.arena, tags),
                                       kept_in(tree_.arena, draft.placeholders), end_of_string, is_said});
    return node.finish();
}

std::string_view Parser::optional_id() {
    if (!at(id)) return {};
    const Token& token = take();
    if (ids_.insert(token.text()).second) {
        tree_.ids.push_back(token);
    } else if (!tree_.diagnostics.is_full()) {
        const std::string_view above =
            tree_.source.substr(0, std::ranges::find(tree_.ids, token.text(), &Token::text)->span.begin);
        tree_.diagnostics.error(code::duplicate_id, token.span, fmt::format("the id `@{}` is used twice", token.text()),
                                fmt::format("it is first used on line {}", std::ranges::count(above, '\n') + 1));
    }
    return token.text();
}

// Of the whole string, or of one arm. With `is_counting`, a `#` is the plural's Number.
void Parser::wording(TextDraft& draft, bool is_counting, uint32_t depth) {
    const Nesting nesting{*this};
    for (;;) {
        const bool is_last = at(TokenKind::string) || at(string_tail);
        words(draft, is_counting);
        if (is_last) return;
        placeholder(draft, depth);
        if (!at(string_middle) && !at(string_tail)) fail_expecting({"`}` in this string"});
    }
}

void Parser::words(TextDraft& draft, bool is_counting) {
    const bool is_whole = at(TokenKind::string);
    Node& piece = text_leaf(NodeKind::literal);
    for (const char byte : piece.text()) {
        if (byte == '{' || byte == '}' || byte == '\\' || (byte == escaped_number_sign && is_counting))
            draft.wording += '\\';
        draft.wording += byte == escaped_number_sign ? '#' : byte;
    }
    if (piece.text().find(escaped_number_sign) != std::string_view::npos) {
        std::string plain{piece.text()};
        std::ranges::replace(plain, escaped_number_sign, '#');
        piece.hold_text(kept_words(tree_.arena, plain));
    }
    if (is_whole || !piece.text().empty()) draft.node.add(piece);
}

// Its name is its source, or its number where that would be ambiguous or could not be read back.
void Parser::placeholder(TextDraft& draft, uint32_t depth) {
    Node& value = expression();
    draft.node.add(value);
    std::string_view title = tree_.spelling(value.span);
    if (!fits_a_wording(title) || (draft.names.contains(title) && may_differ_each_time(value)))
        title = kept_words(tree_.arena, fmt::format("#{}", draft.placeholders.size() + 1));
    if (draft.names.insert(title).second) draft.placeholders.push_back({title, &value});
    draft.wording.append("{").append(title);
    if (accept(comma)) arms(draft, depth);
    draft.wording += '}';
}

void Parser::arms(TextDraft& draft, uint32_t depth) {
    const bool is_plural = at_word("plural");
    if (!is_plural && !at_word("select")) fail_expecting({"`plural` or `select`", Wanted::Sort::phrase});
    const Token& sort = take();
    if (depth == base::deepest_arms) {
        fail(code::nested_too_deep, sort.span,
             fmt::format("`plural` and `select` nest more than {} deep", base::deepest_arms),
             "make the inner part a Text of its own");
    }
    expect(comma, {"`,`"});
    draft.wording.append(", ").append(sort.text()).append(",");
    bool has_other = false;
    while (!at(string_middle) && !at(string_tail)) {
        const std::string key = arm_key(is_plural);
        has_other |= key == "other";
        if (!at_quote() || !text_of(peek()).starts_with('{')) fail_expecting({"`{`"});
        draft.wording.append(" ").append(key).append(" {");
        wording(draft, is_plural, depth + 1);
        draft.wording += '}';
    }
    if (has_other) return;
    tree_.diagnostics.error(code::invalid_arms, sort.span, fmt::format("this `{}` has no arm `other`", sort.text()),
                            "add `other {...}`, which fits all the rest");
}

std::string Parser::arm_key(bool is_plural) {
    constexpr Wanted an_arm{"an arm such as `other {...}`", Wanted::Sort::phrase};
    if (!is_plural) return std::string{at(number) ? text_of(take()) : any_word(an_arm)};
    if (accept(assign)) {
        const std::string sign = accept(minus) ? "=-" : "=";
        return sign + std::string{text_of(expect(number, {"a Number", Wanted::Sort::phrase}))};
    }
    const Span place = peek().span;
    const std::string_view word = any_word(an_arm);
    if (!base::is_plural_category(word)) {
        fail(code::invalid_arms, place, fmt::format("a plural has no arm `{}`", word),
             "its arms are `zero`, `one`, `two`, `few`, `many`, `other`, and those such as `=0`");
    }
    return std::string{word};
}

}  // namespace bide::compiler
