// A world that has a game's natives and classes, from their description, and nothing behind them.
#pragma once

#include <bide/testing.hpp>

#include "tools/project/host_description.hpp"

namespace bide::tools {

/// Errors: `usage` for what no VM would bind, such as a name that is there twice.
Result<TestWorldFactory> make_stand_ins(HostDescription description);

}  // namespace bide::tools
