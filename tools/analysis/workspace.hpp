// What the real compiler knows of all the scripts under one root, kept up to date as they are edited.
#pragma once

#include <bide/error.hpp>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/syntax/tree.hpp"
#include "runtime/tooling/resolved_syntax.hpp"
#include "tools/project/host_description.hpp"

namespace bide::tools::analysis {

using compiler::Span;

class HostIndex;
class Types;

/// A compile error or a warning.
struct Finding {
    std::string_view name;  ///< Of a warning, such as `unused-variable`. Empty for an error.
    Span span;
    std::string message;
    std::string hint;
    compiler::Code error_code{};
    std::optional<compiler::Fix> fix{};
    /// What a misspelt String or global should spell, though the span may hold a constant that gives it.
    std::string meant{};

    [[nodiscard]] bool is_error() const { return name.empty(); }
    [[nodiscard]] std::string_view code() const { return is_error() ? error_code.name : name; }
};

/// `maybe` is for a call of a function value that is not known before the script runs.
enum class Locking : std::uint8_t { never, maybe, can };

/// One script. Its nodes, symbols and strings last only until the next `Workspace::update`.
struct Document {
    std::string name;  ///< As `import` and `start` spell it.
    std::filesystem::path path;
    /// UTF-8 with LF line ends and no byte-order mark; every Span counts its bytes. It stops where decoding fails.
    std::string_view source;
    /// Resolved, and never null. Statements that did not parse are left out, and an unknown name has no symbol.
    compiler::Node* tree = nullptr;
    /// Has `line_starts`, `top_level_functions` and `constants`, even after errors, but no code to run.
    const vm::Script* script = nullptr;
};

using Names = std::set<std::string, std::less<>>;

/// Where a script belongs, as the command line or its `bide.json` says.
struct Setting {
    std::filesystem::path root;
    std::string host;              ///< The path of a host description, or empty for the stage.
    bool is_root_guessed = false;  ///< Nothing names it, so scripts are looked for beside their user first.
};

/// `path` is a script or a folder. An empty `root` or `host` is left to the project file; with none, the root is that
/// folder, or the script's own. Errors: `file`.
Result<Setting> find_setting(const std::filesystem::path& path, const std::string& root = {},
                             const std::string& host = {});

/// At any depth, in order. Names that start with a dot belong to editors and to version control. Errors: `file`.
Result<std::vector<std::filesystem::path>> find_scripts(const std::filesystem::path& folder,
                                                        std::set<std::string>* warnings = nullptr);

class Workspace {
public:
    /// Finds the root's scripts, which the first `update` reads. Errors: `file`.
    static Result<std::unique_ptr<Workspace>> open(const Setting& setting);

    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    ~Workspace();

    [[nodiscard]] const std::filesystem::path& root() const;
    /// The game's natives, classes and events, or the stage's. Built-ins are not in it.
    [[nodiscard]] const HostDescription& host() const;
    [[nodiscard]] const HostIndex& host_index() const;
    /// The script's name, unless the path is outside the root or does not end in `.bide`. It need not exist.
    [[nodiscard]] std::optional<std::string> name_of(const std::filesystem::path& path) const;
    /// Takes in a `.bide` file at the next `update`, and gives its name. One outside the root, such as a test, finds
    /// the scripts of the root first and then those beside it.
    std::string admit(const std::filesystem::path& path);

    /// An unsaved text, which hides the file. There need be no file.
    void set_text(const std::string& name, std::string text);
    /// Goes back to the file, and forgets the script if there is none.
    void drop_text(const std::string& name);
    /// The file was made, changed or removed.
    void reread(const std::string& name);
    /// Takes in those changes. Gives the scripts that were changed or removed, and those whose findings may have.
    Names update();

    // All that follows is as of the last `update`.

    /// Null if there is no such script.
    [[nodiscard]] const Document* find(std::string_view name) const;
    /// By name.
    [[nodiscard]] std::vector<const Document*> documents() const;
    [[nodiscard]] std::vector<const Document*> imports(const Document& document) const;
    /// In source order, without those that comments silence. A script with errors has no warnings.
    [[nodiscard]] std::vector<Finding> findings(const Document& document) const;
    /// Lexes it again. Comments are not tokens.
    [[nodiscard]] const compiler::Tree& syntax(const Document& document) const;

    /// With all that the project tells of them. They last as long as the document's nodes.
    [[nodiscard]] std::unique_ptr<Types> types(const Document& document) const;
    /// Of a `function` node, a `call` node, or a `name` as if it were called; through calls and across imports.
    [[nodiscard]] Locking locking(const Document& document, const compiler::Node& node) const;

    /// Natives and built-ins by name: a vm::Native, or a Number such as PI.
    [[nodiscard]] const std::map<std::string, vm::Value, std::less<>>& provided() const;
    /// Every global that a script reads or sets, without its `$`.
    [[nodiscard]] Names globals() const;
    /// Every event that a script raises or waits for by name, or the host declares.
    [[nodiscard]] Names events() const;

private:
    struct State;

    explicit Workspace(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace bide::tools::analysis
