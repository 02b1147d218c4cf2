#include "bide/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <system_error>
#include <thread>
#include <utility>

#include "runtime/api/descriptors.hpp"
#include "runtime/api/reason.hpp"
#include "runtime/language/po.hpp"

namespace bide {
namespace {

namespace fs = std::filesystem;
using detail::Descriptor;

/// Past the compiler's limit of 16 MiB, so that it gives the error, but an endless file is not read for ever.
constexpr std::size_t most_script_bytes = (std::size_t{16} << 20U) + 1;
/// Crashed writers may have left temporary files, whose names are passed over.
constexpr int most_temporary_names = 100;
/// A reader that a shell starts beside the writer may come a little late, but no save may hang its host.
constexpr std::chrono::seconds wait_for_a_reader{2};

Error file_error(std::string_view action, const std::string& path, int cause) {
    return {"file",
            fmt::format("cannot {} {}: {}", action, path,
                        cause == EISDIR ? "it is a folder" : detail::reason_of({cause, std::generic_category()}))};
}

template <class Bytes>
Result<Bytes> read_up_to(const std::string& path, std::size_t limit) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (file.number() < 0) return file_error("read", path, errno);
    Bytes bytes;
    std::array<typename Bytes::value_type, 16384> block{};
    while (bytes.size() < limit) {
        const ssize_t count = ::read(file.number(), block.data(), std::min(block.size(), limit - bytes.size()));
        if (count == 0) break;
        if (count < 0 && errno != EINTR) return file_error("read", path, errno);
        if (count > 0) bytes.insert(bytes.end(), block.data(), block.data() + count);
    }
    return bytes;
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
    if (!detail::write_all(number, bytes) || ::fsync(number) != 0 || !file.close() ||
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
    const int cause = detail::write_all(file, bytes) ? 0 : errno;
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

/// Gives 0, or the cause of the failure.
int write_to(const std::string& path, std::span<const std::byte> bytes) {
    // A rename would put a plain file in the place of a link or a device, and would ignore a read-only mark.
    const detail::Destination destination = detail::destination_of(path);
    if (destination.descriptor) return pour(*destination.descriptor, bytes);
    struct stat old{};
    if (::stat(path.c_str(), &old) != 0) return errno == ENOENT ? replace(destination.path, nullptr, bytes) : errno;
    if (!S_ISREG(old.st_mode)) return open_and_pour(path, bytes);
    return ::access(path.c_str(), W_OK) == 0 ? replace(destination.path, &old, bytes) : errno;
}

std::string lower_case(std::string text) {
    for (char& letter : text) {
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    }
    return text;
}

/// How `folder` spells `name`, or `name` itself if it holds nothing like it.
std::string spelling_in(const fs::path& folder, const std::string& name) {
    const std::string lower = lower_case(name);
    std::string spelling = name;
    std::error_code problem;
    for (fs::directory_iterator entry(folder, problem), end; !problem && entry != end; entry.increment(problem)) {
        const std::string found = entry->path().filename().string();
        if (found == name) return name;
        if (lower_case(found) == lower) spelling = found;
    }
    return spelling;
}

/// What folders held when they last changed, so that a script cannot have one listed for each name that is missing.
/// A folder's time is coarse, so this may be out of date, and serves only to give a better error.
class Listings {
public:
    /// As `spelling_in`, for a name that does not exist.
    std::string nearest(const fs::path& folder, const std::string& name) {
        std::error_code problem;
        const fs::file_time_type changed = fs::last_write_time(folder, problem);
        if (problem) return name;
        const std::scoped_lock lock(mutex_);
        Listing& listing = folders_[folder.string()];
        if (listing.changed != changed) {
            listing.by_lower_case.clear();
            for (fs::directory_iterator entry(folder, problem), end; !problem && entry != end;
                 entry.increment(problem)) {
                const std::string found = entry->path().filename().string();
                listing.by_lower_case[lower_case(found)] = found;
            }
            listing.changed = changed;
        }
        const auto found = listing.by_lower_case.find(lower_case(name));
        return found != listing.by_lower_case.end() ? found->second : name;
    }

private:
    struct Listing {
        fs::file_time_type changed = fs::file_time_type::min();
        std::map<std::string, std::string> by_lower_case;
    };

    std::mutex mutex_;
    std::map<std::string, Listing> folders_;
};

/// Whether the file system itself refuses `name` in another case. If so, a large folder need not be listed.
bool is_only_spelling(const fs::path& folder, const std::string& name) {
    std::string other = name;
    for (char& letter : other) {
        if ((letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z')) letter ^= 'a' ^ 'A';
    }
    std::error_code problem;
    return !fs::exists(folder / other, problem);
}

Result<Source> load_script(const fs::path& root, std::string_view name, bool is_catalogue, Listings& listings) {
    const fs::path relative = std::string(name) + (is_catalogue ? "" : ".bide");
    const bool leaves_root = relative.is_absolute() || std::ranges::find(relative, "..") != relative.end();
    if (leaves_root || name.find('\0') != std::string_view::npos) {
        return Error{"file", fmt::format("\"{}\" is not a path below the script root", name)};
    }
    const fs::path start = root.empty() ? "." : root;
    fs::path spelt;
    std::error_code problem;
    bool is_missing = false;
    for (const fs::path& part : relative) {
        const fs::path folder = start / spelt;
        is_missing = !fs::exists(fs::status(folder / part, problem));
        if (is_missing) {
            spelt /= listings.nearest(folder, part.string());
        } else {
            spelt /= is_only_spelling(folder, part.string()) ? part.string() : spelling_in(folder, part.string());
        }
    }
    const std::string path = (root == "." ? relative : root / relative).string();
    if (is_missing && spelt == relative) return file_error("read", path, problem.value());
    if (spelt != relative && fs::exists(start / spelt, problem)) {
        return Error{"file", fmt::format("{} is spelt in other letter case: write \"{}\"", path,
                                         spelt.replace_extension().generic_string())};
    }
    // Opening a pipe would wait for a writer, and no script may hang its host.
    if (fs::is_other(path, problem)) return Error{"file", fmt::format("cannot read {}: it is not a plain file", path)};
    Result<std::string> bytes =
        read_up_to<std::string>(path, is_catalogue ? runtime::largest_catalogue + 1 : most_script_bytes);
    if (!bytes) return bytes.error();
    return Source{std::move(*bytes), path};
}

}  // namespace

Loader directory(std::string root) {
    return [root = std::move(root), listings = std::make_shared<Listings>()](std::string_view name) -> Result<Source> {
        try {
            Result<Source> script = load_script(root, name, false, *listings);
            if (script || !name.starts_with("locale/") || !name.ends_with(".po")) return script;
            return load_script(root, name, true, *listings);
        } catch (const std::bad_alloc&) {
            return Error{"memory", "out of memory"};
        }
    };
}

Result<std::vector<std::uint8_t>> read_file(const std::string& path) try {
    return read_up_to<std::vector<std::uint8_t>>(path, std::numeric_limits<std::size_t>::max());
} catch (const std::bad_alloc&) {
    return Error{"memory", "out of memory"};
}

Status write_file(const std::string& path, std::span<const std::uint8_t> bytes) try {
    const int cause = write_to(path, std::as_bytes(bytes));
    if (cause == ENXIO)
        return Error{"file", fmt::format("cannot write {}: it is not a plain file, and nothing reads from it", path)};
    return cause == 0 ? Status() : file_error("write", path, cause);
} catch (const std::bad_alloc&) {
    return Error{"memory", "out of memory"};
}

}  // namespace bide
