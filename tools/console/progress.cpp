#include "tools/console/progress.hpp"

#include <fmt/format.h>

#include <csignal>
#include <utility>

#include "runtime/tooling/files.hpp"
#include "tools/console/console.hpp"
#include "tools/system/system.hpp"

namespace bide::tools {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

void erase_and_stop(int number) {
    constexpr int standard_error = 2;
    (void)tooling::write_all(standard_error, std::as_bytes(std::span(erase_line)));
    os::end_by_signal(number);
}

}  // namespace

Progress::Progress() : is_wanted_(is_terminal(Stream::error)) {
    if (!is_wanted_) return;
    previous_handler_ = std::signal(SIGINT, erase_and_stop);
    if (previous_handler_ == SIG_IGN) (void)std::signal(SIGINT, SIG_IGN);
}

Progress::~Progress() {
    clear();
    if (is_wanted_) (void)std::signal(SIGINT, previous_handler_);
}

void Progress::show(std::string_view text) {
    if (!is_wanted_) return;
    // Wrapping is turned off meanwhile, since only the last row of a wrapped line could be erased.
    write_error(fmt::format("{}\x1b[?7l{}\x1b[?7h", erase_line, printable(text)));
    is_shown_ = true;
}

void Progress::clear() {
    if (std::exchange(is_shown_, false)) write_error(erase_line);
}

}  // namespace bide::tools
