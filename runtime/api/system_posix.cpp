#if !defined(_WIN32)

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <chrono>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <memory>
#include <thread>
#include <type_traits>
#include <utility>

#include "runtime/api/paths.hpp"
#include "runtime/api/system.hpp"

namespace bide::paths {

Path from(std::string_view text) { return text; }
std::string text(const Path& path) { return path.native(); }
Path normal(const Path& path) { return path.lexically_normal(); }
Path absolute(const Path& path, std::error_code& problem) { return std::filesystem::absolute(path, problem); }
Path real(const Path& path, std::error_code& problem) { return std::filesystem::weakly_canonical(path, problem); }

}  // namespace bide::paths

namespace bide::detail {
namespace {

namespace fs = std::filesystem;

/// Crashed writers may have left temporary files, whose names are passed over.
constexpr int most_temporary_names = 100;
/// A reader that a shell starts beside the writer may come a little late, but no save may hang its host.
constexpr std::chrono::seconds wait_for_a_reader{2};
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

/// Gives 0, or the cause of the failure.
int replace(const fs::path& target, const struct stat* old, std::span<const std::byte> bytes) {
    const fs::path folder = target.has_parent_path() ? target.parent_path() : ".";
    const mode_t mode = old != nullptr ? old->st_mode & 0777U : 0666;
    fs::path temporary;
    int number = -1;
    for (int attempt = 0; number < 0; ++attempt) {
        temporary = folder / fmt::format(".bide-{}-{}.tmp", ::getpid(), attempt);
        number = ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (number < 0 && (errno != EEXIST || attempt == most_temporary_names)) return errno;
    }
    Descriptor file(number);
    if (old != nullptr) {
        // Only root may give a file away, and some file systems have no owners or modes. Neither must stop a save.
        [[maybe_unused]] const bool is_kept = ::fchown(number, old->st_uid, old->st_gid) == 0 ||
                                              ::fchown(number, static_cast<uid_t>(-1), old->st_gid) == 0;
        (void)::fchmod(number, mode);
    }
    if (!write_all(number, bytes) || ::fsync(number) != 0 || !file.close() ||
        ::rename(temporary.c_str(), target.c_str()) != 0) {
        const int cause = errno;
        ::unlink(temporary.c_str());
        return cause;
    }
    // The new file is in place. Syncing its name only hurries it to the disk, where the system allows that.
    const Descriptor directory(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (directory.number() >= 0) (void)::fsync(directory.number());
    return 0;
}

/// Writes to what is open already, such as a pipe. Gives 0, or the cause of the failure.
int pour(int file, std::span<const std::byte> bytes) {
    // What was printed before must come out before.
    (void)std::fflush(stdout);
    // A reader that has left must give an error, and not kill the host.
    sigset_t broken_pipe;
    sigset_t before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    const int cause = write_all(file, bytes) ? 0 : errno;
    const timespec at_once{};
    if (cause == EPIPE) (void)sigtimedwait(&broken_pipe, nullptr, &at_once);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return cause;
}

/// The same for a named pipe or a device. The cause is ENXIO if nothing is at the other end.
int open_and_pour(const std::string& path, std::span<const std::byte> bytes) {
    const auto deadline = std::chrono::steady_clock::now() + wait_for_a_reader;
    while (true) {
        const Descriptor file(::open(path.c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
        if (file.number() >= 0) return pour(file.number(), bytes);
        if (const int cause = errno; cause != ENXIO || std::chrono::steady_clock::now() >= deadline) return cause;
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

}  // namespace

bool Descriptor::close() { return ::close(std::exchange(number_, -1)) == 0; }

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

int open_to_read(const std::string& path) { return ::open(path.c_str(), O_RDONLY | O_CLOEXEC); }

int open_to_write(const std::string& path) {
    const std::optional<int> named = destination_of(path).descriptor;
    return named ? ::dup(*named) : ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

std::ptrdiff_t read_some(int file, void* bytes, std::size_t most) { return ::read(file, bytes, most); }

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

int write_whole(const std::string& path, std::span<const std::byte> bytes) {
    // A rename would put a plain file in the place of a link or a device, and would ignore a read-only mark.
    const Destination destination = destination_of(path);
    if (destination.descriptor) return pour(*destination.descriptor, bytes);
    struct stat old{};
    if (::stat(path.c_str(), &old) != 0) return errno == ENOENT ? replace(destination.path, nullptr, bytes) : errno;
    if (!S_ISREG(old.st_mode)) return open_and_pour(path, bytes);
    return ::access(path.c_str(), W_OK) == 0 ? replace(destination.path, &old, bytes) : errno;
}

std::optional<fs::path> stored_name(const fs::path& /*folder*/, const fs::path& /*name*/) { return std::nullopt; }

std::string reason_of(const std::error_code& failure) {
    using Guard = std::unique_ptr<std::remove_pointer_t<locale_t>, void (*)(locale_t)>;
    // If this fails it is null, with which uselocale changes nothing.
    const Guard plain(newlocale(LC_ALL_MASK, "C", nullptr), [](locale_t made) { freelocale(made); });
    const Guard hosts(uselocale(plain.get()), [](locale_t before) { uselocale(before); });
    return failure.message();
}

}  // namespace bide::detail

#endif
