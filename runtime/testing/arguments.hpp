#pragma once

#include <bide/bide.hpp>

namespace bide::runner {

/// Fails the call, as `callable` itself would, unless the arguments fit its parameters. What a Converter would refuse
/// is not known here, and passes.
bool check_arguments(Call& call, const detail::Callable& callable);

/// The error that reading the value as a C++ type of that shape would give.
Status check_value(const Value& value, const detail::Shape& shape);

}  // namespace bide::runner
