#include "tools/lsp/projects.hpp"

#include <algorithm>

#include "runtime/tooling/files.hpp"
#include "tools/lsp/uris.hpp"

namespace bide::tools::lsp {
namespace {

namespace fs = std::filesystem;

fs::path real_path(const fs::path& path) {
    std::error_code problem;
    fs::path real = paths::real(path, problem);
    if (problem) real = paths::normal(path);
    return real.has_filename() ? real : real.parent_path();
}

/// A script may be a link to somewhere else, and still belongs where the link is.
fs::path in_real_folder(const fs::path& file) { return real_path(file.parent_path()) / file.filename(); }

bool is_within(const fs::path& path, const fs::path& folder) {
    return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

fs::file_time_type time_of(const fs::path& file) {
    std::error_code ignored;
    return fs::last_write_time(file, ignored);
}

std::optional<fs::path> project_file_for(fs::path folder) {
    for (std::error_code ignored; !fs::exists(fs::symlink_status(folder / "bide.json", ignored));) {
        if (!folder.has_relative_path()) return std::nullopt;
        folder = folder.parent_path();
    }
    return folder / "bide.json";
}

bool holds_a_script(const fs::path& folder) {
    std::error_code problem;
    for (fs::directory_iterator entry{folder, problem}; !problem && entry != end(entry); entry.increment(problem)) {
        if (entry->path().extension() == ".bide") return true;
    }
    return false;
}

}  // namespace

void Projects::add_folder(const std::string& uri) {
    if (const std::optional<std::string> path = path_of_uri(uri))
        folders_[real_path(paths::from(*path))] = paths::from(*path);
    is_stale_ = true;
}

void Projects::remove_folder(const std::string& uri) {
    if (const std::optional<std::string> path = path_of_uri(uri)) folders_.erase(real_path(paths::from(*path)));
    is_stale_ = true;
}

/// With no project file, the root is the outermost folder that holds a script, within the editor's own folder.
std::optional<fs::path> Projects::root_in_folder(const Path& path) const {
    for (const auto& [folder, spelling] : folders_) {
        if (!is_within(path, folder)) continue;
        Path root = path.parent_path();
        for (Path above = root; above != folder && above.has_relative_path();) {
            above = above.parent_path();
            if (holds_a_script(above)) root = above;
        }
        return root;
    }
    return std::nullopt;
}

fs::path Projects::key_for(const Path& path) const {
    const std::optional<Path> file = project_file_for(path.parent_path());
    return file ? *file : root_in_folder(path).value_or(path.parent_path());
}

Projects::Project& Projects::project_for(const Path& path) {
    const std::optional<Path> file = project_file_for(path.parent_path());
    const std::optional<Path> root = file ? file->parent_path() : root_in_folder(path);
    analysis::Setting setting{.root = root.value_or(path.parent_path()), .host = {}};
    const auto [entry, is_new] = projects_.try_emplace(key_for(path));
    Project& project = entry->second;
    if (!is_new) return project;
    project.reports_closed_files = root.has_value();
    if (file) {
        settings_[*file] = time_of(*file);
        const Result<analysis::Setting> found = analysis::find_setting(*root);
        if (found) setting = *found;
        if (!found) project.fault = found.error().message;
        if (!setting.host.empty())
            settings_[real_path(paths::absolute(paths::from(setting.host)))] = time_of(paths::from(setting.host));
    }
    setting.root = real_path(paths::absolute(setting.root));
    auto opened = analysis::Workspace::open(setting);
    if (!opened && project.fault.empty()) project.fault = opened.error().message;
    // Without the game's natives, the rest is still of use.
    if (!opened) opened = analysis::Workspace::open({.root = setting.root, .host = {}});
    if (opened) {
        project.workspace = std::move(*opened);
        project.disk.look(*project.workspace, Look::thorough);
    } else {
        settings_[setting.root] = time_of(setting.root);
    }
    return project;
}

void Projects::attach(const std::string& uri, OpenDocument& document) {
    const std::optional<std::string> named = path_of_uri(uri);
    const Path path = in_real_folder(paths::from(named.value_or("/")));
    if (named) {
        document.project = &project_for(path);
    } else {
        // A document with no file borrows the natives and the scripts of a project, if there is one.
        auto lender =
            std::ranges::find_if(projects_, [](const auto& each) { return each.second.reports_closed_files; });
        if (lender == projects_.end()) lender = projects_.try_emplace(Path{}).first;
        document.project = &lender->second;
        if (lender->first.empty() && !lender->second.workspace) {
            if (auto opened = analysis::Workspace::open({.root = ".", .host = {}}))
                lender->second.workspace = std::move(*opened);
        }
    }
    analysis::Workspace* workspace = document.project->workspace.get();
    document.script = workspace != nullptr && path.extension() == ".bide" ? workspace->admit(path) : uri;
    // If it was reported as a closed file, that may have been under another spelling.
    if (workspace != nullptr) doubtful_.insert(uri_of(*workspace, document.script));
    document.project->open_uris[document.script] = uri;
    hand_over(document);
}

void Projects::hand_over(const OpenDocument& document) {
    document.project->edited.insert(document.script);
    if (!document.project->workspace) return;
    std::string text = document.text;
    // The compiler would drop a byte-order mark, but an editor that sends one counts it as a character.
    if (text.starts_with("\xEF\xBB\xBF") && text.compare(3, 2, "#!") != 0) text.replace(0, 3, " ");
    document.project->workspace->set_text(document.script, std::move(text));
}

void Projects::open(const std::string& uri, std::string text, std::int64_t version) {
    close(uri);
    OpenDocument& document = documents_[uri];
    document.text = std::move(text);
    document.version = version;
    if (!is_stale_) attach(uri, document);
}

bool Projects::change(const std::string& uri, const std::vector<TextChange>& changes, std::int64_t version) {
    const auto found = documents_.find(uri);
    if (found == documents_.end()) return false;
    OpenDocument& document = found->second;
    for (const TextChange& change : changes) {
        if (!change.range) {
            document.text = change.text;
            continue;
        }
        const Lines lines{document.text};
        const auto [begin, end] =
            std::minmax({lines.offset_of(change.range->start), lines.offset_of(change.range->end)});
        document.text.replace(begin, end - begin, change.text);
    }
    document.version = version;
    if (document.project != nullptr) hand_over(document);
    return true;
}

void Projects::close(const std::string& uri) {
    const auto closed = documents_.extract(uri);
    if (!closed || closed.mapped().project == nullptr) return;
    const OpenDocument& document = closed.mapped();
    document.project->open_uris.erase(document.script);
    document.project->edited.insert(document.script);
    if (document.project->workspace) document.project->workspace->drop_text(document.script);
    doubtful_.insert(uri);
}

void Projects::notice(const std::string& uri) {
    const std::optional<std::string> named = path_of_uri(uri);
    if (!named) return;
    const Path path = in_real_folder(paths::from(*named));
    is_stale_ |= path.filename() == "bide.json" || settings_.contains(path);
    std::error_code ignored;
    for (auto& [key, project] : projects_) {
        analysis::Workspace* workspace = project.workspace.get();
        is_stale_ |= workspace == nullptr;
        if (workspace == nullptr || key.empty()) continue;
        if (const std::optional<std::string> script = workspace->name_of(path)) {
            workspace->reread(*script);
        } else if (path.extension() == ".bide") {
            const std::string guest = paths::text(Path{path}.replace_extension());
            if (workspace->find(guest) != nullptr) workspace->reread(guest);
        } else if (is_within(path, workspace->root())) {
            // A folder that comes or goes is one event, with none for the scripts in it.
            is_stale_ |= fs::is_directory(path, ignored) ||
                         std::ranges::any_of(workspace->documents(), [&](const analysis::Document* document) {
                             return is_within(document->path, path);
                         });
        }
    }
}

/// A new project file, or a script that comes or goes above a guessed root, changes where scripts belong.
bool Projects::have_projects_moved() const {
    const auto has_new_project = [this](const auto& folder) {
        const std::optional<Path> file = project_file_for(folder.first);
        return file && !projects_.contains(*file);
    };
    const auto has_moved = [this](const auto& document) {
        const std::optional<std::string> path = path_of_uri(document.first);
        if (!path) return false;
        const auto project = projects_.find(key_for(in_real_folder(paths::from(*path))));
        return project == projects_.end() || &project->second != document.second.project;
    };
    return std::ranges::any_of(folders_, has_new_project) || std::ranges::any_of(documents_, has_moved);
}

void Projects::start_over() {
    is_stale_ = false;
    for (const auto& [uri, problems] : reported_) doubtful_.insert(uri);
    for (auto& [uri, document] : documents_) document.project = nullptr;
    projects_.clear();
    settings_.clear();
    for (const auto& [folder, spelling] : folders_) {
        if (project_file_for(folder)) project_for(folder / "bide.json");
    }
    for (auto& [uri, document] : documents_) attach(uri, document);
}

Problem problem_of(const analysis::Finding& finding, const Lines& lines) {
    return {{lines.position_of(finding.span.begin), lines.position_of(finding.span.end)},
            finding.is_error(),
            finding.hint.empty() ? finding.message : finding.message + '\n' + finding.hint,
            finding.code()};
}

void Projects::report(const Project& project, const std::string& script, std::map<std::string, Report>& reports) const {
    const auto open = project.open_uris.find(script);
    const bool is_open = open != project.open_uris.end();
    if (!is_open && (!project.reports_closed_files || !project.fault.empty() || script.starts_with('/'))) return;
    const std::string uri = is_open ? open->second : uri_of(*project.workspace, script);
    // Roots may overlap, and an open document is its own project's to judge.
    if (!is_open && documents_.contains(uri)) return;
    Report made{.uri = uri, .version = {}, .problems = {}};
    if (is_open) made.version = documents_.at(uri).version;
    if (!project.fault.empty()) {
        made.problems.push_back(
            {{}, true, "this script cannot be checked: " + project.fault, compiler::code::broken_project.name});
    } else if (const analysis::Document* document = project.workspace ? project.workspace->find(script) : nullptr) {
        std::optional<Lines> lines;
        for (const analysis::Finding& finding : project.workspace->findings(*document)) {
            if (!lines) lines.emplace(document->source);
            made.problems.push_back(problem_of(finding, *lines));
        }
    }
    reports[uri] = std::move(made);
}

std::vector<Report> Projects::refresh(Look look) {
    // Not every editor watches files.
    for (const auto& [file, time] : settings_) is_stale_ |= time_of(file) != time;
    if (is_stale_ || (look != Look::none && have_projects_moved())) start_over();
    std::map<std::string, Report> reports;
    std::set<std::string> edited;
    for (const std::string& uri : std::exchange(doubtful_, {})) reports[uri].uri = uri;
    for (auto& [key, project] : projects_) {
        if (project.workspace && !key.empty()) project.disk.look(*project.workspace, look);
        analysis::Names scripts = project.workspace ? project.workspace->update() : analysis::Names{};
        for (const std::string& script : std::exchange(project.edited, {})) {
            scripts.insert(script);
            if (project.open_uris.contains(script)) edited.insert(project.open_uris[script]);
        }
        for (const std::string& script : scripts) report(project, script, reports);
    }
    std::vector<Report> news;
    for (auto& [uri, made] : reports) {
        const bool is_news = reported_[uri] != made.problems || edited.contains(uri);
        reported_[uri] = made.problems;
        if (made.problems.empty()) reported_.erase(uri);
        if (is_news) news.push_back(std::move(made));
    }
    return news;
}

std::optional<Projects::Found> Projects::find(const std::string& uri) const {
    const auto found_in = [](const Project& project, const std::string& script) -> std::optional<Found> {
        const analysis::Document* document = project.workspace ? project.workspace->find(script) : nullptr;
        if (document == nullptr) return std::nullopt;
        return Found{*project.workspace, *document};
    };
    if (const auto open = documents_.find(uri); open != documents_.end() && open->second.project != nullptr) {
        return found_in(*open->second.project, open->second.script);
    }
    const std::optional<std::string> path = path_of_uri(uri);
    for (const auto& [key, project] : projects_) {
        if (!path || !project.workspace) continue;
        if (const auto script = project.workspace->name_of(paths::from(*path))) return found_in(project, *script);
    }
    return std::nullopt;
}

const std::string* Projects::text_of(const std::string& uri) const {
    const auto open = documents_.find(uri);
    return open == documents_.end() ? nullptr : &open->second.text;
}

std::string Projects::uri_of(const analysis::Workspace& workspace, const std::string& script) const {
    for (const auto& [key, project] : projects_) {
        const auto open = project.open_uris.find(script);
        if (project.workspace.get() == &workspace && open != project.open_uris.end()) return open->second;
    }
    const Path path = workspace.root() / paths::from(script + ".bide");
    for (const auto& [folder, spelling] : folders_) {
        if (is_within(path, folder)) return uri_of_path(paths::text(spelling / path.lexically_relative(folder)));
    }
    return uri_of_path(paths::text(paths::absolute(path)));
}

}  // namespace bide::tools::lsp
