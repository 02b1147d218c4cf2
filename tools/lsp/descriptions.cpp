// The text of hovers and of signature help.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tools/lsp/built_in_docs.hpp"
#include "tools/lsp/features.hpp"

namespace bide::tools::lsp {
namespace {

using analysis::Locking;

std::string_view trimmed(std::string_view text, std::string_view from_start = " \t") {
    text.remove_prefix(std::min(text.find_first_not_of(from_start), text.size()));
    return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::vector<std::string> pieces_of(std::string_view text, std::string_view separator) {
    std::vector<std::string> pieces;
    for (std::size_t end = 0; end != std::string_view::npos;) {
        end = text.find(separator);
        pieces.emplace_back(text.substr(0, end));
        if (end != std::string_view::npos) text.remove_prefix(end + separator.size());
    }
    return pieces;
}

/// The words of the comments in a gap between tokens, with an empty line between paragraphs.
std::string words_of(std::string_view comments) {
    std::string words;
    for (const std::string& raw : pieces_of(comments, "\n")) {
        std::string_view line = trimmed(raw);
        if (line.ends_with("*/")) line.remove_suffix(2);
        if (!line.starts_with("#!")) words += fmt::format("{}\n", trimmed(line, "/* \t"));
    }
    return std::string{trimmed(words.substr(0, words.find_last_not_of('\n') + 1), "\n")};
}

/// The comment just above the token's line, if the token begins it; else the one at the line's end.
std::string comment_for(const ScriptView& source, TokenIndex first) {
    const std::uint32_t begin = source.span(first).begin;
    std::string_view gap = source.text(Span{first > 0 ? source.span(first - 1).end : 0, begin});
    if (first > 0) {
        if (gap.find('\n') == std::string_view::npos) return {};
        gap.remove_prefix(gap.find('\n') + 1);
    }
    std::string above;
    for (const std::string& line : pieces_of(gap.substr(0, gap.rfind('\n')), "\n")) {
        above.append(line).push_back('\n');
        if (trimmed(line).empty()) above.clear();
    }
    if (!above.empty()) return words_of(above);
    const std::string_view text = source.document.source;
    const auto end = static_cast<std::uint32_t>(std::min(text.find('\n', begin), text.size()));
    return words_of(source.text(Span{std::min(source.span(source.token_before(end)).end, end), end}));
}

std::string summary_of(const ScriptView& source) {
    const std::string_view gap = source.text(Span{0, source.span(0).begin});
    return words_of(gap.substr(0, gap.find("\n\n")));
}

void add_signature(Description& description, std::string_view name, const std::vector<std::string>& parameters,
                   std::string_view result = {}) {
    Signature& signature = description.signatures.emplace_back();
    signature.label = fmt::format("{}(", name);
    for (const std::string& parameter : parameters) {
        if (parameter.empty()) continue;
        if (!signature.parameters.empty()) signature.label += ", ";
        const auto begin = static_cast<std::uint32_t>(signature.label.size());
        signature.label += parameter;
        signature.parameters.push_back({begin, static_cast<std::uint32_t>(signature.label.size())});
        signature.is_variadic = parameter == "...";
    }
    signature.label += result.empty() ? ")" : fmt::format("): {}", result);
    description.heading += (description.heading.empty() ? "" : "\n") + signature.label;
}

std::string type_text(const TypeDescription& type) {
    if (!type.type) return "any";
    std::string text =
        type.class_name.empty() ? std::string{type_names.at(static_cast<std::size_t>(*type.type))} : type.class_name;
    if (!type.values.empty()) text = fmt::format("\"{}\"", fmt::join(type.values, "\" | \""));
    if (type.item && type.item->type) text += " of " + type_text(*type.item);
    return type.nullable ? text + " | nil" : text;
}

void add_native(Description& description, std::string_view name, const NativeDescription& native) {
    std::vector<std::string> parameters;
    for (const ParameterDescription& each : native.parameters) {
        std::string text = type_text(each.type);
        if (!each.name.empty()) text = each.type.type ? fmt::format("{}: {}", each.name, text) : each.name;
        if (each.optional) text += each.default_text.empty() ? " = nil" : " = " + each.default_text;
        parameters.push_back(std::move(text));
    }
    if (native.variadic) parameters.emplace_back("...");
    add_signature(description, name, parameters, native.result.type == Type::null ? "" : type_text(native.result));
    description.kind = Kind::function;
    if (description.doc.empty()) description.doc = native.doc;
    if (description.locking != Locking::can) description.locking = native.locks ? Locking::can : Locking::never;
    for (const NativeDescription& other : native.overloads) add_native(description, name, other);
}

void add_line(Description& description, const std::string& line, const std::string& doc) {
    description.heading += (description.heading.empty() ? "" : "\n") + line;
    if (description.doc.empty()) description.doc = doc;
}

std::vector<std::string> parameters_after(const ScriptView& source, TokenIndex opener) {
    std::vector<std::string> parameters;
    TokenIndex first = opener + 1;
    for (TokenIndex index = first; index < source.token_count(); ++index) {
        const bool is_own = source.nesting(index - 1).opener == opener;
        const bool is_last = index == source.nesting(opener).closer || source.kind(index) == TokenKind::end;
        if (!is_last && !(is_own && source.kind(index) == TokenKind::comma)) continue;
        if (index > first) {
            parameters.emplace_back(source.text(Span{source.span(first).begin, source.span(index - 1).end}));
        }
        if (is_last) break;
        first = index + 1;
    }
    return parameters;
}

Description describe_script(const analysis::Workspace& workspace, std::string_view name) {
    Description description;
    if (const analysis::Document* document = workspace.find(name)) {
        description.kind = Kind::script;
        add_line(description, fmt::format("script \"{}\"", name), summary_of(ScriptView{workspace, *document}));
    }
    return description;
}

Description describe_global(const ScriptView& source, const Mention& mention) {
    Description description;
    description.kind = Kind::global;
    description.heading = source.text(mention.token);
    // Only a comment at the top level is likely to be about the global itself.
    for (const analysis::Document* document : source.workspace.documents()) {
        for (const compiler::Node& statement : *document->tree) {
            if (statement.kind != compiler::NodeKind::assignment) continue;
            const compiler::Node& target = compiler::Assignment{statement}.target();
            if (target.kind != compiler::NodeKind::global || target.text() != mention.name) continue;
            const ScriptView setter{source.workspace, *document};
            description.doc = comment_for(setter, setter.token_before(statement.span.begin + 1));
            return description;
        }
    }
    return description;
}

/// Such as `stage = 0`, of a constant or a field.
std::string with_its_value(const ScriptView& source, const compiler::Node& declaration) {
    constexpr std::size_t longest_value = 100;
    const compiler::Node* initialiser = compiler::Declaration{declaration}.initialiser();
    if (initialiser == nullptr) return std::string{declaration.text()};
    const std::string_view value = source.text(initialiser->span);
    return fmt::format("{} = {}", declaration.text(), value.size() > longest_value ? "..." : value);
}

Description describe_struct_or_member(const ScriptView& source, const Definition& definition) {
    Description description;
    description.kind = definition.kind;
    const compiler::Node& node = *definition.node;
    description.doc = comment_for(source, source.token_before(node.span.begin + 1));
    if (definition.kind == Kind::field) {
        description.heading = fmt::format("{}.{}", definition.owner->name, with_its_value(source, node));
    } else if (definition.kind == Kind::method) {
        add_signature(description, fmt::format("{}.{}", definition.owner->name, definition.name),
                      parameters_after(source, definition.token + 1));
        description.heading.insert(0, "fn ");
        description.locking = source.workspace.locking(source.document, node);
    } else {
        std::vector<std::string> fields;
        for (const compiler::Node& member : node) {
            if (member.kind == compiler::NodeKind::field_declaration) fields.push_back(with_its_value(source, member));
        }
        add_signature(description, definition.name, fields);
        description.heading.insert(0, "struct ");
    }
    return description;
}

void add_known_type(Description& description, const ScriptView& source, const Definition& definition) {
    if (definition.node == nullptr || (definition.kind != Kind::variable && definition.kind != Kind::parameter)) return;
    const KnownType type = source.types().of_variable(*definition.node->symbol);
    if (type.sure_struct() == nullptr && !type.is(analysis::kinds::object)) return;
    description.heading += (definition.kind == Kind::parameter ? ", " : " // ") + type.text();
}

/// The position of the field that the argument after so many commas names, if it names one.
std::optional<std::size_t> field_named_at(const ScriptView& source, TokenIndex opener, std::uint32_t commas) {
    const KnownType made = KnownType::of(source.struct_called_at(opener));
    for (TokenIndex index = opener + 1; index < source.token_count() && index != source.nesting(opener).closer;
         ++index) {
        const ScriptView::Nesting& nesting = source.nesting(index);
        if (nesting.opener != opener || nesting.commas != commas || !source.is_argument_name(index)) continue;
        const analysis::StructMember* field = analysis::find_member(made, source.text(index));
        if (field != nullptr && field->method == nullptr) return field->slot;
    }
    return std::nullopt;
}

}  // namespace

Description describe(const ScriptView& source, const Definition& definition) {
    if (definition.kind == Kind::structure || is_member(definition.kind))
        return describe_struct_or_member(source, definition);
    Description description;
    description.kind = definition.kind;
    const TokenIndex name = definition.token;
    const compiler::Node* node = definition.node;
    if (definition.kind == Kind::module) {
        description.heading = fmt::format("import {} as {}", source.text(name - 2), definition.name);
        return description;
    }
    if (definition.kind == Kind::parameter) {
        description.heading = fmt::format("{} // parameter", definition.name);
        return description;
    }
    const TokenKind before = source.kind(name - 1);
    const bool has_keyword = definition.kind != Kind::variable || before == TokenKind::word_var;
    description.doc = comment_for(source, has_keyword ? name - 1 : name);
    const bool holds_function =
        source.kind(name + 1) == TokenKind::assign && source.kind(name + 2) == TokenKind::word_fn;
    const TokenIndex opener = holds_function ? name + 3 : name + 1;
    if ((holds_function || definition.kind == Kind::function) && source.kind(opener) == TokenKind::open_round) {
        add_signature(description, definition.name, parameters_after(source, opener));
        description.heading.insert(0, "fn ");
        if (definition.kind == Kind::function && node != nullptr) {
            description.locking =
                source.workspace.locking(source.document, compiler::DeclaredFunction{*node}.function());
        }
    } else if (definition.kind == Kind::constant && node != nullptr) {
        description.heading = "const " + with_its_value(source, *node);
    } else {
        description.heading = fmt::format("{} {}", has_keyword ? source.text(name - 1) : "var", definition.name);
    }
    return description;
}

Description describe_provided(const analysis::Workspace& workspace, std::string_view name) {
    Description description;
    const auto& natives = workspace.host().natives;
    if (const auto native = std::ranges::find(natives, name, &NativeDescription::name); native != natives.end()) {
        add_native(description, name, *native);
        return description;
    }
    const std::optional<BuiltInDoc> built_in = find_built_in_doc(name);
    const auto provided = workspace.provided().find(name);
    if (built_in) description.doc = built_in->doc;
    if (provided == workspace.provided().end() || !provided->second.is<vm::Native>()) {
        const auto& constants = workspace.host().constants;
        const auto constant = std::ranges::find(constants, name, &ConstantDescription::name);
        if (constant != constants.end()) description.doc = constant->doc;
        description.kind = Kind::constant;
        description.heading = name;
        return description;
    }
    description.kind = Kind::function;
    for (const Form& form : built_in ? built_in->forms : std::vector<Form>{Form{"..."}}) {
        add_signature(description, name, form);
    }
    description.locking = provided->second.as<vm::Native>()->can_lock ? Locking::can : Locking::never;
    return description;
}

Description describe_member(const HostDescription& host, std::string_view name, analysis::HostIndex::Member only) {
    const bool is_any = only.property == nullptr && only.method == nullptr;
    Description description;
    description.kind = Kind::member;
    for (const ClassDescription& owner : host.classes) {
        for (const PropertyDescription& property : owner.properties) {
            if (is_any ? property.name != name : &property != only.property) continue;
            add_line(description,
                     fmt::format("{}.{}: {}{}", owner.name, name, type_text(property.type),
                                 property.accepts ? "" : " // read-only"),
                     property.doc);
        }
        for (const NativeDescription& method : owner.methods) {
            if (is_any ? method.name == name : &method == only.method)
                add_native(description, fmt::format("{}.{}", owner.name, name), method);
        }
    }
    return description;
}

Description describe_event(const HostDescription& host, std::string_view name) {
    Description description;
    description.kind = Kind::event;
    const auto add = [&](const std::vector<EventDescription>& events, const std::string& where) {
        for (const EventDescription& event : events) {
            if (event.name != name) continue;
            add_line(description, fmt::format("event \"{}\"{}: {}", name, where, type_text(event.payload)), event.doc);
        }
    };
    add(host.events, "");
    for (const ClassDescription& owner : host.classes) add(owner.events, " on " + owner.name);
    if (description.heading.empty()) description.heading = fmt::format("event \"{}\"", name);
    return description;
}

Description describe(const ScriptView& source, const Mention& mention) {
    const analysis::Workspace& workspace = source.workspace;
    if (mention.definition != nullptr) {
        Description description = describe(source, *mention.definition);
        add_known_type(description, source, *mention.definition);
        if (const auto module = source.module_of(mention.token))
            description.doc = describe_script(workspace, *module).doc;
        return description;
    }
    switch (mention.kind) {
        case Kind::provided: return describe_provided(workspace, mention.name);
        case Kind::event: return describe_event(workspace.host(), mention.name);
        case Kind::script: return describe_script(workspace, mention.name);
        case Kind::global: return describe_global(source, mention);
        case Kind::member:
            if (source.kind(mention.token - 1) != TokenKind::dot) return {};
            if (const std::string name = fmt::format("{}.{}", source.text(mention.token - 2), mention.name);
                workspace.provided().contains(name))
                return describe_provided(workspace, name);
            return describe_member(workspace.host(), mention.name,
                                   source.types().member(source.type_before(mention.token - 1), mention.name));
        default: break;
    }
    const analysis::Document* document = workspace.find(mention.script);
    if (document == nullptr) return {};
    const ScriptView module{workspace, *document};
    const Definition* definition = module.find_definition(mention);
    return definition != nullptr ? describe(module, *definition) : Description{};
}

std::optional<SignatureHelp> help_with_call(const ScriptView& source, Position position) {
    using enum TokenKind;
    const std::uint32_t offset = source.offset_of(position);
    if (source.is_in_comment(offset)) return std::nullopt;
    for (TokenIndex inside = source.token_before(offset); source.nesting(inside).opener != no_token;) {
        const ScriptView::Nesting& nesting = source.nesting(inside);
        const TokenIndex opener = nesting.opener;
        const TokenKind before = source.kind(opener - 1);
        // The body of a function in an argument is not part of the call.
        if (source.kind(opener) == open_curly && (before == close_round || before == word_spawn)) break;
        inside = opener - 1;
        if (source.kind(opener) != open_round || before != name) continue;
        const std::optional<Mention> callee = source.mention(opener - 1);
        if (!callee || callee->defines) break;
        SignatureHelp help{.callee = describe(source, *callee),
                           .parameter = field_named_at(source, opener, nesting.commas).value_or(nesting.commas)};
        const std::vector<Signature>& forms = help.callee.signatures;
        if (forms.empty()) break;
        const bool is_global_event =
            source.role_of_string(opener + 1) == Kind::event && source.text(opener + 1).starts_with('"');
        if (is_global_event) help.signature = forms.size() - 1;
        const Signature& form = forms[help.signature];
        if (form.is_variadic) help.parameter = std::min(help.parameter, form.parameters.size() - 1);
        return help;
    }
    return std::nullopt;
}

}  // namespace bide::tools::lsp
