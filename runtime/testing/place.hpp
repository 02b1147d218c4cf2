// How a main script's file becomes a name and a loader.
#pragma once

#include <bide/options.hpp>
#include <filesystem>
#include <string>
#include <string_view>

namespace bide::runner {

/// The name of a main script that lies outside the root begins with this.
inline constexpr std::string_view outside_prefix = "(outside)/";

struct Placement {
    std::string name;
    Loader loader;
    bool is_inside_root = true;
    std::filesystem::path own_folder{};  ///< Where else than in the root the loader looks, if anywhere.
};

/// An empty root is the file's own folder. A file outside the root, such as a test, finds the scripts of the root
/// first and then those beside it.
Placement place_of(const std::filesystem::path& file, const std::string& root);

/// The warning for a file such as `Inn.BIDE`, which a search for scripts passes over. Empty for any other.
std::string passed_over_warning(const std::filesystem::path& file);

/// Errors: `file`, unless the root is empty or a folder.
Status check_root(const std::string& root);

}  // namespace bide::runner
