#pragma once

#include "base/utf8.hpp"

namespace bide::vm {

using base::append_code_point;
using base::count_code_points;
using base::first_code_point;
using base::is_continuation;
using base::is_scalar_value;
using base::is_valid_utf8;
using base::sequence_size;
using base::valid_prefix;

}  // namespace bide::vm
