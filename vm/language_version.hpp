#pragma once

#include <cstdint>

// Each script is compiled in one version of the language, and a save records which. A new version is needed for any
// change that gives the same source another meaning, or other resume points, slots or captures. The compiler keeps the
// earlier way for a Request that names an earlier version.
namespace bide::vm {

constexpr uint32_t first_language_version = 1;
// From this one on, `a.b.x = f()` keeps `a` through the call, and assigning into a property's copy is an error.
constexpr uint32_t language_version_of_parts = 2;
// That of a script from the host's loader.
constexpr uint32_t language_version = 2;

}  // namespace bide::vm
