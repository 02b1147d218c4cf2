#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <new>
#include <string>
#include <string_view>
#include <utility>

// The C++ exceptions that travel inside the libraries. None reaches the host.
#include "base/extensions.hpp"

namespace bide::vm {

enum class ErrorKind : uint8_t {
    type,
    index,
    argument,
    stack,
    gone,
    lock,
    assertion,
    script,
    native,
    stowed,
    budget,
    memory
};

constexpr std::string_view name_of(ErrorKind kind) {
    constexpr std::string_view names[] = {"type",   "index",  "argument", "stack",  "gone",   "lock",
                                          "assert", "script", "native",   "stowed", "budget", "memory"};
    return names[static_cast<int>(kind)];
}

// Becomes the Map {kind, message} that a script can catch, unless it is of the kind `budget` or `memory`.
struct ScriptError {
    ErrorKind kind;
    std::string message;
    std::string detail{};  // For the host alone, if nothing catches it. It counts no steps.

    bool is_fatal() const { return kind == ErrorKind::budget || kind == ErrorKind::memory; }
};

// It is never inlined, so that making the message takes no room in the interpreter's loop.
template <class... Arguments>
[[noreturn]] BIDE_NOINLINE void fail(ErrorKind kind, fmt::format_string<Arguments...> format,
                                     Arguments&&... arguments) {
    throw ScriptError{kind, fmt::format(format, std::forward<Arguments>(arguments)...)};
}

}  // namespace bide::vm
