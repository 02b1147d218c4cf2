// The binary form of a World, for savegames: MessagePack, with each entity's previous pointer first.
#pragma once

#include <bide/save.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/world.hpp"

namespace sample {

/// Without the pointers, and the parcels that hold some, equal worlds give equal bytes, which is what a hash needs.
enum class Pointers : std::uint8_t { keep, zero };

std::vector<std::uint8_t> pack_world(const World& world, Pointers pointers = Pointers::keep);

/// Adds each new entity, arrivals too but none of a kept room, to `store` under its previous pointer. It checks all
/// that the systems and the views take for granted. Errors: `save`.
bide::Result<World> unpack_world(std::span<const std::uint8_t> bytes, bide::ObjectStore& store);

}  // namespace sample
