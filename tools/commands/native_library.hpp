// The shared libraries that `bide native` makes, and that `--native` loads.
#pragma once

#include <bide/bide.hpp>
#include <cstdint>
#include <string>
#include <vector>

namespace bide::tools {

/// Runs the C++ compiler, and gives the library's bytes. `ending` is that of its name. Errors: `file`.
Result<std::vector<std::uint8_t>> build_library(const std::string& source, const std::string& ending);

/// Null for an empty path. It stays loaded until the command ends. Errors: `file`.
Result<const bide_compiled*> load_library(const std::string& path);

}  // namespace bide::tools
