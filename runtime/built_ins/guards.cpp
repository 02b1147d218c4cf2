#include "runtime/built_ins/built_ins.hpp"
#include "runtime/scheduling/stack_traces.hpp"
#include "vm/text.hpp"

// What stands in front of the built-ins by which a mod could reach the game. Only a VM with a sandbox has it.
namespace bide::runtime {

using vm::ErrorKind;
using vm::Value;

namespace {

Mods& mods_of(Invocation call) { return call.runtime.scheduler().mods; }

Value call_unguarded(Invocation call) {
    const auto entry = reinterpret_cast<vm::Native::EntryPoint>(call.native.data);
    return entry(call.runtime, const_cast<vm::Native&>(call.native), call.arguments, call.count);
}

[[noreturn]] void forbid(Invocation call, uint16_t sandbox, std::string_view action) {
    fail(ErrorKind::script, "{}", call.runtime.sandboxes[sandbox].refusal(action));
}

Value guard_forbidden(Invocation call) {
    if (const uint16_t sandbox = mods_of(call).sandbox_of_caller())
        forbid(call, sandbox, fmt::format("use `{}`", call.native.name->view()));
    return call_unguarded(call);
}

Value guard_directing(Invocation call) {
    const uint16_t sandbox = mods_of(call).sandbox_of_caller();
    const ScriptProcess* target = call[0].is<ScriptProcess>() ? call[0].as<ScriptProcess>() : nullptr;
    const bool is_own = target != nullptr && (target->has_ended() || mods_of(call).sandbox_of(*target) == sandbox);
    if (sandbox != 0 && !call[0].is_nil() && !is_own)
        forbid(call, sandbox, fmt::format("use `{}` on anything but its own processes", call.native.name->view()));
    return call_unguarded(call);
}

// A process that there is no room for fails by itself, which spares a spawner that is not the mod's.
template <bool IsListener>
Value guard_making(Invocation call) {
    Mods& mods = mods_of(call);
    const uint16_t sandbox = mods.sandbox_of_maker();
    if (sandbox != 0 && !mods.has_room(sandbox, 1) &&
        (IsListener || mods.sandbox_of(call.runtime.scheduler().running()->root()) == sandbox)) {
        throw vm::ScriptError{ErrorKind::budget, mods.describe_crowding(sandbox)};
    }
    const Mods::Sponsor sponsor{mods, sandbox};
    return call_unguarded(call);
}

Value guard_start(Invocation call) {
    const uint16_t sandbox = mods_of(call).sandbox_of_caller();
    if (sandbox != 0 && !call.runtime.sandboxes[sandbox].allows_script(call.string(0).view()))
        forbid(call, sandbox, fmt::format("start {}", describe(call.runtime, call[0])));
    return guard_making<false>(call);
}

Value guard_data(Invocation call) {
    const uint16_t sandbox = mods_of(call).sandbox_of_caller();
    const vm::Class* type = call[0].is<vm::Object>() ? call[0].as<vm::Object>()->type : nullptr;
    if (sandbox != 0 && type != nullptr) {
        const Sandbox& rules = call.runtime.sandboxes[sandbox];
        if (!rules.options.shares_globals) forbid(call, sandbox, "use `data`; keep a Map by Object in a global");
        if (!rules.allows_class(*type))
            forbid(call, sandbox, fmt::format("use the `data` of a {}", type->name->view()));
    }
    return call_unguarded(call);
}

Value guard_raise(Invocation call) {
    const uint16_t sandbox = mods_of(call).sandbox_of_caller();
    const uint32_t position = call[0].is<vm::Object>() ? 1 : 0;
    // The built-in itself refuses what does not fit.
    if (sandbox == 0 || !call[position].is<vm::String>() || call.count > position + 2 ||
        call.runtime.sandboxes[sandbox].allows_event(call.string(position).view())) {
        return call_unguarded(call);
    }
    Scheduler& scheduler = call.runtime.scheduler();
    ObjectSlot* object = position == 1 ? call[0].as<ObjectSlot>() : nullptr;
    if (call.runtime.debugger != nullptr) call.runtime.debugger->raising(object, call.string(position));
    const vm::String* name = call.runtime.strings.find_interned(&call.string(position));
    const Channel* channel = name != nullptr ? scheduler.locks.channels.find(ChannelKey::event(object, name)) : nullptr;
    if (channel == nullptr) return Value::nil();
    channel->waiters.for_each([&](Link& link) {
        call.runtime.meter.charge(1);
        ScriptProcess& waiter = *link.process;
        if (scheduler.mods.sandbox_of(waiter.root()) != sandbox) return;
        if (waiter.state == ScriptProcess::State::listening)
            return scheduler.listeners.hear(waiter, call[position + 1]);
        tell(call.runtime.observer, &Observer::woken, waiter, "an event of its mod");
        scheduler.locks.make_ready(waiter, ScriptProcess::Wake::value, call[position + 1]);
    });
    return Value::nil();
}

void put_guard(vm::Native& native, vm::Native::EntryPoint guard) {
    if (native.entry != guard) native.data = reinterpret_cast<void*>(std::exchange(native.entry, guard));
}

}  // namespace

void apply_sandboxes(Runtime& runtime) {
    if (runtime.sandboxes.empty()) return;
    const auto guard = [&](std::initializer_list<std::string_view> names, vm::Native::EntryPoint entry) {
        for (const std::string_view name : names)
            put_guard(*runtime.built_ins.at(runtime.strings.intern(name)).as<vm::Native>(), entry);
    };
    runtime.scheduler().mods.update();
    put_guard(*runtime.intrinsics.spawn, entry_of<guard_making<false>>);
    guard({"spawn_for", "every"}, entry_of<guard_making<false>>);
    guard({"on", "inbox"}, entry_of<guard_making<true>>);
    guard({"start"}, entry_of<guard_start>);
    guard({"cancel", "pause", "resume", "take"}, entry_of<guard_directing>);
    // A skip would renew its quota of steps at each lock, and a group would take it out of the game's pauses.
    guard({"skip", "group", "enter", "time_scale"}, entry_of<guard_forbidden>);
    guard({"data"}, entry_of<guard_data>);
    guard({"raise"}, entry_of<guard_raise>);
}

void check_sandbox_allows(Runtime& runtime, const vm::Native& native, const vm::Value* arguments) {
    const uint16_t number = runtime.scheduler().mods.sandbox_of_caller();
    if (number == 0) return;
    const Sandbox& sandbox = runtime.sandboxes[number];
    if (native.owner == nullptr) {
        if (sandbox.allows_native(native.name->view())) return;
    } else {
        const vm::Class* type = arguments[0].is<vm::Object>() ? arguments[0].as<vm::Object>()->type : nullptr;
        if (sandbox.allows_member(type != nullptr ? *type : *native.owner, native)) return;
    }
    fail(ErrorKind::script, "{}", sandbox.refusal(fmt::format("use `{}`", full_name_of(native))));
}

}  // namespace bide::runtime
