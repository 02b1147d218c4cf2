#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <set>
#include <system_error>
#include <utility>

#include "tools/commands.hpp"
#include "tools/console.hpp"
#include "tools/expectations.hpp"
#include "tools/junit.hpp"

namespace bide::tools {
namespace {

namespace fs = std::filesystem;

/// So that a test with an endless loop of locks still ends.
constexpr std::uint64_t most_ticks = 100'000;

Status find_tests(const std::string& path, std::set<fs::path>& tests) {
    std::error_code problem;
    const bool is_folder = fs::is_directory(path, problem);
    if (!problem && !is_folder) {
        if (fs::path(path).extension() != ".bide") {
            return Error{"file", fmt::format("cannot test {}: a script's name must end in .bide", path)};
        }
        tests.insert(path);
        return {};
    }
    for (fs::recursive_directory_iterator entry(path, problem), end; !problem && entry != end;
         entry.increment(problem)) {
        // A broken link is no folder, so it is kept and fails as a test.
        if (std::error_code ignored; entry->is_directory(ignored)) {
            if (entry->path().filename() == "lib") entry.disable_recursion_pending();
        } else if (entry->path().extension() == ".bide") {
            tests.insert(entry->path());
        }
    }
    if (problem) return Error{"file", fmt::format("cannot test {}: {}", path, problem.message())};
    return {};
}

void add_lines(std::vector<std::string>& lines, std::string_view text) {
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find('\n', start), text.size());
        lines.emplace_back(text.substr(start, end - start));
        start = end + 1;
    }
}

/// Says what went wrong, or nothing.
std::string run_test(const fs::path& file, const Checks& checks) {
    const auto tell = [](const Status& status) { return printable(status.error().message) + '\n'; };
    const std::string name = file.stem().string();
    const Loader loader = directory(file.parent_path().string());
    const Result<Source> source = loader(name);
    if (!source) return tell(source);
    const Result<Expectations> expected = read_expectations(source->bytes);
    if (!expected) return tell(expected);

    Transcript transcript;
    PlayOptions options{.stage = {}, .checks = checks, .ticks = most_ticks};
    options.stage.choices = expected->choices;
    options.stage.vm.loader = loader;
    options.stage.vm.on_print = [&](std::string_view text) { add_lines(transcript.output, text); };
    options.stage.vm.on_error = [&](const Error& error) { transcript.errors.push_back(error); };

    Player player(std::move(options));
    if (const Status started = player.start(name); !started) {
        if (started.error().diagnostics.empty()) return tell(started);
        transcript.diagnostics = started.error().diagnostics;
    } else if (const Status played = player.play(); !played) {
        return tell(played);
    }
    transcript.asserts = player.asserts_run();
    std::string failure = judge(source->path, *expected, transcript);
    if (!failure.empty() && player.ran_out_of_ticks()) failure += fmt::format("stopped after {} ticks\n", most_ticks);
    return failure;
}

void report_failure(const TestResult& result) {
    write_output(fmt::format("FAIL {}\n", printable(result.file)));
    std::vector<std::string> lines;
    add_lines(lines, result.failure);
    lines.pop_back();
    for (const std::string& line : lines) write_output(fmt::format("    {}\n", line));
}

}  // namespace

ExitCode execute(const TestCommand& command) {
    std::set<fs::path> tests;
    for (const std::string& path : command.paths) {
        if (const Status found = find_tests(path, tests); !found) {
            complain(found.error().message);
            return ExitCode::usage;
        }
    }
    const bool any_found = !tests.empty();
    std::erase_if(
        tests, [&](const fs::path& test) { return test.generic_string().find(command.filter) == std::string::npos; });
    if (tests.empty()) {
        complain(any_found ? fmt::format("no test has '{}' in its path", command.filter)
                           : "no tests found: there is no .bide file outside folders named lib");
        return ExitCode::usage;
    }

    std::vector<TestResult> results;
    std::size_t failed = 0;
    for (const fs::path& test : tests) {
        const auto began = std::chrono::steady_clock::now();
        std::string failure = run_test(test, command.checks);
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
        results.push_back({test.generic_string(), std::move(failure), taken.count()});
        if (results.back().failure.empty()) continue;
        ++failed;
        report_failure(results.back());
    }
    write_output(fmt::format("{} passed, {} failed\n", results.size() - failed, failed));

    if (!command.junit.empty()) {
        const std::string xml = to_junit(results);
        if (const Status written = write_file(command.junit, std::vector<std::uint8_t>(xml.begin(), xml.end()));
            !written) {
            complain(written.error().message);
            return ExitCode::usage;
        }
    }
    return failed == 0 ? ExitCode::success : ExitCode::failure;
}

}  // namespace bide::tools
