#pragma once

namespace bide::tests {

/// Nests all that uses the C++ stack to its limit at once, and prints the errors that stop it.
void nest_to_the_limits();

}  // namespace bide::tests
