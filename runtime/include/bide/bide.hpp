// Everything that a host needs to embed Bide. Start reading at vm.hpp.
//
// A host that compiles against these headers compiles against every later release. A later one may add a name, an
// enumerator, or a member at the end of a struct, so give a `switch` a default and do not unpack structs by position.
// Nothing in bide::detail or bide::runtime is part of that promise.
#pragma once

#ifndef __cpp_concepts
#error "Bide needs C++20: compile with -std=c++20 or later."
#endif

#include "bide/binding.hpp"
#include "bide/bundle.hpp"
#include "bide/call.hpp"
#include "bide/compiled.hpp"
#include "bide/convert.hpp"
#include "bide/dynamic.hpp"
#include "bide/error.hpp"
#include "bide/fiber.hpp"
#include "bide/files.hpp"
#include "bide/history.hpp"
#include "bide/info.hpp"
#include "bide/options.hpp"
#include "bide/save.hpp"
#include "bide/trace.hpp"
#include "bide/value.hpp"
#include "bide/vec.hpp"
#include "bide/vm.hpp"
