// What a test's comments ask for, and how a run is held against them.
#pragma once

#include <bide/error.hpp>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace bide::runner {

struct Mark {
    std::uint32_t line = 0;
    std::string text;
};

struct Expectations {
    std::vector<Mark> output;
    std::vector<Mark> errors;
    std::vector<Mark> compile_errors;
    std::vector<std::uint64_t> choices;
};

/// What a run did.
struct Transcript {
    std::vector<std::string> output;
    std::vector<Error> errors;
    std::vector<Diagnostic> diagnostics;
    std::uint64_t asserts = 0;
};

/// Reads the marks in a script, in any encoding and with any line ends that the compiler takes.
Result<Expectations> read_expectations(std::string_view bytes);

/// Says what went wrong, in whole lines, or nothing if the test passed. `file` is the path that traces use.
std::string judge(const std::string& file, const Expectations& expected, const Transcript& transcript);

}  // namespace bide::runner
