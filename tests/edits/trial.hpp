// Saves a story at every lock, and loads it under its edits.
#pragma once

#include <optional>

#include "tests/edits/game.hpp"

namespace bide::edits {

/// A story and its two patches.
struct Trial {
    std::uint64_t seed;
    Numbers first_patch{};   ///< The sites that are edited.
    Numbers second_patch{};  ///< Those that are edited after that, or put back.
    Numbers omitted_parts{};
};

struct Tally {
    std::uint64_t stories = 0;
    std::uint64_t excused = 0;  ///< They went wrong, and `compat` had said that a value escapes.
    std::uint64_t loads = 0;    ///< Those that found a process in an edited script.
    std::uint64_t moved_at_once = 0;
    std::uint64_t moved_within_a_lock = 0;
    std::uint64_t frames_left = 0;
    std::uint64_t listeners_left = 0;
    std::uint64_t closures_left = 0;
};

Trial plan_trial(std::uint64_t seed);

/// Every effect equals that of an unbroken run. The detail of a Violation shows the scripts.
std::optional<Violation> check_effects(const Trial& trial, Tally& tally);

/// Whatever a load leaves on old source, `compat` has named. Here the edits also change what the story means.
std::optional<Violation> check_forecast(const Trial& trial, Tally& tally);

}  // namespace bide::edits
