#pragma once

#include "bide/info.hpp"
#include "runtime/patch/patches.hpp"
#include "runtime/scheduling/scheduler.hpp"
#include "runtime/scripts/relinker.hpp"

// A relinked script has no old version for a frame to stay on. So it may be relinked only if none of its frames would.
namespace bide::runtime {

// Relinked scripts for which that is not sure. Once those have been compiled, there may prove to be more.
vm::Vector<vm::Script*> find_affected(Patches& patches, const Relinker& relinker);

// The scripts that have run have nothing to catch up on.
void note_relinked(Runs& runs, const Relinker& relinker) noexcept;

// A report says the same of a script whether it was relinked or compiled. It has an entry for each process.
void report_relinked(vm::Machine& machine, Scheduler& scheduler, const Relinker& relinker, LoadReport& report);

}  // namespace bide::runtime
