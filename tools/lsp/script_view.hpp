// One script as an editor sees it: its tokens, and what each name in it means.
#pragma once

#include <deque>
#include <unordered_map>

#include "tools/analysis/types.hpp"
#include "tools/analysis/workspace.hpp"
#include "tools/lsp/positions.hpp"

namespace bide::tools::lsp {

using analysis::KnownType;
using compiler::Span;
using compiler::TokenKind;

/// An index among a script's tokens. One that is out of range gives an `end` token.
using TokenIndex = std::int32_t;
constexpr TokenIndex no_token = -1;

enum class Kind : std::uint8_t {
    variable,
    parameter,
    constant,
    function,
    structure,
    field,
    method,
    module,
    global,
    event,
    script,
    provided,  ///< A native or a built-in.
    member,    ///< After a `.` that follows a value of no known struct, or a key in a map.
    keyword,
    unknown,
};

constexpr bool is_member(Kind kind) { return kind == Kind::field || kind == Kind::method; }

/// A name that the script declares.
struct Definition {
    Kind kind = Kind::variable;
    std::string_view name;
    TokenIndex token = no_token;
    Span block;
    std::uint32_t visible_from = 0;
    bool is_top_level = false;
    const compiler::Node* node = nullptr;  ///< Null if its statement did not parse.
    const Definition* owner = nullptr;     ///< The struct of a member, or of `this`.

    [[nodiscard]] bool is_this() const { return kind == Kind::parameter && owner != nullptr; }
    [[nodiscard]] bool is_exported() const {
        return is_top_level && (kind == Kind::function || kind == Kind::constant || kind == Kind::structure);
    }
    [[nodiscard]] bool is_visible_at(std::uint32_t offset) const {
        return visible_from <= offset && offset < block.end;
    }
    /// Of two that are visible in one place, whether this one is the one meant.
    [[nodiscard]] bool hides(const Definition& other) const {
        return block.begin != other.block.begin ? block.begin > other.block.begin : block.end < other.block.end;
    }
};

/// What one token means.
struct Mention {
    Kind kind = Kind::unknown;
    std::string_view name;  ///< Without a `$` or quotes.
    TokenIndex token = no_token;
    const Definition* definition = nullptr;  ///< If this script declares it; for a member, only just here.
    std::string_view script;                 ///< That declares it, if it is exported or a member.
    bool defines = false;                    ///< It declares a name, sets a global or raises an event.
    std::string_view owner{};                ///< The struct of a member.
};

/// The resolved tree decides what a name means. Where a statement did not parse, its tokens do.
/// It lasts until the workspace is updated.
class ScriptView {
public:
    /// The brackets that are open just after a token.
    struct Nesting {
        TokenIndex opener = no_token;
        std::uint32_t commas = 0;
        TokenIndex outer = no_token;   ///< Of an opener: the one around it.
        TokenIndex closer = no_token;  ///< Of an opener: the token at which it ends, whether or not that matches.
    };

    ScriptView(const analysis::Workspace& owner, const analysis::Document& script);
    ScriptView(const ScriptView&) = delete;
    ScriptView& operator=(const ScriptView&) = delete;

    const analysis::Workspace& workspace;
    const analysis::Document& document;

    [[nodiscard]] TokenIndex token_count() const { return static_cast<TokenIndex>(tokens_.size()); }
    [[nodiscard]] TokenKind kind(TokenIndex index) const { return token(index).kind; }
    [[nodiscard]] Span span(TokenIndex index) const { return token(index).span; }
    [[nodiscard]] std::string_view text(TokenIndex index) const { return text(span(index)); }
    [[nodiscard]] std::string_view text(Span span) const;
    /// A name, a global without its `$`, or a string with its escapes worked out.
    [[nodiscard]] std::string_view value(TokenIndex index) const;
    /// Without the quotes of a string.
    [[nodiscard]] Span inner_span(TokenIndex index) const;
    [[nodiscard]] const Nesting& nesting(TokenIndex index) const { return nestings_[bounded(index)]; }
    /// The last token that begins before the offset.
    [[nodiscard]] TokenIndex token_before(std::uint32_t offset) const;
    [[nodiscard]] const compiler::Node* node(TokenIndex index) const { return nodes_[bounded(index)]; }
    [[nodiscard]] bool is_in_comment(std::uint32_t offset) const;

    [[nodiscard]] Range range_of(Span span) const;
    [[nodiscard]] std::uint32_t offset_of(Position position) const { return lines_.offset_of(position); }

    [[nodiscard]] const std::deque<Definition>& definitions() const { return definitions_; }
    [[nodiscard]] const Definition* look_up(std::string_view name, std::uint32_t offset) const;
    [[nodiscard]] const Definition* find_export(std::string_view name) const;
    [[nodiscard]] const Definition* find_member(std::string_view owner, std::string_view name) const;
    /// Of the export or the member that any script mentions, if this is its `script`.
    [[nodiscard]] const Definition* find_definition(const Mention& mention) const {
        return is_member(mention.kind) ? find_member(mention.owner, mention.name) : find_export(mention.name);
    }
    /// The script that a token names, if it is the alias of an import.
    [[nodiscard]] std::optional<std::string_view> module_of(TokenIndex alias) const;
    /// `event` or `script` if a string at this token would name one, and else `unknown`.
    [[nodiscard]] Kind role_of_string(TokenIndex index) const;
    [[nodiscard]] std::optional<Mention> mention(TokenIndex index) const;
    /// The one that the cursor is in, or just after.
    [[nodiscard]] std::optional<Mention> mention_at(Position position) const;

    // In script_types.cpp.

    [[nodiscard]] const analysis::Types& types() const;
    /// Whether the token is a `.` or a `[` that follows a value.
    [[nodiscard]] bool begins_access(TokenIndex index) const;
    /// The node of such a token, or null if its statement did not parse.
    [[nodiscard]] const compiler::Node* access_at(TokenIndex opener) const;
    /// Of the value before such a token.
    [[nodiscard]] KnownType type_before(TokenIndex opener, int depth = 0) const;
    /// The struct that is called with this `(`, or null.
    [[nodiscard]] const vm::Structure* struct_called_at(TokenIndex opener) const;
    [[nodiscard]] bool is_argument_name(TokenIndex index) const;

private:
    [[nodiscard]] std::size_t bounded(TokenIndex index) const {
        return std::min(static_cast<std::size_t>(index), tokens_.size() - 1);
    }
    [[nodiscard]] const compiler::Token& token(TokenIndex index) const { return tokens_[bounded(index)]; }
    [[nodiscard]] const Definition* definition_of(TokenIndex index) const;
    [[nodiscard]] std::optional<Mention> name_mention(TokenIndex index) const;
    [[nodiscard]] std::optional<Mention> member_mention(TokenIndex index) const;
    [[nodiscard]] const compiler::Symbol* symbol_at(TokenIndex index) const;
    [[nodiscard]] const vm::Function* function_at(TokenIndex index) const;
    [[nodiscard]] KnownType result_of_calling(TokenIndex callee, int depth) const;
    [[nodiscard]] std::uint32_t end_of(TokenIndex opener) const;

    void match_brackets();
    void read_tree(const compiler::Node& node);
    void read_struct(const compiler::Node& node);
    void define_from_tree(const compiler::Node& node, TokenIndex index);
    void define_from_tokens(TokenIndex index);
    void define(const Definition& definition);

    Lines lines_;
    std::span<const compiler::Token> tokens_;
    std::span<const compiler::Comment> comments_;
    std::vector<Nesting> nestings_;
    std::vector<const compiler::Node*> nodes_;
    std::deque<Definition> definitions_;
    std::unordered_map<std::string_view, std::vector<const Definition*>> by_name_;
    std::unordered_map<std::uint32_t, const Definition*> by_offset_;
    std::unordered_map<TokenIndex, const compiler::Node*> accesses_;
    mutable std::unique_ptr<analysis::Types> types_;
};

}  // namespace bide::tools::lsp
