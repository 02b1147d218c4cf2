#pragma once

#include <functional>

#include "runtime/save/save.hpp"

// Parcels, as docs/embedding/streaming.md describes them. The scheduler must not be busy. Each of these throws
// SaveFailure and std::bad_alloc, and has then changed nothing.
//
// A stow pauses its owners, and writes their processes' frames as a save does. Each strand stays behind as a *stub*,
// in its lists and on its lock, so the scheduler treats it as it does any that is paused. `Parcel` tells how data stays
// shared.
namespace bide::runtime {

using HasCancelHandler = std::function<bool(const ScriptProcess& strand)>;

// The owners are living, distinct and not stowed. The test is for a strand on a closed lock of one of the host's
// natives.
Bytes stow(Runtime& runtime, std::span<ObjectSlot* const> owners, const HasCancelHandler& has_cancel_handler);

LoadReport restore(Runtime& runtime, std::span<const uint8_t> bytes, std::span<const Rebinding> store,
                   const LoadOptions& options);

// Destroys its Objects, and forgets it.
void abandon(Runtime& runtime, std::span<const uint8_t> bytes);

// By which the world knows a parcel.
uint64_t hash_of_parcel(std::span<const uint8_t> bytes);

}  // namespace bide::runtime
