// Turning scripts into C++, for `bide native`.
#pragma once

#include <bide/bide.hpp>
#include <cstddef>
#include <string>

namespace bide::tooling {

struct CppOptions {
    std::string name = "bide_compiled_scripts";  ///< Of the function that the output defines. A C identifier.
    bool is_everything = false;                  ///< Also what gains nothing, for tests.
};

struct Cpp {
    std::string source;  ///< It needs only the standard library, and is the same for the same scripts.
    std::size_t functions = 0;
    std::size_t compiled_functions = 0;
};

/// For all the scripts in the VM's cache, none of which may have run.
Cpp to_cpp(Vm& vm, const CppOptions& options);

}  // namespace bide::tooling
