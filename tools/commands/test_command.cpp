#include <fmt/format.h>

#include <algorithm>

#include "runtime/tooling/playing.hpp"
#include "tools/commands/commands.hpp"
#include "tools/commands/native_library.hpp"
#include "tools/commands/placing.hpp"
#include "tools/commands/venues.hpp"
#include "tools/console/console.hpp"
#include "tools/console/interruption.hpp"
#include "tools/console/progress.hpp"

namespace bide::tools {
namespace {

std::string paint_report_line(std::string_view line) {
    if (line.starts_with("    - ")) return paint(Stream::output, Tone::error, line);
    if (line.starts_with("    + ")) return paint(Stream::output, Tone::success, line);
    if (line.starts_with(' ')) return std::string(line);
    if (line.starts_with("FAIL ")) return paint(Stream::output, Tone::error, line);
    if (!line.ends_with(" failed")) return std::string(line);
    return paint(Stream::output, line.ends_with(" 0 failed") ? Tone::success : Tone::error, line);
}

void write_test_report(std::string_view text) {
    while (!text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        if (line.starts_with("warning: ")) {
            complain(line);
        } else {
            write_output(paint_report_line(line) + '\n');
        }
        text.remove_prefix(std::min(line.size() + 1, text.size()));
    }
}

}  // namespace

ExitCode execute(const TestCommand& command) {
    TestOptions options = command.options;
    const Result<const bide_compiled*> library = load_library(command.native);
    if (!library) return refuse_script(library.error());
    options.compiled = *library;
    Progress progress;
    if (!options.junit.empty() || !options.coverage.empty()) put_off_interruptions();
    options.on_report = [&progress](std::string_view text) {
        progress.clear();
        write_test_report(text);
    };
    const auto on_test = [&progress](const std::filesystem::path& test, const TestSummary& so_far, std::size_t total) {
        const std::string failures = so_far.failed == 0 ? "" : fmt::format(", {} failed", so_far.failed);
        progress.show(fmt::format("[{}/{}{}] {}", so_far.passed + so_far.failed + 1, total, failures, test.string()));
    };
    Venues venues(command.host);
    const Result<TestSummary> summary = runner::run_suite(
        options, [&](const std::filesystem::path& test) { return venues.find(test); }, on_test, is_interrupted);
    if (!summary) {
        complain(summary.error().message);
        return ExitCode::usage;
    }
    return summary->failed == 0 ? ExitCode::success : ExitCode::failure;
}

}  // namespace bide::tools
