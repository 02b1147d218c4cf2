#include "runtime/testing/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>

#include "base/utf8.hpp"
#include "runtime/api/printable.hpp"

namespace bide::runner {
namespace {

/// The search costs this many passes over the output at worst.
constexpr std::size_t most_edits = 200;
constexpr std::size_t most_rows = 40;
constexpr std::size_t context_rows = 2;
constexpr std::size_t widest_row = 160;

/// At most `widest_row` bytes of a line, with the byte at `focus` among them.
std::string excerpt(std::string_view line, std::size_t focus = 0) {
    std::size_t begin = focus < widest_row ? 0 : focus - (widest_row / 2);
    std::size_t end = std::min(begin + widest_row, line.size());
    while (begin > 0 && base::is_continuation(line[begin])) --begin;
    while (end > begin && end < line.size() && base::is_continuation(line[end])) --end;
    return fmt::format("{}{}{}", begin > 0 ? "..." : "", detail::printable(line.substr(begin, end - begin)),
                       end < line.size() ? "..." : "");
}

/// Without spaces, tabs and no-break spaces.
std::string ink_of(std::string line) {
    constexpr std::string_view no_break_space = "\xC2\xA0";
    for (auto at = line.find(no_break_space); at != std::string::npos; at = line.find(no_break_space, at + 1)) {
        line[at] = line[at + 1] = ' ';
    }
    std::erase_if(line, [](char letter) { return letter == ' ' || letter == '\t'; });
    return line;
}

std::string first_difference(const Mark* wanted, const std::string* got) {
    if (wanted == nullptr) return fmt::format("unexpected output \"{}\"\n", excerpt(*got));
    if (got == nullptr)
        return fmt::format("line {}: expected output \"{}\" but got no more\n", wanted->line, excerpt(wanted->text));
    const auto focus = static_cast<std::size_t>(std::ranges::mismatch(wanted->text, *got).in2 - got->begin());
    const char* cause =
        ink_of(wanted->text) == ink_of(*got)
            ? "they differ only in spacing: a space at the end of the line, a tab or a no-break space counts\n"
            : "";
    return fmt::format("line {}: expected output \"{}\" but got \"{}\"\n{}", wanted->line, excerpt(wanted->text, focus),
                       excerpt(*got, focus), cause);
}

/// The end of a path through both texts: one edit after the path `from`, then a run of equal lines.
struct Reach {
    std::size_t expected = 0;
    std::size_t output = 0;
    std::size_t from = 0;
    char sign = ' ';
};

/// Myers's search. Each round has one more edit, and its paths are in order of how many of those are removals.
/// Gives a sign for each row. Past `most_edits` it gives those of the path that got furthest.
/// It is written by hand because dtl has no such bound on its time, and its version 1.20 does not compile with
/// clang 19.
std::string align(const std::vector<Mark>& expected, const std::vector<std::string>& output) {
    const auto slide = [&](Reach reach) {
        while (reach.expected < expected.size() && reach.output < output.size() &&
               expected[reach.expected].text == output[reach.output]) {
            ++reach.expected;
            ++reach.output;
        }
        return reach;
    };
    const auto distance = [](const std::optional<Reach>& reach) { return reach ? reach->expected + reach->output : 0; };
    std::vector<std::vector<std::optional<Reach>>> rounds{{slide({})}};
    const auto furthest = [&] { return *std::ranges::max(rounds.back(), {}, distance); };
    while (rounds.size() <= most_edits && distance(furthest()) < expected.size() + output.size()) {
        std::vector<std::optional<Reach>> next(rounds.size() + 1);
        for (std::size_t index = 0; index < rounds.size(); ++index) {
            const std::optional<Reach>& last = rounds.back()[index];
            if (!last) continue;
            if (last->output < output.size()) {
                const Reach added = slide({last->expected, last->output + 1, index, '+'});
                if (distance(added) >= distance(next[index])) next[index] = added;
            }
            if (last->expected < expected.size())
                next[index + 1] = slide({last->expected + 1, last->output, index, '-'});
        }
        rounds.push_back(std::move(next));
    }
    std::string signs;
    Reach reach = furthest();
    for (rounds.pop_back(); !rounds.empty(); rounds.pop_back()) {
        const Reach before = *rounds.back()[reach.from];
        signs.append(std::min(reach.expected - before.expected, reach.output - before.output), ' ');
        signs += reach.sign;
        reach = before;
    }
    signs.append(reach.expected, ' ');
    std::ranges::reverse(signs);
    return signs;
}

/// Adds what the search did not reach. In a run of edits the removals come first, but a long run alternates, so that it
/// shows both sides before it is cut short.
void arrange_edits(std::string& signs, std::size_t expected_left, std::size_t output_left) {
    signs.append(expected_left, '-').append(output_left, '+');
    for (std::size_t begin = signs.find_first_not_of(' '); begin != std::string::npos;) {
        const std::size_t end = std::min(signs.find(' ', begin), signs.size());
        const std::string_view run = std::string_view(signs).substr(begin, end - begin);
        auto removals = static_cast<std::size_t>(std::ranges::count(run, '-'));
        std::size_t additions = run.size() - removals;
        for (std::size_t row = begin; row < end; ++row) {
            const bool is_turn_to_add = run.size() > most_rows / 2 && (row - begin) % 2 == 1 && additions > 0;
            signs[row] = removals == 0 || is_turn_to_add ? '+' : '-';
            --(signs[row] == '+' ? additions : removals);
        }
        begin = signs.find_first_not_of(' ', end);
    }
}

}  // namespace

std::string diff_output(const std::vector<Mark>& expected, const std::vector<std::string>& output) {
    const auto [wanted, got] = std::ranges::mismatch(expected, output, {}, &Mark::text);
    if (wanted == expected.end() && got == output.end()) return "";
    std::string report =
        first_difference(wanted == expected.end() ? nullptr : &*wanted, got == output.end() ? nullptr : &*got);
    report += "output (- expected, + printed):\n";

    std::string signs = align(expected, output);
    const auto rows_without = [&](char sign) {
        return signs.size() - static_cast<std::size_t>(std::ranges::count(signs, sign));
    };
    arrange_edits(signs, expected.size() - rows_without('+'), output.size() - rows_without('-'));

    const std::size_t width = expected.empty() ? 1 : std::to_string(expected.back().line).size();
    auto mark = expected.begin();
    auto line = output.begin();
    std::size_t shown = 0;
    std::size_t next_row = 0;
    for (std::size_t row = 0; row < signs.size(); ++row) {
        const char sign = signs[row];
        const std::size_t from = row - std::min(row, context_rows);
        if (std::string_view(signs).substr(from, row - from + context_rows + 1).find_first_not_of(' ') !=
            std::string_view::npos) {
            if (++shown > most_rows) {
                return report +
                       fmt::format("... cut short: {} lines expected, {} printed\n", expected.size(), output.size());
            }
            if (row != next_row) report += "  ...\n";
            next_row = row + 1;
            report += fmt::format("{} {:>{}} | {}\n", sign, sign == '+' ? "" : std::to_string(mark->line), width,
                                  excerpt(sign == '+' ? *line : mark->text));
        }
        if (sign != '+') ++mark;
        if (sign != '-') ++line;
    }
    return report;
}

}  // namespace bide::runner
