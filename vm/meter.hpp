#pragma once

#include <cstdint>

#include "vm/errors.hpp"

namespace bide::vm {

// Counts steps against a budget. The interpreter tests only `steps < 0`, so the collector gets its turn by moving
// the count aside: one test on loops and calls serves both.
struct Meter {
    static constexpr int64_t unlimited = INT64_MAX / 2;
    static constexpr uint64_t items_in_a_step = 64;

    // One call of the host's, such as a tick. No save falls inside one, so steps may depend on what it has done so far.
    struct Round {
        uint64_t number = 1;
        // Bytes of long Strings that have been gone through for no steps. See Strings.
        uint64_t copied = 0;
        uint64_t compared = 0;
    };

    int64_t steps = unlimited;
    int64_t aside = 0;
    bool interrupted = false;
    Round round;
    uint64_t last_round = 1;

    void begin_round() { round = {++last_round}; }

    int64_t remaining() const { return steps + aside; }

    void set(int64_t budget) {
        steps = interrupted ? 0 : budget;
        aside = budget - steps;
    }

    void interrupt() {
        interrupted = true;
        set(remaining());
    }

    void clear_interrupt() {
        interrupted = false;
        set(remaining());
    }

    void charge(uint64_t count) {
        steps -= static_cast<int64_t>(count);
        if (steps < 0) [[unlikely]] {
            check();
        }
    }

    // For work on `count` items or bytes.
    void charge_items(uint64_t count) {
        if (count >= items_in_a_step) charge(count / items_in_a_step);
    }

    // The same where nothing may be thrown. The next step meets the budget.
    void owe_items(uint64_t count) { steps -= static_cast<int64_t>(count / items_in_a_step); }

    void check() const {
        if (remaining() < 0) fail(ErrorKind::budget, "the process ran past the step budget for one tick");
    }
};

// For work that is not to count against the script that happens to cause it.
class SeparateBudget {
public:
    SeparateBudget(Meter& meter, int64_t steps) : meter_{meter}, outer_{meter.remaining()}, outer_round_{meter.round} {
        meter.set(steps);
        meter.begin_round();
    }
    SeparateBudget(const SeparateBudget&) = delete;
    SeparateBudget& operator=(const SeparateBudget&) = delete;
    ~SeparateBudget() {
        meter_.set(outer_);
        meter_.round = outer_round_;
    }

private:
    Meter& meter_;
    int64_t outer_;
    Meter::Round outer_round_;
};

}  // namespace bide::vm
