// Scripts on disk, and the root whose catalogues translate them.
#pragma once

#include <bide/error.hpp>
#include <filesystem>
#include <map>

#include "compiler/syntax/source_text.hpp"
#include "tools/lines/line.hpp"

namespace bide::tools::lines {

/// Only its syntax is read, so it needs no host.
struct ScriptFile {
    std::filesystem::path path;
    std::string name;
    std::pmr::string source{};
    compiler::SourceForm form{*std::pmr::get_default_resource()};
    std::vector<Line> lines{};
    std::vector<std::string> ids{};  ///< Of blocks too, and of statements that did not parse.
    std::optional<Error> error{};    ///< Why it cannot be read or parsed.

    /// Fills the last three from the source.
    void parse();
};

/// There must be at least one.
Error compile_error(const std::vector<compiler::Diagnostic>& found);

/// Errors: `file`.
Result<std::vector<ScriptFile>> read_scripts(const std::filesystem::path& root);

/// The lines of a root that have words. Errors: `file`, also if it has no script; `compile`.
Result<std::vector<Line>> read_lines(const std::filesystem::path& root);

/// The root that `bide.json` names, if the folder is in it; else the nearest folder from there up that has catalogues;
/// else `fallback`. Errors: `file`.
Result<std::filesystem::path> find_root(const std::filesystem::path& folder, const std::filesystem::path& fallback);

/// The root that a command means by a folder, which may also be that of the project file. Errors: `file`.
Result<std::filesystem::path> named_root(const std::filesystem::path& folder);

/// The PO files of `ROOT/locale`, by their names without `.po`.
std::map<std::string, std::filesystem::path> find_catalogues(const std::filesystem::path& root);

/// Errors: `file`.
Result<std::string> read_bytes(const std::filesystem::path& path);
Status write_bytes(const std::filesystem::path& path, std::string_view bytes);

}  // namespace bide::tools::lines
