// What a test's comments ask for, and how a run is held against them.
#pragma once

#include <bide/error.hpp>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace bide::runner {

inline constexpr std::string_view output_mark = "// expect:";
inline constexpr std::string_view error_mark = "// expect error:";
inline constexpr std::string_view compile_error_mark = "// expect compile error";
inline constexpr std::string_view choice_mark = "// choose:";

struct Mark {
    std::uint32_t line = 0;
    std::string text;
};

struct Expectations {
    std::vector<Mark> output;
    std::vector<Mark> errors;
    std::vector<Mark> compile_errors;
    std::vector<std::uint64_t> choices;
    std::vector<std::uint32_t> choice_lines;
    std::vector<Mark> misspelt;  ///< Each with the mark that was meant.
};

/// What a run did.
struct Transcript {
    std::vector<std::string> output;
    std::vector<Error> errors;
    std::vector<Diagnostic> diagnostics;
    std::uint64_t asserts = 0;
    std::optional<std::uint64_t> choices_asked;
    bool was_stopped = false;  ///< By a failed assert.
};

/// The `// expect error: assert` marks that a run has yet to meet.
class ExpectedAsserts {
public:
    ExpectedAsserts(std::string file, const Expectations& expected);

    /// False if there is no mark for the error, so that the test must fail.
    bool take(const Error& error);

private:
    std::string file_;
    std::multiset<std::uint32_t> lines_;
    std::size_t left_ = 0;  ///< An error with no line in the file takes one, but it is not yet known which.
};

/// Adds each line of the text.
void add_lines(std::vector<std::string>& lines, std::string_view text);

/// Reads the marks in a script, in any encoding and with any line ends that the compiler takes.
Result<Expectations> read_expectations(std::string_view bytes);

/// Says what went wrong, in whole lines, or nothing if the test passed. `file` is the path that traces use.
std::string judge(const std::string& file, const Expectations& expected, const Transcript& transcript);

/// What looks like a slip in the test, whether or not it passed.
std::vector<Mark> find_warnings(const Expectations& expected, const Transcript& transcript);

}  // namespace bide::runner
