// The part of ScriptView that knows types: what stands before a `.`, and which tokens name the members of structs.
#include "tools/lsp/script_view.hpp"

namespace bide::tools::lsp {
namespace {

/// Where a statement did not parse, a chain such as `a.b().c` is followed back by recursion.
constexpr int longest_chain = 50;

}  // namespace

const analysis::Types& ScriptView::types() const {
    if (types_ == nullptr) types_ = workspace.types(document);
    return *types_;
}

const compiler::Node* ScriptView::access_at(TokenIndex opener) const {
    const auto found = accesses_.find(opener);
    return found != accesses_.end() ? found->second : nullptr;
}

bool ScriptView::begins_access(TokenIndex index) const {
    using enum TokenKind;
    if (access_at(index) != nullptr) return true;
    // The parser has made one name of `module.member`.
    if (kind(index) == dot) return node(index + 1) == nullptr && !module_of(index - 1);
    const TokenKind before = kind(index - 1);
    return kind(index) == open_square &&
           (before == name || before == global || before == close_round || before == close_square);
}

KnownType ScriptView::type_before(TokenIndex opener, int depth) const {
    using enum TokenKind;
    if (const compiler::Node* access = access_at(opener))
        return types().of(compiler::MemberAccess{*access}.container());
    if (depth == longest_chain) return {};
    const TokenIndex last = kind(opener - 1) == question ? opener - 2 : opener - 1;
    if (kind(last) == global) return types().of_global(value(last));
    if (kind(last) == name && kind(last - 1) == dot)
        return types().of_member(type_before(last - 1, depth + 1), value(last));
    if (const compiler::Symbol* symbol = symbol_at(last)) return types().of_variable(*symbol);
    if (text(last) == "self" && definition_of(last) == nullptr) return {analysis::kinds::object | analysis::kinds::nil};

    const TokenIndex bracket = nesting(last - 1).opener;
    if (bracket == no_token || nesting(bracket).closer != last) return {};
    if (kind(last) == close_round) return result_of_calling(bracket - 1, depth + 1);
    const compiler::Symbol* list = kind(last) == close_square ? symbol_at(bracket - 1) : nullptr;
    return list != nullptr ? types().of_items(*list) : KnownType();
}

KnownType ScriptView::result_of_calling(TokenIndex callee, int depth) const {
    if (kind(callee) != TokenKind::name) return {};
    if (const vm::Function* function = function_at(callee)) return types().result_of(*function);
    const NativeDescription* native = nullptr;
    if (kind(callee - 1) == TokenKind::dot) {
        const KnownType owner = type_before(callee - 1, depth);
        const analysis::StructMember* member = analysis::find_member(owner, value(callee));
        if (member != nullptr && member->method != nullptr) return types().result_of(*member->method);
        native = types().member(owner, value(callee)).method;
    } else if (definition_of(callee) == nullptr) {
        native = workspace.host_index().native(value(callee));
    }
    return native != nullptr ? analysis::Types::result_of(*native) : KnownType();
}

const compiler::Symbol* ScriptView::symbol_at(TokenIndex index) const {
    if (kind(index) != TokenKind::name || kind(index - 1) == TokenKind::dot) return nullptr;
    const Definition* definition = definition_of(index);
    return definition != nullptr && definition->node != nullptr ? definition->node->symbol : nullptr;
}

const vm::Function* ScriptView::function_at(TokenIndex index) const {
    if (const compiler::Symbol* symbol = symbol_at(index)) return symbol->named_function();
    if (node(index) != nullptr) return analysis::function_of(*node(index));
    const auto alias = kind(index - 1) == TokenKind::dot ? module_of(index - 2) : std::nullopt;
    const analysis::Document* module = alias ? workspace.find(*alias) : nullptr;
    if (module == nullptr) return nullptr;
    for (const auto& [exported, function] : module->script->top_level_functions) {
        if (exported->view() == text(index)) return function;
    }
    return nullptr;
}

const vm::Structure* ScriptView::struct_called_at(TokenIndex opener) const {
    const bool is_call = kind(opener) == TokenKind::open_round && kind(opener - 2) != TokenKind::word_fn;
    return is_call ? analysis::struct_made_by(function_at(opener - 1)) : nullptr;
}

bool ScriptView::is_argument_name(TokenIndex index) const {
    using enum TokenKind;
    return kind(index + 1) == colon && (kind(index - 1) == open_round || kind(index - 1) == comma) &&
           kind(nesting(index).opener) == open_round;
}

std::optional<Mention> ScriptView::member_mention(TokenIndex index) const {
    using enum TokenKind;
    const bool is_word = kind(index) == name || compiler::is_reserved(kind(index));
    const bool is_key = kind(index) == string && kind(index - 1) == open_square && kind(index + 1) == close_square;
    if (!is_word && !is_key) return std::nullopt;
    Mention found{.name = is_key ? value(index) : text(index), .token = index, .script = {}};
    if (const auto own = by_offset_.find(span(index).begin); own != by_offset_.end() && is_member(own->second->kind)) {
        found.kind = own->second->kind;
        found.definition = own->second;
        found.script = document.name;
        found.defines = true;
        found.owner = own->second->owner->name;
        return found;
    }
    KnownType owner;
    if ((is_key || kind(index - 1) == dot) && begins_access(index - 1)) {
        owner = type_before(index - 1);
    } else if (is_word && is_argument_name(index)) {
        owner = KnownType::of(struct_called_at(nesting(index).opener));
    }
    const analysis::StructMember* member = analysis::find_member(owner, found.name);
    if (member == nullptr) return std::nullopt;
    found.kind = member->method != nullptr ? Kind::method : Kind::field;
    found.script = owner.structure->script->name();
    found.owner = owner.structure->name->view();
    return found;
}

}  // namespace bide::tools::lsp
