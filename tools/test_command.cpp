#include "testing/suite.hpp"
#include "tools/commands.hpp"
#include "tools/console.hpp"
#include "tools/venues.hpp"

namespace bide::tools {

ExitCode execute(const TestCommand& command) {
    TestOptions options = command.options;
    options.on_report = write_output;
    Venues venues(command.host);
    const Result<TestSummary> summary =
        runner::run_suite(options, [&](const std::filesystem::path& test) { return venues.find(test); });
    if (!summary) {
        complain(summary.error().message);
        return ExitCode::usage;
    }
    return summary->failed == 0 ? ExitCode::success : ExitCode::failure;
}

}  // namespace bide::tools
