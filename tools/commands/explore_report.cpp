#include "tools/commands/explore_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "tools/console/console.hpp"

namespace bide::tools {
namespace {

using explore::Exploration;
using explore::Landmark;

// In the order of their enums.
constexpr std::array<const char*, 8> landmark_names{"start",  "menu",     "ending", "error",
                                                    "assert", "deadlock", "loop",   "cut"};
constexpr std::array<const char*, 4> bound_names{"ticks", "states", "seconds", "memory"};
constexpr std::array<const char*, 4> bound_reasons{"a path went on too long with no menu", "it reached --states",
                                                   "it reached --seconds", "its snapshots filled 2 GiB"};
constexpr std::array<const char*, 3> unreached_names{"line", "option", "statement"};

constexpr std::size_t most_endings_shown = 50;

template <std::size_t Size, class Enum>
const char* entry_for(const std::array<const char*, Size>& table, Enum value) {
    return table.at(static_cast<std::size_t>(value));
}

std::string counted_as(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// The flags with which `bide run` gets there.
std::string replay_flags(const Landmark& landmark) {
    std::vector<std::string> flags;
    if (landmark.path->seed != 0) flags.push_back(fmt::format("--seed {}", landmark.path->seed));
    if (landmark.error.kind == "budget") flags.push_back(fmt::format("--budget {}", explore::step_budget));
    if (!landmark.path->choices.empty())
        flags.push_back(fmt::format("--choose {}", fmt::join(landmark.path->choices, ",")));
    return flags.empty() ? "with no choice made" : fmt::format("{}", fmt::join(flags, " "));
}

StackFrame innermost_place(const Landmark& landmark) {
    return landmark.error.trace.empty() ? StackFrame() : landmark.error.trace.front();
}

const Landmark* find_cut(const Exploration& found) {
    const auto cut = std::ranges::find(found.landmarks, Landmark::Kind::cut, &Landmark::kind);
    return cut != found.landmarks.end() && cut->path ? &*cut : nullptr;
}

void show_heading(std::string_view heading) { write_output(paint(Stream::output, Tone::strong, heading) + '\n'); }

void show_verdict(const Exploration& found) {
    std::string verdict = "the search was whole";
    if (found.bound) verdict = fmt::format("the search was not whole, as {}", entry_for(bound_reasons, *found.bound));
    if (const Landmark* cut = find_cut(found); cut != nullptr && found.bound == explore::Bound::ticks)
        verdict += fmt::format(" ({})", replay_flags(*cut));
    if (found.has_merged_dice)
        write_output(
            fmt::format("some states were played with only {} rolls of the dice\n", explore::rolls_for_a_state));
    const std::string seeds = found.seeds > 1 ? " of " + counted_as(found.seeds, "seed") : "";
    const std::string summary =
        fmt::format("{}, {}, {}{}; {}", counted_as(found.findings.size(), "finding"),
                    counted_as(found.endings.size(), "ending"), counted_as(found.states, "state"), seeds, verdict);
    const Tone tone = !found.findings.empty() ? Tone::error : found.bound ? Tone::warning : Tone::success;
    write_output(paint(Stream::output, tone, summary) + '\n');
}

/// In a label, Graphviz reads a backslash as an escape and `&` as the start of an entity. It also limits a string's
/// length, which a label that is fit to read never nears.
std::string dot_text(std::string_view text) {
    constexpr std::size_t longest = 120;
    std::size_t size = std::min(text.size(), longest);
    while (size < text.size() && tooling::is_continuation(text[size])) --size;
    std::string escaped;
    for (const char letter : printable(text.substr(0, size))) {
        if (letter == '"' || letter == '\\') escaped += '\\';
        escaped += letter == '&' ? "&amp;" : letter == '\n' ? "\\n" : std::string(1, letter);
    }
    return size < text.size() ? escaped + "..." : escaped;
}

std::string dot_attributes(const Landmark& landmark) {
    const StackFrame place = innermost_place(landmark);
    const std::string where = fmt::format("{}:{}", dot_text(place.file), place.line);
    if (landmark.kind == Landmark::Kind::menu) return fmt::format(R"(label="{}\n{}")", where, dot_text(landmark.text));
    if (landmark.kind == Landmark::Kind::ending)
        return fmt::format(R"(label="{}", peripheries=2)", dot_text(landmark.text));
    if (landmark.is_finding())
        return fmt::format(R"(label="{}\n{}", shape=octagon, color=red)", where, dot_text(landmark.error.message));
    return fmt::format(R"(label="{}", shape=oval)", entry_for(landmark_names, landmark.kind));
}

}  // namespace

void show_exploration(const Exploration& found) {
    for (const std::uint32_t position : found.findings) {
        const Landmark& finding = found.landmarks[position];
        const std::string text = to_text(finding.error);
        const std::size_t end = text.find('\n');
        write_output(fmt::format("{}{}    to see it: {}\n", paint(Stream::output, Tone::error, text.substr(0, end)),
                                 text.substr(end), replay_flags(finding)));
    }
    if (!found.endings.empty()) show_heading("endings:");
    for (std::size_t index = 0; index < std::min(found.endings.size(), most_endings_shown); ++index) {
        const Landmark& ending = found.landmarks[found.endings[index]];
        write_output(fmt::format("  {} ({})\n", ending.text.empty() ? "in silence" : printable(ending.text),
                                 replay_flags(ending)));
    }
    if (found.endings.size() > most_endings_shown)
        write_output(fmt::format("  and {} more, which --json lists\n", found.endings.size() - most_endings_shown));
    if (!found.unreached.empty()) show_heading(found.bound ? "not reached so far:" : "never reached:");
    for (const explore::Unreached& each : found.unreached)
        write_output(fmt::format("  {}:{}: {}\n", printable(each.file), each.line, printable(each.source)));
    show_verdict(found);
}

void show_exploration_as_json(const Exploration& found) {
    using Json = nlohmann::ordered_json;
    Json findings = Json::array();
    for (const std::uint32_t position : found.findings) {
        const Landmark& finding = found.landmarks[position];
        const StackFrame place = innermost_place(finding);
        findings.push_back({{"kind", entry_for(landmark_names, finding.kind)},
                            {"error", finding.error.kind},
                            {"message", finding.error.message},
                            {"file", place.file},
                            {"line", place.line},
                            {"seed", finding.path->seed},
                            {"choose", finding.path->choices}});
    }
    Json endings = Json::array();
    for (const std::uint32_t position : found.endings) {
        const Landmark& ending = found.landmarks[position];
        endings.push_back({{"text", ending.text}, {"seed", ending.path->seed}, {"choose", ending.path->choices}});
    }
    Json unreached = Json::array();
    for (const explore::Unreached& each : found.unreached) {
        unreached.push_back({{"kind", entry_for(unreached_names, each.kind)},
                             {"file", each.file},
                             {"line", each.line},
                             {"source", each.source}});
    }
    const Json report = {{"whole", !found.bound},
                         {"bound", found.bound ? Json(entry_for(bound_names, *found.bound)) : Json()},
                         {"states", found.states},
                         {"seeds", found.seeds},
                         {"merged_dice", found.has_merged_dice},
                         {"findings", std::move(findings)},
                         {"endings", std::move(endings)},
                         {"unreached", std::move(unreached)}};
    write_output(report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

std::string story_as_dot(const Exploration& found) {
    std::string dot = "digraph story {\n    node [shape=box];\n";
    for (std::size_t position = 0; position < found.landmarks.size(); ++position)
        dot += fmt::format("    n{} [{}];\n", position, dot_attributes(found.landmarks[position]));
    for (const auto& [from, to, option] : found.links)
        dot += fmt::format("    n{} -> n{} [label=\"{}\"];\n", from, to, dot_text(option));
    return dot + "}\n";
}

}  // namespace bide::tools
