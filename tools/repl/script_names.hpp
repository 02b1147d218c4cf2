// The names of the scripts that the repl makes. No file has them, so a save that holds one goes on in its own source.
#pragma once

#include <string_view>

namespace bide::tools::repl {

/// The number of the input follows it.
constexpr std::string_view script_prefix = "(repl)/";

}  // namespace bide::tools::repl
