// Copies arrays, tuples, variants and the other containers, and wraps a script's function. Not part of the API.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "bide/convert.hpp"

namespace bide::detail {

Status expect_length(const Value& list, std::size_t length);
Error no_alternative(std::span<const Error> errors);
Status expect_function(const Value& function, std::size_t arguments);
/// Tells Options::on_error of every failure. With `needs_answer` the function cannot lock.
Result<Value> call_back(const Value& function, std::initializer_list<Input> arguments, bool needs_answer);
/// Does that for an answer of the wrong type too.
Error wrong_answer(const Value& function, const Error& error);

template <class T>
Result<Value> standard_to_value(Vm& vm, const T& value) {
    static_assert(can_give<T>(), "Scripts cannot take this type. Give it a bide::Converter.");
    if constexpr (Standard<T>::form == Form::nothing) {
        return Value();
    } else if constexpr (Standard<T>::form == Form::variant) {
        return std::visit([&vm](const auto& held) { return to_value(vm, held); }, value);
    } else if constexpr (Standard<T>::form == Form::tuple) {
        const auto list_of = [&vm](const auto&... parts) {
            return to_value(vm, std::vector<Result<Value>>{to_value(vm, parts)...});
        };
        return std::apply(list_of, value);
    } else {
        return container_to_value(vm, value);
    }
}

template <class T>
Result<T> read_fixed_length(const Value& list) {
    T result{};
    Status status = expect_length(list, std::tuple_size_v<T>);
    std::size_t index = 0;
    [[maybe_unused]] const auto fill = [&]<class Part>(Part& part) {
        if (!status) return;
        Result<Part> item = read_item<Part>(list, index++);
        status = item;
        part = std::move(*item);
    };
    if constexpr (Standard<T>::form == Form::array) {
        for (auto& part : result) fill(part);
    } else {
        std::apply([&](auto&... parts) { (fill(parts), ...); }, result);
    }
    if (!status) return status.error();
    return result;
}

template <class T, std::size_t Index = 0>
Result<T> read_variant(const Value& value, std::vector<Error> errors = {}) {
    if constexpr (Index == std::variant_size_v<T>) {
        return no_alternative(errors);
    } else {
        auto held = value.as<std::variant_alternative_t<Index, T>>();
        if (held) return T(std::in_place_index<Index>, std::move(*held));
        errors.push_back(held.error());
        return read_variant<T, Index + 1>(value, std::move(errors));
    }
}

template <class T>
Result<T> ask(const Value& function, std::initializer_list<Input> arguments) {
    const Result<Value> answer = call_back(function, arguments, true);
    if (!answer) return answer.error();
    Result<T> read = answer->as<T>();
    if (!read) return wrong_answer(function, read.error());
    return read;
}

template <class T, class R, class... Parameters>
Result<T> read_function(const Value& function, Types<R, Parameters...> /*unused*/) {
    if (const Status status = expect_function(function, sizeof...(Parameters)); !status) return status.error();
    return T([function](Parameters... arguments) -> R {  // NOLINT(performance-unnecessary-value-param)
        // The script may have the host replace this very std::function.
        const Value kept = function;  // NOLINT(performance-unnecessary-copy-initialization)
        using Wanted = typename Answer<R>::Type;
        if constexpr (std::is_void_v<Wanted>) {
            return static_cast<R>(call_back(kept, {std::forward<Parameters>(arguments)...}, false));
        } else if constexpr (std::is_same_v<Wanted, R>) {
            return *ask<Wanted>(kept, {std::forward<Parameters>(arguments)...});
        } else {
            return ask<Wanted>(kept, {std::forward<Parameters>(arguments)...});
        }
    });
}

template <class T>
Result<T> read_standard(const Value& value) {
    if constexpr (Standard<T>::form == Form::nothing) {
        if (is_nothing(value)) return T{};
        return expect(value, Type::null).error();
    } else if constexpr (Standard<T>::form == Form::sequence) {
        return read_sequence<T>(value);
    } else if constexpr (Standard<T>::form == Form::variant) {
        return read_variant<T>(value);
    } else if constexpr (Standard<T>::form == Form::function) {
        return read_function<T>(value, typename Standard<T>::Parts{});
    } else {
        return read_fixed_length<T>(value);
    }
}

}  // namespace bide::detail
