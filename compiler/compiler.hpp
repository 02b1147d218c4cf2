#pragma once

#include <functional>
#include <vector>

#include "compiler/resolve/request.hpp"

namespace bide::compiler {

// Gives null, and adds to `diagnostics`, if the script has errors. Throws std::bad_alloc.
vm::Owned<vm::Script> compile(vm::Machine& machine, const Request& request, Surroundings& surroundings,
                              std::vector<Diagnostic>& diagnostics);

// Works out the script's fingerprint and its depth of imports, from those of its imports.
void find_fingerprint(vm::Script& script);
// What its fingerprint would be with other hashes for its source and its imports.
uint64_t fingerprint_of(const vm::Script& script, uint64_t source_hash,
                        const std::function<uint64_t(const vm::Script&)>& of_import);

}  // namespace bide::compiler
