// What a native does with the call that it serves. Numbers, Bools and Objects take a short way that cannot fail.
#include "base/extensions.hpp"
#include "runtime/c/inputs.hpp"
#include "vm/operations.hpp"

using namespace bide;
using namespace bide::c;

using detail::CallAccess;

namespace {

/// Absent if there is no call, or no such argument.
BIDE_ALWAYS_INLINE inline vm::Value passed(const bide_vm* vm, std::size_t index) noexcept {
    if (vm == nullptr || vm->call == nullptr || index >= CallAccess::count(*vm->call)) [[unlikely]]
        return vm::Value::absent();
    return vm::Value::from_bits(CallAccess::bits(*vm->call, index));
}

/// Whatever fails in `body` fails the call as well. So has it failed, if the call had already.
template <class Body>
BIDE_NOINLINE bide_status in_call(bide_vm* vm, const char* function, const Body& body) noexcept {
    Call* call = vm != nullptr ? vm->call : nullptr;
    const bide_status status = enter(vm, function, [&] {
        if (call == nullptr) throw Misuse{"it can only be called in a native, a handler or a property"};
        body(*call);
        if (const std::optional<Error>& failure = Core::failure_of(*call)) throw detail::Failure{*failure};
    });
    if (status != BIDE_OK && call != nullptr) call->fail(vm->last_error.error().kind, vm->last_error.error().message);
    return status;
}

/// What `body` gives, or else zero.
template <class T, class Body>
T ask_call(bide_vm* vm, const char* function, const Body& body) noexcept {
    T result{};
    in_call(vm, function, [&](Call& call) { result = static_cast<T>(body(call)); });
    return result;
}

Value argument_at(bide_vm* vm, const Call& call, std::size_t index) {
    if (index >= CallAccess::count(call)) return {};
    return vm->core->wrap(vm::Value::from_bits(CallAccess::bits(call, index)));
}

template <class T>
T checked_argument(Call& call, std::size_t index, Result<T> read) {
    if (!read) CallAccess::refuse(call, index, read.error());
    return *std::move(read);
}

template <class T>
BIDE_NOINLINE T convert_argument(bide_vm* vm, const char* function, std::size_t index) noexcept {
    return ask_call<T>(vm, function,
                       [&](Call& call) { return checked_argument(call, index, argument_at(vm, call, index).as<T>()); });
}

BIDE_NOINLINE std::uint64_t convert_pointer(bide_vm* vm, const char* function, std::size_t index) noexcept {
    return ask_call<std::uint64_t>(vm, function, [&](Call& call) -> std::uint64_t {
        const Value value = argument_at(vm, call, index);
        if (detail::is_nothing(value)) return 0;
        const Object object = checked_argument(call, index, value.as<Object>());
        if (object.alive()) detail::wrong_object(nullptr, detail::peek(object));
        return 0;
    });
}

BIDE_ALWAYS_INLINE inline std::uint64_t pointer_at(bide_vm* vm, const char* function, std::size_t index) noexcept {
    const vm::Value value = passed(vm, index);
    if (value.is<vm::Object>() && value.as<vm::Object>()->has_pointer()) [[likely]]
        return value.as<vm::Object>()->pointer;
    return convert_pointer(vm, function, index);
}

bide_value lend_value(bide_vm* vm, Value value) { return vm->handles.fill(vm->handles.lend(), std::move(value)); }

BIDE_NOINLINE bide_status give_handle(bide_vm* vm, const char* function, bide_value result) noexcept {
    return in_call(vm, function, [&](Call& call) { call.give(vm->handles.value(result)); });
}

/// Null unless there is a call that has not failed.
BIDE_ALWAYS_INLINE inline Call* sound_call(const bide_vm* vm) noexcept {
    return vm != nullptr && vm->call != nullptr && !Core::failure_of(*vm->call) ? vm->call : nullptr;
}

}  // namespace

size_t bide_argument_count(bide_vm* vm) {
    if (vm != nullptr && vm->call != nullptr) [[likely]]
        return CallAccess::count(*vm->call);
    return ask_call<std::size_t>(vm, __func__, CallAccess::count);
}

bide_type bide_argument_type(bide_vm* vm, size_t index) {
    const vm::Value value = passed(vm, index);
    if (value.is_absent()) return ask_call<bide_type>(vm, __func__, [](Call& /*call*/) { return BIDE_TYPE_NIL; });
    return static_cast<bide_type>(vm::equals_nil(value) ? Type::null : detail::Access::make(value.bits()).type());
}

bide_value bide_argument(bide_vm* vm, size_t index) {
    return ask_call<bide_value>(vm, __func__, [&](Call& call) { return lend_value(vm, argument_at(vm, call, index)); });
}

int32_t bide_argument_bool(bide_vm* vm, size_t index) {
    const vm::Value value = passed(vm, index);
    return (value.is_bool() ? vm::is_true(value) : convert_argument<bool>(vm, __func__, index)) ? 1 : 0;
}

double bide_argument_number(bide_vm* vm, size_t index) {
    const vm::Value value = passed(vm, index);
    if (value.is_number()) [[likely]]
        return value.as_number();
    return convert_argument<double>(vm, __func__, index);
}

int64_t bide_argument_integer(bide_vm* vm, size_t index) {
    if (std::int64_t integer = 0; detail::read_number(passed(vm, index).bits(), integer)) [[likely]]
        return integer;
    return convert_argument<std::int64_t>(vm, __func__, index);
}

const char* bide_argument_string(bide_vm* vm, size_t index, size_t* size) {
    const auto* kept = ask_call<const std::string*>(vm, __func__, [&](Call& call) {
        std::string_view text;
        if (index < CallAccess::count(call)) {
            CallAccess::read_text(call, index, text);
        } else {
            checked_argument(call, index, Value().as<std::string>());
        }
        // A script's String has no NUL after it.
        return &(vm->handles.text_of(vm->handles.lend()) = text);
    });
    put(size, kept != nullptr ? kept->size() : 0);
    return kept != nullptr ? kept->c_str() : "";
}

uint64_t bide_argument_id(bide_vm* vm, size_t index) { return pointer_at(vm, __func__, index); }

void* bide_argument_address(bide_vm* vm, size_t index) {
    return detail::from_pointer<std::byte>(pointer_at(vm, __func__, index));
}

bide_value bide_payload(bide_vm* vm) {
    return ask_call<bide_value>(vm, __func__, [&](Call& call) { return lend_value(vm, call.payload()); });
}

bide_value bide_caller(bide_vm* vm) {
    return ask_call<bide_value>(vm, __func__, [&](Call& call) { return lend_value(vm, must(call.process())); });
}

int32_t bide_can_lock(bide_vm* vm) {
    return ask_call<std::int32_t>(vm, __func__, [](Call& call) { return call.can_lock(); });
}

int32_t bide_skipping(bide_vm* vm) {
    return ask_call<std::int32_t>(vm, __func__, [](Call& call) { return call.skipping(); });
}

bide_status bide_give(bide_vm* vm, bide_value result) {
    Call* call = sound_call(vm);
    if (call == nullptr || !is_immediate(result)) return give_handle(vm, __func__, result);
    CallAccess::give(*call, bits_of_immediate(result));
    return BIDE_OK;
}

bide_status bide_give_number(bide_vm* vm, double result) {
    const std::uint64_t bits = detail::number_bits(result);
    Call* call = sound_call(vm);
    if (call == nullptr) [[unlikely]]
        return give_handle(vm, __func__, ~bits);
    CallAccess::give(*call, bits);
    return BIDE_OK;
}

bide_status bide_give_string(bide_vm* vm, const char* text, size_t size) {
    return in_call(vm, __func__, [&](Call& call) { call.give(text_from(text, size)); });
}

bide_status bide_give_object(bide_vm* vm, bide_handle type, uint64_t pointer) {
    return in_call(vm, __func__,
                   [&](Call& call) { call.give(must(vm->game->object(NamedObject(vm, type, pointer).ref()))); });
}

bide_status bide_fail(bide_vm* vm, const char* kind, const char* message, size_t size) {
    std::string_view text;
    const bide_status status = in_call(vm, __func__, [&](Call& /*call*/) { text = text_from(message, size); });
    if (status == BIDE_OK) vm->call->fail(kind != nullptr ? kind : "native", text);
    return status;
}

bide_status bide_lock(bide_vm* vm, const char* event) {
    return in_call(vm, __func__, [&](Call& call) { call.lock(required(event, "the event")); });
}

bide_status bide_lock_on(bide_vm* vm, bide_handle type, uint64_t pointer, const char* event) {
    return in_call(vm, __func__,
                   [&](Call& call) { call.lock(NamedObject(vm, type, pointer).ref(), required(event, "the event")); });
}

bide_status bide_wait(bide_vm* vm, double seconds) {
    return in_call(vm, __func__, [&](Call& call) { call.wait(seconds); });
}

bide_status bide_wait_ticks(bide_vm* vm, uint64_t ticks) {
    return in_call(vm, __func__, [&](Call& call) { call.wait_ticks(ticks); });
}

bide_status bide_ticket(bide_vm* vm, bide_handle* ticket) {
    bide_handle handle = 0;
    const bide_status status = in_call(vm, __func__, [&](Call& call) {
        handle = vm->handles.reserve();
        vm->handles.fill(handle, call.ticket());
    });
    if (handle != 0 && (status != BIDE_OK || ticket == nullptr)) vm->handles.release(std::exchange(handle, 0));
    put(ticket, handle);
    return status;
}
