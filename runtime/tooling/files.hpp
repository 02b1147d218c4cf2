// Writing to a file or to one of the command's own streams, as a save is written.
#pragma once

#include "runtime/api/descriptors.hpp"

namespace bide::tooling {

using detail::Descriptor;
using detail::destination_of;
using detail::write_all;

}  // namespace bide::tooling
