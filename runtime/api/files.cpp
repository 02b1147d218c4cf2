#include "bide/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <limits>
#include <new>
#include <system_error>
#include <utility>

#include "runtime/api/reason.hpp"

namespace bide {
namespace {

namespace fs = std::filesystem;

/// Past the compiler's limit of 16 MiB, so that it gives the error, but an endless file is not read for ever.
constexpr std::size_t most_script_bytes = (std::size_t{16} << 20U) + 1;
/// Crashed writers may have left temporary files, whose names are passed over.
constexpr int most_temporary_names = 100;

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

bool write_all(int file, std::span<const std::uint8_t> bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(file, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) return false;
        if (count > 0) bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
    return true;
}

/// Gives 0, or the cause of the failure.
int replace(const fs::path& target, const struct stat* old, std::span<const std::uint8_t> bytes) {
    const fs::path folder = target.has_parent_path() ? target.parent_path() : ".";
    fs::path temporary;
    int number = -1;
    for (int attempt = 0; number < 0; ++attempt) {
        temporary = folder / fmt::format(".bide-{}-{}.tmp", ::getpid(), attempt);
        number = ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (number < 0 && (errno != EEXIST || attempt == most_temporary_names)) return errno;
    }
    Descriptor file(number);
    // Some file systems have no permissions to keep, and that must not stop a save.
    if (old != nullptr) (void)::fchmod(number, old->st_mode & 0777U);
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

/// Whether the file system itself refuses `name` in another case. If so, a large folder need not be listed.
bool exists_exactly(const fs::path& folder, const std::string& name) {
    std::string other = name;
    for (char& letter : other) {
        if ((letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z')) letter ^= 'a' ^ 'A';
    }
    std::error_code problem;
    return fs::exists(folder / name, problem) && !fs::exists(folder / other, problem);
}

Result<Source> load_script(const fs::path& root, std::string_view name) {
    const fs::path relative = std::string(name) + ".bide";
    const bool leaves_root = relative.is_absolute() || std::ranges::find(relative, "..") != relative.end();
    if (leaves_root || name.find('\0') != std::string_view::npos) {
        return Error{"file", fmt::format("\"{}\" is not a path below the script root", name)};
    }
    const fs::path start = root.empty() ? "." : root;
    fs::path spelt;
    for (const fs::path& part : relative) {
        const fs::path folder = start / spelt;
        spelt /= exists_exactly(folder, part.string()) ? part.string() : spelling_in(folder, part.string());
    }
    const std::string path = (root == "." ? relative : root / relative).string();
    std::error_code problem;
    if (spelt != relative && fs::exists(start / spelt, problem)) {
        return Error{"file", fmt::format("{} is spelt in other letter case: write \"{}\"", path,
                                         spelt.replace_extension().generic_string())};
    }
    // Opening a pipe would wait for a writer, and no script may hang its host.
    if (fs::is_other(path, problem)) return Error{"file", fmt::format("cannot read {}: it is not a plain file", path)};
    Result<std::string> bytes = read_up_to<std::string>(path, most_script_bytes);
    if (!bytes) return bytes.error();
    return Source{std::move(*bytes), path};
}

}  // namespace

Loader directory(std::string root) {
    return [root = std::move(root)](std::string_view name) -> Result<Source> {
        try {
            return load_script(root, name);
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
    struct stat old{};
    const bool exists = ::stat(path.c_str(), &old) == 0;
    fs::path target = path;
    if (exists) {
        // A rename would put a plain file in the place of a device or a link, and would ignore a read-only mark.
        if (S_ISDIR(old.st_mode)) return file_error("write", path, EISDIR);
        if (!S_ISREG(old.st_mode)) return Error{"file", fmt::format("cannot write {}: it is not a plain file", path)};
        if (::access(path.c_str(), W_OK) != 0) return file_error("write", path, errno);
        std::error_code problem;
        target = fs::canonical(target, problem);
        if (problem) return file_error("write", path, problem.value());
    }
    if (const int cause = replace(target, exists ? &old : nullptr, bytes); cause != 0) {
        return file_error("write", path, cause);
    }
    return {};
} catch (const std::bad_alloc&) {
    return Error{"memory", "out of memory"};
}

}  // namespace bide
