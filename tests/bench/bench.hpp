// What the sections of the benchmark share. docs/reference/performance.md gives the method of each.
#pragma once

#include <bide/bide.hpp>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/bench/world.hpp"

namespace bide::bench {

/// One line of the table.
struct Row {
    std::string what;
    std::string measured;  ///< The raw numbers behind the figure.
    double figure = 0;
    std::optional<double> at_most{};
    std::optional<double> at_least{};
};

struct Bench {
    int rounds = 5;
    std::string only;     ///< If set, the one program that `programs` runs, or the one subject of `features`.
    std::string bide;     ///< The command.
    std::string other;    ///< If set, the folder of the build that it is compared with.
    std::string sources;  ///< tests/bench.
    std::string hosts;    ///< The folder of the two Lua hosts and the world's.
    std::string scratch;  ///< An empty folder, removed at the end.
    int missed = 0;

    /// Prints the row, and counts it if it misses its target.
    void report(const Row& row);
};

// To add a section, declare it here and list it in main.cpp.
void programs(Bench& bench);
void compiled_programs(Bench& bench);
void crowd(Bench& bench);
void natives(Bench& bench);
void structs(Bench& bench);
void collector(Bench& bench);
void compiling(Bench& bench);
void idle(Bench& bench);
void patched_crowd(Bench& bench);
void aligning(Bench& bench);
void rewinding(Bench& bench);
void sample_game(Bench& bench);
void editing(Bench& bench);
void reloading(Bench& bench);
void scaling(Bench& bench);
void test_suites(Bench& bench);
void costs(Bench& bench);
void matching(Bench& bench);
void exploring(Bench& bench);
void world(Bench& bench);
void carrying(Bench& bench);
void features(Bench& bench);

/// What `--beside` runs unless a section is named.
void beside(Bench& bench);

// Measuring. Everything here throws std::runtime_error if it fails, as a figure from a failed run means nothing.

struct Run {
    double seconds = 0;  ///< Of CPU time, user and system.
    double peak_bytes = 0;
    std::string output;

    /// The numbers that the output consists of.
    [[nodiscard]] std::vector<double> numbers() const;
};

Run run(const std::vector<std::string>& command);

/// Runs `body` in a child process, so that it has a fresh heap and a peak of its own. Its numbers are the output.
Run run_apart(const std::function<std::vector<double>()>& body);

double seconds_of(const std::function<void()>& body);

double median(std::vector<double> values);

/// Times of Bide and of what it is compared with, taken in turn so that both meet the same noise.
struct Pairs {
    std::vector<double> ours;
    std::vector<double> theirs;

    void add(double our, double their);
    /// The median of each round's ratio.
    [[nodiscard]] double ratio() const;
};

// Hosting.

/// As `bide run` sets them: no limit on steps, though they are still counted. A script's error ends the process.
Options options_for(const std::string& root);
void require(const Status& status);
void write_text(const std::string& path, const std::string& text);

/// Writes `head`, then copies of `piece` with its number in place of each @, up to `lines` lines, then `tail`.
void write_repeated(const std::string& path, std::string_view head, std::string_view piece, int lines,
                    std::string_view tail);

}  // namespace bide::bench
