#pragma once

#include <string_view>

// The texts of vm/compiled_interface.hpp and prelude.hpp, which the build puts in preamble.cpp.
namespace bide::to_cpp {

extern const std::string_view interface_text;
extern const std::string_view prelude_text;

}  // namespace bide::to_cpp
