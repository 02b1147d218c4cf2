// Finds tests, runs them and reports.
#pragma once

#include <bide/testing.hpp>
#include <filesystem>
#include <functional>

#include "runtime/testing/player.hpp"

namespace bide::runner {

using VenueFinder = std::function<Result<Venue>(const std::filesystem::path& test)>;
/// Is told of each test before it runs.
using OnTest = std::function<void(const std::filesystem::path& test, const TestSummary& so_far, std::size_t total)>;

/// As run_tests, but each test may have its own root and world. An error from `find_venue` means that none is run.
/// Once `is_interrupted` holds, the test at hand fails, no more are run, and the reports are written.
Result<TestSummary> run_suite(
    const TestOptions& options, const VenueFinder& find_venue, const OnTest& on_test = {},
    const std::function<bool()>& is_interrupted = [] { return false; });

}  // namespace bide::runner
