#include "runtime/tooling/to_cpp.hpp"

#include "runtime/api/core.hpp"
#include "runtime/to_cpp/library.hpp"

namespace bide::tooling {

Cpp to_cpp(std::span<Vm* const> vms, const CppOptions& options) {
    bide::to_cpp::Library library{options.is_everything};
    for (Vm* vm : vms) library.add(detail::Access::core(*vm)->runtime());
    return {library.source(options.name), library.functions, library.compiled_functions};
}

}  // namespace bide::tooling
