// Reads the code that a locked process or branch has yet to run.
#pragma once

#include <bide/error.hpp>
#include <optional>

#include "runtime/runtime.hpp"

namespace bide::runner {

struct Outlook {
    /// One that it may come to: in its own frames, or in what they may call, spawn or start.
    std::optional<StackFrame> assertion;
    /// Its lock is inside a loop that only an error can leave.
    bool is_in_endless_loop = false;
};

/// Each condition that is not a constant is taken to go both ways. Throws std::bad_alloc.
Outlook look_ahead(runtime::Runtime& runtime, const runtime::ScriptProcess& strand);

}  // namespace bide::runner
