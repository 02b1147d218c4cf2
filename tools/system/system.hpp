// What the command needs of the operating system. posix.cpp and windows.cpp each define all of it.
#pragma once

#include <bide/error.hpp>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bide::tools::os {

/// Makes the standard streams ready. Gives the arguments after the program's name, in UTF-8.
std::vector<std::string> begin_command(int count, char** arguments);

/// A file that goes to standard output gets it to itself, so that a pipe can parse it. All else goes to standard error.
void reserve_standard_output(std::initializer_list<std::string*> paths);

/// For output, it must also know the codes of colours.
bool is_terminal(std::FILE* stream);
/// Of standard output, or 0.
std::uint16_t terminal_width();
/// A failure sets the stream's error flag.
void write_text(std::FILE* stream, std::string_view text);
/// A line from the terminal, without its end. Nothing at the end of the input, or after Ctrl+C.
std::optional<std::string> read_typed_line();

/// Has `handler` called for Ctrl+C and its kin, each time. They cut short a read of the terminal.
void catch_interruptions(void (*handler)(int number));
/// Ends the command as if the signal had not been caught. A handler may call it.
void end_by_signal(int number);

/// Runs a program that PATH leads to, with no shell, and gives whether it succeeded. Errors: `file`, with the cause
/// alone.
Result<bool> run_program(const std::vector<std::string>& words);

using Function = void (*)();
/// Loads a shared library for good. Null if it has no such function. Errors: `file`, with the cause alone.
Result<Function> find_in_library(const std::filesystem::path& library, const std::string& name);

bool is_running(int process);
/// Whether standard input has something to read.
bool has_input();
/// Waits for that. If the process `editor` ends first, this gives false or ends the command. 0 is no process.
bool await_input(int editor);

// These connect standard input and output to the editor. Errors: `file`.
Status connect_to_port(std::uint16_t port);
Status connect_to_pipe(const std::string& path);

/// What tells that a file has been written.
struct Stamp {
    /// Unlike the time of modification, this one cannot be put back by a program that copies or restores files.
    std::chrono::nanoseconds changed{};
    std::uint64_t inode = 0;
    std::int64_t size = 0;

    bool operator==(const Stamp&) const = default;
};

std::optional<Stamp> stamp_of(const std::filesystem::path& file);

}  // namespace bide::tools::os
