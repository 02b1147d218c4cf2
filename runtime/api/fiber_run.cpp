#include "runtime/api/fiber_run.hpp"

#include "runtime/api/core.hpp"
#include "runtime/api/fiber_record.hpp"
#include "runtime/api/printable.hpp"
#include "vm/operations.hpp"
#include "vm/text.hpp"

namespace bide {
namespace detail {

using runtime::Runtime;
using vm::ErrorKind;

namespace {

/// A native that is told this often to return, and does not, is in a loop that would hang the game.
constexpr std::uint32_t most_refusals = 1000;

// Short enough to need no allocation.
vm::ScriptError out_of_memory() noexcept { return {ErrorKind::memory, "out of memory"}; }

/// These end the process, so they are never a fiber's to handle.
void throw_if_fatal(const Error& error) {
    if (error.kind == "memory") throw vm::ScriptError{ErrorKind::memory, error.message};
    if (error.kind == "budget") throw vm::ScriptError{ErrorKind::budget, error.message};
}

std::string describe_request(Runtime& runtime, vm::Value request) {
    return request.is_nil() ? "Fiber::once" : "the call " + vm::describe(runtime, request);
}

/// Turns [name, arguments ...] into [function, arguments ...]. Tells whether there is such a function.
bool resolve(Runtime& runtime, vm::List& call) {
    vm::Value& callee = call.items[0];
    if (!callee.is<vm::String>()) return vm::is_function(callee);
    const std::string_view name = callee.as<vm::String>()->view();
    if (const vm::Value found = runtime.scripts.meaning_of(runtime.strings.intern(name)); found.is<vm::Native>()) {
        callee = found;
        return true;
    }
    const std::size_t dot = name.find('.');
    if (dot == std::string_view::npos) return false;
    const vm::Class* type = runtime.find_class(name.substr(0, dot));
    const vm::Member* member = type != nullptr ? type->find(runtime.strings.intern(name.substr(dot + 1))) : nullptr;
    if (member == nullptr || member->method == nullptr || call.size < 2 || !call.items[1].is<vm::Object>())
        return false;
    callee = vm::Value::of(runtime.make_method(*call.items[1].as<vm::Object>(), *member->method));
    std::copy(call.items + 2, call.items + call.size, call.items + 1);
    --call.size;
    return true;
}

}  // namespace

void FiberRun::prepare() noexcept {
    stack.prepare([](void* self) noexcept { static_cast<FiberRun*>(self)->run(); }, this);
}

void FiberRun::enter() noexcept {
    caught_outside_ = std::current_exception();
    uncaught_outside_ = std::uncaught_exceptions();
    if (state.is_replaying) replay_budget_.emplace(core_.runtime().meter, vm::Meter::unlimited);
    if (!stack.enter()) state.is_abandoned = true;
    replay_budget_.reset();
    caught_outside_ = nullptr;
}

FiberRecord FiberRun::record() const { return {core_.runtime(), core_.unwrap(state.record)}; }

void FiberRun::run() noexcept {
    vm::Native& native = *state.native->native;
    try {
        try {
            const vm::List& arguments = *core_.unwrap(state.arguments).as<vm::List>();
            vm::check_call(vm::Value::of(&native), arguments.size);
            state.given = state.native->fiber_body(core_.runtime(), native, arguments.items, arguments.size);
        } catch (vm::ScriptError& error) {
            if (!state.is_replaying || error.is_fatal() || state.mode != Mode::running) throw;
            depart(record(), fmt::format("an error ({})", error.message));
        }
        if (state.is_replaying && state.mode == Mode::running) depart(record(), "a return");
    } catch (vm::ScriptError& error) {
        break_off(std::move(error));
    } catch (...) {
        break_off(out_of_memory());
    }
}

// The error waits until the native has returned, since it cannot be thrown through the host's frames.
void FiberRun::break_off(vm::ScriptError error) noexcept {
    if (!state.failure) state.failure = std::move(error);
    if (state.mode == Mode::running) state.mode = state.is_replaying ? Mode::dropped : Mode::cancelled;
}

void FiberRun::depart(const FiberRecord& record, std::string_view action) const {
    fail(ErrorKind::native,
         "{}: after a load, it came to {} where its journal has {}; a fiber native must read the game through "
         "Fiber::once, and needs a new version when it changes",
         state.native->native->name->view(), action,
         describe_request(core_.runtime(), record.entry(state.position).request));
}

// The C++ runtime keeps one stack of exceptions for each thread, which a switch would tangle.
bool FiberRun::can_leave() const noexcept {
    return std::current_exception() == caught_outside_ && std::uncaught_exceptions() == uncaught_outside_;
}

Error FiberRun::refuse() {
    if (++state.refusals > most_refusals && can_leave()) {
        state.is_abandoned = true;
        stack.leave();
    }
    return {"cancelled", "it must return"};
}

template <class R, class Body>
R FiberRun::perform(std::string_view name, Body body) noexcept {
    return Core::enter<R>(&core_, [&](Core& core) -> R {
        if (core.fibers.running() != this) {
            throw Misuse{
                fmt::format("Fiber::{} can be called only by the fiber native that was given the Fiber", name)};
        }
        if (state.is_in_once) throw Misuse{fmt::format("Fiber::{} cannot be called inside Fiber::once", name)};
        try {
            try {
                // So the budget ends a loop that never locks.
                if (state.mode == Mode::running && !state.is_replaying) core.runtime().meter.charge(1);
                return body();
            } catch (const Failure& failure) {
                throw_if_fatal(failure.error);
                throw;
            }
        } catch (vm::ScriptError& error) {
            break_off(std::move(error));
        } catch (const std::bad_alloc&) {
            break_off(out_of_memory());
        }
        return refuse();
    });
}

Result<Value> FiberRun::take_answer() {
    const FiberRecord::JournalEntry entry = record().entry(state.position++);
    state.is_replaying = state.position < record().size();
    if (!state.is_replaying) replay_budget_.reset();
    if (entry.succeeded.is_nil()) {
        // The replay has caught up with the call in which its process was cancelled.
        state.mode = Mode::cancelled;
        return refuse();
    }
    if (!vm::is_true(entry.succeeded)) return FiberRecord::error_of(entry);
    return core_.wrap(copy_data(core_.runtime(), entry.answer));
}

Result<Value> FiberRun::call(const Input& function, std::initializer_list<Input> arguments) {
    if (state.mode != Mode::running) return refuse();
    if (!can_leave()) {
        throw Misuse{"Fiber::call cannot be called while an exception is in flight, as in a catch block"};
    }
    Runtime& runtime = core_.runtime();
    // A converter may make calls of its own, and so let the collector run.
    const Value rooted = core_.wrap(vm::Value::of(vm::make_list(runtime.heap, arguments.size() + 1)));
    const auto add = [&](const Input& input) {
        const Value item = core_.convert(input);
        vm::push(runtime.heap, *core_.unwrap(rooted).as<vm::List>(), core_.unwrap(item));
    };
    add(function);
    for (const Input& argument : arguments) add(argument);
    const vm::Value request = core_.unwrap(rooted);

    if (state.is_replaying) {
        if (!is_same_data(runtime, record().entry(state.position).request, request))
            depart(record(), describe_request(runtime, request));
        return take_answer();
    }
    state.given = copy_data(runtime, request);
    record().add(request);
    if (resolve(runtime, *state.given.as<vm::List>())) {
        stack.leave();
        if (state.mode != Mode::running) return refuse();
    } else {
        record().answer(Error{"type", fmt::format("{} is no Function, and names no native, built-in or method",
                                                  vm::describe(runtime, request.as<vm::List>()->items[0]))});
    }
    return take_answer();
}

Result<Value> FiberRun::run_effect(const std::function<Result<Value>(Vm&)>& effect) {
    state.is_in_once = true;
    auto result = Core::enter<Result<Value>>(&core_, [&](Core& core) {
        Result<Value> given = effect(core.owner());
        (void)core.unwrap(*given);
        return given;
    });
    state.is_in_once = false;
    return result;
}

Result<Value> FiberRun::once(const std::function<Result<Value>(Vm&)>& effect) {
    if (state.mode == Mode::dropped) return refuse();
    if (state.mode == Mode::cancelled) return run_effect(effect);
    if (state.is_replaying) {
        if (!record().entry(state.position).request.is_nil()) depart(record(), "Fiber::once");
        return take_answer();
    }
    const Result<Value> result = run_effect(effect);
    throw_if_fatal(result.error());
    record().add(vm::Value::nil());
    if (result) {
        record().answer(core_.unwrap(*result));
    } else {
        record().answer(result.error());
    }
    return take_answer();
}

Status FiberRun::checkpoint(const Input& input) {
    if (state.mode != Mode::running) return refuse();
    if (!state.has_restored) throw Misuse{"a fiber native that makes checkpoints must begin from Fiber::restored"};
    const Value converted = core_.convert(input);
    const vm::Value value = core_.unwrap(converted);
    if (!state.is_replaying) {
        record().set_checkpoint(value);
        state.position = 0;
    } else if (state.position > 0 || !is_same_data(core_.runtime(), record().checkpoint(), value)) {
        // A replay may pass the checkpoint that it began from. Any other would have emptied the journal.
        depart(record(), "a checkpoint");
    }
    return {};
}

}  // namespace detail

using detail::FiberRun;

Result<Value> Fiber::call_with(const Input& function, std::initializer_list<Input> arguments) {
    return run_->perform<Result<Value>>("call", [&] { return run_->call(function, arguments); });
}

Result<Value> Fiber::run_once(const std::function<Result<Value>(Vm&)>& effect) {
    return run_->perform<Result<Value>>("once", [&] { return run_->once(effect); });
}

Status Fiber::checkpoint(const Input& state) {
    return run_->perform<Status>("checkpoint", [&] { return run_->checkpoint(state); });
}

void Fiber::read_checkpoint(const std::function<Status(const Value&)>& read) {
    run_->perform<Status>("restored", [&]() -> Status {
        FiberRun::State& state = run_->state;
        state.has_restored = true;
        if (state.mode == FiberRun::Mode::dropped) return {};
        const vm::Value kept = run_->record().checkpoint();
        if (kept.is_absent()) return {};
        const Status status = read(run_->core_.wrap(detail::copy_data(run_->core_.runtime(), kept)));
        if (status) return {};
        detail::throw_if_fatal(status.error());
        fail(vm::ErrorKind::native, "{}: its checkpoint does not fit: {}", state.native->native->name->view(),
             detail::printable(status.error().message));
    });
}

bool Fiber::cancelled() const noexcept { return run_->state.mode != FiberRun::Mode::running; }

Vm& Fiber::vm() const noexcept { return run_->core_.owner(); }

}  // namespace bide
