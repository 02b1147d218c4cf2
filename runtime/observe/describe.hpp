#pragma once

#include "bide/info.hpp"
#include "runtime/runtime.hpp"
#include "runtime/scheduling/stack_traces.hpp"

// Processes as the host is told of them.
namespace bide::runtime {

// Nothing unless it is locked, listening or in a block of branches.
std::optional<LockInfo> lock_of(Runtime& runtime, const ScriptProcess& process);

ProcessState state_of(const ScriptProcess& process);
// One that is about to be cancelled has lost its owner, and that one's pause with it.
inline bool is_paused(const Scheduler& scheduler, const ScriptProcess& process) {
    return !process.is_doomed && !process.has_ended() && (process.is_paused || scheduler.groups.is_paused(process));
}
inline std::string_view group_name_of(const Scheduler& scheduler, const ScriptProcess& process) {
    return process.group != 0 ? scheduler.groups.of(process)->name->view() : Groups::main_name;
}
ProcessInfo describe_process(Runtime& runtime, ScriptProcess& process);

}  // namespace bide::runtime
