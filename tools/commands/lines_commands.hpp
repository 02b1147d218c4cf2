// The subcommands of `bide lines`.
#pragma once

#include "tools/commands/commands.hpp"

namespace bide::tools {

struct TagLinesCommand {
    std::vector<std::string> paths;
};

struct ExportLinesCommand {
    std::string root;
    std::string output;
    std::string language;  ///< Whose translations a sheet starts with, if any.
};

struct ImportLinesCommand {
    std::string sheet;
    std::string output;
    std::string column;
};

struct CheckLinesCommand {
    std::string root;
};

ExitCode execute(const TagLinesCommand& command);
ExitCode execute(const ExportLinesCommand& command);
ExitCode execute(const ImportLinesCommand& command);
ExitCode execute(const CheckLinesCommand& command);

}  // namespace bide::tools
