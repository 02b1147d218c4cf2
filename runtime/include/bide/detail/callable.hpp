// Turns a lambda, a function or a member pointer into something that the library can call. Not part of the API.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "bide/call.hpp"
#include "bide/convert.hpp"
#include "bide/detail/shape.hpp"

namespace bide::detail {

struct Callable {
    void (*invoke)(void* state, Call& call) = nullptr;
    std::shared_ptr<void> state{};
    std::uint32_t parameters = 0;  ///< Not counting a Call or a Rest.
    std::uint32_t required = 0;    ///< Those before the trailing optionals.
    bool variadic = false;
    bool takes_call = false;
    const Shape* const* shapes = nullptr;  ///< One for each of `parameters`.
    const Shape* result = nullptr;
    /// For a data member that needs no conversion: reads it into `bits`, or writes it unless they do not suit it.
    bool (*access)(void* state, std::uint64_t object, std::uint64_t& bits) = nullptr;
};

/// Every value of it is a Bool or exactly a Number.
template <class T>
concept PlainMember = std::is_same_v<T, bool> || std::is_same_v<T, double> || std::is_same_v<T, float> ||
                      std::is_same_v<T, std::int32_t> || std::is_same_v<T, std::uint32_t>;

/// Holds one converted argument for the length of a call.
template <class T>
struct Argument {
    bool read(Call& call, std::size_t index) {
        if constexpr (Number<T> && !Converted<T>) {
            if (read_number(CallAccess::bits(call, index), value)) [[likely]] {
                return true;
            }
        } else if constexpr (std::is_same_v<T, bool>) {
            value = CallAccess::bits(call, index) == true_bits;
            if (value || CallAccess::bits(call, index) == false_bits) return true;
        } else if constexpr (Entity<T>) {
            std::uint64_t id = 0;
            if (!CallAccess::read_pointer(call, index, &type_key<T>, false, id)) return false;
            value = EntityId<T>::from_id(id);
            return true;
        }
        return convert(call, index);
    }
    T&& get() noexcept { return std::move(value); }

    bool convert(Call& call, std::size_t index) {
        return CallAccess::read_copy(call, index, std::addressof(value), [](const Value& from, void* to) -> Status {
            Result<T> result = from.as<T>();
            if (result) *static_cast<T*>(to) = std::move(*result);
            return result;
        });
    }

    T value{};
};

template <>
struct Argument<std::string_view> {
    bool read(Call& call, std::size_t index) { return CallAccess::read_text(call, index, value); }
    [[nodiscard]] std::string_view get() const noexcept { return value; }

    std::string_view value;
};

template <>
struct Argument<Rest> {
    bool read(Call& from, std::size_t index) noexcept {
        call = &from;
        first = index;
        return true;
    }
    [[nodiscard]] Rest get() const noexcept { return CallAccess::rest(*call, first); }

    Call* call = nullptr;
    std::size_t first = 0;
};

/// An argument for a `T&`, where the class may be `const`.
template <class T>
struct Reference {
    bool read(Call& call, std::size_t index) {
        return CallAccess::read_pointer(call, index, &type_key<std::remove_const_t<T>>, !std::is_const_v<T>, pointer);
    }
    [[nodiscard]] T& get() const noexcept { return *from_pointer<T>(pointer); }

    std::uint64_t pointer = 0;
};

template <class T>
    requires(can_read<T>())
struct Reference<const T> {
    bool read(Call& call, std::size_t index) {
        if (!is_bound(call.vm(), &type_key<T>)) return copy.read(call, index);
        return CallAccess::read_pointer(call, index, &type_key<T>, false, pointer);
    }
    [[nodiscard]] const T& get() const noexcept { return pointer != 0 ? *from_pointer<T>(pointer) : copy.value; }

    std::uint64_t pointer = 0;
    Argument<T> copy;
};

template <class Parameter, class Plain = std::remove_cvref_t<Parameter>>
using ArgumentFor =
    std::conditional_t<std::is_lvalue_reference_v<Parameter> && Addressed<Plain> && !std::is_same_v<Plain, Rest>,
                       Reference<std::remove_reference_t<Parameter>>, Argument<Plain>>;

template <class T>
struct Argument<std::optional<T>> {
    bool read(Call& call, std::size_t index) {
        present = index < CallAccess::count(call) && !CallAccess::is_nothing(call, index);
        return !present || inner.read(call, index);
    }
    std::optional<T> get() { return present ? std::optional<T>(inner.get()) : std::nullopt; }

    ArgumentFor<const T&> inner;
    bool present = false;
};

template <class R>
void give_result(Call& call, R&& result) {
    using Plain = std::remove_cvref_t<R>;
    if constexpr (std::is_same_v<Plain, bool>) {
        CallAccess::give(call, result ? true_bits : false_bits);
    } else if constexpr (Number<Plain> && !Converted<Plain>) {
        // Only a wide integer can be too large for a Number.
        if constexpr (std::is_integral_v<Plain> && sizeof(Plain) == sizeof(std::uint64_t)) {
            if (static_cast<std::uint64_t>(result) > largest_exact_integer) {
                call.give(result);
                return;
            }
        }
        CallAccess::give(call, number_bits(static_cast<double>(result)));
    } else if constexpr (!std::is_same_v<Plain, Outcome>) {
        call.give(std::forward<R>(result));
    }
}

template <bool TakesCall, class... Parameters>
struct Signature {
    template <class F>
    static Callable erase(F function) {
        Callable callable;
        callable.invoke = [](void* state, Call& call) {
            invoke(*static_cast<F*>(state), call, std::index_sequence_for<Parameters...>{});
        };
        callable.state = std::make_shared<F>(std::move(function));
        (count<Parameters>(callable), ...);
        callable.takes_call = TakesCall;
        callable.shapes = shapes;
        callable.result = &shape<typename std::conditional_t<TakesCall, std::invoke_result<F&, Call&, Parameters...>,
                                                             std::invoke_result<F&, Parameters...>>::type>;
        return callable;
    }

private:
    static constexpr const Shape* shapes[] = {parameter_shape<Parameters>()..., nullptr};

    static constexpr bool rest_is_last() {
        std::size_t from_rest = 0;
        ((from_rest += from_rest > 0 || std::is_same_v<std::remove_cvref_t<Parameters>, Rest> ? 1 : 0), ...);
        return from_rest <= 1;
    }

    template <class Parameter>
    static void count(Callable& callable) {
        using Plain = std::remove_cvref_t<Parameter>;
        static_assert(rest_is_last(), "A bide::Rest must be the last parameter.");
        static_assert(!std::is_same_v<Plain, Call>, "A bide::Call& must be the first parameter.");
        if constexpr (std::is_same_v<Plain, Rest>) {
            callable.variadic = true;
        } else {
            require_lasting<Parameter>();
            ++callable.parameters;
            if constexpr (!is_optional<Plain>) callable.required = callable.parameters;
        }
    }

    template <class F, std::size_t... Index>
    static void invoke(F& function, Call& call, std::index_sequence<Index...> /*unused*/) {
        [[maybe_unused]] std::tuple<ArgumentFor<Parameters>...> arguments;
        if (!(std::get<Index>(arguments).read(call, Index) && ...) || CallAccess::is_trial(call)) return;
        const auto run = [&]() -> decltype(auto) {
            if constexpr (TakesCall) {
                return std::invoke(function, call, std::get<Index>(arguments).get()...);
            } else {
                return std::invoke(function, std::get<Index>(arguments).get()...);
            }
        };
        if constexpr (std::is_void_v<decltype(run())>) {
            run();
        } else {
            give_result(call, run());
        }
    }
};

// These only deduce, and are never called. A std::function's deduction guide does the same for lambdas.
template <class R, class... Parameters>
Signature<false, Parameters...> signature_of(std::function<R(Parameters...)>);
template <class R, class... Parameters>
Signature<true, Parameters...> signature_of(std::function<R(Call&, Parameters...)>);

template <class Self>
using AsConst = std::conditional_t<std::is_reference_v<Self>, const std::remove_reference_t<Self>&, Self>;

template <class Self, class R, class Class, class... Parameters>
Signature<false, Self, Parameters...> member_signature_of(R (Class::*)(Parameters...));
template <class Self, class R, class Class, class... Parameters>
Signature<false, AsConst<Self>, Parameters...> member_signature_of(R (Class::*)(Parameters...) const);

template <class Member, class Class>
Class class_of(Member Class::*);

/// `Bound` is the class being bound, which may inherit the member from a class that is not.
template <class Bound = void, class F>
Callable make_callable(F function) {
    if constexpr (std::is_member_pointer_v<F>) {
        using Class = std::conditional_t<std::is_void_v<Bound>, decltype(class_of(function)), Bound>;
        using Self = std::conditional_t<Entity<Class>, Class, Class&>;
        if constexpr (std::is_member_function_pointer_v<F>) {
            return decltype(member_signature_of<Self>(function))::erase(function);
        } else {
            Callable callable = Signature<false, Self>::erase(function);
            using Member = std::remove_cvref_t<std::invoke_result_t<F, Class&>>;
            if constexpr (!Entity<Class> && PlainMember<Member> && !Converted<Member>) {
                callable.access = [](void* state, std::uint64_t object, std::uint64_t& bits) {
                    const Member value = from_pointer<Class>(object)->**static_cast<F*>(state);
                    if constexpr (std::is_same_v<Member, bool>) {
                        bits = value ? true_bits : false_bits;
                    } else {
                        bits = number_bits(static_cast<double>(value));
                    }
                    return true;
                };
            }
            return callable;
        }
    } else {
        return decltype(signature_of(std::function{function}))::erase(std::move(function));
    }
}

template <class Bound, class Member, class Class>
Callable make_setter(Member Class::* member) {
    auto set = [member](Bound& object, Member value) { object.*member = std::move(value); };
    Callable callable = make_callable(set);
    if constexpr (PlainMember<Member> && Number<Member> && !Converted<Member>) {
        callable.access = [](void* state, std::uint64_t object, std::uint64_t& bits) {
            Member value{};
            if (!read_number(bits, value)) return false;
            (*static_cast<decltype(set)*>(state))(*from_pointer<Bound>(object), value);
            return true;
        };
    }
    return callable;
}

/// A default argument stays a C++ value and is converted at each call, so it is fresh and survives a load.
using Default = std::function<Result<Value>(Vm&)>;

template <class T>
Default make_default(T value) {
    return [value = std::move(value)](Vm& vm) { return to_value(vm, value); };
}

}  // namespace bide::detail
