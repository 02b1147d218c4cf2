// The words that `bide compat` has for a finding.
#pragma once

#include "runtime/patch/compatibility.hpp"

namespace bide::tooling {

/// As in the JSON.
std::string_view kind_of(const runtime::Finding& finding);
/// What a save suffers.
std::string outcome_of(const runtime::Finding& finding);
/// What the author can do.
std::string_view advice_for(const runtime::Finding& finding);

}  // namespace bide::tooling
