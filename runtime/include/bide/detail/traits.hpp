// Sorts C++ types by how they travel to and from scripts. Not part of the API.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "bide/error.hpp"
#include "bide/value.hpp"

namespace bide {

template <class T>
struct Converter;
template <class T>
struct EnumNames;
template <class T>
struct EntityId;

namespace detail {

template <class T>
concept Converted = !requires { typename Converter<T>::Unspecialised; };

template <class T>
concept Entity = requires(const T& entity) { EntityId<T>::to_id(entity); };

template <class T>
concept StringLike = !std::is_null_pointer_v<T> && std::is_convertible_v<const T&, std::string_view>;

template <class T>
concept Number = std::is_arithmetic_v<T> && !std::is_same_v<T, bool>;

template <class T>
concept Mapping =
    requires(T& map, typename T::key_type key, typename T::mapped_type value) { map.insert_or_assign(key, value); };

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

template <class T>
inline constexpr bool is_vector = false;
template <class T, class Memory>
inline constexpr bool is_vector<std::vector<T, Memory>> = true;

/// A class that scripts refer to by its address.
template <class T>
concept Addressed = std::is_class_v<T> && !Converted<T> && !Entity<T> && !StringLike<T> && !Mapping<T> &&
                    !is_optional<T> && !is_vector<T> && !std::is_base_of_v<Value, T> && !std::is_base_of_v<Status, T>;

template <class T>
concept AddressedPointer = std::is_pointer_v<T> && Addressed<std::remove_cv_t<std::remove_pointer_t<T>>>;

template <class T>
std::uint64_t to_pointer(const T* object) noexcept {
    return reinterpret_cast<std::uintptr_t>(object);
}

template <class T>
T* from_pointer(std::uint64_t pointer) noexcept {
    return reinterpret_cast<T*>(static_cast<std::uintptr_t>(pointer));
}

template <class... T>
struct Types {};

/// The standard library's other types that can be copied. Each is also Addressed, as a host may bind it as a class.
enum class Form : std::uint8_t { none, nothing, sequence, array, tuple, variant, function };

template <Form Which, class... T>
struct MadeOf {
    static constexpr Form form = Which;
    using Parts = Types<T...>;
};

template <class T>
concept Sequence = requires(T& items, typename T::value_type item) {
    typename T::allocator_type;
    items.insert(items.end(), std::move(item));
} && !requires { typename T::traits_type; } && !requires { typename T::mapped_type; };

template <class T>
struct Standard : MadeOf<Form::none> {};
template <>
struct Standard<std::monostate> : MadeOf<Form::nothing> {};
template <template <class...> class Container, class T, class... Settings>
    requires Sequence<Container<T, Settings...>>
struct Standard<Container<T, Settings...>> : MadeOf<Form::sequence, T> {};
template <class T, std::size_t Length>
struct Standard<std::array<T, Length>> : MadeOf<Form::array, T> {};
template <class First, class Second>
struct Standard<std::pair<First, Second>> : MadeOf<Form::tuple, First, Second> {};
template <class... T>
struct Standard<std::tuple<T...>> : MadeOf<Form::tuple, T...> {};
template <class... T>
struct Standard<std::variant<T...>> : MadeOf<Form::variant, T...> {};
template <class R, class... Parameters>
struct Standard<std::function<R(Parameters...)>> : MadeOf<Form::function, R, Parameters...> {};

/// What a std::function needs from the script's function: void for nothing, else a value.
template <class R>
struct Answer {
    using Type = std::conditional_t<std::is_same_v<R, Status>, void, R>;
};
template <class T>
struct Answer<Result<T>> {
    using Type = T;
};

/// Whether scripts can be given a copy of a `T`.
template <class T>
constexpr bool can_give() noexcept {
    if constexpr (Converted<T>) {
        return requires { Converter<T>::to_script; };
    } else if constexpr (std::is_enum_v<T>) {
        return requires { EnumNames<T>::names; };
    } else if constexpr (is_optional<T> || is_vector<T>) {
        return can_give<typename T::value_type>();
    } else if constexpr (Mapping<T>) {
        return can_give<typename T::key_type>() && can_give<typename T::mapped_type>();
    } else if constexpr (Addressed<T>) {
        return Standard<T>::form != Form::none && Standard<T>::form != Form::function &&
               []<class... Part>(Types<Part...>) { return (can_give<Part>() && ...); }(typename Standard<T>::Parts{});
    } else {
        return std::is_arithmetic_v<T> || std::is_base_of_v<Value, T> || StringLike<T> || Entity<T> ||
               AddressedPointer<T>;
    }
}

template <class T>
constexpr bool can_read() noexcept;

template <class R, class... Parameters>
constexpr bool can_call_back(Types<R, Parameters...> /*unused*/) noexcept {
    constexpr bool can_pass =
        (((std::is_lvalue_reference_v<Parameters> && Addressed<std::remove_cvref_t<Parameters>>) ||
          can_give<std::remove_cvref_t<Parameters>>()) &&
         ...);
    if constexpr (std::is_void_v<typename Answer<R>::Type>) {
        return can_pass;
    } else {
        return can_pass && can_read<typename Answer<R>::Type>();
    }
}

/// Whether Value::as can make a `T`.
template <class T>
constexpr bool can_read() noexcept {
    if constexpr (std::is_reference_v<T> || std::is_const_v<T>) {
        return false;
    } else if constexpr (Converted<T>) {
        return requires { Converter<T>::from_script; };
    } else if constexpr (std::is_enum_v<T>) {
        return requires { EnumNames<T>::names; };
    } else if constexpr (is_optional<T> || is_vector<T>) {
        return can_read<typename T::value_type>();
    } else if constexpr (Mapping<T>) {
        return can_read<typename T::key_type>() && can_read<typename T::mapped_type>();
    } else if constexpr (Standard<T>::form == Form::function) {
        return can_call_back(typename Standard<T>::Parts{});
    } else if constexpr (Addressed<T>) {
        return Standard<T>::form != Form::none &&
               []<class... Part>(Types<Part...>) { return (can_read<Part>() && ...); }(typename Standard<T>::Parts{});
    } else {
        return std::is_arithmetic_v<T> || std::is_base_of_v<Value, T> || std::is_same_v<T, std::string> || Entity<T> ||
               AddressedPointer<T>;
    }
}

/// The bytes that an object of a bound class covers, or 0 if that is not known.
template <class T>
constexpr std::size_t extent_of() noexcept {
    if constexpr (Addressed<T> && requires { sizeof(T); }) {
        return sizeof(T);
    } else {
        return 0;
    }
}

}  // namespace detail
}  // namespace bide
