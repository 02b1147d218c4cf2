#pragma once

#include <cstdint>

namespace bide::runtime {

// Game time. The sum is compensated, so sixty sixtieths make one second however long the game has run.
struct Clock {
    // A deadline this near counts as reached, or rounding would make `wait(1)` a tick late.
    static constexpr double tolerance = 1e-7;

    uint64_t ticks = 0;
    double seconds = 0;
    double lost = 0;
    double last_step = 1.0 / 60;  // That was above zero. It is the length of a tick in a skip.

    void advance(double step) {
        ++ticks;
        if (step > 0) last_step = step;
        const double corrected = step - lost;
        const double sum = seconds + corrected;
        lost = (sum - seconds) - corrected;
        seconds = sum;
    }

    // Rounded, so that two sleeps which end together on paper wake in the order they began, however their sums came
    // out.
    static double deadline(double now, double duration) {
        constexpr double rounder = 0x1p20;
        const double sum = now + duration;
        return sum < rounder ? (sum + rounder) - rounder : sum;
    }
};

}  // namespace bide::runtime
