// Reads a game's project file.
#pragma once

#include <bide/error.hpp>
#include <filesystem>
#include <string>

namespace bide::tools {

/// Each path can be opened from the current folder, or is empty if it is not named.
struct Project {
    std::string file;
    std::string host;
    std::string root;
    std::string source_language = "en";
};

/// Reads the nearest `bide.json` in or above the script's folder. With none, the Project is empty. Errors: `file`.
Result<Project> find_project(const std::filesystem::path& script);

}  // namespace bide::tools
