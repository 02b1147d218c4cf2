// What a rename of a struct or a member must do, or refuse, beyond the mentions of it that are known.
#include <fmt/format.h>

#include <algorithm>

#include "tools/analysis/type_facts.hpp"
#include "tools/lsp/features.hpp"

namespace bide::tools::lsp {
namespace {

/// Why the `.` or `[` may reach the member without being known to, or empty.
std::string doubt_about_access(const ScriptView& source, TokenIndex opener, const Mention& member) {
    const bool is_dot = source.kind(opener) == TokenKind::dot;
    if ((!is_dot && source.kind(opener) != TokenKind::open_square) || !source.begins_access(opener)) return {};
    const bool is_spelt =
        is_dot || (source.kind(opener + 1) == TokenKind::string && source.kind(opener + 2) == TokenKind::close_square);
    std::optional<std::string_view> key;
    if (is_spelt) {
        key = is_dot ? source.text(opener + 1) : source.value(opener + 1);
    } else if (const compiler::Node* access = source.access_at(opener)) {
        key = analysis::member_name(*access);
    }
    if (key && *key != member.name) return {};

    const KnownType owner = source.type_before(opener);
    if (!owner.may_be(analysis::kinds::instance)) return {};
    const vm::Structure* structure = owner.structure;
    if (structure != nullptr && (structure->name->view() != member.owner || structure->script->name() != member.script))
        return {};
    if (is_spelt) {
        if (owner.sure_struct() != nullptr) return {};
        return fmt::format("it is not known whether this `{}` is that of {}", member.name, member.owner);
    }
    if (!key && structure == nullptr) return {};
    return fmt::format("the key between these brackets may name `{}.{}`", member.owner, member.name);
}

bool declares_struct(const analysis::Document& document, std::string_view name) {
    return std::ranges::any_of(document.script->structures,
                               [name](const auto& structure) { return structure->name->view() == name; });
}

}  // namespace

void check_member_rename(const analysis::Workspace& workspace, const Mention& member, std::string_view name) {
    for (const analysis::Document* document : workspace.documents()) {
        const ScriptView source{workspace, *document};
        if (const Definition* other = source.find_member(member.owner, name); other && document->name == member.script)
            refuse_at(source, other->token, fmt::format("{} already has `{}`", member.owner, name));
        for (TokenIndex index = 0; index < source.token_count(); ++index) {
            const std::string doubt = doubt_about_access(source, index, member);
            if (!doubt.empty()) refuse_at(source, index, doubt);
        }
    }
}

void rename_tested_type_names(const analysis::Workspace& workspace, const Mention& renamed, Renaming& renaming) {
    const analysis::Document* home = workspace.find(renamed.script);
    if (home == nullptr || !declares_struct(*home, renamed.name)) return;
    if (std::ranges::count(type_names, renaming.text) > 0)
        throw Refusal{fmt::format("`{}` is the name of a built-in type", renaming.text)};
    const std::vector<const analysis::Document*> documents = workspace.documents();
    const bool has_namesake = std::ranges::any_of(documents, [&](const analysis::Document* other) {
        return other != home && (declares_struct(*other, renamed.name) || declares_struct(*other, renaming.text));
    });
    for (const analysis::Document* document : documents) {
        const ScriptView source{workspace, *document};
        for (const compiler::Node* tested : analysis::find_tested_type_names(*document->tree, source.types())) {
            const std::optional<std::string_view> text = analysis::text_of(*tested);
            if (text != renamed.name && text != renaming.text) continue;
            const TokenIndex token = source.token_before(tested->at + 1);
            if (has_namesake)
                refuse_at(source, token, fmt::format("this test of `type` may be for another struct `{}`", *text));
            if (text != renamed.name) continue;
            if (source.kind(token) != TokenKind::string)
                refuse_at(source, token, "this test of `type` takes the struct's name from a constant");
            renaming.places.push_back({document->name, source.range_of(source.inner_span(token))});
        }
    }
}

}  // namespace bide::tools::lsp
