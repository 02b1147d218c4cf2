#pragma once

#include "bide/info.hpp"
#include "runtime/runtime.hpp"

// Processes and errors as the host is told of them.
namespace bide::runtime {

struct Place {
    vm::String* script = nullptr;  // Its name.
    uint32_t line = 0;
};

// The innermost line of a user's script that the strand is at.
Place place_of(Runtime& runtime, const ScriptProcess& process);

// Nothing unless it is locked, listening or in a block of branches.
std::optional<LockInfo> lock_of(Runtime& runtime, const ScriptProcess& process);
// The one that it began in.
StackFrame first_frame_of(Runtime& runtime, const ScriptProcess& process);
// The innermost frames, on through the parents of a branch.
std::vector<StackFrame> trace_of(Runtime& runtime, const ScriptProcess& process);
// The kind and the message of a value that was thrown.
Error describe_thrown(Runtime& runtime, vm::Value thrown);
Error describe_fault(Runtime& runtime, const ScriptProcess& process, const vm::Fault& fault);

ProcessState state_of(const ScriptProcess& process);
// One that is about to be cancelled has lost its owner, and that one's pause with it.
inline bool is_paused(const ScriptProcess& process) { return process.is_paused && !process.is_doomed; }
ProcessInfo describe_process(Runtime& runtime, ScriptProcess& process);

// The fiber native that the strand's innermost frame runs, or null.
const vm::Native* fiber_native_of(Runtime& runtime, const ScriptProcess& process);

// `Move`, or `Sprite.Walk` for a method.
std::string full_name_of(const vm::Native& native);

}  // namespace bide::runtime
