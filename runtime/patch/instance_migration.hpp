#pragma once

#include "bide/info.hpp"
#include "vm/machine.hpp"

namespace bide::runtime {

// Gives each instance among `cells` the newest declaration of its struct, and each bound method the newest code that
// it may run. Their stores have moved already. Gives the report the fields that are deleted with data in them.
void migrate_instances(vm::Machine& machine, std::span<const vm::Value> cells, LoadReport& report);

}  // namespace bide::runtime
