// What must hold for every program.
#pragma once

#include <optional>

#include "tests/properties/census.hpp"
#include "tests/properties/performance.hpp"

namespace bide::properties {

/// The first property that does not hold. What the program saves is added to the census, if there is one.
std::optional<Violation> check_properties(const std::string& program, std::uint64_t seed, Census* census);

/// The first way in which the program runs otherwise as that code than in the interpreter.
std::optional<Violation> check_compiled(const std::string& program, std::uint64_t seed, const bide_compiled& compiled);

}  // namespace bide::properties
