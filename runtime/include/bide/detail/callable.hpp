// Turns a lambda, a function or a member pointer into something that the library can call. Not part of the API.
//
// A game binds natives by the hundred, so little is instantiated for each: what can be is shared by type or signature,
// or is in the library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <new>
#include <optional>
#include <string_view>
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

/// Moves and destroys a function that is more than its bytes.
struct Lifetime {
    void (*move)(void* from, void* to);
    void (*destroy)(void* function);
};

template <class F>
inline constexpr Lifetime lifetime_of{[](void* from, void* to) { ::new (to) F(std::move(*static_cast<F*>(from))); },
                                      [](void* function) { static_cast<F*>(function)->~F(); }};

template <class F, bool IsPlain = std::is_trivially_copyable_v<F>>
inline constexpr const Lifetime* lifetime_if_needed = nullptr;
template <class F>
inline constexpr const Lifetime* lifetime_if_needed<F, false> = &lifetime_of<F>;

/// What is known of one type of function when it is compiled.
struct Recipe {
    void (*invoke)(void* state, Call& call);
    std::size_t size;
    std::size_t alignment;
    const Lifetime* lifetime;  ///< Null if its bytes can be copied.
    std::uint32_t parameters;
    std::uint32_t required;
    bool variadic;
    bool takes_call;
    const Shape* const* shapes;
    const Shape* result;
};

/// A function that is still the host's.
struct Erased {
    const Recipe* recipe;
    void* function;
};

/// Moves the function into a Callable.
Callable take(Erased erased);

/// Every value of it is a Bool or exactly a Number.
template <class T>
concept PlainMember = std::is_same_v<T, bool> || std::is_same_v<T, double> || std::is_same_v<T, float> ||
                      std::is_same_v<T, std::int32_t> || std::is_same_v<T, std::uint32_t>;

template <class T>
Status copy_argument(const Value& from, void* to) {
    Result<T> result = from.as<T>();
    if (result) *static_cast<T*>(to) = std::move(*result);
    return result;
}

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
        return CallAccess::read_copy(call, index, std::addressof(value), copy_argument<T>);
    }
    T&& get() noexcept { return std::move(value); }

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

enum class Need : std::uint8_t { required, optional, rest };

template <class Parameter>
constexpr Need need_of() {
    using Plain = std::remove_cvref_t<Parameter>;
    static_assert(!std::is_same_v<Plain, Call>, "A bide::Call& must be the first parameter.");
    if constexpr (std::is_same_v<Plain, Rest>) {
        return Need::rest;
    } else {
        require_lasting<Parameter>();
        return is_optional<Plain> ? Need::optional : Need::required;
    }
}

struct Arity {
    std::uint32_t parameters = 0;
    std::uint32_t required = 0;
    bool variadic = false;
    bool rest_is_last = true;
};

constexpr Arity arity_of(std::initializer_list<Need> needs) {
    Arity arity;
    for (const Need need : needs) {
        if (arity.variadic) arity.rest_is_last = false;
        if (need == Need::rest) {
            arity.variadic = true;
        } else {
            ++arity.parameters;
        }
        if (need == Need::required) arity.required = arity.parameters;
    }
    return arity;
}

template <bool TakesCall, class R, class... Parameters>
struct Signature {
    static constexpr Arity arity = arity_of({need_of<Parameters>()...});
    static_assert(arity.rest_is_last, "A bide::Rest must be the last parameter.");
    static constexpr const Shape* shapes[] = {parameter_shape<Parameters>()..., nullptr};

    template <class F>
    static void run(F& function, Call& call, ArgumentFor<Parameters>&&... arguments) {
        [[maybe_unused]] std::size_t index = 0;
        if (!(arguments.read(call, index++) && ...) || CallAccess::is_trial(call)) return;
        if constexpr (std::is_member_pointer_v<F> && std::is_void_v<R>) {
            std::invoke(function, arguments.get()...);
        } else if constexpr (std::is_member_pointer_v<F>) {
            give_result(call, std::invoke(function, arguments.get()...));
        } else if constexpr (TakesCall && std::is_void_v<R>) {
            function(call, arguments.get()...);
        } else if constexpr (TakesCall) {
            give_result(call, function(call, arguments.get()...));
        } else if constexpr (std::is_void_v<R>) {
            function(arguments.get()...);
        } else {
            give_result(call, function(arguments.get()...));
        }
    }

    template <class F>
    static void invoke(void* state, Call& call) {
        run(*static_cast<F*>(state), call, ArgumentFor<Parameters>()...);
    }

    template <class F>
    static constexpr Recipe recipe{invoke<F>,        sizeof(F),      alignof(F),     lifetime_if_needed<F>,
                                   arity.parameters, arity.required, arity.variadic, TakesCall,
                                   shapes,           &shape<R>};
};

template <class R, class... Parameters>
struct FreeSignature {
    using Type = Signature<false, R, Parameters...>;
};
template <class R, class... Parameters>
struct FreeSignature<R, Call&, Parameters...> {
    using Type = Signature<true, R, Parameters...>;
};

// These only deduce, and are never called.
template <class R, class... Parameters>
typename FreeSignature<R, Parameters...>::Type signature_of(R (*)(Parameters...));
template <class R, class Class, class... Parameters>
typename FreeSignature<R, Parameters...>::Type signature_of(R (Class::*)(Parameters...));
template <class R, class Class, class... Parameters>
typename FreeSignature<R, Parameters...>::Type signature_of(R (Class::*)(Parameters...) const);
template <class R, class Class, class... Parameters>
typename FreeSignature<R, Parameters...>::Type signature_of(R (Class::*)(Parameters...) &);
template <class R, class Class, class... Parameters>
typename FreeSignature<R, Parameters...>::Type signature_of(R (Class::*)(Parameters...) const&);

template <class Self>
using AsConst = std::conditional_t<std::is_reference_v<Self>, const std::remove_reference_t<Self>&, Self>;

template <class Self, class R, class Class, class... Parameters>
Signature<false, R, Self, Parameters...> member_signature_of(R (Class::*)(Parameters...));
template <class Self, class R, class Class, class... Parameters>
Signature<false, R, AsConst<Self>, Parameters...> member_signature_of(R (Class::*)(Parameters...) const);

template <class Member, class Class>
Class class_of(Member Class::*);

template <class Bound, class F>
using OwnerOf = std::conditional_t<std::is_void_v<Bound>, decltype(class_of(std::declval<F>())), Bound>;

/// `Bound` is the class being bound, which may inherit the member from a class that is not.
template <class Bound = void, class F>
Erased erase(F& function) {
    if constexpr (std::is_class_v<F>) {
        return {&decltype(signature_of(&F::operator()))::template recipe<F>, std::addressof(function)};
    } else if constexpr (std::is_pointer_v<F>) {
        return {&decltype(signature_of(function))::template recipe<F>, static_cast<void*>(&function)};
    } else {
        using Class = OwnerOf<Bound, F>;
        using Self = std::conditional_t<Entity<Class>, Class, Class&>;
        if constexpr (std::is_member_function_pointer_v<F>) {
            return {&decltype(member_signature_of<Self>(function))::template recipe<F>, &function};
        } else {
            return {&Signature<false, std::invoke_result_t<F&, Self>, Self>::template recipe<F>, &function};
        }
    }
}

template <class Bound = void, class F>
Callable make_callable(F function) {
    Callable callable = take(detail::erase<Bound>(function));
    if constexpr (std::is_member_object_pointer_v<F>) {
        using Class = OwnerOf<Bound, F>;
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
    }
    return callable;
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
