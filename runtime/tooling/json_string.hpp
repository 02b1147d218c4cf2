// For JSON that is too large to build as a tree.
#pragma once

#include "runtime/observe/json_string.hpp"

namespace bide::tooling {

using runtime::json_string;

}  // namespace bide::tooling
