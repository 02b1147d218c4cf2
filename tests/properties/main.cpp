// Tries the properties on the programs of a run of seeds.
#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>

#include "tests/properties/program.hpp"
#include "tests/properties/properties.hpp"

namespace bide::properties {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::string_view usage =
    R"(usage: bide-properties [--seed N] [--count N | --seconds N] [--no-shrink] [--verbose]
Tries a program for each seed from N on, and stops at the first that fails. By default it tries the seeds 1 to 60.
A run of 60 or more must also reach every kind of saved state. --verbose prints each program, and what was reached.
)";
constexpr std::uint64_t quick_count = 60;
constexpr std::chrono::seconds longest_shrink{60};

struct Request {
    std::uint64_t seed = 1;
    std::optional<std::uint64_t> count;
    std::optional<std::uint64_t> seconds;
    bool shrinks = true;
    bool is_verbose = false;
};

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

void report_shrunk(Phrase& program, std::uint64_t seed, Violation violation) {
    const Clock::time_point deadline = Clock::now() + longest_shrink;
    shrink(program, [&](const std::string& text) {
        const auto found = Clock::now() < deadline ? check_properties(text, seed, nullptr) : std::nullopt;
        if (!found || found->property != violation.property) return false;
        violation = *found;
        return true;
    });
    fmt::print("It shrinks to this, where {}\n{}\n", violation.detail, text_of(program));
}

bool try_seed(const Request& request, std::uint64_t seed, Census* census) {
    Phrase program = generate(seed);
    const std::string text = text_of(program);
    if (request.is_verbose) fmt::print("// seed {}\n{}\n", seed, text);
    static_cast<void>(std::fflush(stdout));
    last_words = fmt::format("FAIL seed {}: it crashed\n", seed);
    const std::optional<Violation> violation = check_properties(text, seed, census);
    if (!violation) return true;
    fmt::print("FAIL seed {}: expected that {}\n{}", seed, violation->property, violation->detail);
    static_cast<void>(std::fflush(stdout));
    // Any program would shrink to some other mistake.
    if (request.shrinks && violation->property != "compiling succeeds") report_shrunk(program, seed, *violation);
    return false;
}

int run(const Request& request) {
    const Clock::time_point began = Clock::now();
    const auto goes_on = [&](std::uint64_t tried) {
        if (!request.seconds) return tried < request.count.value_or(quick_count);
        return std::chrono::duration<double>(Clock::now() - began).count() < static_cast<double>(*request.seconds);
    };
    Census census = empty_census();
    std::uint64_t passed = 0;
    std::uint64_t failed = 0;
    while (failed == 0 && goes_on(passed)) ++(try_seed(request, request.seed + passed, &census) ? passed : failed);
    if (failed == 0 && passed >= quick_count) {
        for (const auto& [kind, count] : census) {
            if (request.is_verbose) fmt::print("saved {} times: {}\n", count, kind);
            if (count == 0) fmt::print("FAIL no save held {}\n", kind);
            ++(count > 0 ? passed : failed);
        }
    }
    fmt::print("{} passed, {} failed\n", passed, failed);
    return failed == 0 ? 0 : 1;
}

}  // namespace
}  // namespace bide::properties

int main(int count, char** words) {
    namespace properties = bide::properties;
    const auto request = properties::parse_request({words + 1, words + count});
    if (!request) {
        fmt::print(stderr, "{}", properties::usage);
        return 2;
    }
    for (const int signal : {SIGSEGV, SIGABRT}) {
        // A sanitizer's own handler says more.
        const auto previous = std::signal(signal, properties::report_crash);
        if (previous != SIG_DFL) static_cast<void>(std::signal(signal, previous));
    }
    return properties::run(*request);
}
