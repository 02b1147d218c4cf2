// Fiber natives: straight-line C++ that locks.
//
// A C++ stack cannot be saved, so a save holds the native's version, its arguments and a journal of what `call` and
// `once` gave. When the process next goes on after a load, the native runs again from its top, and those two answer
// from the journal until it has caught up. So all else in it must depend only on its arguments and those answers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <utility>

#include "bide/call.hpp"
#include "bide/convert.hpp"
#include "bide/detail/callable.hpp"
#include "bide/error.hpp"
#include "bide/value.hpp"

namespace bide {

namespace detail {

class FiberRun;
struct BoundNative;

/// Whether a `T` would still be right after a lock or a load. An address or an entity id would not.
template <class T>
constexpr bool outlasts_locks() noexcept {
    if constexpr (Converted<T>) {
        return true;
    } else if constexpr (is_optional<T> || is_vector<T>) {
        return outlasts_locks<typename T::value_type>();
    } else if constexpr (Mapping<T>) {
        return outlasts_locks<typename T::key_type>() && outlasts_locks<typename T::mapped_type>();
    } else if constexpr (Standard<T>::form != Form::none && Standard<T>::form != Form::function) {
        return []<class... Part>(Types<Part...>) {
            return (outlasts_locks<Part>() && ...);
        }(typename Standard<T>::Parts{});
    } else {
        return std::is_same_v<T, Rest> || !(Addressed<T> || AddressedPointer<T> || Entity<T>);
    }
}

template <class T>
Result<T> as_result(const Result<T>& result);
template <class T>
Result<T> as_result(const T& value);

}  // namespace detail

struct FiberOptions {
    /// Change it when the native would no longer make the same calls in the same order. A process that was saved in
    /// another version gets a `native` error.
    std::uint32_t version = 1;
};

/// The first parameter of a fiber native. Lists and Maps that pass through it, either way, are copied.
///
/// Its calls can fail with `usage` anywhere but on the native's own stack, and inside `once`. They fail with
/// `cancelled` when the native must return: see `cancelled`.
class Fiber {
public:
    static constexpr std::size_t most_arguments = 16;

    Fiber(const Fiber&) = delete;
    Fiber& operator=(const Fiber&) = delete;
    ~Fiber() = default;

    /// Calls a Function, or the native or built-in of that name, in the calling process. It may lock. A method is
    /// named as `"Sprite.Walk"`, and takes its Object first.
    /// Errors: whatever the call throws; `type` if there is no such function; `usage` inside a `catch` block, or in a
    /// destructor that an exception runs.
    template <class... Arguments>
    [[nodiscard]] Result<Value> call(const Input& function, Arguments&&... arguments) {
        static_assert(sizeof...(Arguments) <= most_arguments, "Pass the rest of the arguments in a List.");
        return call_with(function, {Input(std::forward<Arguments>(arguments))...});
    }

    /// Runs `effect`, which may read and change the game and the VM, and keeps its result. A replay gets that result
    /// and does not run it. It gives a Status if `effect` gives nothing or a Status, and else a Result.
    /// Errors: the one that `effect` gives; `native` if it throws.
    template <class F>
    auto once(F effect) {
        using Given = std::remove_cvref_t<decltype(effect())>;
        Result<Value> kept = run_once([&effect](Vm& vm) -> Result<Value> {
            if constexpr (std::is_void_v<Given>) {
                effect();
                return Value();
            } else {
                return detail::to_value<Given>(vm, effect());
            }
        });
        if constexpr (std::is_void_v<Given> || std::is_same_v<Given, Status>) {
            return kept ? Status() : Status(kept.error());
        } else {
            using T = decltype(*detail::as_result(std::declval<Given>()));
            static_assert(detail::outlasts_locks<T>(), "Give one of the host's objects as a bide::Object.");
            return kept ? kept->as<T>() : Result<T>(kept.error());
        }
    }

    /// Empties the journal, so that an endless loop stays small. A replay then begins at the native's top with `state`
    /// as what `restored` gives, and must go from there to this place with no `call` or `once`.
    /// Errors: `usage` if the native has not called `restored`.
    Status checkpoint(const Input& state);

    /// The state of the last checkpoint, or `initial` if there has been none.
    template <class T>
    [[nodiscard]] T restored(T initial) {
        static_assert(detail::outlasts_locks<T>(), "Keep one of the host's objects as a bide::Object.");
        read_checkpoint([&initial](const Value& state) -> Status {
            Result<T> read = state.as<T>();
            if (!read) return read.error();
            initial = std::move(*read);
            return {};
        });
        return initial;
    }

    /// Whether the native must return, which runs its destructors. Its result is then ignored, and `call` fails.
    /// If its process was cancelled or has failed, `once` still runs, to undo effects. It does not if the stack alone
    /// is ending: after a load, as the VM is destroyed, or in a replay that has gone wrong.
    [[nodiscard]] bool cancelled() const noexcept;

    /// For making values. Inside `once` it can do all that a native can, but for compiling or running scripts.
    [[nodiscard]] Vm& vm() const noexcept;

private:
    friend class detail::FiberRun;

    explicit Fiber(detail::FiberRun& run) noexcept : run_(&run) {}

    Result<Value> call_with(const Input& function, std::initializer_list<Input> arguments);
    Result<Value> run_once(const std::function<Result<Value>(Vm&)>& effect);
    void read_checkpoint(const std::function<Status(const Value&)>& read);

    detail::FiberRun* run_;
};

namespace detail {

Fiber& running_fiber(const Call& call) noexcept;
BoundNative* bind_fiber(Vm& vm, std::string_view name, FiberOptions options, Callable callable);

/// Makes an ordinary native of a fiber's body. The library calls it on the fiber's stack.
template <class R, class... Parameters>
struct FiberSignature {
    static_assert((outlasts_locks<std::remove_cvref_t<Parameters>>() && ...),
                  "A fiber native outlasts addresses and entity ids, so it takes the host's objects as bide::Object.");

    template <class F>
    static Callable erase(F body) {
        Callable callable = make_callable([body = std::move(body)](Call& call, Parameters... arguments) mutable {
            Fiber& fiber = running_fiber(call);
            if constexpr (std::is_void_v<R>) {
                body(fiber, std::forward<Parameters>(arguments)...);
            } else {
                R result = body(fiber, std::forward<Parameters>(arguments)...);
                if (!fiber.cancelled()) give_result(call, std::forward<R>(result));
            }
        });
        callable.result = &shape<R>;
        return callable;
    }
};

template <class R, class... Parameters>
FiberSignature<R, Parameters...> fiber_signature_of(std::function<R(Fiber&, Parameters...)>);

template <class F>
Callable make_fiber_callable(F body) {
    return decltype(fiber_signature_of(std::function{body}))::erase(std::move(body));
}

}  // namespace detail
}  // namespace bide
