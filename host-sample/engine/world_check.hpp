// What the systems and the views take for granted of a World.
#pragma once

#include <string>

#include "engine/world.hpp"

namespace sample {

/// Empty if it has none, as is so of every World that a game can reach.
std::string fault_of(const World& world);

}  // namespace sample
