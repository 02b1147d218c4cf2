// The Bide way to write what other languages have in their libraries.
#pragma once

#include <string>
#include <string_view>

namespace bide::compiler {

// For a name that means nothing to the script, given the source that follows it. Empty if it is no known habit.
std::string hint_for_name(std::string_view name, std::string_view after);

}  // namespace bide::compiler
