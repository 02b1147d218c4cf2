// The scripts and catalogues that the page sends.
#pragma once

#include <bide/options.hpp>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace bide::tools::playground {

using Files = std::map<std::string, std::string, std::less<>>;

inline constexpr std::string_view script_extension = ".bide";

inline bool is_script(std::string_view path) { return path.ends_with(script_extension); }
inline std::string path_of_script(std::string_view name) { return std::string(name).append(script_extension); }

/// Throws unless a script or a catalogue may have that path.
void check_path(std::string_view path);

/// Throws unless the path is that of a script among the files.
std::string script_name(const Files& files, std::string_view path);

/// The files must outlive it.
Loader loader_of(const Files& files);

}  // namespace bide::tools::playground
