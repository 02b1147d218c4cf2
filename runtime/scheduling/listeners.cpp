#include "runtime/scheduling/listeners.hpp"

#include "base/extensions.hpp"
#include "runtime/scheduling/scheduler.hpp"
#include "vm/operations.hpp"

namespace bide::runtime {

using vm::Value;
using State = ScriptProcess::State;

void Listeners::check_handler(Value function) { vm::check_call(function, vm::arity_of(function).most > 0 ? 1 : 0); }

ScriptProcess& Listeners::listen(ObjectSlot* object, vm::String* event, Value function, vm::Object* owner) {
    check_handler(function);
    return make_listener(object, event, function, owner);
}

ScriptProcess& Listeners::make_inbox(ObjectSlot* object, vm::String* event, vm::Object* owner) {
    ScriptProcess& inbox = make_listener(object, event, Value::of(vm::make_list(machine_.heap, 0)), owner);
    inbox.is_inbox = true;
    return inbox;
}

ScriptProcess& Listeners::make_listener(ObjectSlot* object, vm::String* event, Value value, vm::Object* owner) {
    ScriptProcess& listener = make_unobserved(object, event, value, owner);
    tell(scheduler_.services.observer, &Observer::began, listener);
    return listener;
}

ScriptProcess& Listeners::make_unobserved(ObjectSlot* object, vm::String* event, Value value, vm::Object* owner) {
    if (object != nullptr && object->is_gone()) Locks::refuse_gone("listen to");
    Channel& channel = scheduler_.locks.channels.open(ChannelKey::event(object, machine_.strings.intern(event)));
    machine_.meter.charge(Budgets::steps_for_a_process);
    ScriptProcess& listener = scheduler_.processes.make_blank();
    listener.value = value;
    scheduler_.join_group_and_mod(listener, false, scheduler_.mods.sandbox_for(listener));
    scheduler_.processes.admit(listener, owner);
    scheduler_.locks.join(listener, channel);
    listener.state = State::listening;
    channel.last_locked = nullptr;
    listener.value = value;
    listener.set_turn({scheduler_.locks.last_rank, 0});
    return listener;
}

void Listeners::retune(ScriptProcess& listener, ObjectSlot* object, vm::String* event) {
    if (listener.channel->key.object == object && listener.channel->key.name() == event) return;
    Channel& channel = scheduler_.locks.channels.open(ChannelKey::event(object, event));
    machine_.heap.scan(listener);
    scheduler_.locks.add_listener(listener, channel);
}

// In line, it would slow the loop that wakes many locks at once.
BIDE_NOINLINE void Listeners::hear(ScriptProcess& listener, Value payload) {
    if (listener.is_doomed || listener.is_paused) return;
    if (listener.is_inbox) return scheduler_.inboxes.keep_payload(listener, payload);
    // The handler is new, so it is not scanned in this cycle, and what it takes from the listener must be.
    machine_.heap.scan(listener);
    const size_t count = vm::arity_of(listener.value).most > 0 ? 1 : 0;
    const Groups::Choice choice{scheduler_.groups, scheduler_.groups.of(listener)};
    const Mods::Sponsor sponsor{scheduler_.mods, scheduler_.mods.sandbox_of(listener)};
    ScriptProcess& handler = scheduler_.make_call(listener.value, {&payload, count}, listener.owner);
    handler.is_unstarted_handler = true;
    handler.starter = 0;
    scheduler_.locks.ready.push_back(handler.queue);
}

}  // namespace bide::runtime
