// Maps the host's own vector types to the scripts' Vec.
#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <tuple>
#include <utility>

#include "bide/convert.hpp"

namespace bide {

namespace detail {

/// The parts as Numbers, with nil for the third of two. A size of 0 is for either.
Result<std::array<Value, 3>> read_vec(const Value& value, std::size_t size);
Result<Value> make_vec(Vm& vm, std::initializer_list<Result<Value>> parts);

}  // namespace detail

/// Derive a type's Converter from this, and it travels as a Vec. Its parts are its members `x`, `y` and perhaps `z`,
/// or else the two or three that you name. Each must fit its C++ type, as a Number must.
///
///     template <> struct bide::Converter<glm::vec3> : bide::VecConverter<glm::vec3> {};
///     template <> struct bide::Converter<Tile> : bide::VecConverter<Tile, &Tile::column, &Tile::row> {};
template <class T, auto... Members>
class VecConverter {
    static auto parts_of(auto& vec) {
        if constexpr (sizeof...(Members) > 0) {
            return std::tie(vec.*Members...);
        } else if constexpr (requires { vec.z; }) {
            static_assert(!requires { vec.w; }, "A Vec has no room for `w`.");
            return std::tie(vec.x, vec.y, vec.z);
        } else {
            return std::tie(vec.x, vec.y);
        }
    }

public:
    /// For the library. Not part of the API.
    using VecParts = decltype(parts_of(std::declval<T&>()));
    static_assert(std::tuple_size_v<VecParts> == 2 || std::tuple_size_v<VecParts> == 3,
                  "A Vec has two or three parts.");

    static Result<T> from_script(const Value& value) {
        const Result<std::array<Value, 3>> numbers = detail::read_vec(value, std::tuple_size_v<VecParts>);
        Status status = numbers;
        T result{};
        std::size_t index = 0;
        const auto fill = [&]<class Part>(Part& part) {
            if (!status) return;
            const Result<Part> read = (*numbers)[index++].template as<Part>();
            status = read;
            part = *read;
        };
        std::apply([&](auto&... parts) { (fill(parts), ...); }, parts_of(result));
        if (!status) return status.error();
        return result;
    }

    static Result<Value> to_script(Vm& vm, const T& value) {
        return std::apply([&vm](auto... parts) { return detail::make_vec(vm, {detail::make_number(parts)...}); },
                          parts_of(value));
    }
};

}  // namespace bide
