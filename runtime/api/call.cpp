// Calling the host's natives and handlers. A failure waits in the Call, and is thrown once the host's frames are gone.
#include "bide/call.hpp"

#include <algorithm>

#include "base/extensions.hpp"
#include "base/utf8.hpp"
#include "runtime/api/core.hpp"
#include "runtime/api/locked_arguments.hpp"
#include "runtime/api/overloads.hpp"
#include "runtime/api/printable.hpp"
#include "runtime/api/property_copies.hpp"
#include "runtime/built_ins/built_ins.hpp"
#include "runtime/observe/describe.hpp"
#include "vm/operations.hpp"

namespace bide {

using detail::CallAccess;
using detail::Core;

namespace {

vm::ErrorKind kind_for_script(std::string_view kind) {
    for (auto each = vm::ErrorKind::type;; each = static_cast<vm::ErrorKind>(static_cast<int>(each) + 1)) {
        if (name_of(each) == kind) return each;
        if (each == vm::ErrorKind::memory) break;
    }
    return kind == "compile" ? vm::ErrorKind::script : vm::ErrorKind::native;
}

const std::uint64_t* bits_of(const vm::Value* values) { return reinterpret_cast<const std::uint64_t*>(values); }

/// Gives a variable another value until the end of the scope.
template <class T>
class Setting {
public:
    Setting(T& variable, T value) : variable_(variable), before_(std::exchange(variable, value)) {}
    Setting(const Setting&) = delete;
    Setting& operator=(const Setting&) = delete;
    ~Setting() { variable_ = before_; }

private:
    T& variable_;
    T before_;
};

}  // namespace

template <class Body>
bool Call::attempt(Body body) noexcept {
    if (failure_) return false;
    const auto status = Core::enter<Status>(core_, [&](Core& core) {
        body(core);
        return Status();
    });
    if (!status) failure_ = detail::guard<Error>([&] { return status.error(); });
    return status.ok();
}

template <class Body>
Outcome Call::attempt_lock(Body body) noexcept {
    attempt([&](Core& core) {
        if (!may_lock_) vm::fail(vm::ErrorKind::lock, "a handler, a property or a never_locks native cannot lock");
        if (locked_) vm::fail(vm::ErrorKind::lock, "a native can lock only once in a call");
        if (containers_read_.type() != Type::null) detail::copy_arguments_for_lock(core, containers_read_);
        body(core);
        locked_ = true;
        core.scheduler().running()->in_host_native = true;
        core.scheduler().running()->overload = 0;
    });
    return {};
}

namespace detail {

BIDE_ALWAYS_INLINE inline vm::Value Core::invoke(const BoundNative& bound, const Callable& callable, Call& call) {
    try {
        callable.invoke(callable.state.get(), call);
    } catch (...) {
        if (!call.failure_) call.failure_ = current_error();
    }
    if (call.failure_) [[unlikely]] {
        throw_failure(bound, call);
    }
    return call.locked_ ? vm::Value::suspended() : vm::Value::from_bits(Access::bits(call.result_));
}

vm::Value Core::invoke_with_defaults(const BoundNative& bound, const Callable& callable, Call& call) {
    // The frame keeps alive those that were given, so only their number matters here.
    std::vector<Value> roots(call.count_);
    if (!call.attempt([&](Core& core) { add_default_arguments(core, bound, roots); })) throw_failure(bound, call);
    std::vector<std::uint64_t> arguments(call.arguments_, call.arguments_ + call.count_);
    for (const Value& root : std::span{roots}.subspan(call.count_)) arguments.push_back(Access::bits(root));
    call.arguments_ = arguments.data();
    call.count_ = arguments.size();
    return invoke(bound, callable, call);
}

void Core::throw_failure(const BoundNative& bound, Call& call) {
    if (call.locked_) {
        runtime::Scheduler& scheduler = call.core_->scheduler();
        scheduler.locks.unlock(*scheduler.running());
        scheduler.running()->in_host_native = false;
    }
    std::string place = runtime::full_name_of(*bound.native);
    // A script does not count the Object of a method among its arguments.
    const std::size_t hidden = bound.role == BoundNative::Role::method ? 1 : 0;
    if (bound.role != BoundNative::Role::property && call.failed_argument_ > hidden) {
        place = fmt::format("argument {} of {}", call.failed_argument_ - hidden, place);
    }
    const std::string& message = call.failure_->message;
    fail(kind_for_script(call.failure_->kind), "{}: {}", place,
         base::is_valid_utf8(message) ? message : printable(message));
}

BIDE_ALWAYS_INLINE inline vm::Value Core::call_bound(const BoundNative& bound, const vm::Value* arguments,
                                                     std::uint32_t count, bool is_trial) {
    if (bound.core->has_sandboxes && !is_trial) [[unlikely]]
        runtime::check_sandbox_allows(bound.core->runtime(), *bound.native, arguments);
    Call call(*bound.core, bits_of(arguments), count);
    call.may_lock_ = bound.may_lock && bound.callable.takes_call;
    call.is_trial_ = is_trial;
    if (count < bound.callable.parameters && !bound.defaults.empty()) [[unlikely]] {
        return invoke_with_defaults(bound, bound.callable, call);
    }
    return invoke(bound, bound.callable, call);
}

vm::Value Core::call_native(vm::Machine& /*machine*/, vm::Native& self, vm::Value* arguments, std::uint32_t count) {
    return call_bound(bound_of(self), arguments, count, false);
}

vm::Value Core::call_overloaded(vm::Machine& machine, vm::Native& self, vm::Value* arguments, std::uint32_t count) {
    const std::uint8_t chosen = choose_overload(self, {arguments, count});
    const vm::Value result = call_bound(*bound_of(self).overloads[chosen], arguments, count, false);
    if (result == vm::Value::suspended()) runtime::Runtime::of(machine).scheduler().running()->overload = chosen;
    return result;
}

bool Core::accepts(const BoundNative& bound, std::span<const vm::Value> arguments) try {
    call_bound(bound, arguments.data(), static_cast<std::uint32_t>(arguments.size()), true);
    return true;
} catch (const vm::ScriptError& error) {
    if (error.is_fatal()) throw;
    // As for any other error that the runtime throws.
    bound.core->runtime().meter.charge(64);
    return false;
}

vm::Value Core::call_getter(vm::Machine& machine, vm::Native& self, vm::Value* arguments, std::uint32_t count) {
    Core& core = *bound_of(self).core;
    const vm::Object* object = arguments[0].as<vm::Object>();
    const auto read = [&] {
        if (!object->has(vm::Cell::frozen)) [[likely]]
            return call_native(machine, self, arguments, count);
        const Setting reading(core.object_being_read, object);
        return call_native(machine, self, arguments, count);
    };
    const std::uint64_t made_before = core.containers_made;
    const vm::Value result = read();
    if (core.containers_made != made_before && is_about_to_change(machine, result)) [[unlikely]] {
        const Value rooted = core.wrap(result);
        freeze_copies(machine, result, read());
    }
    return result;
}

vm::Value Core::access_member(vm::Machine& machine, vm::Native& self, vm::Value* arguments, std::uint32_t count) {
    const BoundNative& bound = bound_of(self);
    const vm::Object& object = *arguments[0].as<vm::Object>();
    if (object.has_pointer() && !object.has(vm::Cell::frozen) && !bound.core->has_sandboxes) [[likely]] {
        const std::uint64_t pointer = static_cast<const BoundClass*>(self.owner->data)->from_root(object.pointer);
        std::uint64_t bits = arguments[count - 1].bits();
        if (bound.callable.access(bound.callable.state.get(), pointer, bits)) return vm::Value::from_bits(bits);
    }
    return (count == 1 ? call_getter : call_native)(machine, self, arguments, count);
}

vm::Value Core::call_as(const BoundNative& bound, const Callable& callable, std::span<const vm::Value> arguments) {
    Call call(*bound.core, bits_of(arguments.data()), arguments.size());
    return invoke(bound, callable, call);
}

vm::Value Core::run_handler(const BoundNative& bound, std::span<const vm::Value> arguments, const Callable& handler,
                            vm::Value payload) {
    // After a load the call may be one that an older version of the native took.
    const std::size_t given = arguments.size();
    if (given < handler.required && bound.defaults.empty()) {
        fail(vm::ErrorKind::argument, "{} was called with {} arguments, but its handler needs {}",
             runtime::full_name_of(*bound.native), given, handler.required);
    }
    const Value rooted_payload = wrap(payload);
    Call call(*this, bits_of(arguments.data()), given);
    call.payload_ = &rooted_payload;
    return bound.defaults.empty() ? invoke(bound, handler, call) : invoke_with_defaults(bound, handler, call);
}

vm::Value Core::resume_native(runtime::ScriptProcess& process, vm::Value payload) {
    const BoundNative& bound = locked_overload(process);
    if (bound.on_resume.invoke == nullptr) return payload;
    return run_handler(bound, runtime::native_call_of(process).arguments, bound.on_resume, payload);
}

void Core::cancel_native(runtime::ScriptProcess& process) noexcept {
    const runtime::NativeCall locked = runtime::native_call_of(process);
    const BoundNative& bound = locked_overload(process);
    if (bound.on_cancel.invoke == nullptr || std::ranges::any_of(locked.arguments, vm::is_gone) ||
        std::ranges::any_of(locked.arguments, vm::is_stowed))
        return;
    const auto status = guard<Status>([&] {
        run_handler(bound, locked.arguments, bound.on_cancel, vm::Value::nil());
        return Status();
    });
    // Cancellation cannot be caught, so the error goes to the host.
    if (status) return;
    report(guard<Error>([&] {
        return Error{.kind = status.error().kind,
                     .message = status.error().message,
                     .trace = runtime::trace_of(runtime_->scripts, process),
                     .process = process.root().number};
    }));
}

bool can_skip(const BoundNative& bound, std::span<const vm::Value> arguments) noexcept {
    return bound.on_skip.invoke != nullptr && std::ranges::none_of(arguments, vm::is_gone);
}

bool Core::has_skip_handler(runtime::ScriptProcess& process) noexcept {
    if (fibers.has_skip_handler(process)) return true;
    if (!process.in_host_native) return false;
    const runtime::NativeCall locked = runtime::native_call_of(process);
    return locked.native->origin == vm::Native::Origin::host && can_skip(locked_overload(process), locked.arguments);
}

vm::Value Core::skip_native(runtime::ScriptProcess& process, bool is_in_native) {
    if (fibers.has_skip_handler(process)) {
        if (is_in_native) cancel_native(process);
        fibers.cut_next_step();
        return vm::Value::nil();
    }
    const BoundNative& bound = locked_overload(process);
    const std::span arguments = runtime::native_call_of(process).arguments;
    return resume_native(process, run_handler(bound, arguments, bound.on_skip, vm::Value::nil()));
}

bool CallAccess::refuse(Call& call, std::size_t index, const Error& error) {
    if (!call.failure_) {
        call.failure_ = error;
        call.failed_argument_ = index + 1;
    }
    return false;
}

bool CallAccess::read_value(Call& call, std::size_t index, Value& value) {
    return call.attempt([&](Core& core) { value = core.wrap(vm::Value::from_bits(call.arguments_[index])); });
}

bool CallAccess::read_text(Call& call, std::size_t index, std::string_view& text) {
    const auto value = vm::Value::from_bits(call.arguments_[index]);
    if (value.is<vm::String>()) [[likely]] {
        text = value.as<vm::String>()->view();
        call.core_->runtime().meter.owe_items(text.size());
        return true;
    }
    Value handle;
    if (!read_value(call, index, handle)) return false;
    Result<std::string> shown = read_string(handle);
    if (!shown) return refuse(call, index, shown.error());
    text = call.shown_.emplace_front(std::move(*shown));
    return true;
}

bool CallAccess::read_copy(Call& call, std::size_t index, void* to, Status (*read)(const Value& from, void* to)) {
    Value handle;
    if (!read_value(call, index, handle)) return false;
    const Setting noting(call.core_->containers_read, call.may_lock_ ? &call.containers_read_ : nullptr);
    const Status status = read(handle, to);
    return status || refuse(call, index, status.error());
}

bool CallAccess::read_pointer(Call& call, std::size_t index, const TypeKey* type, bool may_write,
                              std::uint64_t& pointer) {
    const auto value = vm::Value::from_bits(call.arguments_[index]);
    const vm::Object* object = value.is<vm::Object>() ? value.as<vm::Object>() : nullptr;
    const BoundClass* bound = object != nullptr && object->has_pointer() ? bound_class_of(*object).as(type) : nullptr;
    if (bound != nullptr) [[likely]] {
        pointer = bound->from_root(object->pointer);
        if (!may_write || !object->has(vm::Cell::frozen)) [[likely]]
            return true;
    }
    const auto status = Core::enter<Status>(call.core_, [&](Core& core) {
        if (bound == nullptr) wrong_object(&core.class_of(type), value);
        core.check_writable(*object);
        return Status();
    });
    return status || refuse(call, index, status.error());
}

bool CallAccess::is_nothing(const Call& call, std::size_t index) noexcept {
    const auto value = vm::Value::from_bits(call.arguments_[index]);
    return vm::equals_nil(value) && !call.core_->fibers.counts_as_alive(value);
}

}  // namespace detail

Vm& Call::vm() const noexcept { return core_->owner(); }

Result<Process> Call::process() const {
    return Core::enter<Result<Process>>(
        core_, [](Core& core) { return core.wrap<Process>(vm::Value::of(&core.scheduler().running()->root())); });
}

Value Call::payload() const { return payload_ != nullptr ? *payload_ : Value(); }

bool Call::can_lock() const noexcept { return may_lock_ && !locked_ && core_->scheduler().running()->no_lock == 0; }

bool Call::skipping() const noexcept {
    runtime::Scheduler& scheduler = core_->scheduler();
    return scheduler.running() != nullptr && scheduler.skips.is_skipped(scheduler.running()->root());
}

Outcome Call::lock(ObjectRef object, std::string_view event) {
    return attempt_lock([&](Core& core) {
        core.scheduler().locks.lock_on_event(*core.scheduler().running(), &core.make_object(object),
                                             core.intern(event));
    });
}

Outcome Call::lock(std::string_view event) {
    return attempt_lock([&](Core& core) {
        core.scheduler().locks.lock_on_event(*core.scheduler().running(), nullptr, core.intern(event));
    });
}

Outcome Call::wait(double seconds) {
    return attempt_lock(
        [&](Core& core) { core.scheduler().locks.sleep_seconds(*core.scheduler().running(), seconds); });
}

Outcome Call::wait_ticks(std::uint64_t ticks) {
    return attempt_lock([&](Core& core) {
        core.scheduler().locks.sleep_ticks(*core.scheduler().running(), static_cast<double>(ticks));
    });
}

Ticket Call::ticket() {
    Ticket ticket;
    attempt_lock([&](Core& core) {
        core.reserve_root();
        ticket = core.make_ticket(core.scheduler().locks.lock_on_ticket(*core.scheduler().running()));
    });
    return ticket;
}

Outcome Call::give(const Input& result) {
    attempt([&](Core& core) {
        Value value = core.convert(result);
        (void)core.unwrap(value);
        result_ = std::move(value);
    });
    return {};
}

Outcome Call::fail(std::string_view kind, std::string_view message) {
    if (!failure_) failure_ = detail::guard<Error>([&] { return Error{std::string(kind), std::string(message)}; });
    return {};
}

Value Rest::operator[](std::size_t index) const {
    Value value;
    if (index < size_) CallAccess::read_value(*call_, first_ + index, value);
    return value;
}

}  // namespace bide
