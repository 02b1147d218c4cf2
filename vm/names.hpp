#pragma once

#include "base/names.hpp"

namespace bide::vm {

using base::is_name;
using base::name_size;

}  // namespace bide::vm
