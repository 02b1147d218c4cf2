// A load report in words.
#pragma once

#include <bide/info.hpp>
#include <cstdint>
#include <string>
#include <vector>

#include "tools/console/console.hpp"

namespace bide::tools {

enum class Detail : std::uint8_t { problems, everything };

/// Processes with the same fate, place and reason share a line. The text is not yet escaped for a terminal.
std::vector<std::string> report_lines(const LoadReport& report, Detail detail);

/// Writes what did not move, and why, to standard error.
inline void warn_of(const LoadReport& report) {
    for (const std::string& line : report_lines(report, Detail::problems)) complain(line);
}

}  // namespace bide::tools
