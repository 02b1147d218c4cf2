// Programs aimed at what a compiler gets wrong: Numbers at their edges, types that change in a loop, and errors and
// locks in the middle of both.
#pragma once

#include <cstdint>
#include <string>

namespace bide::properties {

/// In the form that `text_of` gives.
std::string generate_arithmetic(std::uint64_t seed);

}  // namespace bide::properties
