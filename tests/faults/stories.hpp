// The scripts that are run short of memory.
#pragma once

#include "tests/faults/game.hpp"

namespace bide::faults {

/// It begins with the script `story`, and has been patched once.
struct Story {
    const char* name;
    Files old_files;
    Files new_files;
    std::string_view old_ending;
    std::string_view new_ending;
    /// The processes and listeners that are left at the end.
    std::size_t survivors;
    std::uint64_t tick_budget = 0;
    /// What the host does before it starts the story.
    void (*prepare)(Game& game) = [](Game& /*game*/) {};
};

/// Processes, directing, groups, constants and structs.
Story patrol_story();
/// Dialogue in French, renames, a mod, a compiled script and a tick budget.
Story shop_story();

}  // namespace bide::faults
