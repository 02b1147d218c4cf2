// `e.stats.hp = 5` would be lost if the property gave a copy. So a copy that is read on the way to the target of an
// assignment is frozen, and the assignment fails if it ends in that copy, and not in an Object or a shared value in it.
#pragma once

#include "vm/machine.hpp"

namespace bide::detail {

/// Whether it is a List or a Map, and the running instruction has read it on the way to an assignment's target.
bool is_about_to_change(vm::Machine& machine, vm::Value read);

/// Freezes each List and Map in `read` that a second reading of the property does not share.
void freeze_copies(vm::Machine& machine, vm::Value read, vm::Value read_again);

}  // namespace bide::detail
