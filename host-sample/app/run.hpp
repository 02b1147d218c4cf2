// One run of the game or the editor, with a window or without.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace sample {

enum ExitCode : std::uint8_t { exit_success, exit_failure, exit_bad_input };

/// The command line. A path that was not given is empty.
struct RunOptions {
    std::string data;
    std::string room = "tomb";
    bool title = false;
    std::string language;
    bool lines = false;
    bool edit = false;
    std::string scene_file;
    bool headless = false;
    std::string replay;
    std::string record;
    std::optional<std::uint64_t> frames;
    unsigned threads = 1;
    bool stress = false;
    std::string save_file;
    std::string screenshot;
    bool dump = false;
    std::string trace;
    std::optional<std::uint16_t> debug_port;
    std::string debug_token;
    bool debug_wait = false;
};

ExitCode run(const RunOptions& options);

/// Prints the natives, classes and events as JSON, for Bide's tools.
ExitCode describe_host();

}  // namespace sample
