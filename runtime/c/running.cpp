// Time, events, tickets, languages, mods and the collector.
#include "runtime/c/inputs.hpp"

using namespace bide;
using namespace bide::c;

bide_status bide_tick(bide_vm* vm, double seconds) {
    return enter(vm, __func__, [&] {
        vm->handles.release_waiting();
        must(vm->game->tick(seconds));
    });
}

bide_status bide_run_ready(bide_vm* vm) {
    return enter(vm, __func__, [&] {
        vm->handles.release_waiting();
        must(vm->game->run_ready());
    });
}

bide_status bide_idle(bide_vm* vm, int32_t* is_idle) {
    return produce(vm, __func__, is_idle, [&] { return vm->game->idle(); });
}

bide_status bide_clock(bide_vm* vm, bide_value group, uint64_t* ticks, double* seconds) {
    put(seconds, 0);
    return produce(vm, __func__, ticks, [&] {
        const Group own = group != BIDE_NIL ? value_as<Group>(vm, group) : Group();
        put(seconds, group != BIDE_NIL ? own.time() : vm->game->time());
        return group != BIDE_NIL ? own.ticks() : vm->game->ticks();
    });
}

bide_status bide_raise(bide_vm* vm, const char* event, bide_value payload) {
    return enter(vm, __func__,
                 [&] { must(vm->game->raise(required(event, "the event"), vm->handles.value(payload))); });
}

bide_status bide_raise_on(bide_vm* vm, bide_handle type, uint64_t pointer, const char* event, bide_value payload) {
    return enter(vm, __func__, [&] {
        const NamedObject object(vm, type, pointer);
        must(vm->game->raise(object.ref(), required(event, "the event"), vm->handles.value(payload)));
    });
}

bide_status bide_is_awaited(bide_vm* vm, bide_handle type, uint64_t pointer, const char* event, int32_t* is_awaited) {
    return produce(vm, __func__, is_awaited, [&] {
        const NamedObject named(vm, type, pointer);
        const vm::String* name = vm->core->intern(required(event, "the event"));
        runtime::ObjectSlot* object = vm->core->find_object(named.ref());
        if (object == nullptr) return 0;
        const auto* channel = vm->core->scheduler().locks.channels.find(runtime::ChannelKey::event(object, name));
        return channel != nullptr && !channel->waiters.is_alone() ? 1 : 0;
    });
}

bide_status bide_ticket_complete(bide_vm* vm, bide_handle ticket, bide_value result) {
    return enter(vm, __func__,
                 [&] { must(vm->game->complete(vm->handles.ticket(ticket), vm->handles.value(result))); });
}

bide_status bide_ticket_fail(bide_vm* vm, bide_handle ticket, const char* message, size_t size) {
    return enter(vm, __func__, [&] { must(vm->game->fail(vm->handles.ticket(ticket), text_from(message, size))); });
}

bide_status bide_ticket_pending(bide_vm* vm, bide_handle ticket, int32_t* is_pending) {
    return produce(vm, __func__, is_pending, [&] { return vm->handles.ticket(ticket).pending(); });
}

bide_status bide_ticket_number(bide_vm* vm, bide_handle ticket, uint64_t* number) {
    return produce(vm, __func__, number, [&] { return must(vm->handles.ticket(ticket).number()); });
}

bide_status bide_find_ticket(bide_vm* vm, uint64_t number, bide_handle* ticket) {
    return produce_value(vm, __func__, ticket, [&] { return must(vm->game->find_ticket(number)); });
}

bide_status bide_set_language(bide_vm* vm, const char* language) {
    return enter(vm, __func__, [&] { must(vm->game->set_language(required(language, "the language"))); });
}

bide_status bide_sandbox(bide_vm* vm, const char* prefix, const bide_sandbox_options* options) {
    return enter(vm, __func__, [&] {
        const bide_sandbox_options given = checked_part(options, BIDE_SHARES_GLOBALS);
        const auto quota = [](std::uint64_t limit) { return limit != BIDE_UNLIMITED ? limit : 0; };
        SandboxOptions sandbox;
        sandbox.natives = names_from(given.natives);
        sandbox.classes = names_from(given.classes);
        sandbox.scripts = names_from(given.scripts);
        sandbox.events = names_from(given.events);
        sandbox.shares_globals = (given.flags & BIDE_SHARES_GLOBALS) != 0;
        sandbox.steps = static_cast<std::uint64_t>(limit_from<std::int64_t>(given.steps));
        sandbox.processes = limit_from<std::uint32_t>(quota(given.processes));
        sandbox.memory = limit_from<std::size_t>(quota(given.memory));
        must(vm->game->sandbox(required(prefix, "the prefix"), sandbox));
    });
}

bide_status bide_remove_mod(bide_vm* vm, const char* prefix) {
    return enter(vm, __func__, [&] { must(vm->game->remove_mod(required(prefix, "the prefix"))); });
}

bide_status bide_collect(bide_vm* vm) {
    return enter(vm, __func__, [&] {
        vm->handles.release_waiting();
        must(vm->game->collect());
    });
}

bide_status bide_collect_while(bide_vm* vm, bide_has_time has_time, void* user) {
    return enter(vm, __func__, [&] {
        if (has_time == nullptr) throw Misuse{"the function is null"};
        const auto ask = [&] { return has_time(vm, user) != 0; };
        must(vm->game->collect_while(std::cref(ask)));
    });
}

bide_status bide_memory_used(bide_vm* vm, size_t* bytes) {
    return produce(vm, __func__, bytes, [&] { return vm->game->memory_used(); });
}
