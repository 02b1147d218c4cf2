#pragma once

#include "runtime/debug/stops.hpp"

namespace bide::runtime {

// See Debugger::evaluate. It walks the syntax, so no script is compiled. Call it during a Stops::Visit, which keeps the
// result alive. Throws ScriptFailure besides vm::ScriptError.
vm::Value evaluate_in_frame(Stops& stops, const ThreadId& thread, size_t frame, std::string_view expression,
                            bool only_reads);

}  // namespace bide::runtime
