// What stands behind a bide_vm, and the one way in for every function of the C API.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "bide/bide.h"
#include "bide/trace.hpp"
#include "runtime/c/handles.hpp"

namespace bide::c {

using detail::Core;
using detail::Misuse;

/// An Error as C reads it. It never fails to take one, though it may lose its text.
class ErrorView {
public:
    ErrorView() noexcept { set({}); }
    ErrorView(const ErrorView&) = delete;
    ErrorView& operator=(const ErrorView&) = delete;
    ~ErrorView() = default;

    bide_status set(const Error& error) noexcept;

    [[nodiscard]] const Error& error() const noexcept { return error_; }
    [[nodiscard]] const bide_error& view() const noexcept { return view_; }

private:
    Error error_;
    std::string text_;
    bide_error view_{};
};

bide_status status_of(const Status& status) noexcept;

/// The host's data, and how to free it.
struct UserData {
    void* user = nullptr;
    bide_free_user free_user = nullptr;

    void free() const noexcept;
};

}  // namespace bide::c

// NOLINTNEXTLINE(readability-identifier-naming): C's names are in lower case.
struct bide_vm {
    explicit bide_vm(std::uint64_t moment) noexcept
        : handles((moment * 0xD6E8'FEB8'6659'FD93) ^ (BIDE_POINTER(this) << 16U)) {}

    bide::Call* call = nullptr;  ///< Null unless the innermost of the host's functions is a native or its like.
    bide::c::Handles handles;
    bide::detail::Core* core = nullptr;  ///< Null once it is closed.
    std::uint32_t depth = 0;             ///< How many calls of the API are under way on its thread.
    std::atomic<std::uint32_t> workers = 0;
    bide_options options{};
    bide::Bundle bundle;
    std::optional<bide::Trace> trace;
    std::optional<bide::Vm> game;
    std::vector<bide::c::UserData> user_data;
    bide::c::ErrorView last_error;
    const bide::c::ErrorView* told_error = nullptr;  ///< While `on_error` runs.
};

namespace bide::c {

/// Runs `run(body)`, and keeps what it throws as the last error. `function` is the name for a message about misuse.
bide_status enter_erased(bide_vm* vm, const char* function, void (*run)(const void* body), const void* body) noexcept;

template <class Body>
bide_status enter(bide_vm* vm, const char* function, const Body& body) noexcept {
    return enter_erased(vm, function, [](const void* erased) { (*static_cast<const Body*>(erased))(); }, &body);
}

template <class T>
void put(T* place, std::type_identity_t<T> result) noexcept {
    if (place != nullptr) *place = result;
}

/// For a function with one result, which `body` gives.
template <class T, class Body>
bide_status produce(bide_vm* vm, const char* function, T* place, const Body& body) noexcept {
    T result{};
    const bide_status status = enter(vm, function, [&] { result = static_cast<T>(body()); });
    put(place, result);
    return status;
}

/// For one whose result is the handle that `body` gives.
template <class Body>
bide_status produce_handle(bide_vm* vm, const char* function, bide_handle* place, const Body& body) noexcept {
    bide_handle handle = 0;
    const bide_status status = produce(vm, function, &handle, body);
    if (place == nullptr && handle != 0) vm->handles.release(handle);
    put(place, handle);
    return status;
}

/// For one whose result is a Value or a Ticket. Its handle is set aside first, so what has been done is never lost.
template <class Body>
bide_status produce_value(bide_vm* vm, const char* function, bide_handle* place, const Body& body) noexcept {
    bide_handle reserved = 0;
    const bide_status status = produce_handle(vm, function, place, [&] {
        reserved = vm->handles.reserve();
        return vm->handles.fill(reserved, body());
    });
    if (status != BIDE_OK && reserved != 0) vm->handles.release(reserved);
    return status;
}

/// For one whose result is a new Resource, which `body` fills in. Its handle too is set aside first.
template <class R, class Body>
bide_status produce_resource(bide_vm* vm, const char* function, bide_handle* place, const Body& body) noexcept {
    bide_handle reserved = 0;
    const bide_status status = produce_handle(vm, function, place, [&] {
        const auto resource = std::make_shared<R>();
        reserved = vm->handles.add(resource);
        body(*resource);
        return reserved;
    });
    if (status != BIDE_OK && reserved != 0) vm->handles.release(reserved);
    return status;
}

inline void must(const Status& status) {
    if (!status) throw detail::Failure{status.error()};
}

template <class T>
T must(Result<T>&& result) {
    must(static_cast<const Status&>(result));
    return *std::move(result);
}

/// A value as a Process, a Text or the like.
template <class T>
T value_as(const bide_vm* vm, bide_handle handle) {
    return must(vm->handles.value(handle).as<T>());
}

/// One of the host's objects, by its class and pointer or by a handle to its Object.
class NamedObject {
public:
    NamedObject(const bide_vm* vm, bide_handle type, std::uint64_t pointer);

    [[nodiscard]] ObjectRef ref() const noexcept { return by_pointer_ ? *by_pointer_ : ObjectRef(handle_); }

private:
    Object handle_;
    std::optional<ObjectRef> by_pointer_;
};

/// Gives a variable another value until the end of the scope.
template <class T>
class Scoped {
public:
    Scoped(T& variable, std::type_identity_t<T> value) noexcept
        : variable_(variable), before_(std::exchange(variable, value)) {}
    Scoped(const Scoped&) = delete;
    Scoped& operator=(const Scoped&) = delete;
    ~Scoped() { variable_ = before_; }

private:
    T& variable_;
    T before_;
};

/// Takes back the handles that are lent while it lives.
class Loans {
public:
    explicit Loans(Handles& handles) noexcept : handles_(handles), before_(handles.lent()) {}
    Loans(const Loans&) = delete;
    Loans& operator=(const Loans&) = delete;
    ~Loans() {
        if (handles_.lent() != before_) handles_.take_back(before_);
    }

private:
    Handles& handles_;
    std::size_t before_;
};

}  // namespace bide::c
