#include "runtime/testing/junit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <string_view>

#include "runtime/api/paths.hpp"
#include "runtime/api/printable.hpp"

namespace bide::runner {
namespace {

using detail::printable;

/// XML cannot hold most control characters even as references, so those are spelt out first.
std::string escape(std::string_view line) {
    std::string escaped;
    for (const char byte : printable(line)) {
        switch (byte) {
            case '&': escaped += "&amp;"; break;
            case '<': escaped += "&lt;"; break;
            case '>': escaped += "&gt;"; break;
            case '"': escaped += "&quot;"; break;
            default: escaped += byte;
        }
    }
    return escaped;
}

/// Viewers group tests by it, and show a blank for an empty one, or for the `.` at which they split it.
std::string class_name_of(const std::filesystem::path& test) {
    std::filesystem::path folder;
    for (const std::filesystem::path& part : test.lexically_normal().parent_path().relative_path()) {
        if (part != "..") folder /= part;
    }
    return folder.empty() ? "bide" : paths::text(folder);
}

std::string failure_element(std::string_view failure) {
    std::string element = fmt::format("      <failure message=\"{}\">", escape(failure.substr(0, failure.find('\n'))));
    while (!failure.empty()) {
        const std::size_t end = std::min(failure.find('\n'), failure.size() - 1);
        element += escape(failure.substr(0, end)) + '\n';
        failure.remove_prefix(end + 1);
    }
    return element + "</failure>\n";
}

}  // namespace

std::string to_junit(const std::vector<TestResult>& results) {
    std::string cases;
    std::size_t failures = 0;
    double seconds = 0;
    for (const TestResult& result : results) {
        const std::filesystem::path path = paths::from(result.file);
        cases += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}")", escape(class_name_of(path)),
                             escape(paths::text(path.stem())), result.seconds);
        cases += result.failure.empty() ? "/>\n" : ">\n" + failure_element(result.failure) + "    </testcase>\n";
        failures += result.failure.empty() ? 0 : 1;
        seconds += result.seconds;
    }
    const std::string totals =
        fmt::format(R"(tests="{}" failures="{}" errors="0" time="{:.3f}")", results.size(), failures, seconds);
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite name="bide" {0}>
{1}  </testsuite>
</testsuites>
)",
                       totals, cases);
}

}  // namespace bide::runner
