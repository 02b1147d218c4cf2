#include "tools/commands/gathering.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/syntax/source_text.hpp"
#include "compiler/syntax/tree.hpp"
#include "runtime/tooling/files.hpp"
#include "tools/analysis/workspace.hpp"
#include "tools/console/console.hpp"
#include "tools/project/project.hpp"

namespace bide::tools {
namespace {

namespace fs = std::filesystem;

fs::path whole_input_path(const fs::path& path) { return paths::normal(paths::absolute(path.empty() ? "." : path)); }

/// A name may reach `start` through a constant or a List, so every String of a script that uses `start` may be one.
std::set<std::string> names_maybe_started(const Source& file) {
    std::pmr::string source;
    if (compiler::decode_source(file.path, file.bytes, source)) return {};
    const compiler::Tree tree = compiler::parse(*std::pmr::get_default_resource(), file.path, source);
    std::set<std::string> strings;
    bool starts = false;
    for (std::vector<const compiler::Node*> waiting{tree.file}; !waiting.empty();) {
        const compiler::Node& node = *waiting.back();
        waiting.pop_back();
        if (node.kind == compiler::NodeKind::name && node.text() == "start") starts = true;
        if (node.kind == compiler::NodeKind::literal && node.holds == compiler::Node::Holds::text)
            strings.emplace(node.text());
        for (const compiler::Node& child : node) waiting.push_back(&child);
    }
    if (!starts) strings.clear();
    return strings;
}

/// The folder of the tests that would use the script: its own, unless it is in a `lib`.
fs::path home_of(const fs::path& script, const fs::path& folder) {
    fs::path home = folder;
    for (const fs::path& part : script.lexically_relative(folder).parent_path()) {
        if (part == "lib") break;
        home /= part;
    }
    return home;
}

}  // namespace

Status Gathering::add(const std::string& path) {
    if (Status rooted = runner::check_root(root_); !rooted) return rooted;
    const fs::path named = paths::from(path);
    std::error_code problem;
    if (!fs::exists(fs::status(named, problem)))
        return Error{"file", fmt::format("cannot compile {}: {}", path, problem.message())};
    if (fs::is_directory(named, problem)) return add_folder(named);
    if (named.extension() != ".bide")
        return Error{"file", fmt::format("cannot compile {}: a script's name must end in .bide", path)};
    const Result<runner::Venue> venue = venues_.find(named);
    return venue ? add_script(named, root_.empty() ? venue->root : root_) : venue.error();
}

Status Gathering::add_folder(const fs::path& folder) {
    std::set<std::string> warnings;
    const Result<std::vector<fs::path>> scripts = analysis::find_scripts(folder, &warnings);
    for (const std::string& warning : warnings) complain(warning);
    if (!scripts) return scripts.error();
    if (scripts->empty()) return Error{"file", fmt::format("there is no script in {}", paths::text(folder))};

    // A new script changes its folder.
    other_inputs_.insert(whole_input_path(folder));
    std::error_code problem;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, problem), end;
         !problem && entry != end; entry.increment(problem)) {
        if (paths::text(entry->path().filename()).starts_with('.')) {
            entry.disable_recursion_pending();
        } else if (std::error_code ignored; entry->is_directory(ignored)) {
            other_inputs_.insert(whole_input_path(entry->path()));
        }
    }

    for (const fs::path& script : *scripts) {
        const Result<std::vector<std::uint8_t>> bytes = read_file(paths::text(script));
        if (!bytes) return bytes.error();
        const Result<runner::Expectations> marks = runner::read_expectations(std::string(bytes->begin(), bytes->end()));
        if (!marks || (marks->output.empty() && marks->errors.empty() && marks->compile_errors.empty())) continue;
        tests_.emplace(script, *marks);
        test_folders_.insert(home_of(script, folder));
    }

    Error mistakes{"compile"};
    std::set<std::string> shown;
    for (const fs::path& script : *scripts) {
        const Status added = add_from_folder(script, folder);
        if (added) continue;
        if (added.error().diagnostics.empty()) return added;
        for (const Diagnostic& diagnostic : added.error().diagnostics) {
            if (shown.insert(to_text(diagnostic)).second) mistakes.diagnostics.push_back(diagnostic);
        }
    }
    return mistakes.diagnostics.empty() ? Status() : mistakes;
}

Status Gathering::add_from_folder(const fs::path& script, const fs::path& folder) {
    const Result<runner::Venue> venue = venues_.find(script);
    if (!venue) return venue.error();
    const std::string& root = root_.empty() ? venue->root : root_;
    const fs::path home = home_of(script, folder);
    const auto test = tests_.find(script);
    const bool serves_tests = test_folders_.contains(home) && script.lexically_relative(home).has_parent_path();

    // With no root named, a test's root is its own folder, and a game's is the one that was asked for.
    Status added = add_script(script, root.empty() ? paths::text(home) : root);
    if (root.empty() && home != folder && test == tests_.end() && !serves_tests) {
        if (Status as_in_a_game = add_script(script, paths::text(folder)); !added) added = std::move(as_in_a_game);
    }
    const bool may_be_wrong = serves_tests || (test != tests_.end() && !test->second.compile_errors.empty());
    return !added && may_be_wrong && !added.error().diagnostics.empty() ? Status() : added;
}

Status Gathering::add_script(const fs::path& script, const std::string& root) {
    const runner::Placement place = runner::place_of(script, root);
    if (!root_.empty() && !place.is_inside_root) {
        return Error{"file",
                     fmt::format("cannot compile {}: it is not inside the root {}", paths::text(script), root_)};
    }
    const Result<Root*> found = root_for(script, root, place);
    if (!found) return found.error();
    Root& own = **found;
    own.loader = place.loader;
    const Status compiled = own.player->vm().compile(place.name);
    add_started(own);
    return compiled;
}

Result<Gathering::Root*> Gathering::root_for(const fs::path& script, const std::string& root,
                                             const runner::Placement& place) {
    Result<runner::Venue> venue = venues_.find(script);
    if (!venue) return venue.error();
    Root& own = roots_[{paths::from(root), place.own_folder, venue->reusable_as}];
    if (own.player) return &own;
    if (Status noted = note_project(script); !noted) return noted.error();
    runner::PlayOptions options{.venue = std::move(*venue)};
    options.vm.loader = [this, &own](std::string_view name) {
        Result<Source> source = own.loader(name);
        if (!source) return source;
        scripts_.insert(whole_input_path(paths::from(source->path)));
        own.unsearched.push_back(*source);
        return source;
    };
    auto player = std::make_unique<runner::Player>(std::move(options));
    if (const Status made = player->make_world(); !made) return made.error();
    own.player = std::move(player);
    return &own;
}

void Gathering::add_started(Root& root) {
    while (!root.unsearched.empty()) {
        const std::set<std::string> names = names_maybe_started(root.unsearched.back());
        root.unsearched.pop_back();
        for (const std::string& name : names) {
            // It is no mistake if there is no such script, or if that does not compile: `start` may never be given it.
            if (root.names_tried.insert(name).second) static_cast<void>(root.player->vm().compile(name));
        }
    }
}

Status Gathering::note_project(const fs::path& script) {
    const Result<Project> project = find_project(script);
    if (!project) return project.error();
    for (const std::string& file : {project->file, host_.empty() ? project->host : host_}) {
        if (!file.empty()) other_inputs_.insert(whole_input_path(paths::from(file)));
    }
    return {};
}

std::vector<Vm*> Gathering::vms() const {
    std::vector<Vm*> all;
    all.reserve(roots_.size());
    for (const auto& [key, root] : roots_) all.push_back(&root.player->vm());
    return all;
}

std::set<fs::path> Gathering::inputs() const {
    std::set<fs::path> all = scripts_;
    all.insert(other_inputs_.begin(), other_inputs_.end());
    return all;
}

}  // namespace bide::tools
