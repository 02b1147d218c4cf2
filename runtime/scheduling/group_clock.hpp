#pragma once

#include <algorithm>
#include <limits>

#include "runtime/scheduling/clock.hpp"

namespace bide::runtime {

// A group's clock is worked out from the game's when it is read, so a tick need not visit it.
struct GroupClock {
    static constexpr double largest_scale = 1e6;

    struct Reading {
        uint64_t ticks = 0;
        double seconds = 0;
    };

    // Its own and the game's, when its pace last changed.
    Reading own;
    Reading game;
    double scale = 1;
    uint64_t pauses = 0;

    Reading read(const Clock& now) const {
        if (pauses > 0) return own;
        const double seconds = own.seconds + std::max(now.seconds - game.seconds, 0.0) * scale;
        return {own.ticks + (now.ticks - game.ticks), std::min(seconds, std::numeric_limits<double>::max())};
    }
    // Call it before `scale` or `pauses` changes.
    void anchor(const Clock& now) {
        own = read(now);
        game = {now.ticks, now.seconds};
    }
    // A new clock with this reading. Where it can, it does the same sums, so that the two agree to the last bit.
    GroupClock offshoot(const Clock& now) const {
        return scale == 1 && pauses == 0 ? *this : GroupClock{read(now), {now.ticks, now.seconds}};
    }
    // Never zero, as skips and `every` divide by it.
    double tick_length(const Clock& now) const {
        const double length = now.last_step * scale;
        return length > 0 ? length : now.last_step;
    }
    // When it came to a reading, in the game's seconds. Rounded, so that what is level on paper is level here.
    double game_time_of(double seconds, const Clock& now) const {
        constexpr double rounder = 0x1p28;
        const double time = scale > 0 ? game.seconds + (seconds - own.seconds) / scale : now.seconds;
        return time < rounder ? (time + rounder) - rounder : time;
    }
};

}  // namespace bide::runtime
