// The report of `bide run --profile`.
#pragma once

#include <string>

#include "vm/tally.hpp"

namespace bide::tools {

/// The costliest functions and lines.
std::string profile_of(const vm::Tally& tally);

}  // namespace bide::tools
