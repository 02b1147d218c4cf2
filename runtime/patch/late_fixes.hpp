#pragma once

#include "runtime/patch/listener_fixes.hpp"

namespace bide::runtime {

// Compiles the scripts that have run and have since been edited, and gives their current versions.
vm::Vector<vm::Script*> find_edited_scripts(Scheduler& scheduler);

// Brings what a patch changes at a script's top level to the runs that are past it, even those that have ended: its
// listeners and its new defaults. It goes round a Migration. Throws std::bad_alloc.
class LateFixes {
public:
    // Before the migration, while each store still has its old version. `cells` are as for that. `edited` is from
    // find_edited_scripts, and must outlive it.
    LateFixes(Mover& mover, Scheduler& scheduler, std::span<vm::Script* const> edited, std::span<const vm::Value> cells,
              LoadReport& report);

    // After it. `globals` has a slot for every global.
    void apply(std::span<vm::Value> globals, bool is_live);
    // The part of that which changes no listener.
    void queue_defaults();

private:
    void meet_patch(Run& run);

    Mover& mover_;
    Scheduler& scheduler_;
    LoadReport& report_;
    size_t queued_before_;  // Of the scheduler's repairs.
    std::span<vm::Script* const> edited_;
};

// A save of version 1 says nothing of runs. This works out what its stores, listeners and frames leave no doubt of.
void infer_runs(Mover& mover, Scheduler& scheduler, std::span<const vm::Value> cells);

}  // namespace bide::runtime
