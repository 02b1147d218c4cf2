// What the two hosts of the section `world` agree on.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <ctime>

namespace bide::bench {

struct Npc {
    int x = 0;
    int target = 0;
    bool walking = false;
    double health = 100;
    double stamina = 10;
};

inline constexpr std::size_t npc_count = 20'000;
inline constexpr std::size_t calls_in_a_frame = 2000;
inline constexpr std::size_t frames_of_calls = 600;
inline constexpr double frame_seconds = 1.0 / 60;

/// The CPU time that this thread has used.
inline double cpu_seconds() {
    timespec now{};
    if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) != 0) std::abort();
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

}  // namespace bide::bench
