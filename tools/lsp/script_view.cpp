#include "tools/lsp/script_view.hpp"

#include <algorithm>

#include "runtime/tooling/built_ins.hpp"

namespace bide::tools::lsp {

using compiler::Node;
using compiler::NodeKind;

namespace {

/// No round or square bracket holds one of these, so one that is still open was left unfinished.
bool begins_or_ends_statement(TokenKind kind) {
    using enum TokenKind;
    return kind == semicolon || kind == word_var || kind == word_const || kind == word_if || kind == word_while ||
           kind == word_for || kind == word_return || kind == word_import || kind == word_defer || kind == word_try;
}

}  // namespace

ScriptView::ScriptView(const analysis::Workspace& owner, const analysis::Document& script)
    : workspace{owner},
      document{script},
      lines_{script.source},
      tokens_{owner.syntax(script).tokens},
      comments_{owner.syntax(script).comments},
      nestings_(tokens_.size()),
      nodes_(tokens_.size()) {
    match_brackets();
    read_tree(*script.tree);
    for (TokenIndex index = 0; index < token_count(); ++index) {
        if (kind(index) == TokenKind::name && node(index) == nullptr) define_from_tokens(index);
    }
}

std::string_view ScriptView::text(Span span) const { return document.source.substr(span.begin, span.end - span.begin); }

std::string_view ScriptView::value(TokenIndex index) const { return token(index).text(); }

Span ScriptView::inner_span(TokenIndex index) const {
    const Span whole = span(index);
    return kind(index) == TokenKind::string ? Span{whole.begin + 1, whole.end - 1} : whole;
}

Range ScriptView::range_of(Span span) const { return {lines_.position_of(span.begin), lines_.position_of(span.end)}; }

TokenIndex ScriptView::token_before(std::uint32_t offset) const {
    const auto after = std::partition_point(tokens_.begin(), tokens_.end() - 1,
                                            [&](const compiler::Token& each) { return each.span.begin < offset; });
    return static_cast<TokenIndex>(after - tokens_.begin()) - 1;
}

bool ScriptView::is_in_comment(std::uint32_t offset) const {
    const TokenIndex before = token_before(offset);
    if (kind(before) == TokenKind::error && text(before).starts_with("/*")) return true;
    const auto after =
        std::ranges::lower_bound(comments_, offset, {}, [](const compiler::Comment& each) { return each.span.begin; });
    if (after == comments_.begin()) return false;
    const compiler::Comment& last = *std::prev(after);
    // What is typed at the end of a line comment is still in it.
    return offset < last.span.end || (offset == last.span.end && last.kind != compiler::Comment::Kind::block);
}

void ScriptView::match_brackets() {
    using enum TokenKind;
    std::vector<Nesting> open{Nesting{}};
    for (TokenIndex index = 0; index + 1 < token_count(); ++index) {
        const TokenKind found = kind(index);
        const auto top = [&] { return kind(open.back().opener); };
        const auto close = [&] {
            nestings_[bounded(open.back().opener)].closer = index;
            open.pop_back();
        };
        const auto close_unfinished = [&] {
            while (top() == open_square || top() == open_round) close();
        };
        const bool is_in_for = top() == open_round && kind(open.back().opener - 1) == word_for;
        const bool is_function = found == word_fn && kind(index + 1) == name;
        if ((is_function || begins_or_ends_statement(found)) && !is_in_for && kind(index - 1) != dot) {
            close_unfinished();
        }
        if (found == close_curly || found == string_middle || found == string_tail) close_unfinished();
        if (found == comma) ++open.back().commas;
        if ((found == close_round && top() == open_round) || (found == close_square && top() == open_square) ||
            (found == close_curly && top() == open_curly) || (found == string_tail && top() == string_head)) {
            close();
        }
        while (token(index).starts_line && top() == string_head) close();
        const TokenIndex outer = open.back().opener;
        if (found == open_round || found == open_square || found == open_curly || found == string_head) {
            open.push_back({.opener = index});
        }
        nestings_[bounded(index)] = {.opener = open.back().opener, .commas = open.back().commas, .outer = outer};
    }
}

std::uint32_t ScriptView::end_of(TokenIndex opener) const {
    const TokenIndex closer = nesting(opener).closer;
    return closer == no_token ? UINT32_MAX : span(closer).end;
}

void ScriptView::read_tree(const Node& node) {
    if (node.is_implied()) return;
    switch (node.kind) {
        case NodeKind::structure: return read_struct(node);
        case NodeKind::field: accesses_[token_before(node.at + 1) - 1] = &node; break;
        case NodeKind::index: accesses_[token_before(node.at + 1)] = &node; break;
        case NodeKind::name:
        case NodeKind::parameter:
        case NodeKind::variable:
        case NodeKind::constant:
        case NodeKind::declared_function:
        case NodeKind::import: {
            const TokenIndex index = token_before(node.at + 1);
            nodes_[bounded(index)] = &node;
            // The symbol of `module.member` has that node for its declaration.
            if (node.symbol != nullptr && node.symbol->declaration == &node && kind(index - 1) != TokenKind::dot) {
                define_from_tree(node, index);
            }
            break;
        }
        case NodeKind::rename:
            for (TokenIndex index = token_before(node.at + 1); span(index).begin < node.span.end; ++index)
                nodes_[bounded(index)] = &node;
            break;
        default: break;
    }
    for (const Node& child : node) read_tree(child);
}

void ScriptView::read_struct(const Node& node) {
    const auto place = [this](const Node& declaration) {
        const TokenIndex index = token_before(declaration.at + 1);
        nodes_[bounded(index)] = &declaration;
        return index;
    };
    define_from_tree(node, place(node));
    const Definition* owner = &definitions_.back();
    for (const Node& member : node) {
        if (member.kind == NodeKind::omitted) continue;
        const bool is_method = member.kind == NodeKind::declared_function;
        // It is in no scope, so its block is empty.
        define({.kind = is_method ? Kind::method : Kind::field,
                .name = member.text(),
                .token = place(member),
                .block = {},
                .node = &member,
                .owner = owner});
        const std::size_t receiver = definitions_.size();
        for (const Node& child : member) read_tree(child);
        if (is_method) definitions_[receiver].owner = owner;
    }
}

void ScriptView::define_from_tree(const Node& node, TokenIndex index) {
    const compiler::Symbol& symbol = *node.symbol;
    Definition made{.name = node.text(), .token = index, .block = symbol.block, .node = &node};
    made.is_top_level = symbol.block.end > document.source.size();
    made.visible_from = made.block.begin;
    if (node.kind == NodeKind::parameter) made.kind = Kind::parameter;
    if (node.kind == NodeKind::constant) made.kind = Kind::constant;
    if (node.kind == NodeKind::declared_function) made.kind = Kind::function;
    if (node.kind == NodeKind::structure) made.kind = Kind::structure;
    if (node.kind == NodeKind::import) made.kind = Kind::module;
    if (!made.is_top_level && (made.kind == Kind::variable || made.kind == Kind::parameter)) {
        const bool sees_itself = compiler::Declaration{node}.holds_function();
        made.visible_from = sees_itself ? node.at : node.span.end;
    }
    // What is typed at the end of `fn (x) => ...` is still in it.
    if (made.kind == Kind::parameter && compiler::FunctionSyntax{*symbol.owner->node}.is_short()) ++made.block.end;
    // A block that is never closed goes on past its last token.
    const TokenIndex last = token_count() - 2;
    const TokenIndex unclosed = nesting(last).opener;
    const bool is_open = unclosed != no_token && made.block.begin <= span(unclosed).begin;
    if (made.is_top_level || (is_open && made.block.end == span(last).end)) made.block.end = UINT32_MAX;
    define(made);
}

void ScriptView::define_from_tokens(TokenIndex index) {
    using enum TokenKind;
    const TokenKind before = kind(index - 1);
    const TokenIndex opener = nesting(index).opener;
    const TokenKind head = kind(opener - 1);
    const bool is_item = kind(opener) == open_round && (before == open_round || before == comma);
    const bool is_parameter = is_item && (head == word_fn || (head == name && kind(opener - 2) == word_fn));
    const bool is_alias = text(index - 1) == "as" && kind(index - 2) == string && kind(index - 3) == word_import;
    const bool is_bound = is_item && (head == word_catch || (head == word_for && kind(index + 1) != assign));
    const bool is_declared = before == word_var || before == word_const || before == word_fn;
    const bool is_set = opener == no_token && token(index).starts_line && kind(index + 1) == assign &&
                        look_up(text(index), span(index).begin) == nullptr;
    if (!is_parameter && !is_alias && !is_bound && !is_declared && !is_set) return;

    Definition made{.name = text(index), .token = index, .block = {0, UINT32_MAX}, .is_top_level = opener == no_token};
    if (is_parameter) made.kind = Kind::parameter;
    if (is_alias) made.kind = Kind::module;
    if (before == word_const) made.kind = Kind::constant;
    if (before == word_fn) made.kind = Kind::function;
    if (opener != no_token) made.block = {span(opener).begin, end_of(opener)};
    if (kind(opener) == open_round && nesting(opener).closer != no_token) {
        // It is for the body that follows the header.
        TokenIndex body = nesting(opener).closer;
        while (kind(body) != end && kind(body) != open_curly && kind(body) != close_curly && kind(body) != semicolon) {
            ++body;
        }
        made.block.end = kind(body) == open_curly ? end_of(body) : span(body).end + 1;
    }
    const bool is_hoisted = made.is_top_level || made.kind == Kind::function || made.kind == Kind::constant;
    made.visible_from = is_hoisted ? made.block.begin : span(index).end + 1;
    define(made);
}

void ScriptView::define(const Definition& definition) {
    const Definition* kept = &definitions_.emplace_back(definition);
    by_name_[kept->name].push_back(kept);
    by_offset_[span(kept->token).begin] = kept;
}

const Definition* ScriptView::look_up(std::string_view name, std::uint32_t offset) const {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) return nullptr;
    const Definition* best = nullptr;
    for (const Definition* each : found->second) {
        if (each->is_visible_at(offset) && (best == nullptr || each->hides(*best))) best = each;
    }
    return best;
}

const Definition* ScriptView::find_export(std::string_view name) const {
    const auto found = std::ranges::find_if(
        definitions_, [&](const Definition& each) { return each.is_exported() && each.name == name; });
    return found != definitions_.end() ? &*found : nullptr;
}

const Definition* ScriptView::find_member(std::string_view owner, std::string_view name) const {
    const auto namesakes = by_name_.find(name);
    if (namesakes == by_name_.end()) return nullptr;
    const auto found = std::ranges::find_if(
        namesakes->second, [&](const Definition* each) { return is_member(each->kind) && each->owner->name == owner; });
    return found != namesakes->second.end() ? *found : nullptr;
}

const Definition* ScriptView::definition_of(TokenIndex index) const {
    const Node* named = node(index);
    const bool is_resolved = named != nullptr && named->symbol != nullptr;
    if (is_resolved && named->symbol->declaration == nullptr) return nullptr;
    const auto found = by_offset_.find(is_resolved ? named->symbol->declaration->at : span(index).begin);
    return found != by_offset_.end() ? found->second : look_up(text(index), span(index).begin);
}

std::optional<std::string_view> ScriptView::module_of(TokenIndex alias) const {
    if (kind(alias) != TokenKind::name || kind(alias - 1) == TokenKind::dot) return std::nullopt;
    const Definition* found = definition_of(alias);
    if (found == nullptr || found->kind != Kind::module) return std::nullopt;
    const vm::Script* module = found->node != nullptr ? found->node->symbol->module : nullptr;
    return module != nullptr ? module->name() : value(found->token - 2);
}

Kind ScriptView::role_of_string(TokenIndex index) const {
    using enum TokenKind;
    if (kind(index - 1) == word_import) return Kind::script;
    if (kind(index - 1) != open_round && kind(index - 1) != comma) return Kind::unknown;
    const Nesting& call = nesting(index - 1);
    const TokenIndex callee = call.opener - 1;
    if (kind(call.opener) != open_round || kind(callee) != name || kind(callee - 1) == dot) return Kind::unknown;
    const std::string_view called = text(callee);
    const tooling::BuiltInDescription* built_in = tooling::find_built_in(called);
    const bool takes_event = built_in != nullptr && built_in->takes_event();
    if ((!takes_event && called != "start") || definition_of(callee) != nullptr) return Kind::unknown;
    if (call.commas == 0) return takes_event ? Kind::event : Kind::script;
    const bool follows_object = kind(call.opener + 1) != string && kind(call.opener + 1) != string_head;
    return takes_event && call.commas == 1 && follows_object ? Kind::event : Kind::unknown;
}

std::optional<Mention> ScriptView::name_mention(TokenIndex index) const {
    using enum TokenKind;
    Mention found{.name = text(index), .token = index, .script = {}};
    const TokenKind before = kind(index - 1);
    const TokenKind after = kind(index + 1);
    if (before == dot) {
        const std::optional<std::string_view> module = module_of(index - 2);
        found.kind = module ? Kind::function : Kind::member;
        found.script = module.value_or("");
        return found;
    }
    if (node(index) == nullptr) {
        if (is_argument_name(index) || (after == colon && (before == open_curly || before == comma))) {
            found.kind = Kind::member;
            return found;
        }
        const bool is_branching = found.name == "race" || found.name == "together";
        if (is_branching && (after == open_curly || after == word_for)) return std::nullopt;
        // No name is followed by these, so it is `choose`, a variation, or the `once` of an option.
        if ((after == open_curly || after == TokenKind::id) && before != name) return std::nullopt;
        if (found.name == "once" && (after == string || after == string_head || after == at_sign || after == word_for))
            return std::nullopt;
        if (found.name == "goto" && (after == name || after == global)) return std::nullopt;
        const TokenIndex closer = after == open_round ? nesting(index + 1).closer : no_token;
        if (found.name == "match" && closer != no_token && kind(closer + 1) == open_curly) return std::nullopt;
        if (found.name == "struct" && after == name) return std::nullopt;
        if (found.name == "as" && before == string) return std::nullopt;
    }
    found.definition = definition_of(index);
    if (found.definition != nullptr) {
        found.kind = found.definition->kind;
        found.defines = found.definition->token == index;
        if (found.definition->is_exported()) found.script = document.name;
    } else if (workspace.provided().contains(found.name) || found.name == "self" || found.name == "args") {
        found.kind = Kind::provided;
    }
    return found;
}

std::optional<Mention> ScriptView::mention(TokenIndex index) const {
    using enum TokenKind;
    const TokenKind after = kind(index + 1);
    // A `renamed` line tells of earlier releases, so a later rename must leave it as it is.
    if (node(index) != nullptr && node(index)->kind == NodeKind::rename) return std::nullopt;
    if (std::optional<Mention> member = member_mention(index)) return member;
    if (kind(index) == name) return name_mention(index);
    if (kind(index) == global) {
        return Mention{Kind::global, value(index), index, nullptr, {}, after == assign || after == coalesce_assign};
    }
    // A string that is only part of an argument names nothing.
    if (kind(index) != string || after == plus) return std::nullopt;
    const Kind role = role_of_string(index);
    if (role == Kind::unknown) return std::nullopt;
    const bool is_import = kind(index - 1) == word_import;
    if (const auto module = is_import ? module_of(index + 2) : std::nullopt)
        return Mention{role, *module, index, nullptr, {}};
    return Mention{role, value(index), index, nullptr, {}, text(nesting(index).opener - 1) == "raise"};
}

std::optional<Mention> ScriptView::mention_at(Position position) const {
    const std::uint32_t offset = offset_of(position);
    for (const TokenIndex index : {token_before(offset + 1), token_before(offset)}) {
        if (index == no_token || offset > span(index).end) continue;
        if (std::optional<Mention> found = mention(index)) return found;
    }
    return std::nullopt;
}

}  // namespace bide::tools::lsp
