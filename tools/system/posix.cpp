#if !defined(_WIN32)

#include <arpa/inet.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "runtime/tooling/files.hpp"
#include "tools/system/system.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): not every system's headers have it.

namespace bide::tools::os {
namespace {

template <class Address>
Status connect_to_editor(int family, const Address& address, std::string_view name) {
    const int connection = ::socket(family, SOCK_STREAM, 0);
    if (connection < 0 || ::connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        ::dup2(connection, STDIN_FILENO) < 0 || ::dup2(connection, STDOUT_FILENO) < 0) {
        return Error{"file", fmt::format("cannot connect to {}: {}", name, std::strerror(errno))};
    }
    return {};
}

bool has_input_within(int milliseconds) {
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN, .revents = 0};
    return poll(&input, 1, milliseconds) > 0;
}

std::atomic<void (*)(int)> interruption_handler = nullptr;
std::atomic<bool> has_been_interrupted = false;

void on_interruption(int number) {
    // Each write to a broken pipe brings another signal, which is no one's impatience.
    if (!has_been_interrupted.exchange(true) || number != SIGPIPE) interruption_handler.load()(number);
}

void on_library_cut_short(int /*number*/) {
    constexpr std::string_view message = "bide: cannot load the library of --native: it is cut short\n";
    [[maybe_unused]] const auto written = ::write(STDERR_FILENO, message.data(), message.size());
    ::_exit(2);
}

}  // namespace

std::vector<std::string> begin_command(int count, char** arguments) {
    // Past a limit on file size, a save must fail with a message and clear up, not kill the command.
    (void)std::signal(SIGXFSZ, SIG_IGN);
    return {arguments + (count > 0 ? 1 : 0), arguments + count};
}

void reserve_standard_output(std::initializer_list<std::string*> paths) {
    int reserved = -1;
    for (std::string* path : paths) {
        if (tooling::destination_of(*path).descriptor != STDOUT_FILENO) continue;
        if (reserved < 0) reserved = ::dup(STDOUT_FILENO);
        if (reserved >= 0) *path = "/dev/fd/" + std::to_string(reserved);
    }
    if (reserved >= 0) (void)::dup2(STDERR_FILENO, STDOUT_FILENO);
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

std::uint16_t terminal_width() {
    winsize size{};
    (void)ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return size.ws_col;
}

void write_text(std::FILE* stream, std::string_view text) { (void)std::fwrite(text.data(), 1, text.size(), stream); }

std::optional<std::string> read_typed_line() {
    std::string line;
    for (int byte = std::getchar(); byte != '\n'; byte = std::getchar()) {
        if (byte == EOF) return std::nullopt;
        line.push_back(static_cast<char>(byte));
    }
    return line;
}

void catch_interruptions(void (*handler)(int number)) {
    interruption_handler = handler;
    struct sigaction noting{};
    noting.sa_handler = on_interruption;
    sigfillset(&noting.sa_mask);
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
        // What is ignored, as under `nohup`, stays so.
        struct sigaction before{};
        if (sigaction(number, nullptr, &before) == 0 && before.sa_handler != SIG_IGN)
            (void)sigaction(number, &noting, nullptr);
    }
}

void end_by_signal(int number) {
    (void)std::signal(number, SIG_DFL);
    (void)std::raise(number);
}

Result<bool> run_program(const std::vector<std::string>& words) {
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);
    // If the caller had it ignored, no exit code would be kept.
    (void)std::signal(SIGCHLD, SIG_DFL);
    pid_t child = 0;
    if (const int cause = posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ); cause != 0)
        return Error{"file", std::strerror(cause)};
    int status = 0;
    while (::waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) return Error{"file", std::strerror(errno)};
        (void)::kill(child, SIGTERM);
    }
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

Result<Function> find_in_library(const std::filesystem::path& library, const std::string& name) {
    // The loader maps the file, and reads past its end if a copy was left unfinished.
    const auto before = std::signal(SIGBUS, on_library_cut_short);
    void* const loaded = ::dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
    (void)std::signal(SIGBUS, before);
    if (loaded != nullptr) return reinterpret_cast<Function>(::dlsym(loaded, name.c_str()));
    std::string cause = ::dlerror();
    if (const std::string place = library.string() + ": "; cause.starts_with(place)) cause.erase(0, place.size());
    return Error{"file", cause};
}

bool is_running(int process) { return ::kill(process, 0) == 0 || errno != ESRCH; }

bool has_input() { return has_input_within(0); }

bool await_input(int editor) {
    constexpr int milliseconds_between_looks = 2000;
    while (editor != 0 && !has_input_within(milliseconds_between_looks)) {
        if (!is_running(editor)) return false;
    }
    return true;
}

Status connect_to_port(std::uint16_t port) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(port);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return connect_to_editor(AF_INET, address, fmt::format("port {}", port));
}

Status connect_to_pipe(const std::string& path) {
    sockaddr_un address{};
    address.sun_family = AF_UNIX;
    if (path.size() >= sizeof address.sun_path)
        return Error{"file", fmt::format("cannot connect to {}: the path is too long for a socket", path)};
    path.copy(address.sun_path, path.size());
    return connect_to_editor(AF_UNIX, address, path);
}

std::optional<Stamp> stamp_of(const std::filesystem::path& file) {
    struct stat status{};
    if (::stat(file.c_str(), &status) != 0) return std::nullopt;
    const auto changed = std::chrono::seconds{status.st_ctim.tv_sec} + std::chrono::nanoseconds{status.st_ctim.tv_nsec};
    return Stamp{changed, status.st_ino, status.st_size};
}

}  // namespace bide::tools::os

#endif
