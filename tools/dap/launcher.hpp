// `bide dap`: a Session on standard input and output, for a script that it launches or a save that it opens.
#pragma once

#include "tools/dap/plan.hpp"

namespace bide::tools::dap {

/// Returns when the client disconnects or the input ends.
void serve(const RunRules& rules);

}  // namespace bide::tools::dap
