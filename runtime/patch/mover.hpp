#pragma once

#include "compiler/patch/patch.hpp"
#include "runtime/runtime.hpp"

// Carries out what compiler/patch decides. Each change is whole by itself, so running out of memory between two only
// leaves something on old source.
namespace bide::runtime {

constexpr std::string_view missing_script_reason = "its script is gone, or no longer compiles";
constexpr std::string_view missing_capture_reason = "the new code uses a variable that this closure did not capture";

// What became of a strand's frames. The place is that of the innermost that stayed, or else that moved.
struct Verdict {
    bool has_moved = false;
    bool has_stayed = false;
    const vm::Script* script = nullptr;
    uint32_t line = 0;
    std::string_view reason;  // It lives as long as the scripts.
    vm::String* unnamed_event = nullptr;
};

// Makes a version that is no longer current call `catch_up` when a function begins and at the head of each loop round.
void supersede(vm::Script& script);

// The patch from a superseded version to the current one, or null if there is none.
compiler::Patch* patch_of(Runtime& runtime, vm::Script& script);

// Gives a store the current version, or the reason why it cannot have it. `file_frame` is the plan of `from`'s by
// which its top-level frame is about to move.
std::string_view upgrade_store(Runtime& runtime, vm::Store& store, compiler::Patch* from = nullptr,
                               const compiler::Plan* file_frame = nullptr);

// The closure of the matching function with the same variables, or null if it captures one that `closure` lacks.
// A branch may take such a one from the frame of its `parent`.
vm::Closure* moved_closure(Runtime& runtime, vm::Closure& closure, vm::Function& function,
                           const ScriptProcess* parent = nullptr);

// The current version's constant, if `value` is one of a superseded version's; otherwise `value`.
vm::Value current_constant(Runtime& runtime, vm::Value value);

// Moves every frame that can move, of a strand that is stopped in a call.
Verdict move_frames(Runtime& runtime, ScriptProcess& strand);

// The same for the innermost frame alone, which is at `head`.
void move_at_loop_head(Runtime& runtime, ScriptProcess& strand, vm::Script& script, const vm::ResumePoint& head);

// The running strand is at a CatchUp instruction. Leaves it where it is to go on.
void catch_up(Runtime& runtime, ScriptProcess& strand);

}  // namespace bide::runtime
