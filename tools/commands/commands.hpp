// The subcommands of `bide`, apart from the parsing of their flags.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "runtime/tooling/playing.hpp"
#include "runtime/tooling/to_cpp.hpp"
#include "tools/explore/exploration.hpp"
#include "tools/lsp/channel.hpp"

namespace bide::tools {

enum class ExitCode : std::uint8_t {
    success = 0,
    failure = 1,  ///< An uncaught script error, a failed test or a finding.
    usage = 2,    ///< A compile error or a wrong command line.
    bad_save = 3,
};

/// A main script as the command line gives it. An empty root or host is left to the project file.
struct ScriptFlags {
    std::string file;
    std::string root;
    std::string host;
    std::string bundle{};  ///< If it is given, the file may be a name in it, and only a root that is named is read.
};

struct RunCommand {
    ScriptFlags script;
    std::string load;
    std::string save;
    LoadOptions load_options;
    bool watch = false;
    std::string trace;
    bool profile = false;
    std::string native;
    runner::PlayOptions play;
};

struct TestCommand {
    std::string host;
    std::string native;
    TestOptions options;
};

struct ReplCommand {
    ScriptFlags script;  ///< Its file may be empty.
    std::string load;
    std::uint64_t seed = 0;
    std::string language;
};

struct InspectCommand {
    std::string save;
    std::string root;  ///< If it is given, a load under its scripts is tried.
    std::string host;
    std::string bundle;  ///< The same.
    LoadOptions load_options;
    bool json = false;
};

struct CheckCommand {
    std::vector<std::string> paths;
    std::string root;
    std::string host;
    bool json = false;
};

struct PackCommand {
    std::string root;
    std::string output;
    std::vector<std::string> earlier;  ///< Folders and bundles.
    std::string host;
};

struct NativeCommand {
    std::string path;
    std::string output;
    std::string root;
    std::string host;
    std::string depfile;
    tooling::CppOptions options;
};

struct CompatCommand {
    std::string old_root;
    std::string new_root;
    std::string host;
    bool json = false;
    bool allow_late = false;
};

struct ExploreCommand {
    ScriptFlags script;
    explore::Bounds bounds;
    std::string graph;
    bool json = false;
};

struct LspCommand {
    lsp::Channel channel;
    int editor = 0;  ///< The id of its process, or 0.
};

struct DapCommand {
    std::vector<std::string> run_flags;  ///< Without their dashes.
    std::function<Result<RunCommand>(const std::vector<std::string>& words)> read_run;
};

struct DisassembleCommand {
    ScriptFlags script;
    bool no_optimise = false;
};

ExitCode execute(const CheckCommand& command);
ExitCode execute(const CompatCommand& command);
ExitCode execute(const DapCommand& command);
ExitCode execute(const DisassembleCommand& command);
ExitCode execute(const ExploreCommand& command);
ExitCode execute(const NativeCommand& command);
ExitCode execute(const PackCommand& command);
ExitCode execute(const ReplCommand& command);
ExitCode execute(const LspCommand& command);
ExitCode execute(const RunCommand& command);
ExitCode execute(const TestCommand& command);
ExitCode execute(const InspectCommand& command);

}  // namespace bide::tools
