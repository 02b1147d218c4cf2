// The command's two output streams.
#pragma once

#include <bide/error.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/tooling/text.hpp"

namespace bide::tools {

using tooling::printable;

enum class Stream : std::uint8_t { output, error };
enum class Tone : std::uint8_t { error, warning, success, faint, strong };

/// Whether the stream is a terminal, and TERM is not `dumb`.
bool is_terminal(Stream stream);

/// Whether it is such a terminal, and NO_COLOR is unset or empty.
bool has_colour(Stream stream);

/// The columns of standard output: COLUMNS, or else those of its terminal.
std::optional<std::size_t> output_width();

/// The text in that tone, or unchanged if the stream has no colour.
std::string paint(Stream stream, Tone tone, std::string_view text);

/// Writes to standard output, buffered.
void write_output(std::string_view text);

/// Writes to standard error, after what is buffered, so that a terminal shows both in order.
void write_error(std::string_view text);

/// Writes `bide: MESSAGE` to standard error.
void complain(std::string_view message);

/// Writes what `to_text` gives to standard error, in colour.
void show_error(const Error& error);
void show_error(const Diagnostic& diagnostic);

/// False, with a complaint, if some of standard output was lost.
bool finish_output();

}  // namespace bide::tools
