// A world that has a game's natives and classes, from their description, and nothing behind them.
#pragma once

#include <bide/testing.hpp>

#include "tools/project/host_description.hpp"
#include "tools/stage/answers.hpp"

namespace bide::tools {

/// Whether the game has a `Choose` that takes a List, locks and cannot be skipped, whose stand-in is then answered as
/// the stage's is.
bool has_menus(const HostDescription& description);

/// Errors: `usage` for what no VM would bind, such as a name that is there twice.
Result<TestWorldFactory> make_stand_ins(HostDescription description, Answers::Ask ask = {});

}  // namespace bide::tools
