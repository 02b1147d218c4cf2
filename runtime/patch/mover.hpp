#pragma once

#include "runtime/patch/patches.hpp"
#include "runtime/scheduling/services.hpp"

namespace bide::compiler {
struct Plan;
}  // namespace bide::compiler

namespace bide::runtime {

class Agenda;
class Substitution;

constexpr std::string_view missing_script_reason = "its script is gone, or no longer compiles";
constexpr std::string_view other_native_reason =
    "the new call is not of the native that made the lock, with as many arguments";

// Whether a lock that the host's `native` made at `old_pc` can go on at `new_pc`.
bool can_keep_lock(vm::Value native, const vm::Word* old_pc, const vm::Word* new_pc);

// A copy of a constant expression's value, which shares only the constants that it names.
vm::Value fresh_copy(vm::Machine& machine, vm::Value pattern, const vm::Script& script, vm::Store& store);

// What became of a strand's frames. The place is that of the innermost that stayed, or else that moved.
struct Verdict {
    bool has_moved = false;
    bool has_stayed = false;
    const vm::Script* script = nullptr;
    uint32_t line = 0;
    std::string_view reason;  // It lives as long as the scripts.
    vm::String* unnamed_event = nullptr;
};

// Carries out what compiler/patch decides. A frame that is stopped at a resume point of an old version has a Plan,
// which names the matching point of the current version and says where each of its registers comes from. The mover
// first gives the frame's store and closure the current version, either of which may refuse. Then it lays the frames
// out anew in a copy, as their sizes change, and puts the copy in their place. A frame that stays goes on in the old
// code, and is tried again at its next lock, call or loop round. Each change is whole by itself, so running out of
// memory between two only leaves something on old source.
class Mover final : public FrameMover {
public:
    Mover(vm::Machine& machine, Patches& patches) : machine_{machine}, patches_{patches} {}

    vm::Machine& machine() const { return machine_; }
    Patches& patches() const { return patches_; }

    // Gives a store the current version, or the reason why it cannot have it. `file_frame` is the plan of `from`'s by
    // which its top-level frame is about to move.
    std::string_view upgrade_store(vm::Store& store, compiler::Patch* from = nullptr,
                                   const compiler::Plan* file_frame = nullptr);
    // The closure of the matching function with the same variables, or null if it captures one that `closure` lacks.
    // A branch may take such a one from the frame of its `parent`.
    vm::Closure* moved_closure(vm::Closure& closure, vm::Function& function, const ScriptProcess* parent = nullptr);
    // The current version's constant, if `value` is one of a superseded version's that has a match; otherwise `value`.
    vm::Value newest_constant(vm::Value value);
    // The same, unless frames that are held back need the old one.
    vm::Value current_constant(vm::Value value);
    // Moves every frame that can move, of a strand that is stopped in a call.
    Verdict move_frames(ScriptProcess& strand);
    // The running strand is at a CatchUp instruction. Leaves it where it is to go on.
    void catch_up(ScriptProcess& strand, const vm::Word* call, const Agenda& agenda);

    // Set while some frame is held back, which may need the variables that it reads to keep their old tables.
    bool keeps_constants = false;
    // Set while a whole state moves, so that its loops share their work.
    Substitution* shared_substitution = nullptr;

private:
    struct Move;

    void move_at_lock(ScriptProcess& strand) override { move_frames(strand); }
    void fix_listeners(Scheduler& scheduler, Run& run) override;
    // For the innermost frame alone, which is at `head`.
    void move_at_loop_head(ScriptProcess& strand, vm::Script& script, const vm::ResumePoint& head);
    void rename_values(vm::Store& store);
    // `store`, unless the function has gone to a module.
    vm::Store& store_for(const vm::Function& function, vm::Store& store);
    // Gives the function that the call is then in.
    vm::Function& redirect(ScriptProcess& strand, vm::Function& function, const vm::Word* call, const Agenda& agenda);
    // Has a call that has just begun in `function` go on in `version`, if that takes arguments written for `meant`.
    bool enter(ScriptProcess& strand, const vm::Function& function, vm::Function& version, const vm::Function& meant);
    std::string_view prepare(Move& move, compiler::Patch& patch, const compiler::Plan& plan,
                             const ScriptProcess* parent);
    void fill_registers(const Move& move, vm::Value* registers);
    void rebuild(ScriptProcess& strand, std::span<const Move> moves, bool is_in_call);

    vm::Machine& machine_;
    Patches& patches_;
};

}  // namespace bide::runtime
