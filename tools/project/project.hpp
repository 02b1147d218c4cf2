// Reads the two JSON files of a game: its project file and its host description.
#pragma once

#include <bide/error.hpp>
#include <filesystem>
#include <string>

#include "tools/project/host_description.hpp"

namespace bide::tools {

/// Each path can be opened from the current folder, or is empty if it is not named.
struct Project {
    std::string file;
    std::string host;
    std::string root;
};

/// Reads the nearest `bide.json` in or above the script's folder. With none, the Project is empty. Errors: `file`.
Result<Project> find_project(const std::filesystem::path& script);

/// Errors: `file`, with the place in it.
Result<HostDescription> read_host_description(const std::string& path);

/// Reads what Vm::describe has just given. Errors: `file`.
Result<HostDescription> parse_host_description(const std::string& text);

}  // namespace bide::tools
