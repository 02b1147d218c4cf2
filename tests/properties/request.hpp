// The command line of a test that tries a run of seeds.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace bide::properties {

using Clock = std::chrono::steady_clock;

struct Request {
    std::uint64_t seed = 1;
    std::optional<std::uint64_t> count;
    std::optional<std::uint64_t> seconds;
    bool shrinks = true;
    bool is_verbose = false;
    Clock::time_point began = Clock::now();

    [[nodiscard]] bool goes_on(std::uint64_t tried, std::uint64_t default_count) const;
};

/// Gives the exit code.
int run_request(std::span<char*> words, std::string_view usage, int (*run)(const Request&));

void blame_a_crash_on(std::uint64_t seed);

}  // namespace bide::properties
