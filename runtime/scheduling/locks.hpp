#pragma once

#include <cmath>

#include "base/extensions.hpp"
#include "runtime/scheduling/channels.hpp"
#include "runtime/scheduling/clock.hpp"
#include "runtime/scheduling/sleepers.hpp"

namespace bide::runtime {

class Scheduler;

// Where a strand is when it does not run: in a channel or among the sleepers while its lock is closed, and then in the
// ready queue. Opening a lock only queues the strand. Each lock has a rank, which is the order in which it was made.
// The speed of a whole game rests on what is in line here.
class Locks {
public:
    Locks(Scheduler& scheduler, vm::Machine& machine)
        : channels{machine}, sleepers{machine.memory}, scheduler_{scheduler}, machine_{machine} {}

    Clock clock;  // The game's. Sleeps go by the clocks of their groups.
    bool has_groups = false;
    Channels channels;  // These two have the sleeps of the main group alone.
    Sleepers sleepers;
    Link ready;  // Of `queue` links, and the `owned` links of doomed processes.
    uint64_t last_rank = 0;

    // Locking the running strand. The native then returns Value::suspended(), or else calls `unlock`.
    void lock(ScriptProcess& strand, const ChannelKey& key) {
        check_can_lock(strand);
        join(strand, channels.open(key));
    }
    inline void lock_on_event(ScriptProcess& strand, ObjectSlot* object, vm::String* event);
    inline void sleep_ticks(ScriptProcess& strand, double count);
    inline void sleep_seconds(ScriptProcess& strand, double seconds);
    // Gives the ticket's number, which this VM never gives again.
    uint64_t lock_on_ticket(ScriptProcess& strand);

    // The usual cases of three of the calls here. They call nothing, and tell false if they have done nothing.
    inline bool try_lock_on_event(ScriptProcess& strand, ObjectSlot* object, const vm::String* event) noexcept;
    inline bool try_sleep_ticks(ScriptProcess& strand, double count) noexcept;
    inline bool try_raise(ObjectSlot* object, const vm::String* event, vm::Value payload) noexcept;

    // Locking any strand.
    void join(ScriptProcess& process, Channel& channel) noexcept {
        if (channel.key.kind == ChannelKey::Kind::tick && channel.key.detail != ChannelKey::never) ++tick_sleepers_;
        if (channel.key.kind == ChannelKey::Kind::process) channel.key.awaited()->is_awaited = true;
        append(process, channel);
    }
    // Moves a listener to the back of a channel, with no new rank.
    void add_listener(ScriptProcess& listener, Channel& channel) noexcept;
    // These two go by the clock of its group. It is in no lock, or in a sleep that does not count.
    void join_tick(ScriptProcess& strand, uint64_t ticks);
    void join_sleepers(ScriptProcess& strand, double deadline, uint64_t rank);
    // In place of the sleep that it is in, counting or not.
    void put_to_sleep(ScriptProcess& strand, bool is_in_ticks, double left);

    // Opening locks.
    inline void raise(ObjectSlot* object, vm::String* event, vm::Value payload);
    void wake_awaiters(const ScriptProcess& ended, vm::Value result) noexcept;
    void wake(ScriptProcess& process, ScriptProcess::Wake how, vm::Value value) noexcept {
        unlock(process);
        make_ready(process, how, value);
    }
    // Takes it off its lock, or out of the ready queue.
    void unlock(ScriptProcess& process) noexcept;
    // For one whose lock, if it has one, is a channel that needs no bookkeeping.
    void make_ready(ScriptProcess& process, ScriptProcess::Wake how, vm::Value value) noexcept {
        machine_.heap.change(process);
        process.state = ScriptProcess::State::ready;
        BIDE_ASSERT(!process.has_ended(), "a process that has ended is never woken");
        process.wake = how;
        process.value = value;
        ready.push_back(process.queue);
    }
    // Wakes the strands that are locked on an Object that is gone, and moves its listeners to `listeners`.
    void close_channels_of(ObjectSlot& object, Link& listeners) noexcept;

    // A tick moves the clock and queues those that are due. It ends once the ready queue has been run.
    void begin_tick(double seconds) noexcept;
    void end_tick() noexcept;
    // The first in the ready queue, which it does not leave.
    ScriptProcess& next_ready() noexcept {
        machine_.heap.change(*ready.next->process);
        return next_ready_past_barrier();
    }
    inline ScriptProcess& next_ready_past_barrier() noexcept;
    // Makes it ready where it is, if it is a sleeper that this tick has moved to the ready queue.
    void settle(ScriptProcess& strand) noexcept;
    // Whether any strand is ready, or will be if only time passes.
    bool can_wake() const;

    // Whether a process is still held by its lock.
    bool is_closed(const ScriptProcess& process) const;
    // The process that holds a pending ticket, or null.
    ScriptProcess* holder_of(uint64_t ticket) const;
    uint64_t rank_of(const ScriptProcess& closed) const;
    bool is_still_in(const ScriptProcess& strand, uint64_t rank) const {
        return is_closed(strand) && rank_of(strand) == rank;
    }
    const Sleepers& sleepers_of(const ScriptProcess& strand) const;
    std::optional<Sleep> sleep_of(ScriptProcess& strand) const;

    [[noreturn]] static void refuse_gone(std::string_view action);

private:
    friend class SchedulerVerifier;

    // Those that sleep longer wake too seldom to be worth the memory of TickChannel::addresses.
    static constexpr uint64_t longest_hinted_sleep = 600;

    static void check_can_lock(const ScriptProcess& strand) {
        if (strand.no_lock > 0) [[unlikely]]
            refuse_lock();
    }
    [[noreturn]] static void refuse_lock();
    void append(ScriptProcess& process, Channel& channel) noexcept {
        process.state = ScriptProcess::State::locked;
        process.value = vm::Value::number(static_cast<double>(static_cast<int64_t>(++last_rank)));
        process.channel = &channel;
        channel.last_locked = &process;
        channel.waiters.append(process.queue);
    }
    Sleepers& own_sleepers(const ScriptProcess& strand);
    void raise_to_all(Channel& channel, vm::Value payload);
    // The part that a lock and a wake-up need.
    BIDE_ALWAYS_INLINE static void fetch_strand(const void* strand) noexcept {
        const auto address = reinterpret_cast<uintptr_t>(strand);
        BIDE_PREFETCH(reinterpret_cast<const void*>(address));
        BIDE_PREFETCH(reinterpret_cast<const void*>(address + 64));
        BIDE_PREFETCH(reinterpret_cast<const void*>(address + 104));
    }
    BIDE_ALWAYS_INLINE void fetch_sleeper() noexcept {
        if (unfetched_.empty()) return;
        fetch_strand(unfetched_.front());
        unfetched_ = unfetched_.subspan(1);
    }

    Scheduler& scheduler_;
    vm::Machine& machine_;
    size_t tick_sleepers_ = 0;                // Of the main group.
    std::span<const void* const> unfetched_;  // Of this tick's sleepers.
    TickChannel* due_ = nullptr;              // This tick's channel.
    Link placeholder_;  // Its sleepers still point at that channel, so it must not look empty while they may.
};

void Locks::lock_on_event(ScriptProcess& strand, ObjectSlot* object, vm::String* event) {
    if (object != nullptr && object->is_gone()) [[unlikely]]
        refuse_gone("lock on");
    lock(strand, ChannelKey::event(object, machine_.strings.intern(event)));
}

void Locks::sleep_ticks(ScriptProcess& strand, double count) {
    if (std::isnan(count)) fail(vm::ErrorKind::argument, "cannot wait for nan ticks");
    // No game runs for 2^62 ticks, so longer sleeps may as well all end then.
    const double whole = std::clamp(count, 1.0, 0x1p62);
    auto ticks = static_cast<uint64_t>(static_cast<int64_t>(whole));
    if (static_cast<double>(static_cast<int64_t>(ticks)) < whole) ++ticks;
    check_can_lock(strand);
    if (has_groups && count != HUGE_VAL) [[unlikely]]
        return join_tick(strand, ticks);
    Channel& channel = channels.open(ChannelKey::tick(count == HUGE_VAL ? ChannelKey::never : clock.ticks + ticks));
    if (!channel.waiters.is_alone() && ticks <= longest_hinted_sleep)
        static_cast<TickChannel&>(channel).addresses.push_back(&strand);
    join(strand, channel);
}

void Locks::sleep_seconds(ScriptProcess& strand, double seconds) {
    if (std::isnan(seconds)) fail(vm::ErrorKind::argument, "cannot wait for nan seconds");
    check_can_lock(strand);
    if (has_groups) [[unlikely]]
        return put_to_sleep(strand, false, std::max(seconds, 0.0));
    sleepers.add(strand, Clock::deadline(clock.seconds, std::max(seconds, 0.0)), ++last_rank);
}

void Locks::raise(ObjectSlot* object, vm::String* event, vm::Value payload) {
    const vm::String* name = machine_.strings.find_interned(event);
    Channel* channel = name != nullptr ? channels.find(ChannelKey::event(object, name)) : nullptr;
    if (channel == nullptr || channel->waiters.is_alone()) return;
    const Link& first = *channel->waiters.next;
    if (&first == channel->waiters.previous && first.process->state == ScriptProcess::State::locked) [[likely]] {
        make_ready(*first.process, ScriptProcess::Wake::value, payload);
    } else {
        raise_to_all(*channel, payload);
    }
}

bool Locks::try_lock_on_event(ScriptProcess& strand, ObjectSlot* object, const vm::String* event) noexcept {
    if (object != nullptr && object->is_gone()) [[unlikely]]
        return false;
    Channel* channel = channels.glance_for(ChannelKey::event(object, event));
    if (channel == nullptr || !event->has(vm::Cell::interned) || strand.no_lock > 0) [[unlikely]]
        return false;
    append(strand, *channel);
    return true;
}

bool Locks::try_sleep_ticks(ScriptProcess& strand, double count) noexcept {
    if (!(count >= 1 && count <= longest_hinted_sleep) || has_groups || strand.no_lock > 0) [[unlikely]]
        return false;
    auto ticks = static_cast<int64_t>(count);
    if (static_cast<double>(ticks) < count) ++ticks;
    auto* channel =
        static_cast<TickChannel*>(channels.glance_for(ChannelKey::tick(clock.ticks + static_cast<uint64_t>(ticks))));
    if (channel == nullptr || channel->addresses.size() == channel->addresses.capacity()) [[unlikely]]
        return false;
    if (!channel->waiters.is_alone()) channel->addresses.push_back(&strand);
    ++tick_sleepers_;
    append(strand, *channel);
    return true;
}

bool Locks::try_raise(ObjectSlot* object, const vm::String* event, vm::Value payload) noexcept {
    if (!event->has(vm::Cell::interned) || machine_.heap.keeper() != nullptr) [[unlikely]]
        return false;
    const ChannelKey key = ChannelKey::event(object, event);
    Channel* channel = channels.glance_for(key);
    if (channel == nullptr) return Channels::is_glance_enough(key);
    if (channel->waiters.is_alone()) return true;
    ScriptProcess* last = channel->last_locked;
    if (last == nullptr || channel->waiters.next != &last->queue) [[unlikely]]
        return false;
    // It is the only one. Nothing is read from it, so nothing waits for it to reach the cache.
    if (object != nullptr) fetch_strand(last);
    channel->waiters.next = channel->waiters.previous = &channel->waiters;
    last->state = ScriptProcess::State::ready;
    last->wake = ScriptProcess::Wake::value;
    last->value = payload;
    ready.append(last->queue);
    return true;
}

ScriptProcess& Locks::next_ready_past_barrier() noexcept {
    // A crowd does not fit the processor's caches, so this asks early for the frame of one that is further back.
    if (const Link& second = *ready.next->next; &second != &ready) {
        if (const ScriptProcess* later = second.next->next->next->next->process) {
            const auto base = reinterpret_cast<uintptr_t>(later->base);
            BIDE_PREFETCH(reinterpret_cast<const void*>(base - vm::frame_header * sizeof(vm::Value)));
            BIDE_PREFETCH(reinterpret_cast<const void*>(base + 6 * sizeof(vm::Value)));
        }
    }
    ScriptProcess& process = *ready.next->process;
    // A tick moves its sleepers here all at once, without visiting them.
    if (process.state == ScriptProcess::State::locked && ready.next == &process.queue) {
        fetch_sleeper();
        BIDE_ASSERT(tick_sleepers_ > 0, "each sleeper that a tick wakes was counted");
        --tick_sleepers_;
        process.state = ScriptProcess::State::ready;
        process.wake = ScriptProcess::Wake::value;
        process.value = vm::Value::nil();
    }
    return process;
}

}  // namespace bide::runtime
