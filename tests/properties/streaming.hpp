// Plays a program while the host streams its Objects out and in.
#pragma once

#include "tests/properties/census.hpp"
#include "tests/properties/performance.hpp"

namespace bide::properties {

/// The logs of two runs that must be alike.
struct StreamingLogs {
    std::vector<std::string> paused;
    std::vector<std::string> stowed;
};

/// One run pauses and resumes what Objects own. The other stows and restores it, with loads and collections between.
/// Both end early if a script cancels a stowed process that has cleanup, as that is where they are meant to differ.
StreamingLogs play_streaming(const std::string& program, std::uint64_t seed, TestChecks way, Census* census);

}  // namespace bide::properties
