#include "tools/lines/script_file.hpp"

#include <fmt/format.h>

#include <bide/files.hpp>

#include "runtime/tooling/files.hpp"
#include "tools/analysis/workspace.hpp"

namespace bide::tools::lines {
namespace {

namespace fs = std::filesystem;

ScriptFile read_script(const fs::path& root, const fs::path& path) {
    ScriptFile script{path, path.lexically_relative(root).replace_extension().generic_string()};
    const Result<Source> read = directory(root.string())(script.name);
    if (!read) {
        script.error = read.error();
    } else if (const auto fault = compiler::decode_source(path.string(), read->bytes, script.source, &script.form)) {
        script.error = compile_error({*fault});
    } else {
        script.parse();
    }
    return script;
}

}  // namespace

Error compile_error(const std::vector<compiler::Diagnostic>& found) {
    Error error{"compile", found.front().message};
    for (const compiler::Diagnostic& each : found) {
        error.diagnostics.push_back({each.path, each.line, each.column, each.width, each.message, each.hint,
                                     each.source_line, std::string(each.code.name)});
    }
    return error;
}

void ScriptFile::parse() {
    const std::string shown = paths::text(paths::normal(path));
    compiler::Tree tree = compiler::parse(*std::pmr::get_default_resource(), shown, source);
    lines = find_lines(name, tree);
    ids.clear();
    for (const compiler::Token& token : tree.tokens) {
        if (token.kind == compiler::TokenKind::id) ids.emplace_back(token.text());
    }
    std::vector<compiler::Diagnostic> found;
    tree.diagnostics.move_to(found);
    if (!found.empty()) error = compile_error(found);
}

Result<std::vector<ScriptFile>> read_scripts(const fs::path& root) {
    const Result<std::vector<fs::path>> paths = analysis::find_scripts(root);
    if (!paths) return paths.error();
    std::vector<ScriptFile> scripts;
    for (const fs::path& path : *paths) scripts.push_back(read_script(root, path));
    return scripts;
}

Result<std::vector<Line>> read_lines(const fs::path& root) {
    Result<std::vector<ScriptFile>> scripts = read_scripts(root);
    if (!scripts) return scripts.error();
    if (scripts->empty()) return Error{"file", fmt::format("there is no script in {}", root.string())};
    std::vector<Line> lines;
    for (ScriptFile& script : *scripts) {
        if (script.error) return *script.error;
        for (Line& line : script.lines) {
            if (!without_blanks(line.wording).empty()) lines.push_back(std::move(line));
        }
    }
    return lines;
}

Result<fs::path> find_root(const fs::path& folder, const fs::path& fallback) {
    const Result<analysis::Setting> setting = analysis::find_setting(folder);
    if (!setting) return setting.error();
    std::error_code problem;
    const fs::path named = setting->is_root_guessed ? fs::path() : paths::real(setting->root, problem);
    fs::path nearest;
    for (fs::path above = paths::real(folder, problem); above.has_relative_path(); above = above.parent_path()) {
        if (above == named) return setting->root;
        if (nearest.empty() && !find_catalogues(above).empty()) nearest = paths::proximate(above, problem);
    }
    return nearest.empty() ? fallback : nearest;
}

Result<fs::path> named_root(const fs::path& folder) {
    std::error_code problem;
    if (!fs::is_directory(folder, problem)) return Error{"file", fmt::format("{} is not a folder", folder.string())};
    if (!fs::exists(folder / "bide.json", problem)) return find_root(folder, folder);
    const Result<analysis::Setting> setting = analysis::find_setting(folder);
    if (!setting) return setting.error();
    return setting->root;
}

std::map<std::string, fs::path> find_catalogues(const fs::path& root) {
    std::map<std::string, fs::path> found;
    std::error_code problem;
    for (fs::directory_iterator entry(root / "locale", problem), end; !problem && entry != end;
         entry.increment(problem)) {
        const fs::path path = paths::normal(entry->path());
        if (path.extension() == ".po" && !path.stem().string().starts_with('.')) found[path.stem().string()] = path;
    }
    return found;
}

Result<std::string> read_bytes(const fs::path& path) {
    const Result<std::vector<std::uint8_t>> bytes = read_file(path.string());
    if (!bytes) return bytes.error();
    return std::string(bytes->begin(), bytes->end());
}

Status write_bytes(const fs::path& path, std::string_view bytes) {
    return write_file(path.string(), std::vector<std::uint8_t>(bytes.begin(), bytes.end()));
}

}  // namespace bide::tools::lines
