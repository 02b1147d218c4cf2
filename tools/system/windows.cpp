#if defined(_WIN32)

#include "runtime/tooling/win32.hpp"
// These need the header above.
#include <fcntl.h>
#include <fmt/format.h>
#include <io.h>
#include <process.h>
#include <shellapi.h>
#include <winsock2.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "runtime/tooling/files.hpp"
#include "tools/system/system.hpp"

namespace bide::tools::os {
namespace {

HANDLE handle_of(std::FILE* stream) { return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream))); }

/// Nothing unless it is a console. `_isatty` would take NUL for one.
std::optional<DWORD> console_mode(std::FILE* stream) {
    DWORD mode = 0;
    return GetConsoleMode(handle_of(stream), &mode) != 0 ? std::optional(mode) : std::nullopt;
}

std::atomic<void (*)(int)> interruption_handler = nullptr;

void on_interruption(int number) {
    // The C library forgets a handler as it calls it.
    (void)std::signal(number, on_interruption);
    interruption_handler.load()(number);
}

Status use_as_standard_streams(win32::Handle connection, std::string_view name) {
    const tooling::Descriptor file(win32::descriptor_for(std::move(connection)));
    if (file.number() >= 0 && _dup2(file.number(), _fileno(stdin)) == 0 && _dup2(file.number(), _fileno(stdout)) == 0)
        return {};
    return Error{"file", fmt::format("cannot connect to {}: {}", name, std::strerror(errno))};
}

void CALLBACK end_with_the_editor(void* /*context*/, BOOLEAN /*has_timed_out*/) { std::_Exit(EXIT_FAILURE); }

/// As the program's C library will read it back from its command line.
std::wstring quoted_word(std::wstring_view word) {
    std::wstring text = L"\"";
    std::size_t backslashes = 0;
    for (const wchar_t letter : word) {
        if (letter == L'"') text.append(backslashes + 1, L'\\');
        backslashes = letter == L'\\' ? backslashes + 1 : 0;
        text += letter;
    }
    return text.append(backslashes, L'\\') + L'"';
}

}  // namespace

std::vector<std::string> begin_command(int /*count*/, char** /*arguments*/) {
    // With this, Microsoft's `path::string` gives UTF-8, as MinGW's always does.
    (void)std::setlocale(LC_CTYPE, ".UTF-8");
    // The language server counts bytes, and all output is the same as on other systems.
    for (std::FILE* stream : {stdin, stdout, stderr}) (void)_setmode(_fileno(stream), _O_BINARY);
    for (std::FILE* stream : {stdout, stderr}) {
        if (const std::optional<DWORD> mode = console_mode(stream))
            SetConsoleMode(handle_of(stream), *mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
    // Those of `main` have lost each letter that the code page lacks.
    int count = 0;
    const auto release = [](wchar_t** block) { LocalFree(block); };
    const std::unique_ptr<wchar_t*[], decltype(release)> words(CommandLineToArgvW(GetCommandLineW(), &count), release);
    if (!words) throw std::bad_alloc();
    std::vector<std::string> arguments;
    for (int index = 1; index < count; ++index) arguments.push_back(win32::narrow(words[index]));
    return arguments;
}

// No path names standard output.
void reserve_standard_output(std::initializer_list<std::string*> /*paths*/) {}

bool is_terminal(std::FILE* stream) {
    const std::optional<DWORD> mode = console_mode(stream);
    return mode && (stream == stdin || (*mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0);
}

std::uint16_t terminal_width() {
    CONSOLE_SCREEN_BUFFER_INFO screen{};
    if (GetConsoleScreenBufferInfo(handle_of(stdout), &screen) == 0) return 0;
    return static_cast<std::uint16_t>(screen.srWindow.Right - screen.srWindow.Left + 1);
}

// A console is given UTF-16, since a change of its code page would outlast the command.
void write_text(std::FILE* stream, std::string_view text) {
    if (_isatty(_fileno(stream)) == 0 || !console_mode(stream)) {
        (void)std::fwrite(text.data(), 1, text.size(), stream);
        return;
    }
    const std::wstring wide = win32::wide(text);
    DWORD written = 0;
    for (std::wstring_view rest = wide; !rest.empty(); rest.remove_prefix(written)) {
        if (WriteConsoleW(handle_of(stream), rest.data(), static_cast<DWORD>(rest.size()), &written, nullptr) == 0)
            return;
    }
}

std::optional<std::string> read_typed_line() {
    constexpr wchar_t control_z = 0x1A;
    constexpr DWORD milliseconds_for_a_handler = 100;
    std::wstring line;
    while (!line.ends_with(L'\n')) {
        std::array<wchar_t, 4096> piece{};
        DWORD count = 0;
        if (ReadConsoleW(handle_of(stdin), piece.data(), static_cast<DWORD>(piece.size()), &count, nullptr) == 0 ||
            count == 0) {
            // After Ctrl+C the read ends first, and the handler follows on another thread.
            Sleep(milliseconds_for_a_handler);
            return std::nullopt;
        }
        line.append(piece.data(), count);
    }
    if (line.starts_with(control_z)) return std::nullopt;
    line.erase(line.find_last_not_of(L"\r\n") + 1);
    return win32::narrow(line);
}

void catch_interruptions(void (*handler)(int number)) {
    interruption_handler = handler;
    for (const int number : {SIGINT, SIGBREAK}) (void)std::signal(number, on_interruption);
}

// By this code, a batch file knows to stop too.
void end_by_signal(int /*number*/) { ExitProcess(STATUS_CONTROL_C_EXIT); }

Result<bool> run_program(const std::vector<std::string>& words) {
    std::vector<std::wstring> quoted;
    for (const std::string& word : words) quoted.push_back(quoted_word(win32::wide(word)));
    std::vector<const wchar_t*> arguments;
    for (const std::wstring& word : quoted) arguments.push_back(word.c_str());
    arguments.push_back(nullptr);
    errno = 0;
    const std::intptr_t code = _wspawnvp(_P_WAIT, win32::wide(words.front()).c_str(), arguments.data());
    if (code == -1 && errno != 0) return Error{"file", std::strerror(errno)};
    return code == 0;
}

Result<Function> find_in_library(const std::filesystem::path& library, const std::string& name) {
    // Windows would otherwise tell of a bad file in a dialogue box.
    SetErrorMode(SEM_FAILCRITICALERRORS);
    const HMODULE loaded = LoadLibraryW(std::filesystem::path(library).make_preferred().c_str());
    if (loaded == nullptr) return Error{"file", fmt::format("error {} of Windows", GetLastError())};
    return reinterpret_cast<Function>(GetProcAddress(loaded, name.c_str()));
}

bool is_running(int process) {
    const win32::Handle found(OpenProcess(SYNCHRONIZE, FALSE, static_cast<DWORD>(process)));
    return found ? WaitForSingleObject(found.get(), 0) == WAIT_TIMEOUT : GetLastError() == ERROR_ACCESS_DENIED;
}

bool has_input() {
    DWORD count = 0;
    return PeekNamedPipe(handle_of(stdin), nullptr, 0, nullptr, &count, nullptr) != 0 && count > 0;
}

// Nothing can wait for both a pipe and a process, so the read does the waiting and another thread watches the editor.
bool await_input(int editor) {
    static int watched = 0;
    if (std::exchange(watched, editor) == editor) return true;
    HANDLE wait = nullptr;
    if (const HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, static_cast<DWORD>(editor)))
        RegisterWaitForSingleObject(&wait, process, end_with_the_editor, nullptr, INFINITE, WT_EXECUTEONLYONCE);
    return true;
}

Status connect_to_port(std::uint16_t port) {
    const std::string name = fmt::format("port {}", port);
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(port);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    WSADATA library{};
    (void)WSAStartup(MAKEWORD(2, 2), &library);
    // One that is not overlapped can be read and written as a file is.
    const SOCKET connection = WSASocketW(AF_INET, SOCK_STREAM, 0, nullptr, 0, 0);
    if (connection == INVALID_SOCKET ||
        ::connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        return Error{"file", fmt::format("cannot connect to {}: error {} of Windows", name, WSAGetLastError())};
    return use_as_standard_streams(win32::Handle(reinterpret_cast<HANDLE>(connection)), name);
}

Status connect_to_pipe(const std::string& path) {
    win32::Handle pipe = win32::open(win32::wide(path), GENERIC_READ | GENERIC_WRITE);
    // The answers would be written over a file.
    if (pipe && GetFileType(pipe.get()) != FILE_TYPE_PIPE)
        return Error{"file", fmt::format("cannot connect to {}: it is not a pipe", path)};
    return use_as_standard_streams(std::move(pipe), path);
}

std::optional<Stamp> stamp_of(const std::filesystem::path& file) {
    const win32::Handle opened = win32::open(file.native(), 0);
    FILE_BASIC_INFO times{};
    BY_HANDLE_FILE_INFORMATION facts{};
    if (!opened || GetFileInformationByHandleEx(opened.get(), FileBasicInfo, &times, sizeof times) == 0 ||
        GetFileInformationByHandle(opened.get(), &facts) == 0) {
        return std::nullopt;
    }
    // Times are in tenths of a microsecond since 1601, and FAT keeps no time of change.
    constexpr std::int64_t start_of_1970 = 116'444'736'000'000'000;
    const std::int64_t changed =
        times.ChangeTime.QuadPart != 0 ? times.ChangeTime.QuadPart : times.LastWriteTime.QuadPart;
    return Stamp{std::chrono::nanoseconds((std::max(changed, start_of_1970) - start_of_1970) * 100),
                 std::uint64_t{facts.nFileIndexHigh} << 32U | facts.nFileIndexLow,
                 std::int64_t{facts.nFileSizeHigh} << 32U | facts.nFileSizeLow};
}

}  // namespace bide::tools::os

#endif
