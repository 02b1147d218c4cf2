// Preloaded into the command, it spoils one system call of writing a save.
//   SPOIL_STEP  the number of the call, from 1 for the one that creates the temporary file
//   SPOIL_WAY   `kill` to die before it, or anything else to fail it as a full disk would
// It names each call on standard error.
#include <sys/syscall.h>
#include <sys/types.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string>

// The system's own <fcntl.h> may rename or wrap `open`.
#include <linux/fcntl.h>

namespace {

// Each write takes only this much, so that a save needs several.
constexpr std::size_t most_written = 200;

long steps_taken = 0;

bool spoils(const char* call) {
    const std::string line = std::string("call: ") + call + "\n";
    syscall(SYS_write, STDERR_FILENO, line.data(), line.size());
    const char* step = std::getenv("SPOIL_STEP");  // NOLINT(concurrency-mt-unsafe)
    const char* way = std::getenv("SPOIL_WAY");    // NOLINT(concurrency-mt-unsafe)
    ++steps_taken;
    if (step == nullptr || std::strtol(step, nullptr, 10) != steps_taken) return false;
    if (way != nullptr && std::strcmp(way, "kill") == 0) (void)std::raise(SIGKILL);
    errno = ENOSPC;
    return true;
}

bool spoils_if_saving(const char* call) { return steps_taken > 0 && spoils(call); }

int result_of(long result) { return static_cast<int>(result); }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int open(const char* path, int flags, mode_t mode) {
    if ((flags & O_EXCL) != 0 ? spoils("create") : spoils_if_saving("open")) return -1;
    return result_of(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
}

int open64(const char* path, int flags, mode_t mode) { return open(path, flags, mode); }

ssize_t write(int file, const void* bytes, std::size_t count) {
    if (file <= STDERR_FILENO) return syscall(SYS_write, file, bytes, count);
    return spoils_if_saving("write") ? -1 : syscall(SYS_write, file, bytes, std::min(count, most_written));
}

int fchmod(int file, mode_t mode) {
    return spoils_if_saving("fchmod") ? -1 : result_of(syscall(SYS_fchmod, file, mode));
}

int fsync(int file) { return spoils_if_saving("fsync") ? -1 : result_of(syscall(SYS_fsync, file)); }

int close(int file) { return spoils_if_saving("close") ? -1 : result_of(syscall(SYS_close, file)); }

int rename(const char* from, const char* to) noexcept {
    return spoils_if_saving("rename") ? -1 : result_of(syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0));
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
