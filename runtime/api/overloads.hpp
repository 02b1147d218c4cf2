// Which of the C++ functions behind one native a call is for.
#pragma once

#include "runtime/api/core.hpp"

namespace bide::detail {

/// The position of the first that takes the arguments. If none does, it is one whose own error says why, or else
/// this throws.
std::uint8_t choose_overload(const vm::Native& native, std::span<const vm::Value> arguments);

/// The one whose handlers are due to a strand that is in a native of the host's.
const BoundNative& locked_overload(const runtime::ScriptProcess& strand) noexcept;

/// Works out what the compiler knows of a native, after one of its overloads has changed.
void sum_up_overloads(vm::Native& native);

}  // namespace bide::detail
