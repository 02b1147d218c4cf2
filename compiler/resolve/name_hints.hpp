// The Bide way to write what other languages have in their libraries.
#pragma once

#include <string>
#include <string_view>

#include "compiler/syntax/diagnostics.hpp"

namespace bide::compiler {

// For a name that means nothing to the script, given the source that follows it. Empty if it is no known habit.
std::string hint_for_name(std::string_view name, std::string_view after);

// For the same, if Bide has it under another name.
std::optional<Fix> fix_for_name(std::string_view source, Span name);

}  // namespace bide::compiler
