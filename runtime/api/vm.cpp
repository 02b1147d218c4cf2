// All of Vm but binding and saves.
#include "bide/vm.hpp"

#include <cmath>
#include <new>

#include "base/names.hpp"
#include "base/utf8.hpp"
#include "runtime/api/core.hpp"
#include "runtime/api/fiber_record.hpp"
#include "runtime/api/locked_arguments.hpp"
#include "runtime/api/overloads.hpp"
#include "runtime/api/printable.hpp"
#include "runtime/language/languages.hpp"
#include "runtime/observe/describe.hpp"
#include "vm/constants.hpp"
#include "vm/instances.hpp"
#include "vm/operations.hpp"
#include "vm/text.hpp"

namespace bide {

using detail::Access;
using detail::Core;
using detail::Misuse;
using runtime::ScriptProcess;

namespace {

/// Slots that the collector goes through between two questions to the host: some microseconds of work.
constexpr std::size_t collector_slice = 2000;

/// For calls that give nothing but success.
template <class Body>
Status perform(Core* core, Body body) noexcept {
    return Core::enter<Status>(core, [&](Core& entered) {
        body(entered);
        return Status();
    });
}

bool is_made(const Core* core) { return core != nullptr && core->is_made(); }

vm::Function& function_named(Core& core, const vm::Script& script, std::string_view name) {
    const auto found = script.top_level_functions.find(core.intern(name));
    if (found != script.top_level_functions.end()) return *found->second;
    compiler::NearestName nearest{name};
    for (const auto& [known, function] : script.top_level_functions) {
        if (!function->is_method()) nearest.offer(known->view());
    }
    const std::string hint = nearest.hint();
    vm::fail(vm::ErrorKind::argument, "{} has no top-level function {}{}{}", vm::quote(script.name()), vm::quote(name),
             hint.empty() ? "" : "; ", hint);
}

template <class Body>
Status direct(Core* core, const Process& process, Body body) noexcept {
    return perform(core, [&](Core& entered) {
        entered.require_no_replay("skip, pause or resume");
        const vm::Value value = entered.unwrap(process);
        if (value.is<ScriptProcess>()) body(entered.scheduler(), *value.as<ScriptProcess>());
    });
}

runtime::ObjectSlot& living_owner(Core& core, ObjectRef owner) {
    core.require_no_replay("skip, pause or resume");
    runtime::ObjectSlot& slot = core.make_object(owner);
    if (slot.is_gone()) vm::fail(vm::ErrorKind::gone, "an Object that is gone owns nothing to pause or resume");
    if (slot.is_stowed()) vm::fail(vm::ErrorKind::stowed, "what a stowed Object owns cannot be paused or resumed");
    return slot;
}

ScriptProcess& holder_of(Core& core, const Ticket& ticket) {
    (void)core.unwrap(Access::anchor(ticket));
    if (!ticket.pending()) throw Misuse{"the ticket is not pending: it is empty or used, or its lock was cancelled"};
    return *core.scheduler().locks.holder_of(Access::id(ticket));
}

void raise_event(Core& core, runtime::ObjectSlot* object, vm::String* event, vm::Value payload) {
    if (vm::DebugHooks* debugger = core.runtime().debugger) [[unlikely]]
        debugger->raising(object, *event);
    if (runtime::Observer* observer = core.runtime().observer) [[unlikely]]
        return observer->raise(object, event, payload);
    core.scheduler().locks.raise(object, event, payload);
}

void answer_ticket(Core& core, ScriptProcess& holder, ScriptProcess::Wake how, vm::Value value) {
    tell(core.runtime().observer, &runtime::Observer::answering, holder, how != ScriptProcess::Wake::value);
    core.scheduler().locks.wake(holder, how, value);
}

void check_global_name(std::string_view name) {
    if (base::is_valid_utf8(name) && base::is_name(runtime::written_name_of_global(name))) return;
    throw Misuse{
        fmt::format("\"{}\" is not the name of a global{}", name, name.starts_with('$') ? "; leave out the $" : "")};
}

PendingLock describe_lock(Core& core, ScriptProcess& strand) {
    const runtime::NativeCall call = runtime::native_call_of(strand);
    PendingLock lock{core.wrap<Process>(vm::Value::of(&strand.root())), runtime::full_name_of(*call.native)};
    for (const vm::Value argument : call.arguments) lock.arguments.push_back(core.wrap(argument));
    if (call.native->origin == vm::Native::Origin::host)
        add_default_arguments(core, detail::locked_overload(strand), lock.arguments);
    if (strand.state == ScriptProcess::State::locked && strand.channel->key.kind == runtime::ChannelKey::Kind::ticket) {
        lock.ticket = core.make_ticket(strand.channel->key.detail);
    }
    return lock;
}

/// A lock that a fiber native made through a built-in.
PendingLock describe_fiber_lock(Core& core, ScriptProcess& strand) {
    const vm::Value record = vm::Frame{strand.pc, strand.base}.environment().store->arguments;
    const vm::Native& native = *runtime::fiber_native_of(core.runtime(), strand);
    PendingLock lock{core.wrap<Process>(vm::Value::of(&strand.root())), runtime::full_name_of(native)};
    for (const vm::Value argument : detail::FiberRecord{core.runtime(), record}.copy_arguments().span()) {
        lock.arguments.push_back(core.wrap(argument));
    }
    if (native.origin == vm::Native::Origin::host)
        add_default_arguments(core, detail::bound_of(native), lock.arguments);
    return lock;
}

}  // namespace

Vm::Vm(Options options) noexcept : core_(new(std::nothrow) Core(*this, std::move(options))) {}

// A native's captures may use the VM as they are destroyed, and must then find it gone.
Vm::~Vm() { delete std::exchange(core_, nullptr); }

Status Vm::status() const {
    return Core::enter<Status>(core_, [](const Core& core) { return core.status(); });
}

Status Vm::compile(std::string_view script) {
    return perform(core_, [&](Core& core) {
        core.require_no_loader("compile");
        core.runtime().scripts.get(script);
    });
}

Result<Process> Vm::start(std::string_view script, const Input& owner, const Input& args) {
    return Core::enter<Result<Process>>(core_, [&](Core& core) {
        core.require_no_loader("start");
        const Value owner_handle = core.convert(owner);
        const Value args_handle = core.convert(args);
        vm::Script& compiled = core.runtime().scripts.get(script);
        vm::Object* self = Core::owner_from(core.unwrap(owner_handle));
        return core.run_new(
            [&]() -> ScriptProcess& { return core.scheduler().make_start(compiled, self, core.unwrap(args_handle)); });
    });
}

Result<Value> Vm::find_function(std::string_view script, std::string_view name) {
    return Core::enter<Result<Value>>(core_, [&](Core& core) -> Result<Value> {
        core.require_no_loader("find_function");
        vm::Script& module = core.runtime().scripts.get(script);
        vm::Function& function = function_named(core, module, name);
        if (!module.lineage->module_has_run) {
            const Process top_level =
                core.run_new([&]() -> ScriptProcess& { return core.scheduler().make_import(module); });
            if (top_level.state() != ProcessState::finished) {
                return Error{"script", fmt::format("the top level of {} failed as it was imported", vm::quote(script))};
            }
        }
        vm::Store& store = *core.runtime().module_store(module);
        return core.wrap(vm::Value::of(vm::top_level_function(core.runtime(), function, store)));
    });
}

Result<Value> Vm::find_function(const Process& started, std::string_view name) {
    return Core::enter<Result<Value>>(core_, [&](Core& core) {
        const vm::Value value = core.unwrap(started);
        if (!value.is<ScriptProcess>()) detail::wrong_type("a Process", value);
        const ScriptProcess& process = *value.as<ScriptProcess>();
        vm::Store* store = process.home();
        if (store == nullptr || store->script->is_internal) {
            vm::fail(vm::ErrorKind::argument, "process {} has no top-level function {}{}", process.number,
                     vm::quote(name), process.has_ended() ? "; of those that have ended, only a start keeps any" : "");
        }
        vm::Function& function = function_named(core, *store->script, name);
        return core.wrap(vm::Value::of(vm::top_level_function(core.runtime(), function, *store)));
    });
}

Result<Value> Vm::instance(std::string_view script, std::string_view name) {
    Result<Value> found = find_function(script, name);
    if (!found) return found;
    return Core::enter<Result<Value>>(core_, [&](Core& core) {
        const vm::Closure& constructor = *core.unwrap(*found).as<vm::Closure>();
        vm::Structure* structure = constructor.function->structure;
        if (structure == nullptr || constructor.function->is_method())
            vm::fail(vm::ErrorKind::argument, "{} of {} is a function, and no struct", vm::quote(name),
                     vm::quote(script));
        return core.wrap(vm::Value::of(construct(core.runtime(), *structure, *constructor.store, {})));
    });
}

Status Vm::cancel(const Process& process) {
    return perform(core_, [&](Core& core) {
        core.require_no_loader("cancel");
        const vm::Value value = core.unwrap(process);
        if (value.is<ScriptProcess>()) core.scheduler().cancel_now(*value.as<ScriptProcess>());
    });
}

Status Vm::skip(const Process& process) {
    return direct(core_, process, [](auto& scheduler, ScriptProcess& target) { scheduler.skips.begin(target); });
}

Status Vm::end_skip(const Process& process) {
    return direct(core_, process, [](auto& scheduler, ScriptProcess& target) { scheduler.skips.end(target); });
}

Status Vm::pause(const Process& process) {
    return direct(core_, process, [](auto& scheduler, ScriptProcess& target) { scheduler.pauses.pause(target); });
}

Status Vm::resume(const Process& process) {
    return direct(core_, process, [](auto& scheduler, ScriptProcess& target) { scheduler.pauses.resume(target); });
}

Status Vm::pause_owned(ObjectRef owner) {
    return perform(core_, [&](Core& core) { core.scheduler().pauses.pause_owned(living_owner(core, owner)); });
}

Status Vm::resume_owned(ObjectRef owner) {
    return perform(core_, [&](Core& core) { core.scheduler().pauses.resume_owned(living_owner(core, owner)); });
}

Result<Process> Vm::find_process(std::uint64_t number) {
    return Core::enter<Result<Process>>(core_, [&](Core& core) -> Result<Process> {
        const ScriptProcess* process = core.scheduler().processes.oldest;
        while (process != nullptr && process->number < number) process = process->newer;
        if (process != nullptr && process->number == number) return core.wrap<Process>(vm::Value::of(process));
        return Error{"argument", fmt::format("no living process has the number {}", number)};
    });
}

Result<std::vector<Process>> Vm::processes() {
    return Core::enter<Result<std::vector<Process>>>(core_, [](Core& core) {
        std::vector<Process> all;
        for (const ScriptProcess* process = core.scheduler().processes.oldest; process != nullptr;
             process = process->newer) {
            all.push_back(core.wrap<Process>(vm::Value::of(process)));
        }
        return all;
    });
}

std::uint64_t detail::asserts_run(const Vm& vm) noexcept {
    Core* core = Access::core(vm);
    return is_made(core) ? core->runtime().asserts_run : 0;
}

Status Vm::tick(double seconds) {
    return perform(core_, [&](Core& core) {
        core.require_rest("tick");
        if (seconds < 0 || !std::isfinite(core.scheduler().locks.clock.seconds + seconds)) {
            throw Misuse{fmt::format("tick needs a finite number of seconds from 0 up, but got {}", seconds)};
        }
        // The host's own calls make garbage too, even in ticks in which no script runs.
        if (core.runtime().meter.interrupted) core.runtime().checkpoint();
        core.scheduler().tick(seconds);
        core.report_translations();
    });
}

Status Vm::run_ready() {
    return perform(core_, [](Core& core) {
        core.require_rest("run_ready");
        core.scheduler().run_ready();
        core.report_translations();
    });
}

bool Vm::idle() const noexcept { return !is_made(core_) || !core_->scheduler().can_wake(); }

std::uint64_t Vm::ticks() const noexcept { return is_made(core_) ? core_->scheduler().locks.clock.ticks : 0; }

double Vm::time() const noexcept { return is_made(core_) ? core_->scheduler().locks.clock.seconds : 0; }

Status Vm::raise(ObjectRef object, std::string_view event, const Input& payload) {
    return perform(core_, [&](Core& core) {
        core.require_no_replay("call Vm::raise");
        const Value converted = core.convert(payload);
        const vm::Value value = core.unwrap(converted);
        vm::String* name = core.intern(event);
        if (runtime::ObjectSlot* slot = core.find_object(object)) raise_event(core, slot, name, value);
    });
}

Status Vm::raise(std::string_view event, const Input& payload) {
    return perform(core_, [&](Core& core) {
        core.require_no_replay("call Vm::raise");
        const Value converted = core.convert(payload);
        raise_event(core, nullptr, core.intern(event), core.unwrap(converted));
    });
}

Status Vm::complete(const Ticket& ticket, const Input& result) {
    return perform(core_, [&](Core& core) {
        core.require_no_replay("call Vm::complete");
        const Value converted = core.convert(result);
        answer_ticket(core, holder_of(core, ticket), ScriptProcess::Wake::value, core.unwrap(converted));
    });
}

Status Vm::fail(const Ticket& ticket, std::string_view message) {
    return perform(core_, [&](Core& core) {
        core.require_no_replay("call Vm::fail");
        // A system's error text is often in another encoding, and that must not leave the script locked.
        vm::String* text =
            core.make_string(base::is_valid_utf8(message) ? std::string(message) : detail::printable(message));
        answer_ticket(core, holder_of(core, ticket), ScriptProcess::Wake::native_error, vm::Value::of(text));
    });
}

Result<std::vector<PendingLock>> Vm::pending_locks() {
    return Core::enter<Result<std::vector<PendingLock>>>(core_, [](Core& core) {
        std::vector<PendingLock> locks;
        for (ScriptProcess* process = core.scheduler().processes.oldest; process != nullptr; process = process->newer) {
            runtime::for_each_strand(*process, [&](ScriptProcess& strand) {
                const bool is_closed = core.scheduler().locks.is_closed(strand);
                if (strand.in_host_native && is_closed) {
                    locks.push_back(describe_lock(core, strand));
                } else if (is_closed && runtime::fiber_native_of(core.runtime(), strand) != nullptr) {
                    locks.push_back(describe_fiber_lock(core, strand));
                } else {
                    return;
                }
                locks.back().paused = runtime::is_paused(core.scheduler(), *process);
            });
        }
        return locks;
    });
}

Result<Object> Vm::object(ObjectRef object) {
    return Core::enter<Result<Object>>(
        core_, [&](Core& core) { return core.wrap<Object>(vm::Value::of(&core.make_object(object))); });
}

Result<std::uint64_t> Vm::pointer(ObjectRef object) {
    return Core::enter<Result<std::uint64_t>>(core_, [&](Core& core) { return core.pointer_of(object); });
}

Status Vm::destroy(ObjectRef object) {
    return perform(core_, [&](Core& core) { core.destroy(object); });
}

Status Vm::discard_world(const std::function<void()>& discard) {
    return perform(core_, [&](Core& core) { core.discard_world(discard); });
}

Result<Value> Vm::value(const Input& value) {
    return Core::enter<Result<Value>>(core_, [&](Core& core) {
        Value converted = core.convert(value);
        (void)core.unwrap(converted);
        return converted;
    });
}

Result<Value> Vm::list(std::initializer_list<Input> items) {
    return Core::enter<Result<Value>>(core_, [&](Core& core) -> Result<Value> {
        ++core.containers_made;
        Value list = core.wrap(vm::Value::of(vm::make_list(core.runtime().heap, items.size())));
        for (const Input& item : items) {
            if (const Status added = list.push(item); !added) return added.error();
        }
        return list;
    });
}

Result<Value> Vm::map(std::initializer_list<Entry> entries) {
    return Core::enter<Result<Value>>(core_, [&](Core& core) -> Result<Value> {
        ++core.containers_made;
        Value map = core.wrap(vm::Value::of(core.runtime().maps.make()));
        for (const Entry& entry : entries) {
            if (const Status added = map.set(entry.key, entry.value); !added) return added.error();
        }
        return map;
    });
}

Result<Value> Vm::global(std::string_view name) {
    return Core::enter<Result<Value>>(core_, [&](Core& core) {
        core.require_no_replay("call Vm::global");
        check_global_name(name);
        const vm::Value* value = core.runtime().find_global(name);
        return value != nullptr ? core.wrap(*value) : Value();
    });
}

Status Vm::set_global(std::string_view name, const Input& value) {
    return perform(core_, [&](Core& core) {
        core.require_no_replay("call Vm::set_global");
        check_global_name(name);
        const Value converted = core.convert(value);
        const std::uint32_t slot = core.runtime().global_slot(name);
        core.runtime().globals[slot] = core.unwrap(converted);
    });
}

Status Vm::set_language(std::string_view language) {
    return Core::enter<Status>(core_, [&](Core& core) {
        core.require_no_loader("set_language");
        runtime::Runtime& runtime = core.runtime();
        if (core.languages == nullptr)
            core.languages = std::make_unique<runtime::Languages>(runtime.scripts, runtime.options);
        core.languages->set(language);
        runtime.messages.translator = core.languages.get();
        core.report_translations();
        return Status();
    });
}

Status Vm::collect_while(const std::function<bool()>& has_time) {
    return perform(core_, [&](Core& core) {
        core.require_rest("collect_while");
        if (!has_time) throw Misuse{"collect_while needs a function"};
        while (has_time() && core.runtime().heap.step_ahead(collector_slice)) {
        }
    });
}

Status Vm::collect() {
    return perform(core_, [](Core& core) {
        core.require_rest("collect");
        core.runtime().heap.collect();
    });
}

std::size_t Vm::memory_used() const noexcept { return is_made(core_) ? core_->runtime().memory.used() : 0; }

}  // namespace bide
