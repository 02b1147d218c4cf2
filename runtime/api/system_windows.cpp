#if defined(_WIN32)

#include <fcntl.h>
#include <fmt/format.h>
#include <io.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <utility>

#include "base/utf8.hpp"
#include "runtime/api/paths.hpp"
#include "runtime/api/system.hpp"
#include "runtime/api/win32.hpp"

namespace bide {
namespace {

/// Crashed writers may have left temporary files, whose names are passed over.
constexpr int most_temporary_names = 100;
/// A virus scanner or an indexer holds a new file for a moment, but no save may hang its host.
constexpr ULONGLONG milliseconds_to_wait_for_a_file = 2000;
constexpr std::size_t largest_transfer = std::size_t{1} << 24U;

/// The last error, as a value of `errno`.
int last_cause() {
    switch (GetLastError()) {
        case ERROR_FILE_NOT_FOUND:
        case ERROR_PATH_NOT_FOUND:
        case ERROR_INVALID_DRIVE:
        case ERROR_BAD_NETPATH:
        case ERROR_BAD_NET_NAME:
        case ERROR_BAD_PATHNAME: return ENOENT;
        case ERROR_INVALID_NAME: return EINVAL;
        case ERROR_ACCESS_DENIED: return EACCES;
        case ERROR_WRITE_PROTECT: return EROFS;
        case ERROR_SHARING_VIOLATION:
        case ERROR_LOCK_VIOLATION:
        case ERROR_PIPE_BUSY: return EBUSY;
        case ERROR_FILE_EXISTS: return EEXIST;
        case ERROR_DISK_FULL:
        case ERROR_HANDLE_DISK_FULL: return ENOSPC;
        case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
        default: return EIO;
    }
}

/// For the functions that fill a buffer, or give the size that they need. Empty on a failure.
template <class Fill>
std::wstring filled_by(const Fill& fill) {
    std::wstring text(MAX_PATH, L'\0');
    while (true) {
        const std::size_t room = text.size();
        text.resize(fill(text.data(), static_cast<DWORD>(room)));
        if (text.size() < room) return text;
        text.push_back(L'\0');
    }
}

bool is_on_a_share(std::wstring_view path) { return path.size() > 2 && path.find_first_not_of(L"/\\") == 2; }

/// Where an existing path leads, in the letter case of the disk. Empty if there is nothing there.
std::wstring final_path(const std::wstring& path) {
    const win32::Handle file = win32::open(path, 0);
    if (!file) return {};
    std::wstring found =
        filled_by([&](wchar_t* text, DWORD room) { return GetFinalPathNameByHandleW(file.get(), text, room, 0); });
    if (found.starts_with(LR"(\\?\UNC\)")) return found.erase(2, 6);
    // Some drives cannot tell.
    return found.starts_with(LR"(\\?\)") ? found.substr(4) : path;
}

/// Why the path cannot name a file, or 0.
int fault_in(const std::string& path) {
    if (!base::is_valid_utf8(path)) return EILSEQ;
    // To ask about a pipe would use up its connection.
    if (path.starts_with(R"(\\.\)")) return 0;
    const DWORD attributes = GetFileAttributesW(win32::wide(path).c_str());
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? EISDIR : 0;
}

int open_descriptor(const std::string& path, DWORD access, DWORD disposition) {
    errno = fault_in(path);
    return errno != 0 ? -1 : win32::descriptor_for(win32::open(win32::wide(path), access, disposition));
}

int move_over(const paths::Path& temporary, const paths::Path& target) {
    const ULONGLONG deadline = GetTickCount64() + milliseconds_to_wait_for_a_file;
    // ReplaceFile takes two steps, and a crash between them would leave no file of that name.
    while (MoveFileExW(temporary.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) == 0) {
        const int cause = last_cause();
        if ((cause != EBUSY && cause != EACCES) || GetTickCount64() >= deadline) return cause;
        Sleep(10);
    }
    return 0;
}

int replace(const paths::Path& target, std::span<const std::byte> bytes) {
    paths::Path temporary;
    int number = -1;
    for (int attempt = 0; number < 0; ++attempt) {
        temporary = target.parent_path() / fmt::format(".bide-{}-{}.tmp", GetCurrentThreadId(), attempt);
        number = win32::descriptor_for(win32::open(temporary.native(), GENERIC_WRITE, CREATE_NEW));
        if (number < 0 && (errno != EEXIST || attempt == most_temporary_names)) return errno;
    }
    detail::Descriptor file(number);
    int cause = detail::write_all(number, bytes) && _commit(number) == 0 ? 0 : errno;
    if (!file.close() && cause == 0) cause = errno;
    if (const DWORD old = GetFileAttributesW(target.c_str()); old != INVALID_FILE_ATTRIBUTES)
        SetFileAttributesW(temporary.c_str(), FILE_ATTRIBUTE_ARCHIVE | (old & FILE_ATTRIBUTE_HIDDEN));
    if (cause == 0) cause = move_over(temporary, target);
    if (cause != 0) DeleteFileW(temporary.c_str());
    return cause;
}

}  // namespace

namespace win32 {

Handle open(const std::wstring& path, DWORD access, DWORD disposition) {
    const HANDLE file =
        CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, disposition,
                    access == 0 ? FILE_FLAG_BACKUP_SEMANTICS : FILE_ATTRIBUTE_NORMAL, nullptr);
    return Handle(file == INVALID_HANDLE_VALUE ? nullptr : file);
}

int descriptor_for(Handle file) {
    if (!file) {
        errno = last_cause();
        return -1;
    }
    const int number = _open_osfhandle(reinterpret_cast<intptr_t>(file.get()), _O_BINARY | _O_NOINHERIT);
    if (number >= 0) static_cast<void>(file.release());
    return number;
}

std::wstring wide(std::string_view text) {
    std::wstring result(text.size(), L'\0');
    const auto size = static_cast<int>(text.size());
    result.resize(static_cast<std::size_t>(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, result.data(), size)));
    return result;
}

std::string narrow(std::wstring_view text) {
    std::string result(3 * text.size(), '\0');
    const auto size = static_cast<int>(text.size());
    result.resize(static_cast<std::size_t>(
        WideCharToMultiByte(CP_UTF8, 0, text.data(), size, result.data(), 3 * size, nullptr, nullptr)));
    return result;
}

}  // namespace win32

namespace paths {

Path from(std::string_view text) { return win32::wide(text); }

std::string text(const Path& path) {
    std::string result = win32::narrow(path.native());
    std::ranges::replace(result, '\\', '/');
    return result;
}

Path normal(const Path& path) {
    const Path plain = path.lexically_normal();
    return is_on_a_share(path.native()) && !is_on_a_share(plain.native()) ? Path(L'\\' + plain.native()) : plain;
}

Path absolute(const Path& path, std::error_code& problem) {
    const wchar_t* name = path.empty() ? L"." : path.c_str();
    Path whole = filled_by([&](wchar_t* text, DWORD room) { return GetFullPathNameW(name, room, text, nullptr); });
    problem = {whole.empty() ? last_cause() : 0, std::generic_category()};
    return whole;
}

Path real(const Path& path, std::error_code& problem) {
    const Path whole = paths::absolute(path, problem);
    Path rest;
    for (Path start = whole;; start = start.parent_path()) {
        if (const Path found = final_path(start.native()); !found.empty()) return rest.empty() ? found : found / rest;
        if (!start.has_relative_path()) return whole;
        rest = rest.empty() ? start.filename() : start.filename() / rest;
    }
}

}  // namespace paths

namespace detail {

bool Descriptor::close() { return _close(std::exchange(number_, -1)) == 0; }

Destination destination_of(std::filesystem::path path) {
    std::error_code problem;
    paths::Path found = paths::real(path, problem);
    return {problem ? std::move(path) : std::move(found), std::nullopt};
}

int open_to_read(const std::string& path) { return open_descriptor(path, GENERIC_READ, OPEN_EXISTING); }

int open_to_write(const std::string& path) { return open_descriptor(path, GENERIC_WRITE, CREATE_ALWAYS); }

std::ptrdiff_t read_some(int file, void* bytes, std::size_t most) {
    return _read(file, bytes, static_cast<unsigned>(std::min(most, largest_transfer)));
}

bool write_all(int file, std::span<const std::byte> bytes) {
    while (!bytes.empty()) {
        const int count = _write(file, bytes.data(), static_cast<unsigned>(std::min(bytes.size(), largest_transfer)));
        if (count <= 0) return false;
        bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
    return true;
}

int write_whole(const std::string& path, std::span<const std::byte> bytes) {
    // A move would ignore a read-only mark, and cannot write to a pipe or a device.
    if (const Descriptor old(open_descriptor(path, GENERIC_WRITE, OPEN_EXISTING)); old.number() < 0) {
        if (errno != ENOENT && errno != EBUSY) return errno;
    } else if (GetFileType(reinterpret_cast<HANDLE>(_get_osfhandle(old.number()))) != FILE_TYPE_DISK) {
        // What was printed before must come out before.
        (void)std::fflush(stdout);
        return write_all(old.number(), bytes) ? 0 : errno;
    }
    return replace(destination_of(paths::from(path)).path, bytes);
}

// This also sees through short names, and the dots and spaces that Windows drops from the end of a name.
std::optional<paths::Path> stored_name(const paths::Path& folder, const paths::Path& name) {
    if (name == L".") return name;
    WIN32_FIND_DATAW found{};
    const HANDLE search = FindFirstFileW((folder / name).c_str(), &found);
    if (search == INVALID_HANDLE_VALUE) return std::nullopt;
    FindClose(search);
    return paths::Path(found.cFileName);
}

// The C library's words are never translated, but the system's are.
std::string reason_of(const std::error_code& failure) {
    const std::error_condition portable = failure.default_error_condition();
    return portable.category() == std::generic_category() ? portable.message()
                                                          : fmt::format("error {} of Windows", failure.value());
}

}  // namespace detail
}  // namespace bide

#endif
