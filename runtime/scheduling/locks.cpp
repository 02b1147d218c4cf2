#include "runtime/scheduling/locks.hpp"

#include "base/extensions.hpp"
#include "runtime/scheduling/scheduler.hpp"

namespace bide::runtime {

using vm::ErrorKind;
using vm::Value;
using State = ScriptProcess::State;
using Wake = ScriptProcess::Wake;

namespace {

// How many processes ahead of the running one the addresses of a tick's sleepers are fetched.
constexpr size_t fetch_lead = 14;

// A merge sort. It needs no memory, as a destroy cannot fail.
void sort_links(Link& list, size_t size, uint64_t (*key_of)(const ScriptProcess&)) {
    if (size < 2) return;
    Link first;
    Link second;
    for (size_t index = 0; index < size; ++index) (index < size / 2 ? first : second).push_back(*list.next);
    sort_links(first, size / 2, key_of);
    sort_links(second, size - size / 2, key_of);
    while (!first.is_alone() && !second.is_alone())
        list.push_back(key_of(*first.next->process) < key_of(*second.next->process) ? *first.next : *second.next);
    list.splice_back(first);
    list.splice_back(second);
}

}  // namespace

BIDE_NOINLINE void Locks::refuse_lock() {
    fail(ErrorKind::lock,
         "cannot lock inside a defer block, a sort callback or the top level of an imported file, nor while the game "
         "waits for an answer; spawn a process that locks");
}

BIDE_NOINLINE void Locks::refuse_gone(std::string_view action) {
    fail(ErrorKind::gone, "cannot {} an Object that is gone", action);
}

bool Locks::is_closed(const ScriptProcess& process) const {
    if (process.state != State::locked) return process.state == State::sleeping || process.is_paused_in_sleep();
    const ChannelKey& key = process.channel->key;
    return key.kind != ChannelKey::Kind::tick || key.detail > scheduler_.groups.reading_of(process).ticks;
}

const Sleepers& Locks::sleepers_of(const ScriptProcess& strand) const {
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): a strand's group exists.
    return strand.group == 0 ? sleepers : scheduler_.groups.of(strand)->sleepers;
}

Sleepers& Locks::own_sleepers(const ScriptProcess& strand) {
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): a strand's group exists.
    return strand.group == 0 ? sleepers : scheduler_.groups.of(strand)->sleepers;
}

uint64_t Locks::rank_of(const ScriptProcess& closed) const {
    return closed.state == State::sleeping ? sleepers_of(closed).of(closed).rank
                                           : static_cast<uint64_t>(closed.value.as_number());
}

std::optional<Sleep> Locks::sleep_of(ScriptProcess& strand) const {
    if (strand.state == State::sleeping) {
        const double left = sleepers_of(strand).of(strand).deadline - scheduler_.groups.reading_of(strand).seconds;
        return std::isfinite(left) ? std::optional{Sleep{&strand, false, left, rank_of(strand)}} : std::nullopt;
    }
    if (strand.state != State::locked || !is_closed(strand)) return std::nullopt;
    const ChannelKey& key = strand.channel->key;
    if (key.kind != ChannelKey::Kind::tick || key.detail == ChannelKey::never) return std::nullopt;
    return Sleep{&strand, true, static_cast<double>(key.detail - scheduler_.groups.reading_of(strand).ticks),
                 rank_of(strand)};
}

// In line, these would crowd the sleeps of a game that has no groups.
BIDE_NOINLINE void Locks::join_tick(ScriptProcess& strand, uint64_t ticks) {
    Channel& channel = scheduler_.groups.open_tick(strand, ticks);
    if (strand.group != 0) return append(strand, channel);
    if (!channel.waiters.is_alone() && ticks <= longest_hinted_sleep)
        static_cast<TickChannel&>(channel).addresses.push_back(&strand);
    join(strand, channel);
}

void Locks::join_sleepers(ScriptProcess& strand, double deadline, uint64_t rank) {
    own_sleepers(strand).add(strand, deadline, rank);
    scheduler_.groups.note_sleep(strand);
}

BIDE_NOINLINE void Locks::put_to_sleep(ScriptProcess& strand, bool is_in_ticks, double left) {
    machine_.heap.change(strand);
    if (!is_in_ticks) {
        const double deadline = Clock::deadline(scheduler_.groups.reading_of(strand).seconds, left);
        if (strand.state == State::sleeping) return own_sleepers(strand).set_deadline(strand, deadline);
        return join_sleepers(strand, deadline, ++last_rank);
    }
    Channel& channel = scheduler_.groups.open_tick(strand, static_cast<uint64_t>(std::max(left, 1.0)));
    // It may be leaving this same channel, which must not be closed meanwhile.
    Link keeper;
    channel.waiters.append(keeper);
    unlock(strand);
    keeper.unlink();
    strand.group == 0 ? join(strand, channel) : append(strand, channel);
}

void Locks::add_listener(ScriptProcess& listener, Channel& channel) noexcept {
    listener.queue.unlink();
    const ScriptProcess* last = channel.waiters.previous->process;
    const Turn before = last != nullptr ? last->turn() : Turn{};
    listener.set_turn({before.rank, before.step + 1});
    listener.channel = &channel;
    channel.last_locked = nullptr;
    channel.waiters.append(listener.queue);
}

uint64_t Locks::lock_on_ticket(ScriptProcess& strand) {
    lock(strand, ChannelKey::ticket(++scheduler_.services.last_ticket));
    return scheduler_.services.last_ticket;
}

ScriptProcess* Locks::holder_of(uint64_t ticket) const {
    const Channel* channel = channels.find(ChannelKey::ticket(ticket));
    return channel != nullptr ? channel->waiters.next->process : nullptr;
}

void Locks::unlock(ScriptProcess& process) noexcept {
    machine_.heap.change(process);
    if (process.state == State::sleeping) own_sleepers(process).remove(process);
    if (process.state == State::locked) {
        const ChannelKey& key = process.channel->key;
        const bool is_counting = key.kind == ChannelKey::Kind::tick && key.detail != ChannelKey::never;
        if (is_counting && process.group != 0) {
            process.queue.unlink();
            scheduler_.groups.close_tick(process);
        } else if (is_counting) {
            --tick_sleepers_;
            // Any one will do: this only keeps them from outnumbering the sleepers.
            auto& addresses = static_cast<TickChannel*>(process.channel)->addresses;
            if (!addresses.empty()) addresses.pop_back();
        } else if (key.kind == ChannelKey::Kind::inbox) {
            scheduler_.inboxes.leave_line(process);
        } else if (key.kind == ChannelKey::Kind::process) {
            scheduler_.skips.disturb(*key.awaited());
        } else if (key.kind == ChannelKey::Kind::ticket) {
            scheduler_.kept.forget_ticket(key.detail);
        }
    }
    const bool had_turn = process.state == State::ready && process.wake == Wake::take;
    process.state = State::ready;
    process.queue.unlink();
    if (had_turn) [[unlikely]] {
        process.wake = Wake::value;
        scheduler_.inboxes.wake_taker(*process.value.as<ScriptProcess>());
    }
}

BIDE_NOINLINE BIDE_FLATTEN void Locks::raise_to_all(Channel& channel, Value payload) {
    uint64_t count = 0;
    channel.waiters.for_each([&](Link& link) {
        ++count;
        if (link.process->state == State::listening) {
            scheduler_.listeners.hear(*link.process, payload);
        } else {
            make_ready(*link.process, Wake::value, payload);
        }
    });
    machine_.meter.charge_items(count);
}

// The end of every process takes in all that it calls, and must stay small.
BIDE_NOINLINE void Locks::wake_awaiters(const ScriptProcess& ended, Value result) noexcept {
    Channel* channel = channels.find(ChannelKey::end_of(ended));
    if (channel == nullptr) return;
    channel->waiters.for_each([&](Link& link) { make_ready(*link.process, Wake::value, result); });
    channels.close(*channel);
}

void Locks::close_channels_of(ObjectSlot& object, Link& listeners) noexcept {
    Link locked;
    Link listening;
    size_t locks = 0;
    size_t listens = 0;
    while (Channel* channel = object.channels) {
        channel->waiters.for_each([&](Link& link) {
            ScriptProcess& process = *link.process;
            machine_.heap.change(process);
            const bool is_listener = process.state == State::listening;
            (is_listener ? listening : locked).push_back(link);
            ++(is_listener ? listens : locks);
            process.state = State::ready;
        });
        channels.close(*channel);
    }
    // The order of the channels is not saved.
    sort_links(locked, locks, [](const ScriptProcess& each) { return static_cast<uint64_t>(each.value.as_number()); });
    sort_links(listening, listens, [](const ScriptProcess& each) { return each.number; });
    listeners.splice_back(listening);
    locked.for_each([this](Link& link) { wake(*link.process, Wake::gone, Value::nil()); });
}

void Locks::begin_tick(double seconds) noexcept {
    clock.advance(seconds);
    Link main_due;
    due_ = channels.take_due(has_groups ? scheduler_.groups.main().clock.read(clock).ticks : clock.ticks);
    if (due_ != nullptr) {
        (has_groups ? main_due : ready).splice_back(due_->waiters);
        due_->waiters.append(placeholder_);
        unfetched_ = due_->addresses;
        for (size_t count = 0; count < fetch_lead; ++count) fetch_sleeper();
    }
    if (has_groups) return scheduler_.groups.wake_due(main_due);
    while (!sleepers.all().empty() && sleepers.all().front().deadline <= clock.seconds + Clock::tolerance) {
        // One of these is next.
        const std::span all = sleepers.all();
        for (const Sleeper& sleeper : all.subspan(1, std::min(Sleepers::children, all.size() - 1)))
            fetch_strand(sleeper.process);
        wake(*all.front().process, Wake::value, Value::nil());
    }
}

void Locks::end_tick() noexcept {
    unfetched_ = {};
    placeholder_.unlink();
    if (due_ != nullptr) channels.close(*std::exchange(due_, nullptr));
}

void Locks::settle(ScriptProcess& strand) noexcept {
    if (strand.state != State::locked || is_closed(strand)) return;
    machine_.heap.change(strand);
    --tick_sleepers_;
    strand.state = State::ready;
    strand.wake = Wake::value;
    strand.value = Value::nil();
}

bool Locks::can_wake() const {
    if (has_groups) return !ready.is_alone() || scheduler_.groups.can_wake(tick_sleepers_ > 0);
    return !ready.is_alone() || tick_sleepers_ > 0 ||
           (!sleepers.all().empty() && std::isfinite(sleepers.all().front().deadline));
}

}  // namespace bide::runtime
