// Definitions, references, renaming and the outline.
#include <fmt/format.h>

#include <algorithm>

#include "runtime/tooling/text.hpp"
#include "tools/lsp/features.hpp"

namespace bide::tools::lsp {
namespace {

bool means_the_same(const Mention& one, const Mention& other) {
    if (one.name != other.name || one.script != other.script || one.owner != other.owner) return false;
    return !one.script.empty() || (one.kind == other.kind && one.definition == other.definition);
}

/// Calls `visit(source, mention)` for each mention of the same thing, script by script.
template <class Visit>
void for_each_reference(const ScriptView& source, const Mention& wanted, Visit visit) {
    const bool is_quoted = wanted.kind == Kind::event || wanted.kind == Kind::script || is_member(wanted.kind);
    const auto search = [&](const ScriptView& searched) {
        for (TokenIndex index = 0; index < searched.token_count(); ++index) {
            if (!is_quoted && !searched.text(index).ends_with(wanted.name)) continue;
            const std::optional<Mention> found = searched.mention(index);
            if (found && means_the_same(*found, wanted)) visit(searched, *found);
        }
    };
    if (wanted.script.empty() && (wanted.definition != nullptr || wanted.kind == Kind::unknown)) return search(source);
    const bool may_be_escaped = source.text(wanted.token).find('\\') != std::string_view::npos;
    for (const analysis::Document* document : source.workspace.documents()) {
        if (document == &source.document) {
            search(source);
        } else if (may_be_escaped || document->source.find(wanted.name) != std::string_view::npos) {
            search(ScriptView{source.workspace, *document});
        }
    }
}

Location place_of(const ScriptView& source, TokenIndex token) {
    return {source.document.name, source.range_of(source.span(token))};
}

/// The quotes of `x["name"]` are no part of the name.
Location place_of(const ScriptView& source, const Mention& mention) {
    if (!is_member(mention.kind)) return place_of(source, mention.token);
    return {source.document.name, source.range_of(source.inner_span(mention.token))};
}

/// Every name must mean afterwards what it meant before.
void check_no_capture(const ScriptView& source, const Definition& renamed, std::string_view name) {
    for (const Definition& other : source.definitions()) {
        if (other.name == name && !other.hides(renamed) && !renamed.hides(other)) {
            refuse_at(source, other.token, fmt::format("`{}` is already declared in this block", name));
        }
    }
    for (TokenIndex index = 0; index < source.token_count(); ++index) {
        if (source.text(index) != name && source.text(index) != renamed.name) continue;
        const std::optional<Mention> use = source.mention(index);
        if (!use || use->kind == Kind::member || is_member(use->kind) || source.kind(index - 1) == TokenKind::dot)
            continue;
        const std::uint32_t offset = source.span(index).begin;
        if (use->definition == &renamed) {
            const Definition* other = source.look_up(name, offset);
            if (other != nullptr && other->hides(renamed)) {
                refuse_at(source, index, fmt::format("another `{}` would hide this one", name));
            }
        } else if (use->name == name && renamed.is_visible_at(offset) &&
                   (use->definition == nullptr || renamed.hides(*use->definition))) {
            refuse_at(source, index, fmt::format("this would hide another `{}` that is used", name));
        }
    }
}

bool is_reserved_word(std::string_view word) {
    constexpr std::string_view words =
        " var const fn return if else while for in break continue true false nil spawn defer try catch throw import ";
    return words.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

Span extent_of(const ScriptView& source, const Definition& definition) {
    if (definition.node != nullptr) return definition.node->span;
    return source.span(definition.token);
}

}  // namespace

void refuse_at(const ScriptView& source, TokenIndex token, std::string_view reason) {
    throw Refusal{fmt::format("{}, on line {} of {}", reason, place_of(source, token).range.start.line + 1,
                              source.document.name)};
}

std::vector<Location> find_definitions(const ScriptView& source, const Mention& mention) {
    const std::optional<std::string_view> script =
        mention.kind == Kind::script ? mention.name : source.module_of(mention.token);
    if (script && source.workspace.find(*script) != nullptr) return {{std::string{*script}, {}}};
    if (const Definition* own = mention.definition)
        return {place_of(source, (own->is_this() ? own->owner : own)->token)};
    std::vector<Location> places;
    if (const analysis::Document* document = source.workspace.find(mention.script)) {
        const ScriptView module{source.workspace, *document};
        if (const Definition* found = module.find_definition(mention)) places.push_back(place_of(module, found->token));
    } else if (mention.kind == Kind::global || mention.kind == Kind::event) {
        for_each_reference(source, mention, [&](const ScriptView& holder, const Mention& found) {
            if (found.defines) places.push_back(place_of(holder, found.token));
        });
    }
    return places;
}

std::vector<Location> find_references(const ScriptView& source, const Mention& mention, bool with_declaration) {
    std::vector<Location> places;
    for_each_reference(source, mention, [&](const ScriptView& holder, const Mention& found) {
        const bool is_declaration = found.defines && found.definition != nullptr;
        if (with_declaration || !is_declaration) places.push_back(place_of(holder, found));
    });
    return places;
}

void check_renamable(const ScriptView& source, const Mention& mention) {
    const auto refuse = [&](std::string_view reason) {
        throw Refusal{fmt::format("`{}` cannot be renamed: {}", mention.name, reason)};
    };
    if (mention.kind == Kind::provided) refuse("it is provided by Bide or the game");
    if (mention.definition != nullptr && mention.definition->is_this()) refuse("each method calls its instance so");
    if (mention.kind == Kind::member) refuse("which values have this member is not known until the script runs");
    if (mention.kind == Kind::event) refuse("the game may use this event too");
    if (mention.kind == Kind::script) refuse("it is the name of a file");
    if (mention.kind != Kind::global && mention.definition == nullptr && find_definitions(source, mention).empty()) {
        refuse("it is not declared");
    }
}

Renaming plan_rename(const ScriptView& source, const Mention& mention, std::string_view name) {
    check_renamable(source, mention);
    const bool is_global = mention.kind == Kind::global;
    if (is_global && name.starts_with('$')) name.remove_prefix(1);
    if (!tooling::is_name(name)) throw Refusal{fmt::format("`{}` is not a name", name)};
    if (!is_global && is_reserved_word(name)) throw Refusal{fmt::format("`{}` is a reserved word", name)};
    Renaming renaming{.text = fmt::format("{}{}", is_global ? "$" : "", name), .places = {}};
    if (name == mention.name) return renaming;
    if (is_global) {
        Mention other = mention;
        other.name = name;
        for_each_reference(source, other, [&](const ScriptView& holder, const Mention& found) {
            refuse_at(holder, found.token, fmt::format("`${}` is already in use", name));
        });
    }
    if (is_member(mention.kind)) {
        check_member_rename(source.workspace, mention, name);
    } else {
        rename_tested_type_names(source.workspace, mention, renaming);
    }
    for_each_reference(source, mention, [&](const ScriptView& holder, const Mention& found) {
        if (found.defines && found.definition != nullptr && !is_member(found.kind))
            check_no_capture(holder, *found.definition, name);
        renaming.places.push_back(place_of(holder, found));
    });
    return renaming;
}

std::vector<OutlineItem> outline(const ScriptView& source) {
    std::map<TokenIndex, const Definition*> shown;
    for (const Definition& each : source.definitions()) {
        if (each.is_top_level || each.kind == Kind::function || each.kind == Kind::constant || is_member(each.kind))
            shown[each.token] = &each;
    }
    std::vector<OutlineItem> items;
    for (const auto& [token, definition] : shown) {
        OutlineItem item{.kind = definition->kind,
                         .name = std::string{definition->name},
                         .detail = describe(source, *definition).heading,
                         .whole = source.range_of(extent_of(source, *definition)),
                         .selection = source.range_of(source.span(token)),
                         .children = {}};
        std::vector<OutlineItem>* siblings = &items;
        while (!siblings->empty() && item.whole.end <= siblings->back().whole.end) {
            siblings = &siblings->back().children;
        }
        siblings->push_back(std::move(item));
    }
    return items;
}

}  // namespace bide::tools::lsp
