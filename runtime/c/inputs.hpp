// Reads what a C host passes by pointer. Each of these throws Misuse for what it can tell is wrong.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/c/state.hpp"

namespace bide::c {

/// `what` names it for the error if it is null.
std::string_view required(const char* name, std::string_view what);
inline std::string_view or_empty(const char* name) noexcept { return name != nullptr ? name : ""; }
std::string_view text_from(const char* text, std::size_t size);
/// From a list that is null, or ends with a null.
std::vector<std::string> names_from(const char* const* names);

void check_array(const void* items, std::size_t count, std::size_t item_size);

template <class T>
std::span<const T> array_from(const T* items, std::size_t count) {
    check_array(items, count, sizeof(T));
    return {items, count};
}

inline std::span<const std::uint8_t> bytes_from(const void* data, std::size_t size) {
    return array_from(static_cast<const std::uint8_t*>(data), size);
}

/// Copies as much of a struct as its `size` says and this release knows. Nothing if that is no possible size.
void copy_sized(const void* given, void* known, std::size_t known_size) noexcept;
/// Refuses an impossible size, and a flag or a further field that is set but is of a later release.
void check_sized(const void* given, std::size_t known_size, std::uint32_t known_flags);

/// All zero for null.
template <class T>
T known_part(const T* given) noexcept {
    T known{};
    copy_sized(given, &known, sizeof known);
    return known;
}

template <class T>
T checked_part(const T* given, std::uint32_t known_flags) {
    check_sized(given, sizeof(T), known_flags);
    return known_part(given);
}

/// A limit that is too high for its type is as good as the highest.
template <class T>
T limit_from(std::uint64_t limit) noexcept {
    return static_cast<T>(std::min<std::uint64_t>(limit, std::numeric_limits<T>::max()));
}

}  // namespace bide::c
