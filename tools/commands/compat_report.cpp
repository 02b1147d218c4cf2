#include "tools/commands/compat_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>

#include "tools/console/console.hpp"

namespace bide::tools {
namespace {

using tooling::Incompatibility;
using Rows = std::vector<std::string>;

constexpr std::size_t width_in_a_log = 120;
constexpr std::size_t narrowest_side_by_side = 36;
constexpr std::size_t most_rows_of_source = 4;
constexpr std::size_t most_lines_listed = 8;

// fmt knows which characters take two columns, but tells only through its padding.
std::size_t columns_of(std::string_view text) {
    return 2 * text.size() - fmt::formatted_size("{:{}}", text, text.size());
}

/// Breaks printable text at spaces, or else between characters.
Rows wrapped(std::string_view text, std::size_t width) {
    Rows rows;
    while (!text.empty()) {
        std::size_t end = 0;
        for (std::size_t columns = 0; end < text.size();) {
            std::size_t next = end + 1;
            while (next < text.size() && tooling::is_continuation(text[next])) ++next;
            columns += next == end + 1 ? 1 : columns_of(text.substr(end, next - end));
            if (columns > width && end > 0) break;
            end = next;
        }
        if (const std::size_t space = text.rfind(' ', end); end < text.size() && space != text.npos && space > 0)
            end = space;
        rows.emplace_back(text.substr(0, end));
        text.remove_prefix(std::min(text.find_first_not_of(' ', end), text.size()));
    }
    return rows;
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

Rows side_of(const tooling::Excerpt& excerpt, std::size_t width) {
    if (excerpt.file.empty()) return wrapped("(the script is gone)", width);
    Rows rows =
        wrapped(printable(excerpt.line == 0 ? excerpt.file : fmt::format("{}:{}", excerpt.file, excerpt.line)), width);
    Rows source = wrapped(printable(excerpt.text), width);
    if (source.size() > most_rows_of_source) {
        source.resize(most_rows_of_source);
        source.back() = "...";
    }
    rows.insert(rows.end(), source.begin(), source.end());
    return rows;
}

void show_sides(const Incompatibility& finding, std::size_t width) {
    const bool is_stacked = width < narrowest_side_by_side;
    const std::size_t half = is_stacked ? std::max<std::size_t>(width, 8) - 6 : (width - 5) / 2;
    Rows olds = side_of(finding.old_edit, half);
    Rows news = side_of(finding.new_edit, half);
    if (finding.new_edit.line == 0 && !finding.new_edit.file.empty()) news.emplace_back("(no match)");
    if (is_stacked) {
        for (const std::string& row : olds) write_output(fmt::format("  old {}\n", row));
        for (const std::string& row : news) write_output(fmt::format("  new {}\n", row));
        return;
    }
    olds.resize(std::max(olds.size(), news.size()));
    news.resize(olds.size());
    std::size_t left = 1;
    for (const std::string& row : olds) left = std::max(left, columns_of(row));
    for (std::size_t row = 0; row < olds.size(); ++row)
        write_output(fmt::format("  {:{}} |{}{}\n", olds[row], left, news[row].empty() ? "" : " ", news[row]));
}

// A log keeps each sentence on one line, where it can be searched for.
void show_sentence(std::string_view text, std::optional<std::size_t> width) {
    const std::size_t room = width ? std::max<std::size_t>(*width, 8) - 4 : std::numeric_limits<std::size_t>::max();
    write_output(fmt::format("  {}\n", fmt::join(wrapped(printable(text), room), "\n    ")));
}

/// The items of each key, in the order in which the keys first appear.
template <class Key>
auto grouped(const std::vector<const Incompatibility*>& findings, Key key_of) {
    std::map<decltype(key_of(*findings.front())), std::size_t> places;
    std::vector<std::vector<const Incompatibility*>> groups;
    for (const Incompatibility* finding : findings) {
        const auto [place, is_new] = places.emplace(key_of(*finding), groups.size());
        (is_new ? groups.emplace_back() : groups[place->second]).push_back(finding);
    }
    return groups;
}

std::string sentence_for(const std::vector<const Incompatibility*>& alike) {
    const Incompatibility& first = *alike.front();
    std::vector<std::uint32_t> lines;
    for (const Incompatibility* finding : alike) {
        if (finding->old_line != 0 && (lines.empty() || lines.back() != finding->old_line))
            lines.push_back(finding->old_line);
    }
    const std::size_t listed = std::min(lines.size(), most_lines_listed);
    return fmt::format(
        "{}{}{}{}: {}: {}", first.old_file, lines.empty() ? "" : ":", fmt::join(std::span(lines).first(listed), ", "),
        listed < lines.size() ? fmt::format(" and {} more", lines.size() - listed) : "", first.outcome, first.reason);
}

}  // namespace

void show_edits(std::span<const Incompatibility> findings) {
    std::vector<const Incompatibility*> ranked;
    for (const Incompatibility& finding : findings) {
        if (finding.is_lost) ranked.push_back(&finding);
    }
    const std::size_t lost = ranked.size();
    for (const Incompatibility& finding : findings) {
        if (!finding.is_lost) ranked.push_back(&finding);
    }
    const auto edits = grouped(ranked, [](const Incompatibility& each) {
        return std::tie(each.old_edit.file, each.old_edit.line, each.new_edit.file, each.new_edit.line);
    });
    const std::optional<std::size_t> width = output_width();
    for (const auto& edit : edits) {
        const bool is_lost = edit.front()->is_lost;
        write_output(fmt::format(
            "{} {}\n", paint(Stream::output, is_lost ? Tone::error : Tone::warning, is_lost ? "lost:" : "late:"),
            counted(edit.size(), "finding")));
        show_sides(*edit.front(), width.value_or(width_in_a_log));
        for (const auto& alike : grouped(
                 edit, [](const Incompatibility& each) { return std::tie(each.old_file, each.outcome, each.reason); }))
            show_sentence(sentence_for(alike), width);
        for (const auto& alike : grouped(edit, [](const Incompatibility& each) { return each.advice; }))
            show_sentence(fmt::format("advice: {}", alike.front()->advice), width);
        write_output("\n");
    }
    if (!edits.empty())
        write_output(
            fmt::format("{}: {} lost, {} late\n", counted(edits.size(), "edit"), lost, findings.size() - lost));
    write_output(counted(findings.size(), "finding") + '\n');
}

}  // namespace bide::tools
