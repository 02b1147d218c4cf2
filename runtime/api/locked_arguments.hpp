// What a lock keeps of its native's arguments. A script may change a List while the menu made from it is up, so the
// lock takes its own copy of each List and Map that the native copied from. What the native shares stays shared.
#pragma once

#include "runtime/api/core.hpp"

namespace bide::detail {

/// Adds a List or a Map to Core::containers_read, if that is set.
void note_read(Core& core, vm::Value container);

/// Puts copies in the place of the containers in the List `read`, among the running native's arguments.
void copy_arguments_for_lock(Core& core, const Value& read);

/// Adds the defaults of the parameters that `arguments` has nothing for.
void add_default_arguments(Core& core, const BoundNative& bound, std::vector<Value>& arguments);

}  // namespace bide::detail
