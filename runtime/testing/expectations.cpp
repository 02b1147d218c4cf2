#include "runtime/testing/expectations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "compiler/syntax/source_text.hpp"
#include "runtime/api/printable.hpp"
#include "runtime/testing/diff.hpp"
#include "runtime/testing/misspelt_marks.hpp"
#include "runtime/testing/player.hpp"
#include "vm/memory.hpp"

namespace bide::runner {
namespace {

using detail::printable;

/// Enough to find the cause, when a loop fails in the same way thousands of times.
constexpr std::size_t most_errors_shown = 10;

/// The rest of the line after `mark` and one space.
std::optional<std::string_view> after(std::string_view line, std::string_view mark) {
    const std::size_t start = line.find(mark);
    if (start == std::string_view::npos) return std::nullopt;
    line.remove_prefix(start + mark.size());
    if (line.starts_with(' ')) line.remove_prefix(1);
    return line;
}

/// Up to the next comment, without the space around it.
std::string_view first_part(std::string_view text) {
    text = text.substr(0, text.find("//"));
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    return text.substr(0, text.find_last_not_of(" \t") + 1);
}

Status read_line(std::string_view line, std::uint32_t number, Expectations& expected) {
    if (const std::string_view meant = misspelt_mark_in(line); !meant.empty())
        expected.misspelt.push_back({number, std::string(meant)});
    if (const auto text = after(line, output_mark)) {
        expected.output.push_back({number, std::string(*text)});
        line = line.substr(0, line.find(output_mark));
    }
    for (auto rest = after(line, error_mark); rest; rest = after(*rest, error_mark)) {
        expected.errors.push_back({number, std::string(first_part(*rest))});
    }
    if (after(line, compile_error_mark)) expected.compile_errors.push_back({number, {}});
    if (const auto text = after(line, choice_mark)) {
        const Result<std::vector<std::uint64_t>> choices = parse_choices(first_part(*text));
        if (!choices) return Error{"argument", fmt::format("line {}: choose: {}", number, choices.error().message)};
        expected.choices.insert(expected.choices.end(), choices->begin(), choices->end());
        expected.choice_lines.resize(expected.choices.size(), number);
    }
    return {};
}

/// The innermost line of the test's own file, or 0 if the error came from other files alone.
std::uint32_t line_in(const std::string& file, const Error& error) {
    const auto frame = std::ranges::find(error.trace, file, &StackFrame::file);
    return frame == error.trace.end() ? 0 : frame->line;
}

std::string judge_errors(const std::string& file, std::vector<Mark> marks, const std::vector<Error>& errors) {
    std::string report;
    std::size_t unexpected = 0;
    // An error with no line in this file may take any mark of its kind, so those with a line choose first.
    for (const bool placed : {true, false}) {
        for (const Error& error : errors) {
            const std::uint32_t line = line_in(file, error);
            if ((line != 0) != placed) continue;
            const auto mark = std::ranges::find_if(
                marks, [&](const Mark& each) { return each.text == error.kind && (!placed || each.line == line); });
            if (mark != marks.end()) {
                marks.erase(mark);
            } else if (++unexpected <= most_errors_shown) {
                report += "unexpected error: " + to_text(error);
            }
        }
    }
    if (unexpected > most_errors_shown) report += fmt::format("and {} more\n", unexpected - most_errors_shown);
    for (const Mark& mark : marks) {
        report += fmt::format("line {}: expected an error of the kind '{}'\n", mark.line, printable(mark.text));
    }
    return report;
}

/// One mark covers all the diagnostics on its line, or else those about the file as a whole. A mistake in an
/// imported file comes with one on the line of the import, and that is the one to mark.
std::string judge_diagnostics(const std::string& file, const std::vector<Mark>& marks,
                              const std::vector<Diagnostic>& diagnostics) {
    const auto is_placed = [&](const Diagnostic& each) { return each.file == file && each.line != 0; };
    std::vector<std::uint32_t> unmet;
    for (const Mark& mark : marks) {
        const auto on_its_line = [&](const Diagnostic& each) { return is_placed(each) && each.line == mark.line; };
        if (std::ranges::none_of(diagnostics, on_its_line)) unmet.push_back(mark.line);
    }
    std::string report;
    for (const Diagnostic& diagnostic : diagnostics) {
        const bool marked = is_placed(diagnostic)
                                ? std::ranges::find(marks, diagnostic.line, &Mark::line) != marks.end()
                                : !marks.empty();
        if (!marked) report += "unexpected compile error: " + to_text(diagnostic);
        if (diagnostic.file == file && diagnostic.line == 0 && !unmet.empty()) unmet.erase(unmet.begin());
    }
    for (const std::uint32_t line : unmet) report += fmt::format("line {}: expected a compile error\n", line);
    return report;
}

}  // namespace

ExpectedAsserts::ExpectedAsserts(std::string file, const Expectations& expected) : file_(std::move(file)) {
    for (const Mark& mark : expected.errors) {
        if (mark.text == "assert") lines_.insert(mark.line);
    }
    left_ = lines_.size();
}

bool ExpectedAsserts::take(const Error& error) {
    const std::uint32_t line = line_in(file_, error);
    if (left_ == 0 || (line != 0 && lines_.extract(line).empty())) return false;
    --left_;
    return true;
}

void add_lines(std::vector<std::string>& lines, std::string_view text) {
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find('\n', start), text.size());
        lines.emplace_back(text.substr(start, end - start));
        start = end + 1;
    }
}

Result<Expectations> read_expectations(std::string_view bytes) {
    vm::Text text;
    if (compiler::decode_source("", bytes, text)) {
        // The test may expect that very error. Without its NUL bytes, a mark reads the same in every encoding.
        text = bytes;
        std::erase(text, '\0');
    }
    Expectations expected;
    std::uint32_t number = 1;
    for (std::size_t start = 0; start < text.size(); ++number) {
        const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
        const Status read = read_line(std::string_view(text).substr(start, end - start), number, expected);
        if (!read) return read.error();
        start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    }
    return expected;
}

std::string judge(const std::string& file, const Expectations& expected, const Transcript& transcript) {
    std::string report = judge_diagnostics(file, expected.compile_errors, transcript.diagnostics);
    // Nothing ran, so the missing output would only be noise.
    if (!report.empty() && !transcript.diagnostics.empty()) return report;
    report += judge_errors(file, expected.errors, transcript.errors);
    std::vector<Mark> due = expected.output;
    // The same goes for the output that was to come after a failed assert.
    if (transcript.was_stopped) due.resize(std::min(due.size(), transcript.output.size()));
    report += diff_output(due, transcript.output);
    const bool expects_nothing = expected.output.empty() && expected.errors.empty() && expected.compile_errors.empty();
    if (report.empty() && expects_nothing && transcript.asserts == 0) return "it expects nothing and runs no assert\n";
    return report;
}

std::vector<Mark> find_warnings(const Expectations& expected, const Transcript& transcript) {
    std::vector<Mark> warnings;
    warnings.reserve(expected.misspelt.size() + 1);
    for (const Mark& mark : expected.misspelt)
        warnings.push_back({mark.line, fmt::format("this comment is not a mark; did you mean `{}`?", mark.text)});
    const std::size_t given = expected.choices.size();
    const std::uint64_t asked = transcript.choices_asked.value_or(given);
    const std::string counts = fmt::format("it gives {} and the run asked for {}", given, asked);
    if (asked < given && !transcript.was_stopped) {
        warnings.push_back({expected.choice_lines[static_cast<std::size_t>(asked)],
                            "the test has `// choose:` answers left over: " + counts});
    } else if (asked > given && given > 0) {
        warnings.push_back({expected.choice_lines.back(), "the test's `// choose:` answers ran out: " + counts});
    }
    return warnings;
}

}  // namespace bide::runner
