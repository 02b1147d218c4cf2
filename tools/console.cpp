#include "tools/console.hpp"

#include <fmt/core.h>

#include <cstdio>

namespace bide::tools {

// A failed write sets the stream's error flag, which finish_output reads.
void write_output(std::string_view text) { (void)std::fwrite(text.data(), 1, text.size(), stdout); }

void write_error(std::string_view text) {
    (void)std::fflush(stdout);
    (void)std::fwrite(text.data(), 1, text.size(), stderr);
}

void complain(std::string_view message) { write_error(fmt::format("bide: {}\n", printable(message))); }

bool finish_output() {
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return true;
    complain("cannot write to standard output");
    return false;
}

}  // namespace bide::tools
