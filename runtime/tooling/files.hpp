// Paths, and writing to a file or to one of the command's own streams, as a save is written.
#pragma once

#include "runtime/api/paths.hpp"
#include "runtime/api/system.hpp"

namespace bide::tooling {

using detail::Descriptor;
using detail::destination_of;
using detail::open_to_write;
using detail::read_some;
using detail::write_all;

}  // namespace bide::tooling
