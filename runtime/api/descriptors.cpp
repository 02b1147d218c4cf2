#include "runtime/api/descriptors.hpp"

#include <poll.h>

#include <cerrno>
#include <charconv>
#include <string>
#include <system_error>

namespace bide::detail {
namespace {

/// Linux's own limit, past which it takes the links for a loop.
constexpr int most_links = 40;

std::optional<int> descriptor_named(const std::filesystem::path& path) {
    const std::string name = path.filename().string();
    const char* end = name.data() + name.size();
    int number = 0;
    const auto [stop, problem] = std::from_chars(name.data(), end, number);
    std::error_code ignored;
    if (problem != std::errc() || stop != end || !std::filesystem::equivalent(path.parent_path(), "/dev/fd", ignored))
        return std::nullopt;
    return number;
}

}  // namespace

Destination destination_of(std::filesystem::path path) {
    for (int links = 0; links < most_links; ++links) {
        if (const std::optional<int> descriptor = descriptor_named(path)) return {path, descriptor};
        std::error_code is_no_link;
        const std::filesystem::path next = std::filesystem::read_symlink(path, is_no_link);
        if (is_no_link) break;
        path = path.parent_path() / next;
    }
    return {path, std::nullopt};
}

bool write_all(int file, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(file, bytes.data(), bytes.size());
        if (count >= 0) {
            bytes = bytes.subspan(static_cast<std::size_t>(count));
        } else if (errno == EAGAIN) {
            pollfd room{file, POLLOUT, 0};
            (void)::poll(&room, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

}  // namespace bide::detail
