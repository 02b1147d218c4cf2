#include "runtime/scheduling/inboxes.hpp"

#include <algorithm>

#include "base/extensions.hpp"
#include "runtime/scheduling/scheduler.hpp"

namespace bide::runtime {

using vm::Value;
using Wake = ScriptProcess::Wake;

namespace {

vm::List& payloads_of(const ScriptProcess& inbox) { return *inbox.value.as<vm::List>(); }

// How many at the front of its List have been taken. A listener has no frames, so their count is free for this.
auto& taken_from(auto& inbox) { return inbox.depth; }

void drop_taken_payloads(vm::Heap& heap, ScriptProcess& inbox) {
    vm::List& payloads = payloads_of(inbox);
    heap.change(payloads);
    const uint32_t count = count_payloads(inbox);
    if (count < payloads.size) std::copy_n(payloads.items + (payloads.size - count), count, payloads.items);
    payloads.size = count;
    taken_from(inbox) = 0;
}

}  // namespace

uint32_t count_taken(const ScriptProcess& inbox) { return taken_from(inbox); }

// A forged save could share the List with a script, so it may have shrunk.
uint32_t count_payloads(const ScriptProcess& inbox) {
    return payloads_of(inbox).size - std::min(taken_from(inbox), payloads_of(inbox).size);
}

void Inboxes::keep_payload(ScriptProcess& inbox, Value payload) {
    machine_.meter.charge(1);
    vm::push(machine_.heap, payloads_of(inbox), payload);
    wake_taker(inbox);
}

void Inboxes::wake_taker(ScriptProcess& inbox) noexcept {
    if (!inbox.is_inbox || count_payloads(inbox) == 0) return;
    const Channel* takers = scheduler_.locks.channels.find(ChannelKey::payload_of(inbox));
    if (takers != nullptr && !takers->waiters.is_alone()) give_turn(*takers->waiters.next->process, inbox);
}

void Inboxes::give_turn(ScriptProcess& taker, ScriptProcess& inbox) noexcept {
    tell(scheduler_.services.observer, &Observer::giving_turn, taker, inbox);
    BIDE_ASSERT(taker.state == ScriptProcess::State::locked && inbox.is_inbox,
                "a turn goes to a taker that is locked on an inbox");
    leave_line(taker);
    const uint64_t rank = scheduler_.locks.rank_of(taker);
    scheduler_.locks.make_ready(taker, Wake::take, Value::of(&inbox));
    taker.kept_rank = rank;
}

Value Inboxes::take(ScriptProcess& inbox, uint64_t earlier_rank) {
    if (!inbox.is_inbox)
        fail(vm::ErrorKind::type, "take: <Process {}> is not an inbox; make one with `inbox`", inbox.number);
    if (count_payloads(inbox) > 0) {
        machine_.heap.change(inbox);
        Value& oldest_payload = payloads_of(inbox).items[taken_from(inbox)++];
        const Value payload = oldest_payload;
        machine_.heap.write(payloads_of(inbox), oldest_payload, Value::nil());
        if (taken_from(inbox) >= count_payloads(inbox)) drop_taken_payloads(machine_.heap, inbox);
        return payload;
    }
    if (inbox.has_ended()) fail(vm::ErrorKind::gone, "take: the inbox is empty, and has ended, so nothing can arrive");
    scheduler_.locks.lock(*scheduler_.running(), ChannelKey::payload_of(inbox));
    if (earlier_rank != 0) return_to_line(*scheduler_.running(), earlier_rank);
    return Value::suspended();
}

// Another took the payload that it was woken for. It was woken from the front, so only others that have returned can
// come before it. A load forgets which those are, and passing them finds them again.
void Inboxes::return_to_line(ScriptProcess& taker, uint64_t rank) noexcept {
    Link& line = taker.channel->waiters;
    const uint64_t inbox = taker.channel->key.detail;
    const auto next = returned_takers_.lower_bound({inbox, rank});
    const auto remember = [&](ScriptProcess& returned) {
        try {
            returned_takers_.try_emplace(next, {inbox, scheduler_.locks.rank_of(returned)}, &returned);
        } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it is found by passing it.
        }
    };
    taker.queue.unlink();
    taker.value = Value::number(static_cast<double>(rank));
    const bool has_earlier = next != returned_takers_.begin() && std::prev(next)->first.first == inbox;
    Link* later = has_earlier ? std::prev(next)->second->queue.next : line.next;
    for (; later != &line && scheduler_.locks.rank_of(*later->process) < rank; later = later->next)
        remember(*later->process);
    later->append(taker.queue);
    remember(taker);
}

void Inboxes::leave_line(const ScriptProcess& taker) noexcept {
    if (!returned_takers_.empty()) returned_takers_.erase({taker.channel->key.detail, scheduler_.locks.rank_of(taker)});
}

BIDE_NOINLINE void Inboxes::close(ScriptProcess& inbox) noexcept {
    Channel* takers = scheduler_.locks.channels.find(ChannelKey::payload_of(inbox));
    if (takers == nullptr) return;
    takers->waiters.for_each([&](Link& link) { give_turn(*link.process, inbox); });
    scheduler_.locks.channels.close(*takers);
}

}  // namespace bide::runtime
