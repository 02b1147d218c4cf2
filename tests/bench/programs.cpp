// The sections that run whole programs through the command.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <set>
#include <stdexcept>
#include <utility>

#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

namespace fs = std::filesystem;

// These spend their time on events, timers, spawns and switches. The rest compute.
constexpr std::array<std::string_view, 5> game_programs{"npcs", "pingpong", "quests", "spawn", "timers"};
// It has a target of its own, and is in no mean.
constexpr std::string_view vec_program = "flocking";

std::set<std::string> program_names(const Bench& bench) {
    std::set<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(bench.sources + "/programs")) {
        const fs::path& file = entry.path();
        if (file.extension() == ".lua" && (bench.only.empty() || file.stem() == bench.only)) names.insert(file.stem());
    }
    if (names.empty()) throw std::runtime_error(fmt::format("there is no program '{}' with a Lua twin", bench.only));
    return names;
}

Row mean_of(std::string what, const std::vector<double>& ratios, double target) {
    double logarithms = 0;
    for (const double ratio : ratios) logarithms += std::log(ratio);
    return {std::move(what), fmt::format("geometric mean of {}", ratios.size()),
            std::exp(logarithms / static_cast<double>(ratios.size())), target};
}

// The other build may be older than a form that the program uses.
bool compiles(const std::string& command, const std::string& path) {
    try {
        run({"sh", "-c", R"("$0" disassemble "$1" 2>/dev/null)", command, path});
        return true;
    } catch (const std::runtime_error&) {
        return false;
    }
}

// Runs a script with both builds in turn, and gives the ratio of their times. Each has its own save, for the word SAVE.
double compare_builds(Bench& bench, const std::string& what, const std::vector<std::string>& arguments) {
    const auto run_with = [&](const std::string& command, const std::string& save) {
        std::vector<std::string> words{command, "run"};
        for (const std::string& word : arguments) words.push_back(word == "SAVE" ? bench.scratch + save : word);
        return run(words);
    };
    Pairs times;
    Pairs peaks;
    for (int round = 0; round < bench.rounds; ++round) {
        // They take turns at going first, so that neither always finds the caches warm.
        Run theirs;
        if (round % 2 == 1) theirs = run_with(bench.other + "/tools/bide", "/theirs.save");
        const Run ours = run_with(bench.bide, "/ours.save");
        if (round % 2 == 0) theirs = run_with(bench.other + "/tools/bide", "/theirs.save");
        if (ours.output != theirs.output) throw std::runtime_error(what + ": the checksums differ");
        times.add(ours.seconds, theirs.seconds);
        peaks.add(ours.peak_bytes, theirs.peak_bytes);
    }
    bench.report({what + " / the other build",
                  fmt::format("{:.0f} ms / {:.0f} ms; {:.2f} of its memory", median(times.ours) * 1e3,
                              median(times.theirs) * 1e3, peaks.ratio()),
                  times.ratio()});
    return times.ratio();
}

}  // namespace

void programs(Bench& bench) {
    std::vector<double> compute;
    std::vector<double> game;
    Row slowest{"**the worst program** / Lua 5.4", "", 0, 1};
    for (const std::string& name : program_names(bench)) {
        const std::string path = fmt::format("{}/programs/{}", bench.sources, name);
        Pairs to_lua;
        Pairs to_luajit;
        for (int round = 0; round < bench.rounds; ++round) {
            const Run ours = run({bench.bide, "run", path + ".bide"});
            const Run lua = run({"lua5.4", path + ".lua"});
            const Run luajit = run({"luajit", "-joff", path + ".lua"});
            if (ours.output.empty() || ours.output != lua.output || ours.output != luajit.output) {
                throw std::runtime_error(name + ": the checksums differ");
            }
            to_lua.add(ours.seconds, lua.seconds);
            to_luajit.add(ours.seconds, luajit.seconds);
        }
        const bool is_game = std::ranges::count(game_programs, name) > 0;
        if (name != vec_program) (is_game ? game : compute).push_back(to_luajit.ratio());
        if (to_lua.ratio() > slowest.figure) slowest = {slowest.what, name, to_lua.ratio(), slowest.at_most};
        Row row{fmt::format("{} ({}) / `luajit -joff`", name, is_game ? "game" : "compute"),
                fmt::format("{:.0f} ms / {:.0f} ms; {:.2f} of Lua 5.4", median(to_luajit.ours) * 1e3,
                            median(to_luajit.theirs) * 1e3, to_lua.ratio()),
                to_luajit.ratio()};
        if (name == vec_program) row.at_most = 0.5;
        if (is_game) row.at_most = 0.7;
        bench.report(row);
    }
    if (!bench.only.empty()) return;
    bench.report(mean_of("**compute programs** / `luajit -joff`", compute, 0.6));
    bench.report(mean_of("**game programs** / `luajit -joff`", game, 0.4));
    bench.report(slowest);
}

void compiled_programs(Bench& bench) {
    std::vector<double> compute;
    std::vector<double> game;
    const std::string library = bench.scratch + "/scripts.so";
    for (const std::string& name : program_names(bench)) {
        const std::string path = fmt::format("{}/programs/{}", bench.sources, name);
        run({bench.bide, "native", path + ".bide", "-o", library});
        Pairs times;
        for (int round = 0; round < bench.rounds; ++round) {
            const Run ours = run({bench.bide, "run", path + ".bide", "--native", library});
            const Run luajit = run({"luajit", path + ".lua"});
            if (ours.output.empty() || ours.output != luajit.output)
                throw std::runtime_error(name + ": the checksums differ");
            times.add(ours.seconds, luajit.seconds);
        }
        const bool is_game = std::ranges::count(game_programs, name) > 0;
        if (name != vec_program) (is_game ? game : compute).push_back(times.ratio());
        bench.report({fmt::format("{} ({}), compiled / `luajit`", name, is_game ? "game" : "compute"),
                      fmt::format("{:.0f} ms / {:.0f} ms", median(times.ours) * 1e3, median(times.theirs) * 1e3),
                      times.ratio()});
    }
    if (!bench.only.empty()) return;
    bench.report(mean_of("**compute programs**, compiled / `luajit`", compute, 1));
    bench.report(mean_of("**game programs**, compiled / `luajit`", game, 0.4));
}

void crowd(Bench& bench) {
    constexpr double count = 100'000;
    const std::string script = bench.sources + "/programs/crowd.bide";
    const std::string empty = bench.scratch + "/empty.bide";
    const std::string save = bench.scratch + "/crowd.save";
    write_text(empty, "wait_ticks(1);\n");
    std::vector<double> growth;
    Pairs saving;
    Pairs loading;
    for (int round = 0; round < bench.rounds; ++round) {
        const double unit = run({"lua5.4", bench.sources + "/programs/fib.lua"}).seconds;
        const Run plain = run({bench.bide, "run", script, "--ticks", "1"});
        growth.push_back(plain.peak_bytes - run({bench.bide, "run", empty}).peak_bytes);
        saving.add(run({bench.bide, "run", script, "--ticks", "1", "--save", save}).seconds - plain.seconds, unit);
        loading.add(run({bench.bide, "run", script, "--load", save, "--ticks", "0"}).seconds, unit);
    }
    if (run({bench.bide, "run", script, "--load", save}).output != run({bench.bide, "run", script}).output) {
        throw std::runtime_error("the loaded crowd gives another checksum");
    }
    const auto times = [](const Pairs& pairs) {
        return fmt::format("{:.0f} ms / {:.0f} ms", median(pairs.ours) * 1e3, median(pairs.theirs) * 1e3);
    };
    const auto size = static_cast<double>(fs::file_size(save));
    bench.report({"bytes for a locked process, with its data",
                  fmt::format("{:.1f} MB for 100,000", median(growth) / 1e6), median(growth) / count, 350});
    bench.report({"saving 100,000 processes / `lua5.4 fib.lua`", times(saving), saving.ratio(), 0.16});
    bench.report({"loading 100,000 processes / `lua5.4 fib.lua`", times(loading), loading.ratio(), 0.2});
    bench.report({"bytes on disk for a process", fmt::format("{:.0f} kB for 100,000", size / 1e3), size / count, 31});
}

void beside(Bench& bench) {
    constexpr double tolerated = 1.03;
    std::vector<double> compute;
    std::vector<double> game;
    for (const std::string& name : program_names(bench)) {
        const std::string path = fmt::format("{}/programs/{}.bide", bench.sources, name);
        if (bench.only.empty() && !compiles(bench.other + "/tools/bide", path)) continue;
        const double ratio = compare_builds(bench, name, {path});
        (std::ranges::count(game_programs, name) > 0 ? game : compute).push_back(ratio);
    }
    if (!bench.only.empty()) return;
    const std::string script = bench.sources + "/programs/crowd.bide";
    const std::vector<double> crowd_ratios{
        compare_builds(bench, "starting the crowd", {script, "--ticks", "1"}),
        compare_builds(bench, "starting and saving the crowd", {script, "--ticks", "1", "--save", "SAVE"}),
        compare_builds(bench, "loading the crowd", {script, "--load", "SAVE", "--ticks", "0"}),
    };
    bench.report(mean_of("**compute programs** / the other build", compute, tolerated));
    bench.report(mean_of("**game programs** / the other build", game, tolerated));
    bench.report(mean_of("**the crowd** / the other build", crowd_ratios, tolerated));
}

}  // namespace bide::bench
