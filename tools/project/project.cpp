#include "tools/project/project.hpp"

#include <algorithm>
#include <system_error>

#include "runtime/tooling/dialogue.hpp"
#include "runtime/tooling/files.hpp"
#include "runtime/tooling/playing.hpp"
#include "tools/project/json_file.hpp"

namespace bide::tools {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view project_name = "bide.json";

Result<Project> read_project(const fs::path& file) {
    return read_json<Project>(file.string(), [&](const JsonNode& top) {
        top.allow_only({"host", "root", "language"});
        const auto path_at = [&](const char* key) -> std::string {
            const std::optional<JsonNode> node = top.find(key);
            if (!node) return "";
            std::string path = node->text();
            if (path.empty() || path.find('\0') != std::string::npos) node->refuse("expected a path");
            // The file may have been written on Windows.
            std::ranges::replace(path, '\\', '/');
            // The shortest way to it reads best in errors and traces.
            std::error_code problem;
            const fs::path joined = file.parent_path() / paths::from(path);
            const fs::path near = paths::proximate(joined, problem);
            return paths::text(problem ? joined : near);
        };
        Project project{file.string(), path_at("host"), path_at("root")};
        if (const std::optional<JsonNode> language = top.find("language")) {
            project.source_language = tooling::language_tag(language->text());
            if (project.source_language.empty()) language->refuse("expected a language tag, such as en or pt-BR");
        }
        if (const Status rooted = runner::check_root(project.root); !rooted) top.refuse(rooted.error().message);
        return project;
    });
}

}  // namespace

Result<Project> find_project(const fs::path& script) {
    std::error_code problem;
    fs::path folder = paths::real(paths::absolute(script, problem).parent_path(), problem);
    // A script whose folder cannot be followed cannot be read either, and that is the error to give.
    if (problem) return Project();
    for (;; folder = folder.parent_path()) {
        // A broken link counts, so that it is reported.
        if (fs::exists(fs::symlink_status(folder / project_name, problem))) {
            const fs::path near = paths::proximate(folder, problem);
            return read_project(paths::normal((problem ? folder : near) / project_name));
        }
        if (!folder.has_relative_path()) return Project();
    }
}

}  // namespace bide::tools
