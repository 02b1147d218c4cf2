#pragma once

#include "tests/edits/story.hpp"

namespace bide::edits {

/// Edits a few lines with no regard for what they mean. The scripts still compile.
Scripts damaged(const Scripts& scripts, std::uint64_t seed);

}  // namespace bide::edits
