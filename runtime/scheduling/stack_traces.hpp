#pragma once

#include "runtime/scheduling/process.hpp"
#include "runtime/scripts/script_cache.hpp"

// Where a strand is, and where an error came from, in terms of source.
namespace bide::runtime {

struct ScriptLine {
    vm::String* script = nullptr;  // Its name.
    uint32_t line = 0;
};

// The innermost line of a user's script that the strand is at.
ScriptLine script_line_of(vm::Machine& machine, const ScriptProcess& process);

// Empty for a top level.
std::string_view name_in_traces(const vm::Function& function);
// Adds the strand's own frames, innermost first, until there are `limit`.
void add_stack(ScriptCache& scripts, std::vector<StackFrame>& frames, const ScriptProcess& process, size_t limit);
// The one that it began in.
StackFrame first_frame_of(ScriptCache& scripts, const ScriptProcess& process);
// The innermost frames, on through the parents of a branch.
std::vector<StackFrame> trace_of(ScriptCache& scripts, const ScriptProcess& process);
// The kind and the message of a value that was thrown.
Error describe_thrown(vm::Machine& machine, vm::Value thrown);
Error describe_fault(ScriptCache& scripts, const ScriptProcess& process, const vm::Fault& fault);

// The fiber native that the strand's innermost frame runs, or null.
const vm::Native* fiber_native_of(vm::Machine& machine, const ScriptProcess& process);

// `Move`, or `Sprite.Walk` for a method.
std::string full_name_of(const vm::Native& native);

}  // namespace bide::runtime
