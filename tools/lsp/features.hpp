// What an editor can ask about a script, with no JSON.
#pragma once

#include <stdexcept>

#include "tools/lsp/script_view.hpp"

namespace bide::tools::lsp {

/// One way to call something.
struct Signature {
    std::string label;
    std::vector<Span> parameters;  ///< In the label's bytes.
    bool is_variadic = false;
};

struct Description {
    Kind kind = Kind::unknown;
    std::string heading;  ///< As code, with a line for each signature.
    std::vector<Signature> signatures;
    std::string doc;
    std::optional<analysis::Locking> locking;
};

Description describe(const ScriptView& source, const Definition& definition);
Description describe_provided(const analysis::Workspace& workspace, std::string_view name);
/// Its heading is empty if no class of the host has such a member. Each is described, unless `only` gives one.
Description describe_member(const HostDescription& host, std::string_view name, analysis::HostIndex::Member only = {});
Description describe_event(const HostDescription& host, std::string_view name);
/// Its heading is empty if nothing is known.
Description describe(const ScriptView& source, const Mention& mention);

struct LineHover {
    Span span;
    Description description{};  ///< Its id, and its translations as they are on disk.
};

/// Of the Text that the cursor is in.
std::optional<LineHover> describe_line(const ScriptView& source, Position position);

struct SignatureHelp {
    Description callee;
    std::size_t signature = 0;
    std::size_t parameter = 0;
};

std::optional<SignatureHelp> help_with_call(const ScriptView& source, Position position);

struct Completions {
    Range replaced;
    std::map<std::string, Description> items;  ///< By the text to insert.
};

Completions complete(const ScriptView& source, Position position);

struct Location {
    std::string script;
    Range range;
};

std::vector<Location> find_definitions(const ScriptView& source, const Mention& mention);
std::vector<Location> find_references(const ScriptView& source, const Mention& mention, bool with_declaration);

/// Says why a rename would be wrong.
struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Renaming {
    std::string text;
    std::vector<Location> places;
};

/// All of these throw Refusal.
[[noreturn]] void refuse_at(const ScriptView& source, TokenIndex token, std::string_view reason);
void check_renamable(const ScriptView& source, const Mention& mention);
Renaming plan_rename(const ScriptView& source, const Mention& mention, std::string_view name);
void check_member_rename(const analysis::Workspace& workspace, const Mention& member, std::string_view name);
/// If it is a struct, adds the Strings that `type` is compared with.
void rename_tested_type_names(const analysis::Workspace& workspace, const Mention& renamed, Renaming& renaming);

struct OutlineItem {
    Kind kind = Kind::unknown;
    std::string name;
    std::string detail;
    Range whole;
    Range selection;
    std::vector<OutlineItem> children;
};

std::vector<OutlineItem> outline(const ScriptView& source);

}  // namespace bide::tools::lsp
