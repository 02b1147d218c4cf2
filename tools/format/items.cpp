#include "tools/format/items.hpp"

#include <algorithm>

namespace bide::tools::formatting {
namespace {

using compiler::Node;
using compiler::NodeKind;

std::vector<Item> list_items(const compiler::Tree& tree) {
    std::vector<Item> items;
    std::uint32_t open_strings = 0;
    std::uint8_t breaks = 0;
    tree.for_each_piece([&](const compiler::Tree::Piece& piece) {
        if (piece.token != nullptr) {
            const TokenKind kind = piece.token->kind;
            if (open_strings == 0) items.push_back({.span = piece.token->span, .kind = kind, .breaks = breaks});
            items.back().span.end = piece.token->span.end;
            if (kind == TokenKind::string_head) ++open_strings;
            if (kind == TokenKind::string_tail) --open_strings;
        } else if (piece.comment != nullptr && open_strings == 0) {
            Item item{.span = piece.comment->span, .role = Role::block_comment, .breaks = breaks};
            if (piece.comment->kind != compiler::Comment::Kind::block) {
                item.role = Role::line_comment;
                item.span.end = item.span.begin + static_cast<std::uint32_t>(trimmed_comment(piece.text).size());
            }
            items.push_back(item);
        }
        const bool is_blank = piece.token == nullptr && piece.comment == nullptr;
        breaks =
            is_blank ? static_cast<std::uint8_t>(std::min<std::ptrdiff_t>(std::ranges::count(piece.text, '\n'), 2)) : 0;
    });
    return items;
}

/// Copies what the nodes know onto their tokens.
class RoleFinder {
public:
    RoleFinder(std::vector<Item>& items, std::size_t source_size) : items_(items), index_from_(source_size + 1) {
        std::uint32_t index = 0;
        for (std::uint32_t offset = 0; offset <= source_size; ++offset) {
            while (items[index].is_comment() || items[index].span.begin < offset) ++index;
            index_from_[offset] = index;
        }
    }

    void walk(const Node& file) {
        for (std::vector<const Node*> waiting{&file}; !waiting.empty();) {
            const Node& node = *waiting.back();
            waiting.pop_back();
            if (compiler::has_words(node.kind)) continue;
            note_role(node);
            note_statement(node);
            if (node.kind == NodeKind::match) note_arms(node);
            for (const Node& child : node) waiting.push_back(&child);
        }
    }

private:
    Item& token_from(std::uint32_t offset) { return items_[index_from_[offset]]; }

    void note_role(const Node& node) {
        Item& item = token_from(node.at);
        switch (node.kind) {
            case NodeKind::call:
                if (item.kind == TokenKind::open_round) item.role = Role::suffix;
                if (item.kind == TokenKind::colon && node.at == node.span.begin) item.role = Role::loose_colon;
                break;
            case NodeKind::index:
            case NodeKind::nil_guard: item.role = Role::suffix; break;
            case NodeKind::negation:
            case NodeKind::literal:
                if (item.kind == TokenKind::minus) item.role = Role::sign;
                break;
            case NodeKind::conditional: token_from(node.children()[1].span.end).role = Role::loose_colon; break;
            case NodeKind::map: item.role = Role::map; break;
            case NodeKind::function:
                if (node.holds == Node::Holds::text) {
                    item.role = Role::suffix;
                    break;
                }
                [[fallthrough]];
            case NodeKind::spawn_block:
                if (Item& body = token_from(node.children().back().span.begin); body.kind == TokenKind::open_curly)
                    body.role = Role::value_block;
                break;
            default: break;
        }
    }

    void note_statement(const Node& node) {
        if (!node.traits().is_statement || node.kind == NodeKind::block || node.kind == NodeKind::branch) return;
        Item& first = token_from(node.span.begin);
        // The variable of a `catch`, and the `return` that a `=>` stands for, are not written as statements.
        if (node.kind == NodeKind::variable && first.kind == TokenKind::word_catch) return;
        if (node.kind == NodeKind::return_value && first.kind == TokenKind::assign) return;
        first.statement_end = node.span.end;
    }

    void note_arms(const Node& match) {
        std::uint32_t after = token_from(token_from(match.children().front().span.end).span.end).span.end;
        for (const Node& child : match.children().without_first()) {
            if (child.kind == NodeKind::patterns) continue;
            while (token_from(after).kind == TokenKind::semicolon) after = token_from(after).span.end;
            token_from(after).statement_end = child.span.end;
            after = child.span.end;
        }
    }

    std::vector<Item>& items_;
    std::vector<std::uint32_t> index_from_;  ///< Of the first token at or after each offset.
};

void pair_braces(std::vector<Item>& items) {
    std::vector<Item*> open;
    TokenKind previous = TokenKind::end;
    bool has_break = false;
    for (Item& item : items) {
        has_break |= item.breaks > 0;
        if (item.is_comment()) continue;
        const bool is_between_statements = previous == TokenKind::open_curly || previous == TokenKind::semicolon ||
                                           item.closes() || item.statement_end > 0;
        if (has_break && is_between_statements && !open.empty() && open.back()->opens_block())
            open.back()->is_tall = true;
        if (item.opens()) open.push_back(&item);
        if (item.closes()) {
            if (open.back()->role == Role::map) item.role = Role::map;
            item.is_tall = open.back()->is_tall;
            open.pop_back();
        }
        previous = item.kind;
        has_break = false;
    }
}

void pin_lines(std::vector<Item>& items, const compiler::Tree& tree) {
    bool is_allowed_for = false;
    for (auto first = items.begin(); first != items.end();) {
        const auto last = std::find_if(first + 1, items.end(), [](const Item& item) { return item.breaks > 0; });
        const bool is_pinned = is_allowed_for || std::any_of(first, last, std::mem_fn(&Item::is_comment));
        for (auto item = first; item != last; ++item) item->is_pinned = is_pinned;
        // An `// allow:` on a line of its own is about the next line of code.
        is_allowed_for = first->is_comment() &&
                         (is_allowed_for || tree.spelling(first->span).find("allow:") != std::string_view::npos);
        first = last;
    }
}

}  // namespace

std::vector<Item> find_items(const compiler::Tree& tree) {
    std::vector<Item> items = list_items(tree);
    RoleFinder(items, tree.source.size()).walk(*tree.file);
    pair_braces(items);
    pin_lines(items, tree);
    return items;
}

std::string_view trimmed_comment(std::string_view comment) {
    if (comment.find("// expect:") != std::string_view::npos) return comment;
    return comment.substr(0, comment.find_last_not_of(" \t") + 1);
}

}  // namespace bide::tools::formatting
