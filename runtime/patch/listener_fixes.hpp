#pragma once

#include "bide/info.hpp"
#include "runtime/patch/mover.hpp"
#include "runtime/scheduling/scheduler.hpp"

namespace bide::runtime {

// Where the fixes of a load or a reload go. At a later chance it is the running game, with no report.
struct FixTarget {
    Mover& mover;
    Scheduler& scheduler;
    std::span<vm::Value> globals;
    LoadReport* report;
    bool is_live;  // A load has yet to take the place of the running game, so nobody may hear of it.
};

// Adds, cancels and corrects the top-level listeners of a run, so that it has those of the current version that it is
// past. It goes by the `on`s that have made a listener for the run, so doing it again changes nothing. The run stays
// due while its frame is on old source, or repairs may yet give an argument its value. Throws std::bad_alloc.
void fix_listeners(const FixTarget& target, Run& run);

}  // namespace bide::runtime
