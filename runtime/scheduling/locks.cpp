#include <cmath>

#include "runtime/observe/tracer.hpp"
#include "runtime/runtime.hpp"
#include "runtime/scheduling/scheduler.hpp"
#include "vm/operations.hpp"

// Locks, events, sleeps and the destruction of Objects. Running processes is in scheduler.cpp.
namespace bide::runtime {

using vm::ErrorKind;
using vm::Value;
using State = ScriptProcess::State;
using Wake = ScriptProcess::Wake;

namespace {

// Those that sleep longer wake too seldom to be worth the memory of TickChannel::addresses.
constexpr uint64_t longest_hinted_sleep = 600;
// How many processes ahead of the running one those addresses are fetched.
constexpr size_t fetch_lead = 8;

// A merge sort by the order in which the locks were made. It needs no memory, as a destroy cannot fail.
void sort_by_rank(Link& list, size_t size) {
    if (size < 2) return;
    Link first;
    Link second;
    for (size_t index = 0; index < size; ++index) (index < size / 2 ? first : second).push_back(*list.next);
    sort_by_rank(first, size / 2);
    sort_by_rank(second, size - size / 2);
    const auto rank = [](const Link& half) {
        return half.is_alone() ? HUGE_VAL : half.next->process->value.as_number();
    };
    while (!first.is_alone() || !second.is_alone()) {
        list.push_back(second.is_alone() || rank(first) < rank(second) ? *first.next : *second.next);
    }
}

}  // namespace

void Scheduler::refuse_lock() {
    fail(ErrorKind::lock,
         "cannot lock inside a defer block, a sort callback or the top level of an imported file, nor while the game "
         "waits for an answer; spawn a process that locks");
}

void Scheduler::refuse_gone(std::string_view action) {
    fail(ErrorKind::gone, "cannot {} an Object that is gone", action);
}

bool Scheduler::is_closed(const ScriptProcess& process) const {
    if (process.state != State::locked) return process.state == State::sleeping || process.is_paused_in_sleep();
    return process.channel->key.kind != ChannelKey::Kind::tick || process.channel->key.detail > clock.ticks;
}

void Scheduler::sleep_ticks(double count) {
    if (std::isnan(count)) fail(ErrorKind::argument, "cannot wait for nan ticks");
    // No game runs for 2^62 ticks, so longer sleeps may as well all end then.
    const double whole = std::clamp(count, 1.0, 0x1p62);
    auto ticks = static_cast<uint64_t>(static_cast<int64_t>(whole));
    if (static_cast<double>(static_cast<int64_t>(ticks)) < whole) ++ticks;
    check_can_lock();
    Channel& channel = channels.open(ChannelKey::tick(count == HUGE_VAL ? ChannelKey::never : clock.ticks + ticks));
    if (!channel.waiters.is_alone() && ticks <= longest_hinted_sleep)
        static_cast<TickChannel&>(channel).addresses.push_back(running_);
    join(*running_, channel);
}

void Scheduler::sleep_seconds(double seconds) {
    if (std::isnan(seconds)) fail(ErrorKind::argument, "cannot wait for nan seconds");
    check_can_lock();
    add_sleeper(*running_, deadline_after(std::max(seconds, 0.0)), ++last_rank);
}

// Rounded, so that two sleeps which end together on paper wake in the order they began, however their sums came out.
double Scheduler::deadline_after(double seconds) const {
    constexpr double rounder = 0x1p20;
    const double deadline = clock.seconds + seconds;
    return deadline < rounder ? (deadline + rounder) - rounder : deadline;
}

uint64_t Scheduler::rank_of(const ScriptProcess& closed) const {
    return closed.state == State::sleeping ? sleepers_[closed.sleeper_position].rank
                                           : static_cast<uint64_t>(closed.value.as_number());
}

std::optional<Sleep> Scheduler::sleep_of(ScriptProcess& strand) const {
    if (strand.state == State::sleeping) {
        const double left = sleepers_[strand.sleeper_position].deadline - clock.seconds;
        return std::isfinite(left) ? std::optional{Sleep{&strand, false, left, rank_of(strand)}} : std::nullopt;
    }
    if (strand.state != State::locked || !is_closed(strand)) return std::nullopt;
    const ChannelKey& key = strand.channel->key;
    if (key.kind != ChannelKey::Kind::tick || key.detail == ChannelKey::never) return std::nullopt;
    return Sleep{&strand, true, static_cast<double>(key.detail - clock.ticks), rank_of(strand)};
}

void Scheduler::put_to_sleep(ScriptProcess& strand, bool is_in_ticks, double left) {
    if (is_in_ticks) {
        Channel& channel = channels.open(ChannelKey::tick(clock.ticks + static_cast<uint64_t>(std::max(left, 1.0))));
        unlock(strand);
        join(strand, channel);
    } else if (strand.state == State::sleeping) {
        place_sleeper(strand.sleeper_position, {deadline_after(left), rank_of(strand), &strand});
    } else {
        add_sleeper(strand, deadline_after(left), ++last_rank);
    }
}

uint64_t Scheduler::lock_on_ticket() {
    lock(ChannelKey::ticket(++runtime_.last_ticket));
    return runtime_.last_ticket;
}

ScriptProcess* Scheduler::holder_of(uint64_t ticket) const {
    const Channel* channel = channels.find(ChannelKey::ticket(ticket));
    return channel != nullptr ? channel->waiters.next->process : nullptr;
}

void Scheduler::unlock(ScriptProcess& process) noexcept {
    if (process.state == State::sleeping) remove_sleeper(process.sleeper_position);
    if (process.state == State::locked) {
        const ChannelKey& key = process.channel->key;
        if (key.kind == ChannelKey::Kind::tick && key.detail != ChannelKey::never) {
            --tick_sleepers_;
            // Any one will do: this only keeps them from outnumbering the sleepers.
            auto& addresses = static_cast<TickChannel*>(process.channel)->addresses;
            if (!addresses.empty()) addresses.pop_back();
        } else if (key.kind == ChannelKey::Kind::inbox) {
            leave_line(process);
        } else if (key.kind == ChannelKey::Kind::process) {
            skips.disturb(*key.awaited());
        }
    }
    const bool had_turn = process.state == State::ready && process.wake == Wake::take;
    process.state = State::ready;
    process.queue.unlink();
    if (had_turn) [[unlikely]] {
        process.wake = Wake::value;
        wake_taker(*process.value.as<ScriptProcess>());
    }
}

ScriptProcess& Scheduler::listen(ObjectSlot* object, vm::String* event, Value function, vm::Object* owner) {
    vm::check_call(function, vm::arity_of(function).most > 0 ? 1 : 0);
    return make_listener(object, event, function, owner);
}

ScriptProcess& Scheduler::make_listener(ObjectSlot* object, vm::String* event, Value value, vm::Object* owner) {
    if (object != nullptr && object->is_gone()) refuse_gone("listen to");
    Channel& channel = channels.open(ChannelKey::event(object, runtime_.strings.intern(event)));
    runtime_.meter.charge(steps_for_a_process);
    ScriptProcess& listener = make_blank();
    listener.owner = owner != nullptr && !owner->is_gone() ? owner : nullptr;
    listener.number = ++last_number;
    enlist(listener);
    join(listener, channel);
    listener.state = State::listening;
    listener.value = value;
    if (runtime_.tracer != nullptr) [[unlikely]]
        runtime_.tracer->began(listener);
    return listener;
}

void Scheduler::queue_handler(ScriptProcess& listener, Value payload) {
    if (listener.is_doomed || listener.is_paused) return;
    if (listener.is_inbox) return keep_payload(listener, payload);
    // The handler is new, so it is not scanned in this cycle, and what it takes from the listener must be.
    runtime_.heap.scan(listener);
    const size_t count = vm::arity_of(listener.value).most > 0 ? 1 : 0;
    ScriptProcess& handler = make_call(listener.value, {&payload, count}, listener.owner);
    handler.is_unstarted_handler = true;
    handler.starter = 0;
    ready.push_back(handler.queue);
}

[[gnu::noinline, gnu::flatten]] void Scheduler::raise_to_all(Channel& channel, Value payload) {
    uint64_t count = 0;
    channel.waiters.for_each([&](Link& link) {
        ++count;
        if (link.process->state == State::listening) {
            queue_handler(*link.process, payload);
        } else {
            make_ready(*link.process, Wake::value, payload);
        }
    });
    runtime_.meter.charge_items(count);
}

void Scheduler::wake_all(Channel& channel, Value payload) noexcept {
    channel.waiters.for_each([&](Link& link) { make_ready(*link.process, Wake::value, payload); });
}

void Scheduler::release_dependants(ObjectSlot& object, Link& listeners) noexcept {
    object.owned.for_each([this](Link& link) {
        link.process->is_doomed = true;
        ready.push_back(link);
    });
    Link locked;
    size_t count = 0;
    while (Channel* channel = object.channels) {
        channel->waiters.for_each([&](Link& link) {
            ScriptProcess& process = *link.process;
            const bool is_listener = process.state == State::listening;
            (is_listener ? listeners : locked).push_back(link);
            count += is_listener ? 0 : 1;
            process.state = State::ready;
        });
        channels.close(*channel);
    }
    sort_by_rank(locked, count);
    locked.for_each([this](Link& link) { wake(*link.process, Wake::gone, Value::nil()); });
}

void Scheduler::destroy(std::span<ObjectSlot* const> dying) noexcept {
    Link listeners;
    for (ObjectSlot* object : dying) {
        if (runtime_.tracer != nullptr) [[unlikely]]
            runtime_.tracer->destroying(*object);
        objects.remove(*object);
        release_dependants(*object, listeners);
    }
    while (!listeners.is_alone()) {
        ScriptProcess& listener = *listeners.next->process;
        if (runtime_.tracer != nullptr) [[unlikely]]
            runtime_.tracer->ending(listener, State::cancelled);
        retire(listener, State::cancelled, Value::nil());
        runtime_.host.ended(listener);
    }
}

void Scheduler::tick(double seconds) noexcept {
    if (runtime_.tracer != nullptr) [[unlikely]]
        runtime_.tracer->ticking();
    clock.advance(seconds);
    // Its sleepers still point at the channel, so it must not look empty while they may.
    TickChannel* due = channels.take_due(clock.ticks);
    Link placeholder;
    if (due != nullptr) {
        ready.splice_back(due->waiters);
        due->waiters.append(placeholder);
        unfetched_ = due->addresses;
        for (size_t count = 0; count < fetch_lead; ++count) fetch_sleeper();
    }
    while (!sleepers_.empty() && sleepers_.front().deadline <= clock.seconds + Clock::tolerance) {
        wake(*sleepers_.front().process, Wake::value, Value::nil());
    }
    if (runtime_.tracer != nullptr) [[unlikely]]
        runtime_.tracer->ticked();
    run_ready();
    unfetched_ = {};
    placeholder.unlink();
    if (due != nullptr) channels.close(*due);
}

bool Scheduler::can_wake() {
    return !ready.is_alone() || !repairs.empty() || tick_sleepers_ > 0 ||
           (!sleepers_.empty() && std::isfinite(sleepers_.front().deadline)) || skips.has_work();
}

void Scheduler::add_sleeper(ScriptProcess& process, double deadline, uint64_t rank) {
    sleepers_.emplace_back();
    process.state = State::sleeping;
    place_sleeper(sleepers_.size() - 1, {deadline, rank, &process});
}

void Scheduler::remove_sleeper(size_t position) noexcept {
    const Sleeper last = sleepers_.back();
    sleepers_.pop_back();
    if (position < sleepers_.size()) place_sleeper(position, last);
}

// Moves the hole at `position` up or down to where the sleeper belongs. Each process knows its position, which the
// standard heap functions cannot keep, so that a cancelled sleep leaves nothing behind.
void Scheduler::place_sleeper(size_t position, Sleeper sleeper) noexcept {
    const auto fill_from = [&](size_t source) {
        sleepers_[position] = sleepers_[source];
        sleepers_[position].process->sleeper_position = position;
        position = source;
    };
    while (position > 0 && sleeper.is_before(sleepers_[(position - 1) / 2])) fill_from((position - 1) / 2);
    for (size_t child = 2 * position + 1; child < sleepers_.size(); child = 2 * position + 1) {
        if (child + 1 < sleepers_.size() && sleepers_[child + 1].is_before(sleepers_[child])) ++child;
        if (!sleepers_[child].is_before(sleeper)) break;
        fill_from(child);
    }
    sleepers_[position] = sleeper;
    sleeper.process->sleeper_position = position;
}

}  // namespace bide::runtime
