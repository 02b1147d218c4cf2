// The only calls that touch files. A host with its own file system need not use them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "bide/error.hpp"
#include "bide/options.hpp"

namespace bide {

/// A loader that reads the script `npc/guard` from `ROOT/npc/guard.bide`. A name must be in the file's own letter
/// case on every system, so that a game made on Windows also runs on Linux.
[[nodiscard]] Loader directory(std::string root);

/// Reads a whole file.
/// Errors: `file` with the path and the cause, `memory`.
[[nodiscard]] Result<std::vector<std::uint8_t>> read_file(const std::string& path);

/// Replaces a file through a temporary file, `fsync` and `rename`. After a failure or a crash the old file is whole.
/// Links are followed, to a new file too. The mode is kept, and the owner and group where the system allows.
/// A pipe, a device or /dev/stdout is written in place. A named pipe is given two seconds to find a reader.
/// Errors: `file` with the path and the cause, `memory`.
[[nodiscard]] Status write_file(const std::string& path, std::span<const std::uint8_t> bytes);

}  // namespace bide
