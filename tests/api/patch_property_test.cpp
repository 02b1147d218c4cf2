// What must hold for any edit, tried on the script suite and on scripts and edits made from seeds.
#include <algorithm>
#include <array>
#include <filesystem>
#include <random>

#include "runtime/api/core.hpp"
#include "runtime/patch/compatibility.hpp"
#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

constexpr std::uint32_t seeds = 150;
constexpr std::size_t most_ticks = 300;

// A host that runs one script, and has a lock that leaves its number in the log.
struct Game : Host {
    explicit Game(std::string source) : Host({.step_budget = 100'000}) {
        scripts["main"] = std::move(source);
        vm.function("Pause", [this](Call& call, int number) {
            note("<" + std::to_string(number) + ">");
            call.wait_ticks(1);
        });
        // Unlike `print`, it is not repeatable.
        vm.function("Mark", [this](std::string_view mark) { note(mark); });
    }

    std::string play(std::size_t ticks = most_ticks) {
        for (; ticks > 0 && !vm.idle(); --ticks) EXPECT_TRUE(vm.tick(1.0 / 60));
        return take();
    }

    std::string play_from_start(std::size_t ticks) {
        const Result<Process> main = vm.start("main");
        EXPECT_TRUE(main) << to_text(main.error());
        return play(ticks);
    }
};

// A game that was saved under one source, and loaded and finished under another.
struct Playthrough {
    std::string before;
    std::string after;
    LoadReport report;

    [[nodiscard]] bool any(ProcessFate fate) const {
        return std::ranges::count(report.processes, fate, &ProcessReport::fate) > 0;
    }
};

Playthrough patch(const std::string& old_source, std::size_t ticks, const std::string& new_source) {
    Game old(old_source);
    std::string before = old.play_from_start(ticks);
    Game game(new_source);
    const Result<LoadReport> report = game.vm.load(old.save());
    EXPECT_TRUE(report) << report.error().message;
    EXPECT_TRUE(report->missing_scripts.empty());
    return {std::move(before), game.play(), *report};
}

std::size_t occurrences(const std::string& text, const std::string& part) {
    std::size_t count = 0;
    for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
    return count;
}

// How many of the kinds of block in `Author::block` a script may hold.
enum class Blocks : std::uint8_t { of_one_frame = 2, of_one_process = 3, all = 5 };

// Writes and edits a script in which every simple statement logs a number of its own, and every block is entered.
class Author {
public:
    Author(std::uint32_t seed, Blocks blocks) : random_(seed), blocks_(blocks) {
        lines_.push_back({"", 0});
        lines_.push_back(statement(0, true));
        body(0, 0);
    }

    // The standard's distributions differ between libraries, and a seed must mean the same everywhere.
    std::size_t below(std::size_t bound) { return random_() % bound; }

    [[nodiscard]] std::string source() const {
        std::string text;
        for (const Line& line : lines_) text += line.text + '\n';
        return text;
    }

    // A tick at which the script as it stands has not ended.
    std::size_t pick_tick() {
        Game game(source());
        game.play_from_start(most_ticks);
        return below(game.vm.ticks());
    }

    [[nodiscard]] std::vector<std::string> marks() const {
        std::vector<std::string> found;
        for (const Line& line : lines_) {
            if (!line.mark.empty()) found.push_back(line.mark);
        }
        return found;
    }

    void insert(bool locks) {
        const std::size_t after = below(lines_.size());
        put(after, statement(lines_[after].scope, locks));
    }

    // Inserts, deletes or moves a few statements. None moves to where it would run more or less often.
    void edit() {
        for (std::size_t edits = 1 + below(4); edits > 0; --edits) {
            const std::size_t chosen = below(lines_.size());
            const Line line = lines_[chosen];
            if (line.mark.empty()) {
                insert(below(2) == 0);
                continue;
            }
            lines_.erase(lines_.begin() + static_cast<std::ptrdiff_t>(chosen));
            if (below(3) == 0) continue;
            std::size_t after = below(lines_.size());
            while (lines_[after].scope != line.scope) after = below(lines_.size());
            put(after, line);
        }
    }

private:
    struct Line {
        std::string text;
        int scope;           // The loop, function or process that a statement after this line is in.
        std::string mark{};  // What it logs, if it is a simple statement.
    };

    void put(std::size_t after, Line line) {
        lines_.insert(lines_.begin() + static_cast<std::ptrdiff_t>(after + 1), std::move(line));
    }

    Line statement(int scope, bool locks) {
        const std::string number = std::to_string(++last_number_);
        const std::string mark = "<" + number + ">";
        return {locks ? "Pause(" + number + ");" : "Mark(\"" + mark + "\");", scope, mark};
    }

    void body(int scope, int depth) {
        for (std::size_t count = 2 + below(4); count > 0; --count) {
            if (depth < 2 && below(3) == 0) {
                block(scope, depth);
            } else {
                lines_.push_back(statement(scope, below(2) == 0));
            }
        }
    }

    void block(int scope, int depth) {
        const std::string number = std::to_string(++last_number_);
        const std::array<std::pair<std::string, std::string>, 5> kinds{{
            {"if (!$never" + number + ") {", "}"},
            {"for (round" + number + " in 0..2) {", "}"},
            {"fn part" + number + "() {", "} part" + number + "();"},
            {"spawn {", "}"},
            {"together { {", "} Pause(" + number + "); }"},
        }};
        const std::size_t kind = below(static_cast<std::size_t>(blocks_));
        const int inner = kind == 0 ? scope : last_number_;
        lines_.push_back({kinds.at(kind).first, inner});
        body(inner, depth + 1);
        lines_.push_back({kinds.at(kind).second, scope});
    }

    std::mt19937 random_;
    Blocks blocks_;
    std::vector<Line> lines_;
    int last_number_ = 0;
};

std::string describe(std::uint32_t seed, std::size_t ticks, const std::string& old, const std::string& edited) {
    return "seed " + std::to_string(seed) + ", saved after " + std::to_string(ticks) + " ticks of\n" + old +
           "\nand loaded under\n" + edited;
}

void check_layout_change(const std::string& source, std::size_t ticks, std::uint32_t seed) {
    constexpr std::array line_ends{"\n", "\n\n", "\n    ", "\n// A remark.\n"};
    std::mt19937 random(seed);
    std::string edited = "// A heading.\n";
    for (const char letter : source) {
        edited += letter == '\n' ? line_ends.at(random() % line_ends.size()) : std::string(1, letter);
    }
    SCOPED_TRACE(describe(seed, ticks, source, edited));
    const Playthrough outcome = patch(source, ticks, edited);
    EXPECT_FALSE(outcome.any(ProcessFate::on_old_source));
    EXPECT_EQ(outcome.after, patch(source, ticks, source).after);
}

TEST(PatchProperty, ALayoutChangeMovesEveryFrameOfTheSuite) {
    std::vector<std::string> paths;
    for (const char* folder :
         {"branches", "constants", "defer", "errors", "functions", "processes", "saves", "statements", "variables"}) {
        for (const auto& entry :
             std::filesystem::directory_iterator(std::string(BIDE_TESTS_FOLDER "/../scripts/tests/") + folder)) {
            if (entry.path().extension() == ".bide") paths.push_back(entry.path().string());
        }
    }
    std::ranges::sort(paths);
    std::uint32_t tried = 0;
    for (const std::string& path : paths) {
        const std::vector<std::uint8_t> bytes = *read_file(path);
        const std::string source(bytes.begin(), bytes.end());
        // Those that need the stage or another file do not compile here, and those that never lock have no frame.
        Game game(source);
        if (!game.vm.start("main") || game.vm.idle()) continue;
        game.play();
        ++tried;
        SCOPED_TRACE(path);
        check_layout_change(source, tried % game.vm.ticks(), tried);
    }
    EXPECT_GT(tried, 50U);
}

TEST(PatchProperty, ALayoutChangeMovesEveryFrameOfAGeneratedScript) {
    for (std::uint32_t seed = 0; seed < seeds && !HasFailure(); ++seed) {
        Author author(seed, Blocks::all);
        check_layout_change(author.source(), author.pick_tick(), seed);
    }
}

TEST(PatchProperty, AMovedFrameRunsWhatWasAddedAheadAndNotBehind) {
    std::uint32_t moved = 0;
    for (std::uint32_t seed = 0; seed < seeds && !HasFailure(); ++seed) {
        Author author(seed, Blocks::of_one_process);
        const std::string old = author.source();
        const std::size_t ticks = author.pick_tick();
        for (int added = 0; added < 3; ++added) author.insert(false);
        SCOPED_TRACE(describe(seed, ticks, old, author.source()));
        const Playthrough outcome = patch(old, ticks, author.source());
        if (!outcome.any(ProcessFate::moved)) continue;
        ++moved;
        // No lock was added, so a game that began under the new source is at the same point after as many ticks.
        Game fresh(author.source());
        fresh.play_from_start(ticks);
        EXPECT_EQ(outcome.after, fresh.play());
    }
    EXPECT_GT(moved, seeds / 2);
}

TEST(PatchProperty, NoSharedStatementRunsTwiceOrIsSkipped) {
    for (std::uint32_t seed = 0; seed < 2 * seeds && !HasFailure(); ++seed) {
        Author author(seed, Blocks::all);
        const std::string old = author.source();
        const std::vector<std::string> old_marks = author.marks();
        const std::size_t ticks = author.pick_tick();
        author.edit();
        SCOPED_TRACE(describe(seed, ticks, old, author.source()));
        const std::string unbroken = Game(old).play_from_start(most_ticks);
        const Playthrough outcome = patch(old, ticks, author.source());
        EXPECT_EQ(occurrences(outcome.after, "!"), 0U) << outcome.after;
        for (const std::string& mark : author.marks()) {
            if (std::ranges::count(old_marks, mark) == 0) continue;
            EXPECT_EQ(occurrences(outcome.before + outcome.after, mark), occurrences(unbroken, mark)) << mark;
        }
    }
}

TEST(PatchProperty, ANewDefaultReachesAPlayerWhoIsAlreadyInTheLoop) {
    for (std::uint32_t seed = 0; seed < seeds && !HasFailure(); ++seed) {
        Author author(seed, Blocks::of_one_process);
        const std::string loop = "for (day in 0..3) {" + author.source() + "print(\"dusk\");";
        const std::string edited = "$fame ?\?= 0;\n" + loop + "$fame++; }\nprint(\"fame\", $fame);";
        const std::size_t ticks = author.pick_tick() * (1 + author.below(3));
        SCOPED_TRACE(describe(seed, ticks, loop + "}", edited));
        const Playthrough outcome = patch(loop + "}", ticks, edited);
        const std::size_t days_left = 3 - occurrences(outcome.before, "dusk");
        EXPECT_TRUE(outcome.after.ends_with("|fame " + std::to_string(days_left))) << outcome.after;
    }
}

std::vector<runtime::Finding> findings_for(const std::string& old_source, const std::string& new_source) {
    Game game(old_source);
    runtime::Runtime& runtime = detail::Access::core(game.vm)->runtime();
    vm::Script& old = runtime.scripts.get("main");
    old.lineage->current = nullptr;
    game.scripts["main"] = new_source;
    vm::Script& edited = runtime.scripts.get("main");
    const runtime::Versions versions{&old, &edited};
    return runtime::find_incompatibilities(runtime.patches, {&versions, 1}, [](const vm::Native&) { return true; });
}

TEST(PatchProperty, WhatCompatSaysOfAPlaceIsWhatALoadThereDoes) {
    std::uint32_t stayed = 0;
    std::uint32_t moved = 0;
    for (std::uint32_t seed = 0; seed < seeds / 3 && !HasFailure(); ++seed) {
        Author author(seed, Blocks::of_one_frame);
        const std::string old = author.source();
        author.edit();
        const std::vector<runtime::Finding> findings = findings_for(old, author.source());
        Game game(old);
        const Result<Process> main = game.vm.start("main");
        for (; main->alive(); game.play(1)) {
            SCOPED_TRACE(describe(seed, game.vm.ticks(), old, author.source()));
            const std::uint32_t line = main->info()->stack.at(0).line;
            const auto finding =
                std::ranges::find(findings, line, [](const runtime::Finding& each) { return each.places.old_line; });
            const ProcessReport report = Game(author.source()).vm.load(game.save())->processes.at(0);
            const bool stays = report.fate == ProcessFate::on_old_source;
            ++(stays ? stayed : moved);
            ASSERT_EQ(finding != findings.end(), stays) << "line " << line;
            EXPECT_EQ(report.reason, stays ? finding->reason.text : "");
        }
    }
    EXPECT_GT(stayed, 10U);
    EXPECT_GT(moved, 10U);
}

}  // namespace
}  // namespace bide::tests
