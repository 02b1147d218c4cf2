// How a main script's file becomes a name and a loader.
#pragma once

#include <bide/options.hpp>
#include <filesystem>
#include <string>

namespace bide::runner {

struct Place {
    std::string name;
    Loader loader;
    bool is_inside_root = true;
};

/// An empty root is the file's own folder. A file outside the root, such as a test, finds the scripts of the root
/// first and then those beside it.
Place place_of(const std::filesystem::path& file, const std::string& root);

/// Errors: `file`, unless the root is empty or a folder.
Status check_root(const std::string& root);

}  // namespace bide::runner
