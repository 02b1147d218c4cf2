// The report of `bide run --profile`.
#pragma once

#include <string>

#include "runtime/tooling/costs.hpp"

namespace bide::tools {

/// The costliest functions and lines.
std::string profile_of(const tooling::Tally& tally);

}  // namespace bide::tools
