// Ctrl+C and its kin, put off until the files of a command are whole.
#pragma once

namespace bide::tools {

/// From here on SIGINT, SIGTERM, SIGHUP and SIGPIPE are only noted, and cut short a read of the terminal.
/// Another that comes a second or more after the first ends the command at once.
void put_off_interruptions();

bool is_interrupted();

/// Ends the command by the signal that was noted, if any, so that a shell's loop or `make` stops too.
void end_if_interrupted();

}  // namespace bide::tools
