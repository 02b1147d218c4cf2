// `bide lines tag`: gives ids to Texts, and moves their translations to those.
#include <fmt/format.h>

#include <set>

#include "runtime/tooling/files.hpp"
#include "tools/analysis/workspace.hpp"
#include "tools/commands/lines_commands.hpp"
#include "tools/commands/placing.hpp"
#include "tools/console/console.hpp"
#include "tools/lines/tagging.hpp"
#include "tools/lines/translations.hpp"

namespace bide::tools {
namespace {

namespace fs = std::filesystem;

/// Only the folders are resolved, since the file may be a link to somewhere else.
fs::path script_identity(const fs::path& script) {
    std::error_code problem;
    return paths::real(paths::absolute(script).parent_path(), problem) / script.filename();
}

class Tagger {
public:
    Status select(const fs::path& path) {
        std::error_code problem;
        if (!fs::is_directory(path, problem)) {
            if (Status there = check_file(path.string()); !there) return there;
            if (path.extension() != ".bide")
                return Error{"file", fmt::format("cannot tag {}: a script's name must end in .bide", path.string())};
            return select_script(path, script_identity(path).parent_path());
        }
        const Result<std::vector<fs::path>> scripts = analysis::find_scripts(path);
        if (!scripts) return scripts.error();
        if (scripts->empty()) return Error{"file", fmt::format("there is no script in {}", path.string())};
        for (const fs::path& script : *scripts) {
            if (Status selected = select_script(script, path); !selected) return selected;
        }
        return {};
    }

    ExitCode run() {
        for (const auto& [root, chosen] : chosen_by_root_) note(tag_root(root, chosen));
        write_output(fmt::format("{} tagged, {} moved\n", lines::counted(tagged_, "line"),
                                 lines::counted(moved_, "translation")));
        return code_;
    }

private:
    Status select_script(const fs::path& script, const fs::path& fallback) {
        const fs::path whole = script_identity(script);
        const Result<fs::path> root = lines::find_root(whole.parent_path(), fallback);
        if (!root) return root.error();
        std::error_code problem;
        chosen_by_root_[paths::proximate(*root, problem)].insert(whole);
        return {};
    }

    void note(const Status& status) {
        if (!status) code_ = refuse_script(status.error());
    }

    /// Scripts are written first. If it is cut short after those, another run finds the translations to move.
    Status tag_root(const fs::path& root, const std::set<fs::path>& chosen) {
        std::vector<lines::Translations> catalogues;
        for (const auto& [language, path] : lines::find_catalogues(root)) {
            Result<lines::Translations> read = lines::Translations::read_to_edit(path);
            if (!read) return read.error();
            catalogues.push_back(std::move(*read));
        }
        Result<std::vector<lines::ScriptFile>> scripts = lines::read_scripts(root);
        if (!scripts) return scripts.error();
        for (const lines::ScriptFile& script : *scripts) {
            taken_.insert(script.ids.begin(), script.ids.end());
            taken_.insert(script.name);
        }
        std::vector<lines::Line> all;
        for (lines::ScriptFile& script : *scripts) {
            if (chosen.contains(script_identity(script.path))) tag(script);
            if (!script.error) std::ranges::move(script.lines, std::back_inserter(all));
        }
        for (lines::Translations& catalogue : catalogues) {
            const std::size_t moved = catalogue.follow_ids(all);
            const Status written = catalogue.write();
            if (written) moved_ += moved;
            note(written);
        }
        return {};
    }

    void tag(lines::ScriptFile& script) {
        const Result<std::size_t> count = lines::tag_script(script, taken_);
        if (!count) {
            note(count.error());
            return complain(fmt::format("{} is left as it was", paths::text(paths::normal(script.path))));
        }
        tagged_ += *count;
        for (const lines::Line& line : script.lines) {
            if (!line.id.empty()) continue;
            complain(fmt::format("warning: {}: {}; put it in a variable", line.place(),
                                 line.is_nested ? "a Text inside another gets no id, as that would reword the outer one"
                                                : "this Text gets no id, as it would no longer equal its twin"));
        }
    }

    std::map<fs::path, std::set<fs::path>> chosen_by_root_;
    std::unordered_set<std::string> taken_;
    std::size_t tagged_ = 0;
    std::size_t moved_ = 0;
    ExitCode code_ = ExitCode::success;
};

}  // namespace

ExitCode execute(const TagLinesCommand& command) {
    Tagger tagger;
    for (const std::string& path : command.paths) {
        if (const Status selected = tagger.select(paths::from(path)); !selected) return refuse_script(selected.error());
    }
    return tagger.run();
}

}  // namespace bide::tools
