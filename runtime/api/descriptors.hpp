// POSIX file descriptors, and the paths that name them.
#pragma once

#include <unistd.h>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <utility>

namespace bide::detail {

class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (number_ >= 0) ::close(number_);
    }

    [[nodiscard]] int number() const { return number_; }
    bool close() { return ::close(std::exchange(number_, -1)) == 0; }

private:
    int number_;
};

/// Where a path leads, through any chain of links.
struct Destination {
    std::filesystem::path path;  ///< There need be no file yet.
    /// Set for a name such as /dev/stdout. To open that anew would empty a log that the shell is adding to.
    std::optional<int> descriptor;
};

Destination destination_of(std::filesystem::path path);

/// On a failure, `errno` has the cause.
bool write_all(int file, std::span<const std::byte> bytes);

}  // namespace bide::detail
