// The subcommands of `bide`, apart from the parsing of their flags.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/player.hpp"

namespace bide::tools {

enum class ExitCode : std::uint8_t {
    success = 0,
    failure = 1,  ///< An uncaught script error or a failed test.
    usage = 2,    ///< A compile error or a wrong command line.
    bad_save = 3,
};

struct RunCommand {
    std::string file;
    std::string root;  ///< Empty for the file's folder.
    std::string load;
    std::string save;
    PlayOptions play;
};

struct TestCommand {
    std::vector<std::string> paths;
    std::string filter;
    std::string junit;
    Checks checks;
};

struct InspectCommand {
    std::string save;
    bool json = false;
};

struct DisassembleCommand {
    std::string file;
    std::string root;
    bool no_optimise = false;
};

/// Where a loader finds a file.
struct ScriptPlace {
    std::string root;
    std::string name;
};

/// An empty root is the file's folder. Errors: `file`.
Result<ScriptPlace> find_script(const std::string& file, const std::string& root);

/// Tells why a script cannot be found or compiled.
ExitCode refuse_script(const Error& error);

ExitCode execute(const DisassembleCommand& command);
ExitCode execute(const RunCommand& command);
ExitCode execute(const TestCommand& command);
ExitCode execute(const InspectCommand& command);

}  // namespace bide::tools
