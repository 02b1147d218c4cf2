// `bide compat`: what a save made under one folder of scripts would suffer under another.
#include <fmt/format.h>

#include <algorithm>
#include <bide/files.hpp>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>
#include <system_error>
#include <utility>

#include "runtime/tooling/comparison.hpp"
#include "runtime/tooling/files.hpp"
#include "tools/commands/commands.hpp"
#include "tools/commands/compat_report.hpp"
#include "tools/commands/placing.hpp"
#include "tools/console/console.hpp"

namespace bide::tools {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;
using tooling::Incompatibility;

// Names that start with a dot belong to editors and to version control.
Result<std::set<std::string>> script_names(const std::string& root) {
    if (const Status rooted = runner::check_root(root); !rooted) return rooted.error();
    std::set<std::string> names;
    std::error_code problem;
    for (fs::recursive_directory_iterator entry(paths::from(root), problem), end; !problem && entry != end;
         entry.increment(problem)) {
        const fs::path& path = entry->path();
        std::error_code unreadable;  // Compiling it says why.
        if (path.filename().string().starts_with('.')) {
            entry.disable_recursion_pending();
        } else if (path.extension() == ".bide" && !entry->is_directory(unreadable)) {
            names.insert(path.lexically_relative(paths::from(root)).replace_extension().generic_string());
        } else if (const std::string warning = runner::passed_over_warning(path);
                   !warning.empty() && !entry->is_directory(unreadable)) {
            complain(warning);
        }
    }
    if (problem) return Error{"file", fmt::format("cannot search {}: {}", root, problem.message())};
    return names;
}

// Shows the mistakes of the scripts, and gives whether there were none.
bool show_mistakes(const std::vector<Error>& errors) {
    std::set<std::string> shown;  // Each importer of a broken file repeats its mistakes.
    for (const Error& error : errors) {
        if (error.diagnostics.empty()) complain(error.message);
        for (const Diagnostic& diagnostic : error.diagnostics) {
            if (shown.insert(to_text(diagnostic)).second) show_error(diagnostic);
        }
    }
    return errors.empty();
}

void show_json(std::span<const Incompatibility> findings) {
    Json list = Json::array();
    for (const Incompatibility& finding : findings) {
        list.push_back({{"kind", finding.kind},
                        {"script", finding.script},
                        {"old_file", finding.old_file},
                        {"old_line", finding.old_line},
                        {"new_file", finding.new_file.empty() ? Json() : Json(finding.new_file)},
                        {"new_line", finding.new_line == 0 ? Json() : Json(finding.new_line)},
                        {"reason", finding.reason},
                        {"rank", finding.is_lost ? "lost" : "late"},
                        {"advice", finding.advice}});
    }
    const Json report = {{"findings", std::move(list)}};
    write_output(report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace

ExitCode execute(const CompatCommand& command) {
    const Result<std::set<std::string>> old_names = script_names(command.old_root);
    if (!old_names) return refuse_script(old_names.error());
    const Result<std::set<std::string>> new_names = script_names(command.new_root);
    if (!new_names) return refuse_script(new_names.error());
    // A wrong path must not pass for a clean patch.
    if (old_names->empty()) return refuse_script({"file", fmt::format("there is no script in {}", command.old_root)});

    runner::PlayOptions options;
    if (const Status placed = place_root(command.new_root, command.host, options); !placed) {
        return refuse_script(placed.error());
    }
    Loader loader = directory(command.old_root);
    options.vm.loader = [&loader](std::string_view name) { return loader(name); };
    runner::Player player(std::move(options));
    if (const Status made = player.make_world(); !made) return refuse_script(made.error());

    tooling::Comparison comparison(player.vm());
    const bool old_compiles = show_mistakes(comparison.compile_old(*old_names));
    loader = directory(command.new_root);
    if (!show_mistakes(comparison.compile_new(*new_names)) || !old_compiles) return ExitCode::usage;

    std::vector<Incompatibility> findings = comparison.compare();
    for (const Incompatibility& note : findings) {
        if (note.is_note && !command.json)
            write_output(printable(fmt::format("note: {}:{}: {}", note.new_file, note.new_line, note.reason)) + '\n');
    }
    std::erase_if(findings, [](const Incompatibility& finding) { return finding.is_note; });
    (command.json ? show_json : show_edits)(findings);
    const bool fails =
        command.allow_late ? std::ranges::any_of(findings, &Incompatibility::is_lost) : !findings.empty();
    return fails ? ExitCode::failure : ExitCode::success;
}

}  // namespace bide::tools
