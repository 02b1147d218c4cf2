// What `bide check` finds, for the commands that check first.
#pragma once

#include "tools/commands/check_report.hpp"
#include "tools/commands/commands.hpp"

namespace bide::tools {

/// By file and position. Errors: `file`.
Result<std::vector<Remark>> find_remarks(const CheckCommand& command);

}  // namespace bide::tools
