#include "runtime/scheduling/scheduler.hpp"

// The part of the Scheduler that runs a tick which may end before the ready queue is empty. It never lets `yield` take
// from that queue, so each turn passes the test in `drain_ready`, and other games have no test to pay for.
namespace bide::runtime {

// A tick's sleepers are otherwise made ready only as their turn comes, which may now be after their channel is gone.
void Scheduler::begin_budgeted_tick(double seconds) noexcept {
    Link queue;
    queue.splice_back(locks.ready);
    locks.begin_tick(seconds);
    while (!locks.ready.is_alone()) queue.push_back(locks.next_ready().queue);
    locks.ready.splice_back(queue);
}

void Scheduler::run_budgeted_queue() noexcept {
    budgets.renew_tick();
    drain_ready();
    if (!skips.has_any()) return;
    // A skip needs an empty queue, which a busy game may never have. So it waits only for its own strands.
    locks.ready.for_each([this](Link& link) {
        if (!skips.is_skipped(link.process->root())) postponed.push_back(link);
    });
    budgets.renew_tick();
    drain_ready();
    if (locks.ready.is_alone()) skips.run();
    postponed.splice_back(locks.ready);
    locks.ready.splice_back(postponed);
}

}  // namespace bide::runtime
