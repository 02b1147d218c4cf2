// What the libraries need of the operating system. system_posix.cpp and system_windows.cpp each define all of it.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <system_error>

namespace bide::detail {

class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() {
        if (number_ >= 0) close();
    }

    [[nodiscard]] int number() const { return number_; }
    bool close();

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

// When one of these four fails it gives -1 or false, and `errno` has the cause.
int open_to_read(const std::string& path);
int open_to_write(const std::string& path);
std::ptrdiff_t read_some(int file, void* bytes, std::size_t most);
bool write_all(int file, std::span<const std::byte> bytes);

/// The work of `write_file`. Gives 0, or the cause of the failure: ENXIO if nothing reads from a pipe.
int write_whole(const std::string& path, std::span<const std::byte> bytes);

/// How `folder` spells the entry that `name` leads to, if the system can tell with no listing.
std::optional<std::filesystem::path> stored_name(const std::filesystem::path& folder,
                                                 const std::filesystem::path& name);

/// The system's words for a failure. The host's locale would translate them, and perhaps not into UTF-8, and a script
/// may keep them in a save.
std::string reason_of(const std::error_code& failure);

}  // namespace bide::detail
