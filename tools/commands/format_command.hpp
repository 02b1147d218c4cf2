#pragma once

#include "tools/commands/commands.hpp"

namespace bide::tools {

struct FormatCommand {
    std::vector<std::string> paths;  ///< None, or `-`, is standard input.
    bool check = false;
};

ExitCode execute(const FormatCommand& command);

}  // namespace bide::tools
