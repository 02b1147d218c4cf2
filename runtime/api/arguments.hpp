// Checks values against Shapes that are known only at run time.
#pragma once

#include <span>

#include "bide/vm.hpp"

namespace bide::detail {

/// Fails the call, as a native with those parameters would, unless the arguments fit them. What a Converter would
/// refuse is not known here, and passes.
bool check_arguments(Call& call, std::span<const Shape* const> shapes);

inline bool check_arguments(Call& call, const Callable& callable) {
    return check_arguments(call, {callable.shapes, callable.parameters});
}

/// The error that reading the value as a C++ type of that shape would give.
Status check_value(const Value& value, const Shape& shape);

}  // namespace bide::detail
