#include "tools/console/interruption.hpp"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <ctime>

namespace bide::tools {
namespace {

std::atomic<int> noted_signal = 0;
std::atomic<double> noted_at = 0;

void end_by_signal(int number) {
    (void)std::signal(number, SIG_DFL);
    (void)std::raise(number);
}

void note_signal(int number) {
    timespec now{};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    const double seconds = static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
    if (noted_signal == 0) {
        noted_at = seconds;
        noted_signal = number;
    } else if (number != SIGPIPE && seconds - noted_at >= 1) {
        // One that follows sooner is no impatience: `timeout` signals the command, and then its whole group.
        end_by_signal(number);
    }
}

}  // namespace

void put_off_interruptions() {
    struct sigaction noting{};
    noting.sa_handler = note_signal;
    sigfillset(&noting.sa_mask);
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
        // What is ignored, as under `nohup`, stays so.
        struct sigaction before{};
        if (sigaction(number, nullptr, &before) == 0 && before.sa_handler != SIG_IGN)
            (void)sigaction(number, &noting, nullptr);
    }
}

bool is_interrupted() { return noted_signal != 0; }

void end_if_interrupted() {
    // A failure stays in the stream's error flag.
    (void)std::fflush(stdout);
    if (is_interrupted()) end_by_signal(noted_signal);
}

}  // namespace bide::tools
