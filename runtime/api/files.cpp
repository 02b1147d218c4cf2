#include "bide/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <system_error>
#include <utility>

#include "base/letter_case.hpp"
#include "runtime/api/paths.hpp"
#include "runtime/api/system.hpp"
#include "runtime/language/po.hpp"

namespace bide {
namespace {

namespace fs = std::filesystem;
using detail::Descriptor;

/// Past the compiler's limit of 16 MiB, so that it gives the error, but an endless file is not read for ever.
constexpr std::size_t most_script_bytes = (std::size_t{16} << 20U) + 1;

Error file_error(std::string_view action, const std::string& path, int cause) {
    if (cause == EILSEQ) return {"file", fmt::format("cannot {} {}: the path is not UTF-8", action, path)};
    return {"file",
            fmt::format("cannot {} {}: {}", action, path,
                        cause == EISDIR ? "it is a folder" : detail::reason_of({cause, std::generic_category()}))};
}

template <class Bytes>
Result<Bytes> read_up_to(const std::string& path, std::size_t limit) {
    const Descriptor file(detail::open_to_read(path));
    if (file.number() < 0) return file_error("read", path, errno);
    Bytes bytes;
    std::array<typename Bytes::value_type, 16384> block{};
    while (bytes.size() < limit) {
        const std::ptrdiff_t count =
            detail::read_some(file.number(), block.data(), std::min(block.size(), limit - bytes.size()));
        if (count == 0) break;
        if (count < 0 && errno != EINTR) return file_error("read", path, errno);
        if (count > 0) bytes.insert(bytes.end(), block.data(), block.data() + count);
    }
    return bytes;
}

/// How `folder` spells `name`, or `name` itself if it holds nothing like it.
std::string spelling_in(const fs::path& folder, const std::string& name) {
    const std::string lower = base::lower_ascii_text(name);
    std::string spelling = name;
    std::error_code problem;
    for (fs::directory_iterator entry(folder, problem), end; !problem && entry != end; entry.increment(problem)) {
        const std::string found = paths::text(entry->path().filename());
        if (found == name) return name;
        if (base::lower_ascii_text(found) == lower) spelling = found;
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
        Listing& listing = folders_[folder];
        if (listing.changed != changed) {
            listing.by_lower_case.clear();
            for (fs::directory_iterator entry(folder, problem), end; !problem && entry != end;
                 entry.increment(problem)) {
                const std::string found = paths::text(entry->path().filename());
                listing.by_lower_case[base::lower_ascii_text(found)] = found;
            }
            listing.changed = changed;
        }
        const auto found = listing.by_lower_case.find(base::lower_ascii_text(name));
        return found != listing.by_lower_case.end() ? found->second : name;
    }

private:
    struct Listing {
        fs::file_time_type changed = fs::file_time_type::min();
        std::map<std::string, std::string> by_lower_case;
    };

    std::mutex mutex_;
    std::map<fs::path, Listing> folders_;
};

/// Whether the file system itself refuses `name` in another case. If so, a large folder need not be listed.
bool is_only_spelling(const fs::path& folder, const std::string& name) {
    std::string other = name;
    for (char& letter : other) {
        if ((letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z')) letter ^= 'a' ^ 'A';
    }
    std::error_code problem;
    return !fs::exists(folder / paths::from(other), problem);
}

/// How `folder` spells `name`, which leads to something in it.
fs::path spelling_of(const fs::path& folder, const fs::path& name) {
    if (std::optional<fs::path> stored = detail::stored_name(folder, name)) return std::move(*stored);
    const std::string text = paths::text(name);
    return is_only_spelling(folder, text) ? name : paths::from(spelling_in(folder, text));
}

Result<Source> load_script(const fs::path& root, std::string_view name, bool is_catalogue, Listings& listings) {
    const fs::path relative = paths::from(std::string(name) + (is_catalogue ? "" : ".bide"));
    const bool leaves_root = relative.has_root_path() || std::ranges::find(relative, "..") != relative.end();
    if (leaves_root || name.find('\0') != std::string_view::npos) {
        return Error{"file", fmt::format("\"{}\" is not a path below the script root", name)};
    }
    if (paths::has_drives && name.find_first_of("\\:") != std::string_view::npos) {
        return Error{"file", fmt::format("\"{}\" is not a script's name: write / after each folder, and no :", name)};
    }
    const fs::path start = root.empty() ? "." : root;
    fs::path spelt;
    std::error_code problem;
    bool is_missing = false;
    for (const fs::path& part : relative) {
        const fs::path folder = start / spelt;
        is_missing = !fs::exists(fs::status(folder / part, problem));
        spelt /= is_missing ? paths::from(listings.nearest(folder, paths::text(part))) : spelling_of(folder, part);
    }
    const std::string path = paths::text(root == "." ? relative : root / relative);
    if (is_missing && spelt == relative) return file_error("read", path, problem.default_error_condition().value());
    if (spelt != relative && fs::exists(start / spelt, problem)) {
        return Error{"file", fmt::format("{} is spelt in other letter case: write \"{}\"", path,
                                         paths::text(spelt.replace_extension()))};
    }
    // Opening a pipe would wait for a writer, and no script may hang its host.
    if (fs::is_other(start / relative, problem))
        return Error{"file", fmt::format("cannot read {}: it is not a plain file", path)};
    Result<std::string> bytes =
        read_up_to<std::string>(path, is_catalogue ? runtime::largest_catalogue + 1 : most_script_bytes);
    if (!bytes) return bytes.error();
    return Source{std::move(*bytes), path};
}

}  // namespace

Loader directory(std::string root) {
    return [root = std::move(root), listings = std::make_shared<Listings>()](std::string_view name) -> Result<Source> {
        try {
            Result<Source> script = load_script(paths::from(root), name, false, *listings);
            if (script || !name.starts_with("locale/") || !name.ends_with(".po")) return script;
            return load_script(paths::from(root), name, true, *listings);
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
    const int cause = detail::write_whole(path, std::as_bytes(bytes));
    if (cause == ENXIO)
        return Error{"file", fmt::format("cannot write {}: it is not a plain file, and nothing reads from it", path)};
    return cause == 0 ? Status() : file_error("write", path, cause);
} catch (const std::bad_alloc&) {
    return Error{"memory", "out of memory"};
}

}  // namespace bide
