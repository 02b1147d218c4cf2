// What a C++ type is to a script, as Vm::describe tells it. Not part of the API.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "bide/call.hpp"
#include "bide/convert.hpp"

namespace bide::detail {

struct Shape {
    Type type = Type::null;
    bool any = false;       ///< The type is not known.
    bool nullable = false;  ///< Nil and a gone Object pass too.
    bool single = false;    ///< A Number, or each part of a Vec, fits a float.
    bool whole = false;     ///< A whole Number from `lowest` to `highest`.
    std::int64_t lowest = 0;
    std::uint64_t highest = 0;
    std::span<const std::string_view> names{};  ///< The Strings of an enum.
    const TypeKey* bound = nullptr;             ///< The class of an Object, or null for any.
    const Shape* key = nullptr;                 ///< Of a Map.
    const Shape* item = nullptr;                ///< Of a List or a Map.
    std::optional<std::size_t> length{};        ///< Of a List or a Vec, or how many arguments a Function is given.
    std::span<const Shape* const> parts{};      ///< Each item of a List; or with `any`, the types to choose from.
    const TypeKey* unless_bound = nullptr;      ///< If this is a bound class, it is an Object of that instead.
};

template <class T>
constexpr Shape make_shape();

template <class T>
inline constexpr Shape shape = make_shape<std::remove_cvref_t<T>>();

template <class T>
inline constexpr auto enum_names = [] {
    std::array<std::string_view, std::size(EnumNames<T>::names)> names;
    std::size_t index = 0;
    for (const auto& entry : EnumNames<T>::names) names[index++] = entry.second;
    return names;
}();

inline constexpr Shape any_shape{.any = true};

template <class... T>
inline constexpr std::array<const Shape*, sizeof...(T)> shapes_of{&shape<T>...};

template <class T, class... Part>
constexpr Shape make_standard_shape(Types<Part...> /*unused*/) {
    if constexpr (Standard<T>::form == Form::nothing) {
        return {.nullable = true};
    } else if constexpr (Standard<T>::form == Form::sequence) {
        return {.type = Type::list, .item = shapes_of<Part...>[0]};
    } else if constexpr (Standard<T>::form == Form::array) {
        return {.type = Type::list, .item = shapes_of<Part...>[0], .length = std::tuple_size_v<T>};
    } else if constexpr (Standard<T>::form == Form::tuple) {
        return {.type = Type::list, .item = &any_shape, .length = sizeof...(Part), .parts = shapes_of<Part...>};
    } else if constexpr (Standard<T>::form == Form::variant) {
        return {.any = true, .parts = shapes_of<Part...>};
    } else {
        return {.type = Type::function, .length = sizeof...(Part) - 1};
    }
}

template <class T>
inline constexpr Shape object_shape{.type = Type::object, .bound = &type_key<T>};

/// A copy cannot stand in for a reference that the native may write through.
template <class Parameter>
constexpr const Shape* parameter_shape() {
    if constexpr (std::is_lvalue_reference_v<Parameter> && !std::is_const_v<std::remove_reference_t<Parameter>> &&
                  Addressed<std::remove_cvref_t<Parameter>>) {
        return &object_shape<std::remove_reference_t<Parameter>>;
    } else {
        return &shape<Parameter>;
    }
}

template <class T>
constexpr Shape make_shape() {
    if constexpr (std::is_void_v<T> || std::is_null_pointer_v<T> || std::is_same_v<T, std::nullopt_t> ||
                  std::is_same_v<T, Status>) {
        return {};
    } else if constexpr (requires { typename Converter<T>::VecParts; }) {
        using Parts = typename Converter<T>::VecParts;
        Shape vec = shape<std::tuple_element_t<0, Parts>>;
        vec.type = Type::vec;
        vec.length = std::tuple_size_v<Parts>;
        return vec;
    } else if constexpr (Converted<T> || std::is_same_v<T, Value> || std::is_same_v<T, Outcome>) {
        return any_shape;
    } else if constexpr (std::is_same_v<T, Object>) {
        return {.type = Type::object};
    } else if constexpr (std::is_same_v<T, Text>) {
        return {.type = Type::text};
    } else if constexpr (std::is_same_v<T, Process>) {
        return {.type = Type::process};
    } else if constexpr (std::is_same_v<T, Group>) {
        return {.type = Type::group};
    } else if constexpr (std::is_same_v<T, bool>) {
        return {.type = Type::boolean};
    } else if constexpr (std::is_integral_v<T>) {
        using Limits = std::numeric_limits<T>;
        return {.type = Type::number, .whole = true, .lowest = Limits::lowest(), .highest = (Limits::max)()};
    } else if constexpr (Number<T>) {
        return {.type = Type::number, .single = sizeof(T) < sizeof(double)};
    } else if constexpr (StringLike<T>) {
        return {.type = Type::string};
    } else if constexpr (std::is_enum_v<T>) {
        return {.type = Type::string, .names = enum_names<T>};
    } else if constexpr (Addressed<T> && (can_read<T>() || can_give<T>())) {
        Shape copied = make_standard_shape<T>(typename Standard<T>::Parts{});
        copied.unless_bound = &type_key<T>;
        return copied;
    } else if constexpr (Entity<T> || Addressed<T>) {
        return object_shape<T>;
    } else if constexpr (AddressedPointer<T>) {
        return {.type = Type::object, .nullable = true, .bound = &type_key<std::remove_cv_t<std::remove_pointer_t<T>>>};
    } else if constexpr (is_optional<T>) {
        Shape inner = shape<typename T::value_type>;
        inner.nullable = true;
        return inner;
    } else if constexpr (is_vector<T>) {
        return {.type = Type::list, .item = &shape<typename T::value_type>};
    } else if constexpr (Mapping<T>) {
        return {.type = Type::map, .key = &shape<typename T::key_type>, .item = &shape<typename T::mapped_type>};
    } else if constexpr (std::is_base_of_v<Status, T>) {
        return shape<decltype(*std::declval<T>())>;
    } else {
        static_assert(never<T>, "Scripts cannot take this type. Give it a bide::Converter.");
    }
}

}  // namespace bide::detail
