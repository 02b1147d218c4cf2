// `bide compat`: what a save made under one folder of scripts would suffer under another.
#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <system_error>
#include <utility>

#include "runtime/api/core.hpp"
#include "runtime/patch/compatibility.hpp"
#include "tools/commands/commands.hpp"
#include "tools/console/console.hpp"

namespace bide::tools {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;
using runtime::Finding;
using Scripts = std::map<std::string, vm::Script*>;

struct PlacedFinding {
    std::string script;
    std::string old_file;
    std::string new_file;  ///< Empty if the script is gone.
    Finding finding;
};

// Names that start with a dot belong to editors and to version control.
Result<std::set<std::string>> script_names(const std::string& root) {
    if (const Status rooted = runner::check_root(root); !rooted) return rooted.error();
    std::set<std::string> names;
    std::error_code problem;
    for (fs::recursive_directory_iterator entry(root, problem), end; !problem && entry != end;
         entry.increment(problem)) {
        const fs::path& path = entry->path();
        std::error_code unreadable;  // Compiling it says why.
        if (path.filename().string().starts_with('.')) {
            entry.disable_recursion_pending();
        } else if (path.extension() == ".bide" && !entry->is_directory(unreadable)) {
            names.insert(path.lexically_relative(root).replace_extension().generic_string());
        } else if (const std::string warning = runner::passed_over_warning(path);
                   !warning.empty() && !entry->is_directory(unreadable)) {
            complain(warning);
        }
    }
    if (problem) return Error{"file", fmt::format("cannot search {}: {}", root, problem.message())};
    return names;
}

// Compiles the scripts afresh, through the VM's loader, and shows their mistakes. Earlier versions stay valid.
bool compile_all(runtime::Runtime& runtime, const std::set<std::string>& names, Scripts& scripts) {
    for (const auto& lineage : runtime.lineages()) lineage->current = nullptr;
    runtime.scripts.forget_failures();
    std::set<std::string> shown;  // Each importer of a broken file repeats its mistakes.
    for (const std::string& name : names) {
        try {
            scripts[name] = &runtime.scripts.get(name);
        } catch (const runtime::ScriptFailure& failure) {
            if (failure.error.diagnostics.empty()) complain(failure.error.message);
            for (const Diagnostic& diagnostic : failure.error.diagnostics) {
                if (shown.insert(to_text(diagnostic)).second) show_error(diagnostic);
            }
        }
    }
    return scripts.size() == names.size();
}

bool can_lock(const vm::Native& native) {
    if (native.origin != vm::Native::Origin::host) return true;
    const auto& bound = *static_cast<const detail::BoundNative*>(native.data);
    return bound.callable.takes_call && bound.may_lock;
}

std::vector<PlacedFinding> compare(runtime::Runtime& runtime, const Scripts& old_scripts, const Scripts& new_scripts) {
    std::set<const vm::Script*> modules;
    for (const auto& [name, script] : old_scripts) {
        for (const vm::Import& import : script->imports) modules.insert(import.script);
    }
    std::vector<PlacedFinding> findings;
    for (const auto& [name, old_script] : old_scripts) {
        const auto found = new_scripts.find(name);
        vm::Script* new_script = found != new_scripts.end() ? found->second : nullptr;
        for (Finding& finding : runtime::find_incompatibilities(runtime, *old_script, new_script,
                                                                modules.contains(old_script), can_lock)) {
            findings.push_back({name, std::string(old_script->path),
                                new_script != nullptr ? std::string(new_script->path) : "", std::move(finding)});
        }
    }
    return findings;
}

bool stays(const Finding& finding) { return finding.kind == Finding::Kind::stays_on_old_source; }

void show_text(const std::vector<PlacedFinding>& findings) {
    for (const auto& [script, old_file, new_file, finding] : findings) {
        const std::string new_place = finding.new_line == 0 ? "" : fmt::format("{}:{}", new_file, finding.new_line);
        const std::string what = stays(finding)
                                     ? "stays on old source" + (new_place.empty() ? "" : " (now " + new_place + ")")
                                     : "misses the write at " + new_place;
        write_output(
            printable(fmt::format("{}:{}: a save made here {}: {}", old_file, finding.old_line, what, finding.reason)) +
            '\n');
    }
    write_output(fmt::format("{} finding{}\n", findings.size(), findings.size() == 1 ? "" : "s"));
}

void show_json(const std::vector<PlacedFinding>& findings) {
    Json list = Json::array();
    for (const auto& [script, old_file, new_file, finding] : findings) {
        list.push_back({{"kind", stays(finding) ? "stays_on_old_source" : "missed_global_write"},
                        {"script", script},
                        {"old_file", old_file},
                        {"old_line", finding.old_line},
                        {"new_file", new_file.empty() ? Json() : Json(new_file)},
                        {"new_line", finding.new_line == 0 ? Json() : Json(finding.new_line)},
                        {"reason", finding.reason}});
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
    runtime::Runtime& runtime = detail::Access::core(player.vm())->runtime();

    Scripts old_scripts;
    Scripts new_scripts;
    const bool old_compiles = compile_all(runtime, *old_names, old_scripts);
    loader = directory(command.new_root);
    if (!compile_all(runtime, *new_names, new_scripts) || !old_compiles) return ExitCode::usage;

    const std::vector<PlacedFinding> findings = compare(runtime, old_scripts, new_scripts);
    (command.json ? show_json : show_text)(findings);
    return findings.empty() ? ExitCode::success : ExitCode::failure;
}

}  // namespace bide::tools
