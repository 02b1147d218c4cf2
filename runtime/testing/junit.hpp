// Test results in the JUnit XML that CI systems read.
#pragma once

#include <string>
#include <vector>

namespace bide::runner {

struct TestResult {
    std::string file;
    std::string failure;  ///< Whole lines, or empty if it passed.
    double seconds = 0;
};

std::string to_junit(const std::vector<TestResult>& results);

}  // namespace bide::runner
