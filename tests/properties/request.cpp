#include "tests/properties/request.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "runtime/testing/player.hpp"

namespace bide::properties {
namespace {

std::optional<Request> parse_request(std::span<char*> words) {
    Request request;
    for (std::size_t index = 0; index < words.size(); ++index) {
        const std::string_view word = words[index];
        if (word == "--no-shrink") {
            request.shrinks = false;
        } else if (word == "--verbose") {
            request.is_verbose = true;
        } else {
            const auto number = ++index < words.size() ? runner::parse_count(words[index]) : std::nullopt;
            if (!number || (word != "--seed" && word != "--count" && word != "--seconds")) return std::nullopt;
            if (word == "--seed") request.seed = *number;
            if (word == "--count") request.count = number;
            if (word == "--seconds") request.seconds = number;
        }
    }
    if ((request.count && request.seconds) || request.count == 0U || request.seconds == 0U) return std::nullopt;
    return request;
}

// Made ahead, since a signal's handler may do next to nothing.
std::string last_words;

void report_crash(int signal) {
    [[maybe_unused]] const auto written = write(STDOUT_FILENO, last_words.data(), last_words.size());
    static_cast<void>(std::signal(signal, SIG_DFL));
    static_cast<void>(std::raise(signal));
}

}  // namespace

bool Request::goes_on(std::uint64_t tried, std::uint64_t default_count) const {
    if (!seconds) return tried < count.value_or(default_count);
    return std::chrono::duration<double>(Clock::now() - began).count() < static_cast<double>(*seconds);
}

int run_request(std::span<char*> words, std::string_view usage, int (*run)(const Request&)) {
    const auto request = parse_request(words);
    if (!request) {
        fmt::print(stderr, "{}", usage);
        return 2;
    }
    for (const int signal : {SIGSEGV, SIGABRT}) {
        // A sanitizer's own handler says more.
        const auto previous = std::signal(signal, report_crash);
        if (previous != SIG_DFL) static_cast<void>(std::signal(signal, previous));
    }
    return run(*request);
}

void blame_a_crash_on(std::uint64_t seed) {
    static_cast<void>(std::fflush(stdout));
    last_words = fmt::format("FAIL seed {}: it crashed\n", seed);
}

}  // namespace bide::properties
