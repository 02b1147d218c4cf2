// The channels that the protocol has besides standard input and output.
#pragma once

#include <bide/error.hpp>

#include "tools/commands/commands.hpp"

namespace bide::tools::lsp {

/// If the command names a socket on which the editor listens, connects standard input and output to it. Errors: `file`.
Status open_channel(const LspCommand& command);

}  // namespace bide::tools::lsp
