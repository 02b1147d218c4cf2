#include <cmath>

#include "base/extensions.hpp"
#include "base/utf8.hpp"
#include "runtime/built_ins/built_ins.hpp"
#include "runtime/scheduling/stack_traces.hpp"

namespace bide::runtime {

using vm::ErrorKind;
using vm::Value;

namespace {

ScriptProcess& process_at(Invocation call, uint32_t index) { return call.cell<ScriptProcess>(index, "a Process"); }

ScriptProcess& directed_at(Invocation call) { return call.cell<ScriptProcess>(0, "a Process or a Group"); }

GroupState& group_at(Invocation call) {
    return call.runtime.scheduler().groups.named(call.cell<vm::Group>(0, "a Group").name);
}

vm::Object* owner_at(Invocation call, uint32_t index) {
    if (call[index].is_nil()) return nullptr;
    auto& owner = call.cell<vm::Object>(index, "an Object or nil");
    if (owner.is_gone()) fail(ErrorKind::gone, "{}: the owner is gone", call.native.name->view());
    if (owner.is_stowed()) fail(ErrorKind::stowed, "{}: the owner is stowed", call.native.name->view());
    return &owner;
}

// The leading arguments `object, "Event"` or `"Event"`.
struct Event {
    ObjectSlot* object;
    vm::String* name;
    uint32_t rest;
};

[[noreturn]] BIDE_NOINLINE void refuse_count(const vm::Native& native, bool is_global, uint32_t fewest, uint32_t most,
                                             uint32_t count) {
    const std::string name =
        fmt::format("{} {}", native.name->view(), is_global ? "with a global event" : "with an Object");
    throw vm::ScriptError{ErrorKind::argument, vm::wrong_count_message(name, fewest, most, count)};
}

// `fewest` and `most` count what follows.
BIDE_ALWAYS_INLINE inline Event event_of(Invocation call, uint32_t fewest, uint32_t most) {
    const bool is_global = call[0].is<vm::String>();
    ObjectSlot* object = is_global ? nullptr : &call.cell<ObjectSlot>(0, "an Object or an event's name");
    const uint32_t rest = is_global ? 1 : 2;
    if (call.count < rest + fewest || call.count > rest + most) {
        refuse_count(call.native, is_global, rest + fewest, rest + most, call.count);
    }
    return {object, &call.string(rest - 1), rest};
}

BIDE_ALWAYS_INLINE inline Value spawn_with(Invocation call, uint32_t callee, vm::Object* owner) {
    Scheduler& scheduler = call.runtime.scheduler();
    scheduler.check_nesting();
    const Value function = call[callee];
    const std::span arguments = call.from(callee + 1);
    if (function.is<vm::Closure>() && function.as<vm::Closure>()->function->parameters == arguments.size()) [[likely]]
        return scheduler.spawn(*function.as<vm::Closure>(), arguments, owner);
    return scheduler.run_child(scheduler.make_call(function, arguments, owner));
}

Value spawn(Invocation call) { return spawn_with(call, 0, call.runtime.scheduler().running()->owner); }
Value spawn_for(Invocation call) { return spawn_with(call, 1, owner_at(call, 0)); }

Value start(Invocation call) {
    const std::string_view name = call.string(0).view();
    vm::Object* owner = owner_at(call, 1);
    Scheduler& scheduler = call.runtime.scheduler();
    scheduler.check_nesting();
    call.runtime.meter.charge_items(name.size());
    const Result<vm::Script*> script = call.runtime.scripts.try_get(name);
    if (script) return scheduler.run_child(scheduler.make_start(**script, owner, call[2]));
    // The loader's words, and the host's paths, may be in any encoding.
    const std::string_view message = script.error().message;
    fail(ErrorKind::script, "{}", message.substr(0, base::valid_prefix(message)));
}

template <bool IsRace>
Value branches(Invocation call) {
    return call.runtime.scheduler().run_branches(call.from(0), IsRace);
}

// What a loop over the same subject, or range, would give its variables.
vm::Vector<Value> rounds_of(Invocation call, bool is_pair) {
    Runtime& runtime = call.runtime;
    vm::Vector<Value> arguments{&runtime.memory};
    if (call.count == 3) {
        const double from = vm::range_bound(call[0]).as_number();
        const double bound = vm::range_bound(call[1]).as_number();
        if (!(from < bound)) return arguments;
        const double count = std::ceil(bound - from);
        if (count > vm::max_items) fail(ErrorKind::memory, "a block cannot have more than {} branches", vm::max_items);
        runtime.meter.charge(static_cast<uint64_t>(count));
        // The count also ends a cursor that is too large to grow by one.
        for (double cursor = from; cursor < bound && static_cast<double>(arguments.size()) <= count;
             ++cursor)  // NOLINT(cert-flp30-c,clang-analyzer-security.FloatLoopCounter)
            arguments.push_back(Value::number(cursor));
        return arguments;
    }
    std::array<Value, 5> state{call[0]};
    for (vm::begin_each(runtime, state.data()); vm::next_each(runtime, state.data(), is_pair);) {
        runtime.meter.charge(1);
        arguments.insert(arguments.end(), state.begin() + 3, state.end() - (is_pair ? 0 : 1));
    }
    return arguments;
}

template <bool IsRace>
Value branches_for(Invocation call) {
    auto& body = *call[call.count - 1].as<vm::Closure>();
    return call.runtime.scheduler().run_rounds(body, rounds_of(call, body.function->parameters == 2), IsRace);
}

Value import(Invocation call) { return call.runtime.scheduler().run_module(*call[0].as<vm::Script>()); }

Value lock(Invocation call) {
    const Event event = event_of(call, 0, 0);
    call.runtime.scheduler().locks.lock_on_event(*call.runtime.scheduler().running(), event.object, event.name);
    return call.runtime.scheduler().yield();
}

Value raise(Invocation call) {
    const Event event = event_of(call, 0, 1);
    call.runtime.scheduler().locks.raise(event.object, event.name, call[event.rest]);
    return Value::nil();
}

// It stands in for `raise` in a VM that is traced or debugged, so that others need not ask.
Value watched_raise(Invocation call) {
    const Event event = event_of(call, 0, 1);
    if (call.runtime.debugger != nullptr) call.runtime.debugger->raising(event.object, *event.name);
    if (call.runtime.observer == nullptr) return raise(call);
    call.runtime.observer->raise(event.object, event.name, call[event.rest]);
    return Value::nil();
}

Value on(Invocation call) {
    const Event event = event_of(call, 1, 1);
    Scheduler& scheduler = call.runtime.scheduler();
    ScriptProcess& listener =
        scheduler.listeners.listen(event.object, event.name, call.function(event.rest), scheduler.running()->owner);
    try {
        scheduler.runs.note_call(*scheduler.running(), listener, scheduler.groups.name_of(listener));
    } catch (const std::bad_alloc&) {
        // The call may be tried again, and must not then listen twice.
        tell(scheduler.services.observer, &Observer::ending, listener, ScriptProcess::State::cancelled);
        scheduler.drop(listener);
        throw;
    }
    return Value::of(&listener);
}

Value inbox(Invocation call) {
    const Event event = event_of(call, 0, 0);
    Scheduler& scheduler = call.runtime.scheduler();
    return Value::of(&scheduler.listeners.make_inbox(event.object, event.name, scheduler.running()->owner));
}

Value take(Invocation call) {
    const Value payload = call.runtime.scheduler().inboxes.take(call.cell<ScriptProcess>(0, "an inbox"));
    return payload == Value::suspended() ? call.runtime.scheduler().yield() : payload;
}

Value skip(Invocation call) {
    if (call[0].is<vm::Group>()) {
        call.runtime.scheduler().skips.begin(group_at(call));
    } else if (!call[0].is_nil()) {
        call.runtime.scheduler().skips.begin(directed_at(call));
    }
    return Value::nil();
}

Value skipping(Invocation call) {
    Scheduler& scheduler = call.runtime.scheduler();
    return Value::boolean(scheduler.skips.is_skipped(scheduler.running()->root()));
}

Value pause(Invocation call) {
    if (call[0].is<vm::Group>()) {
        call.runtime.scheduler().groups.pause(group_at(call));
    } else if (!call[0].is_nil()) {
        call.runtime.scheduler().pauses.pause(directed_at(call));
    }
    return Value::nil();
}

Value resume(Invocation call) {
    if (call[0].is<vm::Group>()) {
        call.runtime.scheduler().groups.resume(group_at(call));
    } else if (!call[0].is_nil()) {
        call.runtime.scheduler().pauses.resume(directed_at(call));
    }
    return Value::nil();
}

Value wait(Invocation call) {
    call.runtime.scheduler().locks.sleep_seconds(*call.runtime.scheduler().running(), call.number(0));
    return call.runtime.scheduler().yield();
}

Value wait_ticks(Invocation call) {
    call.runtime.scheduler().locks.sleep_ticks(*call.runtime.scheduler().running(), call.number(0));
    return call.runtime.scheduler().yield();
}

// The speed of a whole game rests on these three. Each leaves all but its usual case to a last call, and so needs no
// C++ frame.

BIDE_FLATTEN Value quick_lock(vm::Machine& machine, vm::Native& self, Value* arguments, uint32_t count) {
    Scheduler& scheduler = Runtime::of(machine).scheduler();
    const auto try_on = [&](ObjectSlot* object, Value name) {
        return name.is<vm::String>() &&
               scheduler.locks.try_lock_on_event(*scheduler.running(), object, name.as<vm::String>());
    };
    const bool is_done = count == 1
                             ? try_on(nullptr, arguments[0])
                             : arguments[0].is<ObjectSlot>() && try_on(arguments[0].as<ObjectSlot>(), arguments[1]);
    return is_done ? scheduler.yield() : flat_entry_of<lock>(machine, self, arguments, count);
}

// `Name` is the position of the event's name.
template <uint32_t Name>
BIDE_NOINLINE BIDE_FLATTEN Value quick_raise_of(vm::Machine& machine, vm::Native& self, Value* arguments,
                                                uint32_t count) {
    if ((count == Name + 1 || count == Name + 2) && arguments[Name].is<vm::String>() &&
        Runtime::of(machine).scheduler().locks.try_raise(
            Name == 1 ? arguments[0].as<ObjectSlot>() : nullptr, arguments[Name].as<vm::String>(),
            count == Name + 2 ? arguments[Name + 1] : Value::nil())) [[likely]]
        return Value::nil();
    return flat_entry_of<raise>(machine, self, arguments, count);
}

Value quick_raise(vm::Machine& machine, vm::Native& self, Value* arguments, uint32_t count) {
    if (arguments[0].is<ObjectSlot>()) return quick_raise_of<1>(machine, self, arguments, count);
    return quick_raise_of<0>(machine, self, arguments, count);
}

BIDE_FLATTEN Value quick_wait_ticks(vm::Machine& machine, vm::Native& self, Value* arguments, uint32_t count) {
    Scheduler& scheduler = Runtime::of(machine).scheduler();
    const bool is_done = scheduler.locks.try_sleep_ticks(*scheduler.running(), arguments[0].as_number());
    return is_done ? scheduler.yield() : flat_entry_of<wait_ticks>(machine, self, arguments, count);
}

Value wait_until(Invocation call) {
    vm::check_call(call.function(0), 0);
    return call.forward_to(call.runtime.scripts.helper_of(call.native));
}

Value every(Invocation call) {
    if (!std::isgreater(call.number(0), 0)) call.refuse("the period must be above zero");
    vm::check_call(call.function(1), 0);
    Scheduler& scheduler = call.runtime.scheduler();
    scheduler.check_nesting();
    const ScriptLine place = script_line_of(call.runtime, *scheduler.running());
    const Value arguments[] = {call[1], place.script != nullptr ? Value::of(place.script) : Value::nil(),
                               Value::number(place.line), call[0]};
    vm::Closure& helper = call.runtime.scripts.helper_of(call.native);
    helper.store->arguments = Value::number(0);
    return scheduler.spawn(helper, arguments, scheduler.running()->owner);
}

Value tick_length(Invocation call) {
    return Value::number(call.runtime.scheduler().groups.tick_length_of(*call.runtime.scheduler().running()));
}

Value await(Invocation call) {
    const ScriptProcess& target = process_at(call, 0);
    if (target.has_ended()) return target.state == ScriptProcess::State::finished ? target.value : Value::nil();
    Scheduler& scheduler = call.runtime.scheduler();
    if (&target == &scheduler.running()->root()) fail(ErrorKind::lock, "a process cannot await itself");
    if (target.is_observed) scheduler.skips.stir(target);
    scheduler.locks.lock(*scheduler.running(), ChannelKey::end_of(target));
    return call.runtime.scheduler().yield();
}

Value cancel(Invocation call) {
    if (call[0].is<vm::Group>()) return call.runtime.scheduler().cancel_from_script(*call[0].as<vm::Group>());
    return call[0].is_nil() ? Value::nil() : call.runtime.scheduler().cancel_from_script(directed_at(call));
}

Value alive(Invocation call) {
    if (call[0].is_nil() || call[0].is<vm::Object>()) return Value::boolean(vm::is_true(call[0]));
    return Value::boolean(!call.cell<ScriptProcess>(0, "a Process, an Object or nil").has_ended());
}

Value data_of(Invocation call) {
    const auto& object = call.cell<ObjectSlot>(0, "an Object");
    if (object.is_gone()) fail(ErrorKind::gone, "data: the Object is gone");
    if (object.is_stowed()) fail(ErrorKind::stowed, "data: the Object is stowed");
    auto& all = call.runtime.scheduler().objects.data;
    auto found = all.find(&object);
    if (found == all.end()) {
        change_belongings(call.runtime.heap, &object);
        found = all.emplace(&object, call.runtime.maps.make()).first;
    }
    return Value::of(found->second);
}

Value current(Invocation call) {
    const Value process = Value::of(&call.runtime.scheduler().running()->root());
    call.runtime.scheduler().last_call.reveal(process);
    return process;
}

GroupClock::Reading reading(Invocation call) {
    return call.runtime.scheduler().groups.reading_of(*call.runtime.scheduler().running());
}
Value ticks(Invocation call) { return Value::number(static_cast<double>(reading(call).ticks)); }
Value time(Invocation call) { return Value::number(reading(call).seconds); }

Value group_named(Invocation call) {
    call.runtime.meter.charge_items(call.string(0).size);
    vm::Group* group = call.runtime.group_named(call.runtime.strings.intern(&call.string(0)));
    call.runtime.scheduler().groups.named(group->name);
    return Value::of(group);
}

Value enter(Invocation call) {
    Scheduler& scheduler = call.runtime.scheduler();
    ScriptProcess& process = scheduler.running()->root();
    const double before = scheduler.groups.reading_of(process).seconds;
    scheduler.groups.enter(process, group_at(call));
    // An `every` keeps its beat across the jump of its clock.
    if (vm::Store& home = *process.home(); home.script->name() == "<every>" && home.arguments.is_number()) {
        const double jump = scheduler.groups.reading_of(process).seconds - before;
        call.runtime.heap.write(home, home.arguments, Value::foreign_number(home.arguments.as_number() + jump));
    }
    tell(scheduler.services.observer, &Observer::entered, process);
    return Value::nil();
}

Value time_scale(Invocation call) {
    GroupState& group = group_at(call);
    call.runtime.scheduler().groups.set_scale(group, call.number(1));
    return Value::nil();
}

vm::Native::EntryPoint raise_entry_for(const Runtime& runtime) {
    return runtime.observer != nullptr || runtime.debugger != nullptr ? entry_of<watched_raise> : quick_raise;
}

}  // namespace

void review_raise(Runtime& runtime) noexcept {
    for (const auto& [name, value] : runtime.built_ins) {
        if (name->view() != "raise") continue;
        // A sandbox's guard keeps the entry in `data`.
        auto& native = *value.as<vm::Native>();
        if (native.data != nullptr) {
            native.data = reinterpret_cast<void*>(raise_entry_for(runtime));
        } else {
            native.entry = raise_entry_for(runtime);
        }
    }
}

void define_process_built_ins(Runtime& runtime) {
    constexpr uint16_t any = vm::Native::any_number;
    const vm::Native::EntryPoint raise_entry = raise_entry_for(runtime);
    define_built_ins(runtime, {BIDE_PROCESS_BUILT_INS(BIDE_BUILT_IN)});
    const vm::Native* hidden = make_built_in(runtime, {"tick_length", entry_of<tick_length>, {0, 0}});
    runtime.hidden_built_ins.emplace(hidden->name, Value::of(hidden));
    runtime.intrinsics = {
        .spawn = make_built_in(runtime, {"spawn", entry_of<spawn>, {1, any}}),
        .together = make_built_in(runtime, {"together", entry_of<branches<false>>, {2, any}}),
        .race = make_built_in(runtime, {"race", entry_of<branches<true>>, {2, any}}),
        .together_for = make_built_in(runtime, {"together for", entry_of<branches_for<false>>, {2, 3}}),
        .race_for = make_built_in(runtime, {"race for", entry_of<branches_for<true>>, {2, 3}}),
        .membership = make_membership_test(runtime),
        .import = make_built_in(runtime, {"import", entry_of<import>, {1, 1}}),
    };
}

}  // namespace bide::runtime
