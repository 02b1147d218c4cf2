// Runs the sections of the benchmark, and prints their rows as one Markdown table.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <span>
#include <stdexcept>

#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

struct Section {
    std::string_view name;
    void (*measure)(Bench& bench);
};

constexpr std::array sections{
    Section{"programs", programs},   Section{"compiled", compiled_programs},
    Section{"crowd", crowd},         Section{"natives", natives},
    Section{"collector", collector}, Section{"compiling", compiling},
    Section{"idle", idle},           Section{"patched", patched_crowd},
    Section{"aligning", aligning},   Section{"rewind", rewinding},
    Section{"crypt", sample_game},   Section{"scaling", scaling},
    Section{"editing", editing},     Section{"reloading", reloading},
    Section{"tests", test_suites},   Section{"costs", costs},
    Section{"structs", structs},     Section{"match", matching},
    Section{"explore", exploring},   Section{"world", world},
    Section{"carry", carrying},      Section{"features", features},
};

enum ExitCode : int { all_hold, some_miss, broken };

void print_line(std::string_view what, std::string_view measured, std::string_view figure, std::string_view target,
                std::string_view holds) {
    fmt::print("| {:58} | {:46} | {:>6} | {:13} | {:5} |\n", what, measured, figure, target, holds);
    (void)std::fflush(stdout);
}

std::string usage() {
    std::string text =
        "usage: ./dev bench [--rounds N] [--only PROGRAM] [--beside REVISION|BUILD_FOLDER] [SECTION...]\nsections:";
    for (const Section& section : sections) text += fmt::format(" {}", section.name);
    return text;
}

int parse_rounds(std::string_view text) {
    int rounds = 0;
    const auto [stop, problem] = std::from_chars(text.data(), text.data() + text.size(), rounds);
    if (problem == std::errc() && stop == text.data() + text.size() && rounds > 0) return rounds;
    throw std::runtime_error(fmt::format("--rounds needs a whole number from 1 up, but got '{}'", text));
}

std::vector<Section> read_arguments(std::span<char*> arguments, Bench& bench) {
    std::vector<Section> chosen;
    for (std::size_t index = 1; index < arguments.size(); ++index) {
        const std::string_view word = arguments[index];
        const auto value = [&] {
            if (++index == arguments.size()) throw std::runtime_error(fmt::format("{} needs a value", word));
            return arguments[index];
        };
        if (word == "--rounds") {
            bench.rounds = parse_rounds(value());
        } else if (word == "--only") {
            bench.only = value();
        } else if (word == "--beside") {
            bench.other = value();
        } else if (const auto* found = std::ranges::find(sections, word, &Section::name); found != sections.end()) {
            chosen.push_back(*found);
        } else {
            throw std::runtime_error(fmt::format("there is no section or option '{}'\n{}", word, usage()));
        }
    }
    if (!bench.other.empty() && chosen.empty()) return {{"beside", beside}};
    if (!bench.other.empty() && (chosen.size() > 1 || chosen[0].measure != world))
        throw std::runtime_error("--beside takes the section world, or none for the programs and the crowd");
    if (!chosen.empty()) return chosen;
    if (!bench.only.empty()) return {sections.front()};
    return {sections.begin(), sections.end()};
}

void measure_all(const std::vector<Section>& chosen, Bench& bench) {
    std::string folder = std::filesystem::temp_directory_path() / "bide-bench-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make the folder " + folder);
    bench.scratch = folder;
    print_line("what", "measured", "figure", "target", "holds");
    print_line("---", "---", "---:", "---", "---");
    for (const Section& section : chosen) section.measure(bench);
}

}  // namespace

void Bench::report(const Row& row) {
    const bool holds = (!row.at_most || row.figure <= *row.at_most) && (!row.at_least || row.figure >= *row.at_least);
    std::string target;
    if (row.at_most) target = fmt::format("at most {:g}", *row.at_most);
    if (row.at_least) target = fmt::format("at least {:g}", *row.at_least);
    if (!holds) ++missed;
    const char* verdict = holds ? "yes" : "NO";
    print_line(row.what, row.measured, fmt::format("{:.3g}", row.figure), target, target.empty() ? "" : verdict);
}

}  // namespace bide::bench

int main(int count, char** arguments) {
    using namespace bide::bench;
    Bench bench{.bide = BIDE_COMMAND, .sources = BENCH_SOURCES, .hosts = BENCH_HOSTS};
    int code = broken;
    try {
        measure_all(read_arguments({arguments, static_cast<std::size_t>(count)}, bench), bench);
        code = bench.missed == 0 ? all_hold : some_miss;
    } catch (const std::exception& error) {
        (void)std::fprintf(stderr, "bench: %s\n", error.what());
    }
    std::error_code ignored;
    if (!bench.scratch.empty()) std::filesystem::remove_all(bench.scratch, ignored);
    return code;
}
