// Turning scripts into C++, for `bide native`.
#pragma once

#include <array>
#include <bide/bide.hpp>
#include <cstddef>
#include <span>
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

/// For all the scripts in the VMs' caches, none of which may have run.
Cpp to_cpp(std::span<Vm* const> vms, const CppOptions& options);
inline Cpp to_cpp(Vm& vm, const CppOptions& options) { return to_cpp(std::array{&vm}, options); }

}  // namespace bide::tooling
