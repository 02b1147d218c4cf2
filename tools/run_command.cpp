#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "tools/commands.hpp"
#include "tools/console.hpp"

namespace bide::tools {
namespace {

namespace fs = std::filesystem;

Status check_file(const std::string& file) {
    std::error_code problem;
    const fs::file_status status = fs::status(file, problem);
    if (problem) return Error{"file", fmt::format("cannot run {}: {}", file, problem.message())};
    if (fs::is_directory(status)) return Error{"file", fmt::format("cannot run {}: it is a folder", file)};
    return {};
}

/// The name by which the loader finds the file.
Result<std::string> script_name(const RunCommand& command) {
    const fs::path file = command.file;
    if (file.extension() != ".bide") {
        return Error{"file", fmt::format("cannot run {}: a script's name must end in .bide", command.file)};
    }
    if (command.root.empty()) return file.stem().string();
    // Only the folders are resolved, since the file may be a link to somewhere else.
    std::error_code problem;
    const fs::path folder = fs::relative(file.has_parent_path() ? file.parent_path() : ".", command.root, problem);
    if (problem || folder.empty() || *folder.begin() == "..") {
        return Error{"file", fmt::format("cannot run {}: it is not inside the root {}", command.file, command.root)};
    }
    return (folder / file.stem()).lexically_normal().generic_string();
}

std::uint64_t ask_on_terminal(const std::vector<std::string>& options) {
    for (std::size_t index = 0; index < options.size(); ++index) {
        write_error(fmt::format("  {}) {}\n", index, printable(options[index])));
    }
    while (true) {
        write_error(fmt::format("Choose from 0 to {}: ", options.size() - 1));
        std::string line;
        for (int byte = std::getchar(); byte != '\n'; byte = std::getchar()) {
            if (byte == EOF) return 0;
            line.push_back(static_cast<char>(byte));
        }
        if (const auto choice = parse_count(line); choice && *choice < options.size()) return *choice;
    }
}

ExitCode start(Player& player, const RunCommand& command) {
    const Result<ScriptPlace> place = find_script(command.file, command.root);
    const Status started = place ? player.start(place->name) : place.error();
    return started ? ExitCode::success : refuse_script(started.error());
}

ExitCode load(Player& player, const RunCommand& command) {
    const Result<std::vector<std::uint8_t>> bytes = read_file(command.load);
    if (!bytes) {
        complain(bytes.error().message);
        return ExitCode::bad_save;
    }
    const Result<LoadReport> report = player.load(*bytes);
    if (!report) {
        complain(fmt::format("cannot load {}: {}", command.load, report.error().message));
        return ExitCode::bad_save;
    }
    // A save carries its own source, so it outlives its script. But the name may also be a slip.
    if (!check_file(command.file)) {
        complain(fmt::format("warning: there is no script {}, so the save goes on in its own source", command.file));
    }
    for (const ObjectInfo& object : report->unmatched_objects) {
        complain(fmt::format("warning: <{} {}> is not on the stage, so it is gone", object.class_name, object.serial));
    }
    for (const std::string& native : report->missing_natives) {
        complain(fmt::format("warning: the save uses {}, which the stage does not have", native));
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

}  // namespace

Result<ScriptPlace> find_script(const std::string& file, const std::string& root) {
    const Status present = check_file(file);
    const Result<std::string> name = present ? script_name({.file = file, .root = root}) : present.error();
    if (!name) return name.error();
    return ScriptPlace{root.empty() ? fs::path(file).parent_path().string() : root, *name};
}

ExitCode refuse_script(const Error& error) {
    if (error.diagnostics.empty()) {
        complain(error.message);
    } else {
        write_error(to_text(error));
    }
    return ExitCode::usage;
}

ExitCode execute(const RunCommand& command) {
    if (std::error_code problem; !command.root.empty() && !fs::is_directory(command.root, problem)) {
        complain(fmt::format("cannot use {} as the root: {}", command.root,
                             problem ? problem.message() : "it is not a folder"));
        return ExitCode::usage;
    }

    bool failed = false;
    PlayOptions options = command.play;
    options.stage.vm.loader =
        directory(command.root.empty() ? fs::path(command.file).parent_path().string() : command.root);
    options.stage.vm.on_print = [](std::string_view line) {
        write_output(line);
        write_output("\n");
    };
    options.stage.vm.on_error = [&failed](const Error& error) {
        failed = true;
        write_error(to_text(error));
    };
    if (isatty(STDIN_FILENO) != 0) options.stage.ask = ask_on_terminal;

    Player player(std::move(options));
    const ExitCode began = command.load.empty() ? start(player, command) : load(player, command);
    if (began != ExitCode::success) return began;
    if (const Status played = player.play(); !played) {
        complain(played.error().message);
        return played.error().kind == "save" ? ExitCode::bad_save : ExitCode::failure;
    }
    if (!command.save.empty() && !save(player, command.save)) return ExitCode::bad_save;
    return failed ? ExitCode::failure : ExitCode::success;
}

}  // namespace bide::tools
