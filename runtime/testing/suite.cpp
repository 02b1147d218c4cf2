#include "runtime/testing/suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <set>
#include <system_error>
#include <utility>

#include "runtime/api/core.hpp"
#include "runtime/api/paths.hpp"
#include "runtime/api/printable.hpp"
#include "runtime/api/system.hpp"
#include "runtime/testing/coverage.hpp"
#include "runtime/testing/expectations.hpp"
#include "runtime/testing/junit.hpp"
#include "runtime/testing/place.hpp"
#include "runtime/testing/test_runner.hpp"

namespace bide::runner {
namespace {

using detail::printable;

namespace fs = std::filesystem;

Status find_tests(const std::string& path, std::set<fs::path>& tests, std::set<std::string>& warnings) {
    std::error_code problem;
    const fs::path named = paths::from(path);
    const bool is_folder = fs::is_directory(named, problem);
    if (!problem && !is_folder) {
        if (named.extension() != ".bide") {
            return Error{"file", fmt::format("cannot test {}: a script's name must end in .bide", path)};
        }
        tests.insert(named);
        return {};
    }
    for (fs::recursive_directory_iterator entry(named, problem), end; !problem && entry != end;
         entry.increment(problem)) {
        // A broken link is no folder, so it is kept and fails as a test.
        if (std::error_code ignored; entry->is_directory(ignored)) {
            if (entry->path().filename() == "lib") entry.disable_recursion_pending();
        } else if (entry->path().extension() == ".bide") {
            tests.insert(entry->path());
        } else if (std::string warning = passed_over_warning(entry->path()); !warning.empty()) {
            warnings.insert(std::move(warning));
        }
    }
    if (problem) return Error{"file", fmt::format("cannot test {}: {}", path, detail::reason_of(problem))};
    return {};
}

std::string report_of(const TestResult& result) {
    std::string report = fmt::format("FAIL {}\n", printable(result.file));
    std::vector<std::string> lines;
    add_lines(lines, result.failure);
    lines.pop_back();
    for (const std::string& line : lines) report += fmt::format("    {}\n", line);
    return report;
}

Result<std::set<fs::path>> choose_tests(const TestOptions& options) {
    std::set<fs::path> tests;
    std::set<std::string> warnings;
    for (const std::string& path : options.paths) {
        if (const Status found = find_tests(path, tests, warnings); !found) return found.error();
    }
    for (const std::string& warning : warnings) options.on_report(printable(warning) + '\n');
    if (tests.empty()) return Error{"file", "no tests found: there is no .bide file outside folders named lib"};
    std::erase_if(tests,
                  [&](const fs::path& test) { return paths::text(test).find(options.filter) == std::string::npos; });
    if (tests.empty()) return Error{"file", fmt::format("no test has '{}' in its path", options.filter)};
    return tests;
}

Status write_coverage(Coverage& coverage, const TestOptions& options) {
    if (options.coverage.empty()) return {};
    // Those that the filter left out are tests all the same.
    const Result<std::set<fs::path>> tests =
        choose_tests({.paths = options.paths, .on_report = [](std::string_view /*warning*/) {}});
    return tests ? coverage.write(options, *tests) : Status(tests.error());
}

}  // namespace

Result<TestSummary> run_suite(const TestOptions& options, const VenueFinder& find_venue, const OnTest& on_test,
                              const std::function<bool()>& is_interrupted) {
    const Result<std::set<fs::path>> files = choose_tests(options);
    if (!files) return files.error();
    std::vector<std::pair<fs::path, Venue>> tests;
    for (const fs::path& file : *files) {
        Result<Venue> venue = find_venue(file);
        if (!venue) return venue.error();
        tests.emplace_back(file, std::move(*venue));
    }

    TestSummary summary;
    Coverage coverage;
    TestRunner runner(options, coverage, is_interrupted);
    std::vector<TestResult> results;
    for (const auto& test : tests) {
        if (on_test) on_test(test.first, summary, tests.size());
        const auto began = std::chrono::steady_clock::now();
        // A world that throws fails its own test alone.
        auto verdict = detail::guard<Result<Verdict>>([&] { return runner.run(test.first, test.second); });
        const bool is_last = is_interrupted();
        if (is_last) verdict = Error{"usage", "interrupted by a signal, so no later test was run"};
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
        results.push_back({paths::text(test.first),
                           verdict ? verdict->failure : printable(verdict.error().message) + '\n', taken.count()});
        for (const Mark& warning : verdict->warnings) {
            options.on_report(
                fmt::format("warning: {}:{}: {}\n", printable(results.back().file), warning.line, warning.text));
        }
        if (results.back().failure.empty()) {
            ++summary.passed;
        } else {
            ++summary.failed;
            options.on_report(report_of(results.back()));
        }
        if (is_last) break;
    }
    const Status covered = write_coverage(coverage, options);
    options.on_report(fmt::format("{} passed, {} failed\n", summary.passed, summary.failed));

    if (options.junit.empty()) return covered ? Result<TestSummary>(summary) : covered.error();
    const std::string xml = to_junit(results);
    const Status written = write_file(options.junit, std::vector<std::uint8_t>(xml.begin(), xml.end()));
    if (!written) return written.error();
    if (!covered) return covered.error();
    return summary;
}

}  // namespace bide::runner

namespace bide {

Result<TestSummary> run_tests(const TestOptions& options, const TestWorldFactory& factory) {
    return detail::guard<Result<TestSummary>>([&]() -> Result<TestSummary> {
        if (!factory) return Error{"usage", "run_tests needs a factory"};
        if (const Status rooted = runner::check_root(options.root); !rooted) return rooted.error();
        TestOptions completed = options;
        if (!completed.on_report) {
            completed.on_report = [](std::string_view text) { (void)std::fwrite(text.data(), 1, text.size(), stdout); };
        }
        // Every test shares the one factory, which may keep state of its own.
        return runner::run_suite(completed, [&](const auto& /*test*/) {
            return runner::Venue{
                .root = options.root, .factory = std::cref(factory), .source_language = options.source_language};
        });
    });
}

}  // namespace bide
