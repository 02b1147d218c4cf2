// Finds the root and the host of a script, and the scripts of a folder.
#include <fmt/format.h>

#include "runtime/tooling/files.hpp"
#include "runtime/tooling/playing.hpp"
#include "tools/analysis/workspace.hpp"
#include "tools/project/project.hpp"

namespace bide::tools::analysis {

namespace fs = std::filesystem;

Result<Setting> find_setting(const fs::path& path, const std::string& root, const std::string& host) {
    if (const Status rooted = runner::check_root(root); !rooted) return rooted.error();
    std::error_code problem;
    const fs::path folder = fs::is_directory(path, problem) ? path : path.has_parent_path() ? path.parent_path() : ".";
    const Result<Project> project = find_project(folder / "any.bide");
    if (!project) return project.error();
    const std::string& named = root.empty() ? project->root : root;
    return Setting{named.empty() ? folder : paths::from(named), host.empty() ? project->host : host, named.empty()};
}

Result<std::vector<fs::path>> find_scripts(const fs::path& folder, std::set<std::string>* warnings) {
    std::vector<fs::path> paths;
    std::error_code problem;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, problem), end;
         !problem && entry != end; entry.increment(problem)) {
        std::error_code unreadable;  // Reading it says why.
        if (entry->path().filename().string().starts_with('.')) {
            entry.disable_recursion_pending();
        } else if (entry->path().extension() == ".bide" && !entry->is_directory(unreadable)) {
            paths.push_back(entry->path());
        } else if (std::string warning = runner::passed_over_warning(entry->path());
                   warnings != nullptr && !warning.empty() && !entry->is_directory(unreadable)) {
            warnings->insert(std::move(warning));
        }
    }
    if (problem) return Error{"file", fmt::format("cannot search {}: {}", folder.string(), problem.message())};
    std::ranges::sort(paths);
    return paths;
}

}  // namespace bide::tools::analysis
