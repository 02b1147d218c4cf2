#pragma once

#include "runtime/scheduling/sleepers.hpp"

namespace bide::runtime {

class Scheduler;

// The sleeps of one skip, within one tick of the game's. It moves in whole ticks of its own, so that they end in the
// order in which they would for someone watching. The scheduler learns how far it has moved only in `settle`.
class SkipClock {
public:
    SkipClock(Scheduler& scheduler, vm::Memory& memory) : scheduler_{scheduler}, sleeps_{&memory} {}

    // It must not have moved too far to count single ticks.
    bool is_exact() const { return elapsed_ < 0x1p32; }
    bool is_empty() const { return sleeps_.empty(); }
    void add(const Sleep& sleep);
    // Moves on to the end of the earliest sleeps, and gives them in the order of waking. Those that end together must
    // not be parted, so if there are more than `most`, it stops a tick short, and the game's next tick ends them.
    // It then gives too many, which the caller must leave asleep.
    vm::Vector<Sleep> take_earliest(size_t most);
    // Shortens the scheduler's sleeps by the time that has passed, and forgets them.
    void settle() noexcept;
    void mark(vm::Heap& heap) const;

private:
    struct TimedSleep {
        Sleep sleep;
        double added;  // Both are readings of `elapsed_`.
        double due;
    };

    Sleep rest_of(const TimedSleep& timed) const;

    Scheduler& scheduler_;
    vm::Vector<TimedSleep> sleeps_;  // A heap. One that has ended some other way stays until its turn.
    double elapsed_ = 0;
};

}  // namespace bide::runtime
