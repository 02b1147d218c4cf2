#include "tools/lsp/uris.hpp"

#include <uriparser/Uri.h>

namespace bide::tools::lsp {

std::optional<std::string> path_of_uri(std::string_view uri) {
    // The library's parser would refuse the raw spaces and letters that some editors leave in a path.
    if (!uri.starts_with("file:") || uri.find('\0') != std::string_view::npos) return std::nullopt;
    uri.remove_prefix(5);
    if (uri.starts_with("//localhost/")) {
        uri.remove_prefix(11);
    } else if (uri.starts_with("///")) {
        uri.remove_prefix(2);
    }
    if (!uri.starts_with('/') || uri.starts_with("//")) return std::nullopt;
    std::string path(uri);
    path.resize(static_cast<std::size_t>(uriUnescapeInPlaceA(path.data()) - path.data()));
    if (path.find('\0') != std::string::npos) return std::nullopt;
    return path;
}

std::string uri_of_path(const std::string& path) {
    std::string uri(sizeof "file://" + (3 * path.size()), '\0');
    uriUnixFilenameToUriStringA(path.c_str(), uri.data());
    uri.resize(uri.find('\0'));
    return uri;
}

}  // namespace bide::tools::lsp
