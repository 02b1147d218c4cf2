#pragma once

#include <optional>
#include <string_view>

namespace bide::base {

// A Number written as in source, with no sign. No locale is consulted.
std::optional<double> parse_number(std::string_view text);

}  // namespace bide::base
