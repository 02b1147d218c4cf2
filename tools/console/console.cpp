#include "tools/console/console.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>

#include "tools/system/system.hpp"

namespace bide::tools {
namespace {

std::string_view environment(const char* name) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing in the command sets one.
    return value == nullptr ? "" : value;
}

/// A heading starts at the margin, and what belongs to it is indented.
void write_painted(std::string_view text) {
    std::string painted;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        if (!line.starts_with(' ') || line.find_first_not_of(" \t|^") == std::string_view::npos) {
            painted += paint(Stream::error, Tone::error, line);
        } else if (line.starts_with("    at ")) {
            painted += paint(Stream::error, Tone::faint, line);
        } else {
            painted += line;
        }
        painted += '\n';
    }
    write_error(painted);
}

}  // namespace

bool is_terminal(Stream stream) {
    return os::is_terminal(stream == Stream::output ? stdout : stderr) && environment("TERM") != "dumb";
}

bool has_colour(Stream stream) { return environment("NO_COLOR").empty() && is_terminal(stream); }

std::optional<std::size_t> output_width() {
    std::uint16_t width = os::terminal_width();
    const std::string_view columns = environment("COLUMNS");
    std::from_chars(columns.data(), columns.data() + columns.size(), width);
    return width != 0 ? std::optional<std::size_t>(width) : std::nullopt;
}

std::string paint(Stream stream, Tone tone, std::string_view text) {
    constexpr std::string_view codes[] = {"31", "33", "32", "2", "1"};
    if (text.empty() || !has_colour(stream)) return std::string(text);
    return fmt::format("\x1b[{}m{}\x1b[0m", codes[static_cast<std::size_t>(tone)], text);
}

// A failed write sets the stream's error flag, which finish_output reads.
void write_output(std::string_view text) { os::write_text(stdout, text); }

void write_error(std::string_view text) {
    (void)std::fflush(stdout);
    os::write_text(stderr, text);
}

void complain(std::string_view message) {
    const Tone tone = message.starts_with("warning:") ? Tone::warning : Tone::error;
    write_error(fmt::format("{} {}\n", paint(Stream::error, tone, "bide:"), printable(message)));
}

void show_error(const Error& error) { write_painted(to_text(error)); }

void show_error(const Diagnostic& diagnostic) { write_painted(to_text(diagnostic)); }

bool finish_output() {
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return true;
    complain("cannot write to standard output");
    return false;
}

}  // namespace bide::tools
