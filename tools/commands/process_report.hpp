// A process in words.
#pragma once

#include <bide/info.hpp>
#include <string>
#include <vector>

#include "runtime/tooling/saved_variables.hpp"

namespace bide::tools {

const char* name_of(ProcessState state);

/// A heading, and indented below it the lock, the stack and the branches. The text is not yet escaped for a terminal.
std::vector<std::string> process_lines(const ProcessInfo& process,
                                       const tooling::ProcessVariables* variables = nullptr);

}  // namespace bide::tools
