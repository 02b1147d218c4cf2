// `bide check`: the compile errors and the warnings of scripts, with nothing run.
#include "tools/commands/check_command.hpp"

#include <fmt/format.h>

#include "compiler/syntax/diagnostics.hpp"
#include "runtime/tooling/files.hpp"
#include "runtime/tooling/text.hpp"
#include "tools/analysis/workspace.hpp"
#include "tools/commands/placing.hpp"
#include "tools/console/console.hpp"

namespace bide::tools {
namespace {

namespace fs = std::filesystem;
using analysis::Document;
using analysis::Workspace;

/// The scripts that were asked for, of one root and host.
struct Selection {
    std::unique_ptr<Workspace> workspace;
    analysis::Names names;
};

class Checker {
public:
    explicit Checker(const CheckCommand& command) : command_(command) {}

    Status select(const fs::path& path) {
        std::error_code problem;
        if (!fs::exists(fs::status(path, problem))) {
            return Error{"file", fmt::format("cannot check {}: {}", path.string(), problem.message())};
        }
        if (!fs::is_directory(path, problem)) {
            if (path.extension() == ".bide") return select_script(path, path.parent_path());
            return Error{"file", fmt::format("cannot check {}: a script's name must end in .bide", path.string())};
        }
        std::set<std::string> warnings;
        const Result<std::vector<fs::path>> scripts = analysis::find_scripts(path, &warnings);
        for (const std::string& warning : warnings) complain(warning);
        if (!scripts) return scripts.error();
        // A wrong path must not pass for a clean project.
        if (scripts->empty()) return Error{"file", fmt::format("there is no script in {}", path.string())};
        for (const fs::path& script : *scripts) {
            if (Status selected = select_script(script, path); !selected) return selected;
        }
        return {};
    }

    /// By file and position.
    std::vector<Remark> check() {
        for (auto& [key, selection] : selections_) check(selection);
        std::vector<Remark> all;
        all.reserve(remarks_.size());
        for (auto& [key, remark] : remarks_) all.push_back(std::move(remark));
        return all;
    }

private:
    /// `folder` is the root, if nothing names one.
    Status select_script(const fs::path& script, const fs::path& folder) {
        Result<analysis::Setting> setting = analysis::find_setting(script, command_.root, command_.host);
        if (!setting) return setting.error();
        if (setting->is_root_guessed && !folder.empty()) setting->root = folder;
        std::error_code problem;
        Selection& selection = selections_[{paths::real(setting->root, problem), setting->host}];
        if (!selection.workspace) {
            Result<std::unique_ptr<Workspace>> opened = Workspace::open(*setting);
            if (!opened) return opened.error();
            selection.workspace = std::move(*opened);
        }
        selection.names.insert(selection.workspace->admit(script));
        return {};
    }

    /// A script cannot run if an import has errors, so those are shown too.
    void check(Selection& selection) {
        Workspace& workspace = *selection.workspace;
        workspace.update();
        std::vector<const Document*> waiting;
        for (const std::string& name : selection.names) {
            if (const Document* document = workspace.find(name)) waiting.push_back(document);
        }
        std::set<const Document*> seen(waiting.begin(), waiting.end());
        while (!waiting.empty()) {
            const Document& document = *waiting.back();
            waiting.pop_back();
            std::error_code problem;
            const fs::path folder = paths::proximate(document.path.parent_path(), problem);
            const bool is_near = !problem && (document.path.is_relative() || *folder.begin() != "..");
            const std::string file =
                paths::text(paths::normal(is_near ? folder / document.path.filename() : document.path));
            for (const analysis::Finding& finding : workspace.findings(document)) {
                if (finding.is_error() || selection.names.contains(document.name)) add(file, document, finding);
            }
            for (const Document* import : workspace.imports(document)) {
                if (seen.insert(import).second) waiting.push_back(import);
            }
        }
    }

    void add(const std::string& file, const Document& document, const analysis::Finding& finding) {
        // Enough for the widest context that is shown, as a line may be megabytes long.
        constexpr std::size_t shown_after = 1024;
        const std::uint32_t line = document.script->line_of(finding.span.begin);
        const std::uint32_t start = document.script->line_starts[line - 1];
        const std::size_t before = finding.span.begin - start;
        const auto& starts = document.script->line_starts;
        const std::string_view text =
            document.source.substr(start, line < starts.size() ? starts[line] - 1 - start : std::string_view::npos);
        const auto count = [](std::string_view part) {
            return static_cast<std::uint32_t>(tooling::count_code_points(part));
        };
        const char* line_start = document.source.data() + start;
        if (last_.line != line_start || last_.offset > before) last_ = {line_start};
        last_.column += count(text.substr(last_.offset, before - last_.offset));
        last_.offset = before;
        const Diagnostic diagnostic{file,
                                    line,
                                    last_.column,
                                    count(text.substr(before, finding.span.end - finding.span.begin)),
                                    finding.message,
                                    finding.hint,
                                    std::string(before < shown_after ? text.substr(0, 2 * shown_after) : ""),
                                    std::string(finding.code())};
        remarks_.try_emplace({file, finding.span.begin, finding.message}, Remark{finding.name, diagnostic});
    }

    /// Where the last finding was, so that a long line is not counted from its start for each.
    struct Position {
        const char* line = nullptr;
        std::size_t offset = 0;
        std::uint32_t column = 1;
    };

    const CheckCommand& command_;
    Position last_;
    std::map<std::pair<fs::path, std::string>, Selection> selections_;
    std::map<std::tuple<std::string, std::uint32_t, std::string>, Remark> remarks_;
};

void tell_of_unseen_errors(const std::vector<Remark>& remarks) {
    constexpr std::size_t most = compiler::Diagnostics::most_errors;
    std::map<std::string_view, std::size_t> errors;
    for (const Remark& remark : remarks) {
        if (remark.warning.empty() && ++errors[remark.diagnostic.file] == most)
            complain(fmt::format("{} may have more errors: the compiler stops at {}", remark.diagnostic.file, most));
    }
}

}  // namespace

Result<std::vector<Remark>> find_remarks(const CheckCommand& command) {
    Checker checker(command);
    for (const std::string& path : command.paths) {
        if (const Status selected = checker.select(paths::from(path)); !selected) return selected.error();
    }
    return checker.check();
}

ExitCode execute(const CheckCommand& command) {
    const Result<std::vector<Remark>> found = find_remarks(command);
    if (!found) return refuse_script(found.error());
    const std::vector<Remark>& remarks = *found;
    const auto errors = static_cast<std::size_t>(std::ranges::count(remarks, "", &Remark::warning));
    const std::size_t warnings = remarks.size() - errors;
    if (command.json) {
        show_remarks_as_json(remarks);
    } else {
        for (const Remark& remark : remarks) show_remark(remark);
        write_output(fmt::format("{} error{}, {} warning{}\n", errors, errors == 1 ? "" : "s", warnings,
                                 warnings == 1 ? "" : "s"));
    }
    tell_of_unseen_errors(remarks);
    if (errors > 0) return ExitCode::usage;
    return warnings > 0 ? ExitCode::failure : ExitCode::success;
}

}  // namespace bide::tools
