#pragma once

#include "runtime/patch/patches.hpp"
#include "runtime/scheduling/variations.hpp"

namespace bide::runtime {

// Where the variation or the option is in the current version of its script. With no match there it stays where it is.
Variations::Place current_place(Patches& patches, const Variations::Place& place);

// Gives each memory its current place. One whose block is gone goes too, unless old code may yet reach the block.
void migrate_variations(Patches& patches, Variations& variations, bool has_old_code);

}  // namespace bide::runtime
