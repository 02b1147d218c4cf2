#include "runtime/scheduling/skip_clock.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "runtime/scheduling/scheduler.hpp"

namespace bide::runtime {

namespace {

// The order in which a tick would wake them. Shortening a sleep rounds it, so those this near count as level.
void sort_for_waking(std::span<Sleep> sleeps) {
    constexpr double level = 1e-8;
    std::ranges::sort(sleeps, {}, [](const Sleep& sleep) { return std::tuple{!sleep.is_in_ticks, sleep.left}; });
    for (auto first = sleeps.begin(); first != sleeps.end();) {
        const auto last = std::find_if(first, sleeps.end(), [&](const Sleep& sleep) {
            return sleep.is_in_ticks != first->is_in_ticks || sleep.left - first->left > level;
        });
        std::ranges::sort(first, last, {}, &Sleep::rank);
        first = last;
    }
}

}  // namespace

void SkipClock::add(const Sleep& sleep) {
    const double ticks = sleep.is_in_ticks ? sleep.left
                                           : std::max(1.0, std::ceil((sleep.left - Clock::tolerance) /
                                                                     scheduler_.groups.tick_length_of(*sleep.strand)));
    sleeps_.push_back({sleep, elapsed_, elapsed_ + ticks});
    std::ranges::push_heap(sleeps_, std::greater{}, &TimedSleep::due);
}

Sleep SkipClock::rest_of(const TimedSleep& timed) const {
    Sleep sleep = timed.sleep;
    const double ticks = elapsed_ - timed.added;
    sleep.left = std::max(
        sleep.left - (sleep.is_in_ticks ? ticks : ticks * scheduler_.groups.tick_length_of(*sleep.strand)), 0.0);
    return sleep;
}

vm::Vector<Sleep> SkipClock::take_earliest(size_t most) {
    vm::Vector<Sleep> earliest{sleeps_.get_allocator()};
    double due = elapsed_;
    // They gather behind the heap, so that all can go back if there are too many or memory runs out.
    auto end = sleeps_.end();
    const auto put_back = [&] { std::ranges::make_heap(sleeps_, std::greater{}, &TimedSleep::due); };
    try {
        while (end != sleeps_.begin() && (earliest.empty() || sleeps_.front().due <= due)) {
            std::ranges::pop_heap(sleeps_.begin(), end--, std::greater{}, &TimedSleep::due);
            if (!scheduler_.locks.is_still_in(*end->sleep.strand, end->sleep.rank)) continue;
            due = end->due;
            earliest.push_back(rest_of(*end));
            if (earliest.size() > most) {
                put_back();
                elapsed_ = std::max(due - 1, elapsed_);
                return earliest;
            }
        }
    } catch (const std::bad_alloc&) {
        put_back();
        throw;
    }
    sleeps_.erase(end, sleeps_.end());
    elapsed_ = due;
    sort_for_waking(earliest);
    return earliest;
}

void SkipClock::settle() noexcept {
    if (elapsed_ == 0) sleeps_.clear();
    // Sleeps in ticks join the back of their new channels, so their order counts.
    const auto in_seconds =
        std::ranges::partition(sleeps_, [](const TimedSleep& timed) { return timed.sleep.is_in_ticks; });
    std::ranges::sort(sleeps_.begin(), in_seconds.begin(), {},
                      [](const TimedSleep& timed) { return timed.sleep.rank; });
    try {
        for (const TimedSleep& timed : sleeps_) {
            if (!scheduler_.locks.is_still_in(*timed.sleep.strand, timed.sleep.rank)) continue;
            const Sleep sleep = rest_of(timed);
            scheduler_.locks.put_to_sleep(*sleep.strand, sleep.is_in_ticks, sleep.left);
        }
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the rest only end later.
    }
    sleeps_.clear();
    elapsed_ = 0;
}

void SkipClock::mark(vm::Heap& heap) const {
    for (const TimedSleep& timed : sleeps_) heap.mark(timed.sleep.strand);
}

}  // namespace bide::runtime
