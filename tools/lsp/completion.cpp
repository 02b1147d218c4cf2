// What can be written at the cursor.
#include <array>

#include "tools/lsp/features.hpp"

namespace bide::tools::lsp {
namespace {

constexpr std::array keywords{"var",  "const",  "fn",      "return", "if",   "else",     "while", "for",
                              "in",   "break",  "true",    "false",  "nil",  "continue", "spawn", "defer",
                              "try",  "catch",  "throw",   "import", "as",   "together", "race",  "match",
                              "goto", "struct", "renamed", "choose", "once", "sequence", "cycle", "shuffle"};

void offer_plain(Completions& found, std::string text, Kind kind) { found.items[std::move(text)].kind = kind; }

std::string as_string_content(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        if (letter == '"' || letter == '\\' || letter == '{' || letter == '\n') escaped += '\\';
        escaped += letter == '\n' ? 'n' : letter;
    }
    return escaped;
}

void offer_events(Completions& found, const ScriptView& source, TokenIndex typed) {
    analysis::Names events = source.workspace.events();
    // What is being typed is among them, and is worth offering only if it is also known from elsewhere.
    if (const std::optional<Mention> own = source.mention(typed)) {
        const bool is_declared = !describe_event(source.workspace.host(), own->name).heading.ends_with('"');
        if (!is_declared && find_references(source, *own, true).size() == 1) events.erase(std::string{own->name});
    }
    for (const std::string& event : events) {
        found.items[as_string_content(event)] = describe_event(source.workspace.host(), event);
    }
}

void offer_in_string(Completions& found, const ScriptView& source, TokenIndex typed) {
    const Kind role = source.role_of_string(typed);
    if (role == Kind::event) offer_events(found, source, typed);
    if (role != Kind::script) return;
    const bool is_import = source.kind(typed - 1) == TokenKind::word_import;
    for (const analysis::Document* document : source.workspace.documents()) {
        // A document from outside the root goes by its whole path or its URI, and no script can name it.
        if (document->name.starts_with('/') || document->name.find(':') != std::string::npos) continue;
        if (is_import && document == &source.document) continue;
        offer_plain(found, as_string_content(document->name), Kind::script);
    }
}

void offer_members_of(Completions& found, const analysis::Workspace& workspace, const vm::Structure& structure) {
    const analysis::Document* document = workspace.find(structure.script->name());
    if (document == nullptr) return;
    const ScriptView home{workspace, *document};
    for (const Definition& each : home.definitions()) {
        if (is_member(each.kind) && each.owner->name == structure.name->view())
            found.items[std::string{each.name}] = describe(home, each);
    }
}

/// Tells whether the type of the value before the dot is known.
bool offer_known_members(Completions& found, const ScriptView& source, TokenIndex dot) {
    const KnownType owner = source.type_before(dot);
    if (owner.sure_struct() != nullptr) {
        offer_members_of(found, source.workspace, *owner.structure);
        return true;
    }
    if (owner.is(analysis::kinds::vec)) {
        for (const char* part : {"x", "y", "z"}) offer_plain(found, part, Kind::member);
        return true;
    }
    if (!owner.is(analysis::kinds::object)) return false;
    for (const std::string_view name : source.workspace.host_index().member_names(owner.class_name)) {
        found.items[std::string{name}] =
            describe_member(source.workspace.host(), name, source.types().member(owner, name));
    }
    return !owner.class_name.empty();
}

/// At the start of an argument of a struct, offers the fields that the call does not give yet.
void offer_argument_names(Completions& found, const ScriptView& source, TokenIndex lead) {
    const TokenIndex opener = source.nesting(lead).opener;
    const vm::Structure* structure = source.struct_called_at(opener);
    if (structure == nullptr) return;
    std::set<std::string_view> named;
    std::uint32_t by_position = source.nesting(lead).commas;
    for (TokenIndex index = opener + 1; index < source.token_count() && index != source.nesting(opener).closer;
         ++index) {
        if (index == lead + 1 || source.nesting(index).opener != opener || !source.is_argument_name(index)) continue;
        named.insert(source.text(index));
        by_position = std::min(by_position, source.nesting(index).commas);
    }
    Completions members;
    offer_members_of(members, source.workspace, *structure);
    const std::string_view colon = source.is_argument_name(lead + 1) ? "" : ":";
    for (const analysis::StructMember& field : structure->fields) {
        std::string name{field.name->view()};
        if (field.slot < by_position || named.contains(name)) continue;
        const Description& description = members.items[name];
        found.items[name.append(colon)] = description;
    }
}

void offer_members(Completions& found, const ScriptView& source, TokenIndex dot) {
    if (const std::optional<std::string_view> name = source.module_of(dot - 1)) {
        const analysis::Document* document = source.workspace.find(*name);
        if (document == nullptr) return;
        const ScriptView module{source.workspace, *document};
        for (const Definition& each : module.definitions()) {
            if (each.is_exported()) found.items[std::string{each.name}] = describe(module, each);
        }
        return;
    }
    const std::string space = std::string{source.text(dot - 1)} + '.';
    for (const auto& [name, value] : source.workspace.provided()) {
        if (name.starts_with(space)) found.items[name.substr(space.size())] = describe_provided(source.workspace, name);
    }
    if (!found.items.empty()) return;
    if (source.kind(dot - 1) == TokenKind::number || offer_known_members(found, source, dot)) return;
    // Any member that the script, its imports or the host know may be the one.
    for (const analysis::Document* import : source.workspace.imports(source.document)) {
        for (const auto& structure : import->script->structures) {
            for (const auto& [name, member] : analysis::index_of(*structure).members)
                offer_plain(found, std::string{name}, member->method != nullptr ? Kind::method : Kind::field);
        }
    }
    for (TokenIndex index = 0; index < source.token_count(); ++index) {
        const std::optional<Mention> other = source.mention(index);
        if (other && (other->kind == Kind::member || is_member(other->kind)) && index != dot + 1) {
            offer_plain(found, std::string{other->name}, other->kind);
        }
    }
    const HostDescription& host = source.workspace.host();
    for (const ClassDescription& owner : host.classes) {
        for (const auto& property : owner.properties) found.items[property.name] = describe_member(host, property.name);
        for (const auto& method : owner.methods) found.items[method.name] = describe_member(host, method.name);
    }
}

void offer_globals(Completions& found, const ScriptView& source, TokenIndex typed) {
    for (const std::string& name : source.workspace.globals()) offer_plain(found, '$' + name, Kind::global);
    for (TokenIndex index = 0; index < source.token_count(); ++index) {
        if (source.kind(index) == TokenKind::global) offer_plain(found, std::string{source.text(index)}, Kind::global);
    }
    if (source.kind(typed) == TokenKind::global && find_references(source, *source.mention(typed), true).size() == 1) {
        found.items.erase(std::string{source.text(typed)});
    }
}

void offer_names(Completions& found, const ScriptView& source, std::uint32_t offset) {
    for (const char* keyword : keywords) offer_plain(found, keyword, Kind::keyword);
    for (const char* name : {"self", "args"}) found.items[name] = describe_provided(source.workspace, name);
    for (const auto& [name, value] : source.workspace.provided()) {
        found.items[name] = describe_provided(source.workspace, name);
    }
    for (const Definition& each : source.definitions()) {
        if (each.is_visible_at(offset) && source.look_up(each.name, offset) == &each) {
            found.items[std::string{each.name}] = describe(source, each);
        }
    }
}

}  // namespace

Completions complete(const ScriptView& source, Position position) {
    using enum TokenKind;
    const std::uint32_t offset = source.offset_of(position);
    Completions found{.replaced = source.range_of({offset, offset}), .items = {}};
    if (source.is_in_comment(offset)) return found;
    const TokenIndex last = source.token_before(offset);
    const TokenKind kind = source.kind(last);
    const Span span = source.span(last);
    const std::string_view text = source.text(last);
    const bool touches = last != no_token && offset <= span.end;
    const bool is_unclosed = kind == error && (text.starts_with('"') || text.starts_with('`') || text.starts_with('}'));
    if (touches && (is_unclosed || (offset < span.end && kind >= string && kind <= string_tail))) {
        found.replaced = source.range_of({span.begin + 1, kind == string ? span.end - 1 : offset});
        if (text.starts_with('"') && kind != string_head) offer_in_string(found, source, last);
        return found;
    }
    if (touches && (kind == number || kind == string || kind == string_tail)) return found;
    const bool is_global = touches && text.starts_with('$');
    const bool is_word = is_global || (touches && (kind == name || compiler::is_reserved(kind)));
    if (is_word) found.replaced = source.range_of({span.begin, offset});
    const TokenIndex before = is_word ? last - 1 : last;
    const TokenKind lead = source.kind(before);
    if (lead == dot && !is_global) {
        offer_members(found, source, before);
    } else if (lead != word_var && lead != word_const && lead != word_fn) {
        offer_globals(found, source, is_global ? last : no_token);
        if (!is_global) offer_names(found, source, offset);
        if (!is_global && (lead == open_round || lead == comma)) offer_argument_names(found, source, before);
    }
    return found;
}

}  // namespace bide::tools::lsp
