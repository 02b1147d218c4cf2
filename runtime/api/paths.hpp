// Paths, where std::filesystem goes wrong on Windows: it may take text to be in the code page, and MinGW's drops the
// first slash of a share's `//server/share`. Elsewhere each of these is the standard function.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

namespace bide::paths {

using Path = std::filesystem::path;

inline constexpr bool has_drives = Path::preferred_separator != '/';

/// From UTF-8.
Path from(std::string_view text);
/// As UTF-8, with `/` between the parts.
std::string text(const Path& path);

/// As `lexically_normal`.
Path normal(const Path& path);
Path absolute(const Path& path, std::error_code& problem);
/// As `weakly_canonical`.
Path real(const Path& path, std::error_code& problem);

/// The path itself, if the working folder is lost.
inline Path absolute(const Path& path) {
    std::error_code problem;
    const Path whole = paths::absolute(path, problem);
    return problem ? path : whole;
}

inline Path relative(const Path& path, const Path& base, std::error_code& problem) {
    const Path whole = real(path, problem);
    const Path start = problem ? Path() : real(base, problem);
    return problem ? Path() : whole.lexically_relative(start);
}

/// From the working folder, if there is a way.
inline Path proximate(const Path& path, std::error_code& problem) {
    const Path way = paths::relative(path, ".", problem);
    return problem || !way.empty() ? way : real(path, problem);
}

}  // namespace bide::paths
