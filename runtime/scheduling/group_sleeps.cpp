#include <algorithm>
#include <cmath>

#include "runtime/scheduling/scheduler.hpp"

// The part of Groups that keeps sleeps on each group's clock, and wakes them.
namespace bide::runtime {

using vm::Value;
using State = ScriptProcess::State;
using Wake = ScriptProcess::Wake;

namespace {

// Makes one list from many that are each in order. It needs no memory, as a tick cannot fail.
template <auto KeyOf>
class ListMerger {
public:
    void add(Link& run) noexcept {
        if (run.is_alone()) return;
        size_t level = 0;
        for (; level < used_ && !levels_[level].is_alone(); ++level) merge(run, levels_[level]);
        levels_[level].splice_back(run);
        used_ = std::max(used_, level + 1);
    }
    void finish(Link& all) noexcept {
        for (size_t level = 0; level < used_; ++level) merge(all, levels_[level]);
    }

private:
    static void merge(Link& into, Link& from) noexcept {
        for (Link* place = into.next; place != &into && !from.is_alone();) {
            if (KeyOf(*from.next->process) < KeyOf(*place->process)) {
                place->push_back(*from.next);
            } else {
                place = place->next;
            }
        }
        into.splice_back(from);
    }

    std::array<Link, 40> levels_;  // Each is empty, or was made of twice as many runs as the one before.
    size_t used_ = 0;
};

// Until they are in order, the strands that are due have their ranks in `kept_rank`, but for those of the main group
// that slept in ticks, which are still locked. Those that slept in seconds have the time of their end in `value`.
uint64_t rank_of_due(const ScriptProcess& strand) {
    return strand.state == State::locked ? static_cast<uint64_t>(strand.value.as_number()) : strand.kept_rank;
}

std::pair<double, uint64_t> end_of_due(const ScriptProcess& strand) {
    return {strand.value.as_number(), strand.kept_rank};
}

void make_due(ScriptProcess& strand, uint64_t rank, Value value) {
    strand.state = State::ready;
    strand.wake = Wake::value;
    strand.kept_rank = rank;
    strand.value = value;
}

}  // namespace

Channel& Groups::open_tick(const ScriptProcess& strand, uint64_t ticks) {
    const ChannelKey key = ChannelKey::tick(reading_of(strand).ticks + ticks);
    if (strand.group == 0) return locks_.channels.open(key);
    Channel& channel = of(strand)->due_ticks[key.detail];
    channel.key = key;
    note_sleep(strand);
    return channel;
}

void Groups::note_sleep(const ScriptProcess& strand) noexcept {
    if (strand.group != 0 && of(strand)->shelf != Shelf::sleeping) shelve(*of(strand));
}

void Groups::close_tick(const ScriptProcess& strand) noexcept {
    if (strand.channel->waiters.is_alone()) of(strand)->due_ticks.erase(uint64_t{strand.channel->key.detail});
}

void Groups::wake_due(Link& main_due) noexcept {
    ListMerger<rank_of_due> in_ticks;
    ListMerger<end_of_due> in_seconds;
    const auto take_due = [&](GroupState& group) {
        const GroupClock::Reading now = group.clock.read(locks_.clock);
        if (const auto first = group.due_ticks.begin(); first != group.due_ticks.end() && first->first <= now.ticks) {
            first->second.waiters.for_each([this](const Link& link) {
                machine_.heap.change(*link.process);
                make_due(*link.process, rank_of_due(*link.process), Value::nil());
            });
            in_ticks.add(first->second.waiters);
            group.due_ticks.erase(first);
        }
        Sleepers& sleepers = sleepers_of(group);
        while (!sleepers.all().empty() && sleepers.all().front().deadline <= now.seconds + Clock::tolerance) {
            const Sleeper due = sleepers.all().front();
            machine_.heap.change(*due.process);
            sleepers.remove(*due.process);
            make_due(*due.process, due.rank, Value::number(group.clock.game_time_of(due.deadline, locks_.clock)));
            Link one;
            one.append(due.process->queue);
            in_seconds.add(one);
        }
    };
    in_ticks.add(main_due);
    if (!main().is_paused()) take_due(main());
    list_of(Shelf::sleeping).for_each([&](Link& link) {
        GroupState& group = *static_cast<GroupState::Place&>(link).group;
        if (group.sleepers.all().empty() && group.due_ticks.empty()) return shelve(group);
        take_due(group);
    });
    Link due;
    in_ticks.finish(due);
    locks_.ready.splice_back(due);
    in_seconds.finish(due);
    due.for_each([](const Link& link) { link.process->value = Value::nil(); });
    locks_.ready.splice_back(due);
}

bool Groups::can_wake(bool main_has_tick_sleepers) const {
    const auto has_sleep_that_ends = [this](GroupState& group) {
        const std::span sleepers = sleepers_of(group).all();
        if (sleepers.empty()) return false;
        const double left = sleepers.front().deadline - group.clock.read(locks_.clock).seconds;
        return group.clock.scale > 0 ? std::isfinite(left) : left <= Clock::tolerance;
    };
    if (!main().is_paused() && (main_has_tick_sleepers || has_sleep_that_ends(main()))) return true;
    const Link& sleeping = list_of(Shelf::sleeping);
    for (Link* link = sleeping.next; link != &sleeping; link = link->next) {
        GroupState& group = *static_cast<GroupState::Place*>(link)->group;
        if (!group.due_ticks.empty() || has_sleep_that_ends(group)) return true;
    }
    return false;
}

}  // namespace bide::runtime
