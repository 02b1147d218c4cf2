#include <fmt/format.h>

#include <utility>

#include "runtime/tooling/files.hpp"
#include "tools/commands/commands.hpp"
#include "tools/commands/load_report.hpp"
#include "tools/commands/native_library.hpp"
#include "tools/commands/placing.hpp"
#include "tools/dap/launcher.hpp"

namespace bide::tools {
namespace {

Result<Save> open_save_file(const std::string& path) {
    const Result<std::vector<std::uint8_t>> bytes = read_file(path);
    if (!bytes) return bytes.error();
    Result<Save> save = Save::open(*bytes);
    if (!save) return Error{"save", fmt::format("cannot load {}: {}", path, save.error().message)};
    return save;
}

Result<dap::Plan> plan_of(const RunCommand& run) {
    dap::Plan plan{.play = run.play,
                   .file = run.script.file,
                   .load_options = run.load_options,
                   .save = run.save,
                   .is_watching = run.watch};
    Result<runner::Placement> place = place_script(run.script, plan.play);
    if (!place) return place.error();
    plan.place = *std::move(place);
    if (!plan.play.venue.has_menus && !plan.play.choices.empty()) {
        return Error{"usage",
                     "`choose` answers a Choose that takes a List of options, but the game's description has none"};
    }
    if (!run.save.empty() && tooling::destination_of(paths::from(run.save)).descriptor)
        return Error{"file", fmt::format("cannot save to {}: the adapter's streams carry the protocol", run.save)};
    if (run.load.empty()) {
        if (const Status usable = check_script(run.script, plan.place); !usable) return usable.error();
    } else {
        Result<Save> save = open_save_file(run.load);
        if (!save) return save.error();
        plan.load = *std::move(save);
    }
    if (const Result<const bide_compiled*> library = load_library(run.native); !library) return library.error();
    if (!run.native.empty()) plan.warnings += "under the debugger, compiled scripts run in the interpreter\n";
    if (!run.trace.empty() || run.profile) plan.warnings += "under the debugger, there is no trace and no profile\n";
    return plan;
}

std::string problems_in(const LoadReport& report) {
    std::string text;
    for (const std::string& line : report_lines(report, Detail::problems)) text += line + '\n';
    return text;
}

}  // namespace

ExitCode execute(const DapCommand& command) {
    const auto plan = [&command](const std::vector<std::string>& words) -> Result<dap::Plan> {
        const Result<RunCommand> run = command.read_run(words);
        return run ? plan_of(*run) : run.error();
    };
    dap::serve({.flags = command.run_flags, .plan = plan, .open_bundle = open_bundle, .problems_of = problems_in});
    return ExitCode::success;
}

}  // namespace bide::tools
