#pragma once

#include <cstddef>
#include <cstdint>

namespace bide::runtime {

class Scheduler;

// About how many bytes a sandbox's processes, modules and own globals can reach. It does not look into the variables of
// other scripts, or into other processes, and stops once it is past `enough`. Call it only where the collector may
// work.
size_t measure_holdings(const Scheduler& scheduler, uint16_t sandbox, size_t enough);

}  // namespace bide::runtime
