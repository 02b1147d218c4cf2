// How the protocol names files.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bide::tools::lsp {

/// Gives nothing unless the URI names a file on this machine, or on Windows in a share.
std::optional<std::string> path_of_uri(std::string_view uri);
/// The path is absolute, with `/` between its parts.
std::string uri_of_path(const std::string& path);

}  // namespace bide::tools::lsp
