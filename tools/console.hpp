// The command's two output streams.
#pragma once

#include <string_view>

#include "runtime/api/printable.hpp"

namespace bide::tools {

using detail::printable;

/// Writes to standard output, buffered.
void write_output(std::string_view text);

/// Writes to standard error, after what is buffered, so that a terminal shows both in order.
void write_error(std::string_view text);

/// Writes `bide: MESSAGE` to standard error.
void complain(std::string_view message);

/// False, with a complaint, if some of standard output was lost.
bool finish_output();

}  // namespace bide::tools
