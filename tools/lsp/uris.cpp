#include "tools/lsp/uris.hpp"

#include <fmt/format.h>

#include <charconv>

#include "runtime/tooling/files.hpp"

namespace bide::tools::lsp {
namespace {

/// Some editors leave raw spaces, letters and percent signs in a path, so all that is no escape stands for itself.
std::string without_escapes(std::string_view text) {
    std::string plain;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char* digits = text.data() + at + 1;
        unsigned char byte = 0;
        const bool is_escape =
            text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        plain += is_escape ? static_cast<char>(byte) : text[at];
        if (is_escape) at += 2;
    }
    return plain;
}

}  // namespace

std::optional<std::string> path_of_uri(std::string_view uri) {
    if (!uri.starts_with("file:")) return std::nullopt;
    uri.remove_prefix(5);
    if (uri.starts_with("//localhost/")) {
        uri.remove_prefix(11);
    } else if (uri.starts_with("///")) {
        uri.remove_prefix(2);
    }
    std::string path = without_escapes(uri);
    if (!uri.starts_with('/') || path.find('\0') != std::string::npos) return std::nullopt;
    // What has a host is a share, which only Windows opens by name.
    if (!paths::has_drives) return uri.starts_with("//") ? std::nullopt : std::optional(path);
    if (const std::size_t first = path.find_first_not_of('/'); first < path.size() && path[first + 1] == ':')
        path.erase(0, first);
    return paths::text(paths::from(path));
}

std::string uri_of_path(const std::string& path) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
    std::string uri = paths::has_drives && path.starts_with("//") ? "file:"
                      : path.starts_with('/')                     ? "file://"
                                                                  : "file:///";
    for (const char byte : path) {
        const bool is_plain = plain.find(byte) != std::string_view::npos;
        uri += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    }
    return uri;
}

}  // namespace bide::tools::lsp
