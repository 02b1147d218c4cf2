#include "tools/console/interruption.hpp"

#include <atomic>
#include <chrono>
#include <cstdio>

#include "tools/system/system.hpp"

namespace bide::tools {
namespace {

std::atomic<int> noted_signal = 0;
std::atomic<double> noted_at = 0;

void note_signal(int number) {
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
    if (noted_signal == 0) {
        noted_at = seconds;
        noted_signal = number;
    } else if (seconds - noted_at >= 1) {
        // One that follows sooner is no impatience: `timeout` signals the command, and then its whole group.
        os::end_by_signal(number);
    }
}

}  // namespace

void put_off_interruptions() { os::catch_interruptions(note_signal); }

bool is_interrupted() { return noted_signal != 0; }

void end_if_interrupted() {
    // A failure stays in the stream's error flag.
    (void)std::fflush(stdout);
    if (is_interrupted()) os::end_by_signal(noted_signal);
}

}  // namespace bide::tools
