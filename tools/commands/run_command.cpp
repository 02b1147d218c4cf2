#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "runtime/tooling/files.hpp"
#include "tools/commands/chooser.hpp"
#include "tools/commands/commands.hpp"
#include "tools/commands/load_report.hpp"
#include "tools/commands/native_library.hpp"
#include "tools/commands/placing.hpp"
#include "tools/commands/profile.hpp"
#include "tools/commands/trace_file.hpp"
#include "tools/commands/watcher.hpp"
#include "tools/console/console.hpp"
#include "tools/console/interruption.hpp"
#include "tools/system/system.hpp"

namespace bide::tools {
namespace {

namespace fs = std::filesystem;
using runner::Player;

ExitCode start(Player& player, const ScriptFlags& script, const runner::Placement& place) {
    const Status usable = check_script(script, place);
    const Status started = usable ? player.start(place.name) : usable;
    return started ? ExitCode::success : refuse_script(started.error());
}

ExitCode load(Player& player, const RunCommand& command) {
    const Result<std::vector<std::uint8_t>> bytes = read_file(command.load);
    if (!bytes) {
        complain(bytes.error().message);
        return ExitCode::bad_save;
    }
    const Result<LoadReport> report = player.load(*bytes, command.load_options);
    if (!report) {
        complain(fmt::format("cannot load {}: {}", command.load, report.error().message));
        return ExitCode::bad_save;
    }
    // A save carries its own source, so it outlives its script. But the name may also be a slip.
    if (command.script.bundle.empty() && !check_file(command.script.file)) {
        complain(
            fmt::format("warning: there is no script {}, so the save goes on in its own source", command.script.file));
    }
    warn_of(*report);
    for (const std::uint64_t number : command.load_options.drop) {
        if (std::ranges::find(report->processes, number, &ProcessReport::number) == report->processes.end()) {
            complain(fmt::format("warning: the save has no living <Process {}> to drop", number));
        }
    }
    return ExitCode::success;
}

bool save(Player& player, const std::string& path) {
    const Result<std::vector<std::uint8_t>> bytes = player.save();
    if (!bytes) {
        complain(fmt::format("cannot save to {}: {}", path, bytes.error().message));
        return false;
    }
    const Status written = write_file(path, *bytes);
    if (!written) complain(written.error().message);
    return written.ok();
}

/// The trace and the profile that were asked for. They are finished however the run ends.
class Observers {
public:
    explicit Observers(const RunCommand& command) : command_(command) {}

    Status attach(runner::PlayOptions& options) {
        if (command_.trace.empty() && !command_.profile) return {};
        put_off_interruptions();
        if (Status opened = open_trace(); !opened) return opened;
        options.vm.trace = trace_.trace();
        options.tally = &tally_;
        tally_.on_count = [this] { stop_if_interrupted(); };
        options.before_tick = [this, next = options.before_tick](Player& player) {
            stop_if_interrupted();
            if (next) next(player);
        };
        return {};
    }

    /// Ends the command where it stands, so that the trace shows what was waiting and no more of the script runs.
    void stop_if_interrupted() {
        if (!is_interrupted()) return;
        write_profile();
        close_trace();
        end_if_interrupted();
    }

    void write_profile() const {
        if (command_.profile) write_error(profile_of(tally_));
    }

    bool close_trace() {
        const Status closed = trace_.close();
        if (!closed) complain(closed.error().message);
        return closed.ok();
    }

private:
    Status open_trace() {
        const std::string& path = command_.trace;
        if (path.empty()) return {};
        // With the file's name left out, the flag takes the next word for it.
        std::error_code ignored;
        if (paths::from(path).extension() == ".bide" ||
            fs::equivalent(paths::from(path), paths::from(command_.load), ignored))
            return Error{"file", fmt::format("cannot trace to {}: it would replace a script or the save", path)};
        return trace_.open(path);
    }

    const RunCommand& command_;
    TraceFile trace_;
    tooling::Tally tally_;
};

ExitCode play_to_end(Player& player, const RunCommand& command) {
    if (const Status played = player.play(); !played) {
        complain(played.error().message);
        return played.error().kind == "save" ? ExitCode::bad_save : ExitCode::failure;
    }
    return command.save.empty() || save(player, command.save) ? ExitCode::success : ExitCode::bad_save;
}

ExitCode play_observed(const RunCommand& command, const runner::Placement& place, runner::PlayOptions options,
                       Observers& observers) {
    if (const Status attached = observers.attach(options); !attached) return refuse_script(attached.error());
    Player player(std::move(options));
    ExitCode code = command.load.empty() ? start(player, command.script, place) : load(player, command);
    if (code == ExitCode::success) {
        code = play_to_end(player, command);
        observers.write_profile();
    }
    return !observers.close_trace() && code == ExitCode::success ? ExitCode::usage : code;
}

}  // namespace

ExitCode execute(const RunCommand& command) {
    runner::PlayOptions options = command.play;
    Observers observers(command);
    Chooser chooser(command.load_options.refuse_saved_source);
    Stage::Ask ask;
    if (os::is_terminal(stdin)) {
        ask = [&chooser, &observers](const std::vector<std::string>& texts) {
            Result<std::uint64_t> choice = chooser.ask(texts);
            observers.stop_if_interrupted();
            return choice;
        };
        options.before_tick = [&chooser](Player& player) { chooser.before_tick(player); };
        options.after_tick = [&chooser](Player& player) { return chooser.after_tick(player); };
    }
    const Result<runner::Placement> place = place_script(command.script, options, std::move(ask));
    if (!place) return refuse_script(place.error());
    if (!options.venue.has_menus && !options.choices.empty()) {
        complain("--choose answers a Choose that takes a List of options, but the game's description has none");
        return ExitCode::usage;
    }

    const Result<const bide_compiled*> library = load_library(command.native);
    if (!library) return refuse_script(library.error());
    options.vm.compiled = *library;
    options.on_interpreted = [](const std::string& warning) { complain("warning: " + warning); };

    bool failed = false;
    options.vm.on_print = [&chooser](std::string_view line) {
        if (chooser.is_muted()) return;
        write_output(line);
        write_output("\n");
    };
    options.vm.on_error = [&chooser, &failed](const Error& error) {
        if (chooser.is_muted()) return;
        if (error.kind == "translation") return complain("warning: " + error.message);
        failed = true;
        show_error(error);
    };

    Watcher watcher(place->loader, options.tick_seconds);
    if (command.watch) {
        options.vm.loader = watcher.loader();
        options.before_tick = [&watcher, next = options.before_tick](Player& player) {
            watcher.before_tick(player.vm());
            if (next) next(player);
        };
    }

    const ExitCode code = play_observed(command, *place, std::move(options), observers);
    return code == ExitCode::success && failed ? ExitCode::failure : code;
}

}  // namespace bide::tools
