#pragma once

#include <vector>

#include "compiler/resolve/request.hpp"

namespace bide::compiler {

// Gives null, and adds to `diagnostics`, if the script has errors. Throws std::bad_alloc.
vm::Owned<vm::Script> compile(vm::Machine& machine, const Request& request, Surroundings& surroundings,
                              std::vector<Diagnostic>& diagnostics);

}  // namespace bide::compiler
