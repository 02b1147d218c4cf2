#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "tools/commands/commands.hpp"
#include "tools/commands/load_report.hpp"
#include "tools/commands/placing.hpp"
#include "tools/commands/process_report.hpp"
#include "tools/console/console.hpp"

namespace bide::tools {
namespace {

using tooling::InspectedSave;
using tools::name_of;
using Json = nlohmann::ordered_json;

const char* name_of(LockKind kind) {
    switch (kind) {
        case LockKind::event: return "event";
        case LockKind::ticks: return "ticks";
        case LockKind::time: return "time";
        case LockKind::process: return "process";
        case LockKind::ticket: return "ticket";
        case LockKind::inbox: return "inbox";
        case LockKind::together: return "together";
        case LockKind::race: break;
    }
    return "race";
}

const char* name_of(ProcessFate fate) {
    switch (fate) {
        case ProcessFate::unchanged: return "unchanged";
        case ProcessFate::moved: return "moved";
        case ProcessFate::on_old_source: return "on_old_source";
        case ProcessFate::dropped: break;
    }
    return "dropped";
}

// A pointer is text, since many JSON readers would round 64 bits.
std::string pointer_text(const ObjectInfo& object) { return fmt::format("{:#x}", object.pointer); }

void line(std::size_t depth, std::string_view text) {
    write_output(fmt::format("{:{}}{}\n", "", 2 * depth, printable(text)));
}

void show_save_as_text(const InspectedSave& inspected, std::size_t host_bytes, const std::optional<LoadReport>& load) {
    const SaveContents& save = inspected.contents;
    line(0, fmt::format("label: {}", save.header.label));
    line(0, fmt::format("format: {}", save.header.version));
    line(0, fmt::format("ticks: {} ({:.2f} s)", save.header.ticks, save.header.time));
    line(0, fmt::format("host data: {} bytes", host_bytes));
    line(0, fmt::format("globals: {}", save.globals.size()));
    for (const GlobalInfo& global : save.globals) line(1, fmt::format("${} = {}", global.name, global.text));
    line(0, fmt::format("objects: {}", save.objects.size()));
    for (const ObjectInfo& object : save.objects) {
        line(1, fmt::format("<{} {}> was at {}", object.class_name, object.serial, pointer_text(object)));
    }
    line(0, fmt::format("processes: {}", save.processes.size()));
    for (std::size_t index = 0; index < save.processes.size(); ++index) {
        for (const std::string& text : process_lines(save.processes[index], &inspected.variables[index])) line(1, text);
    }
    if (!load) return;
    line(0, "on load:");
    for (const std::string& text : report_lines(*load, Detail::everything)) line(1, text);
}

Json or_null(std::uint64_t serial) { return serial == 0 ? Json() : Json(serial); }
Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json as_json(const std::vector<StackFrame>& stack, const tooling::StackVariables& variables) {
    Json frames = Json::array();
    for (const StackFrame& frame : stack) {
        frames.push_back({{"function", or_null(frame.function)}, {"file", frame.file}, {"line", frame.line}});
        Json& shown = frames.back()["variables"] = Json::array();
        for (const auto& [name, text, is_top_level] : variables[frames.size() - 1])
            shown.push_back({{"name", name}, {"value", text}, {"top_level", is_top_level}});
    }
    return frames;
}

Json as_json(const std::optional<LockInfo>& lock) {
    if (!lock) return {};
    return {{"kind", name_of(lock->kind)},
            {"native", or_null(lock->native)},
            {"event", lock->kind == LockKind::event ? Json(lock->event) : Json()},
            {"object", or_null(lock->object)},
            {"text", lock->text}};
}

Json as_json(const ProcessInfo& process, const tooling::ProcessVariables& variables) {
    Json branches = Json::array();
    for (const BranchInfo& branch : process.branches) {
        branches.push_back({{"depth", branch.depth},
                            {"lock", as_json(branch.lock)},
                            {"stack", as_json(branch.stack, variables[branches.size() + 1])}});
    }
    return {{"number", process.number},        {"state", name_of(process.state)},
            {"owner", or_null(process.owner)}, {"paused", process.paused},
            {"skipping", process.skipping},    {"payloads", process.payloads},
            {"lock", as_json(process.lock)},   {"stack", as_json(process.stack, variables[0])},
            {"branches", std::move(branches)}, {"group", process.group},
            {"stowed", process.stowed}};
}

Json as_json(const LoadReport& load) {
    Json processes = Json::array();
    for (const ProcessReport& process : load.processes) {
        processes.push_back({{"number", process.number},
                             {"fate", name_of(process.fate)},
                             {"file", or_null(process.file)},
                             {"line", or_null(process.line)},
                             {"reason", or_null(process.reason)},
                             {"unnamed_event", or_null(process.unnamed_event)}});
    }
    Json missing_scripts = Json::array();
    for (std::size_t index = 0; index < load.missing_scripts.size(); ++index) {
        missing_scripts.push_back(
            {{"name", load.missing_scripts[index]}, {"error", load.script_errors.at(index).message}});
    }
    return {{"processes", std::move(processes)},
            {"changed_scripts", load.changed_scripts},
            {"missing_scripts", std::move(missing_scripts)},
            {"missing_natives", load.missing_natives},
            {"missing_classes", load.missing_classes}};
}

void show_save_as_json(const InspectedSave& inspected, std::size_t host_bytes, const std::optional<LoadReport>& load) {
    const SaveContents& save = inspected.contents;
    Json globals = Json::array();
    for (const GlobalInfo& global : save.globals) globals.push_back({{"name", global.name}, {"value", global.text}});
    Json objects = Json::array();
    for (const ObjectInfo& object : save.objects) {
        objects.push_back({{"serial", object.serial}, {"class", object.class_name}, {"pointer", pointer_text(object)}});
    }
    Json processes = Json::array();
    for (const ProcessInfo& process : save.processes)
        processes.push_back(as_json(process, inspected.variables[processes.size()]));
    const Json header = {{"label", save.header.label},
                         {"format", save.header.version},
                         {"ticks", save.header.ticks},
                         {"time", save.header.time},
                         {"host_bytes", host_bytes}};
    const Json report = {{"header", header},
                         {"globals", std::move(globals)},
                         {"objects", std::move(objects)},
                         {"processes", std::move(processes)},
                         {"load", load ? as_json(*load) : Json()}};
    write_output(report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace

ExitCode execute(const InspectCommand& command) {
    const Result<std::vector<std::uint8_t>> bytes = read_file(command.save);
    if (!bytes) {
        complain(bytes.error().message);
        return ExitCode::bad_save;
    }
    const bool tries_a_load = !command.root.empty() || !command.bundle.empty();
    runner::PlayOptions options;
    if (const Status placed = tries_a_load ? place_root(command.root, command.host, options, command.bundle) : Status();
        !placed)
        return refuse_script(placed.error());
    const Result<Save> save = Save::open(*bytes);
    const Result<InspectedSave> contents =
        save ? tooling::inspect_with_variables(*bytes, options.vm.bundle) : save.error();
    if (!contents) {
        complain(fmt::format("cannot inspect {}: {}", command.save, contents.error().message));
        return ExitCode::bad_save;
    }

    std::optional<LoadReport> load;
    if (tries_a_load) {
        LoadOptions dry_run = command.load_options;
        dry_run.dry_run = true;
        Result<LoadReport> report = runner::Player(std::move(options)).load(*bytes, dry_run);
        if (!report) {
            complain(fmt::format("cannot load {}: {}", command.save, report.error().message));
            return ExitCode::bad_save;
        }
        // Only the game itself knows which of its objects it would bring back.
        report->unmatched_objects.clear();
        load = *std::move(report);
    }
    (command.json ? show_save_as_json : show_save_as_text)(*contents, save->host_data().size(), load);
    return ExitCode::success;
}

}  // namespace bide::tools
