// The sections that run whole programs through the command.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <set>
#include <stdexcept>

#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

namespace fs = std::filesystem;

// These spend their time on events, timers, spawns and switches. The rest compute.
constexpr std::array<std::string_view, 5> game_programs{"npcs", "pingpong", "quests", "spawn", "timers"};

std::set<std::string> program_names(const Bench& bench) {
    std::set<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(bench.sources + "/programs")) {
        const fs::path& file = entry.path();
        if (file.extension() == ".lua" && (bench.only.empty() || file.stem() == bench.only)) names.insert(file.stem());
    }
    if (names.empty()) throw std::runtime_error(fmt::format("there is no program '{}' with a Lua twin", bench.only));
    return names;
}

Row mean_of(std::string_view group, const std::vector<double>& ratios, double target) {
    double logarithms = 0;
    for (const double ratio : ratios) logarithms += std::log(ratio);
    return {fmt::format("**{} programs** / `luajit -joff`", group), fmt::format("geometric mean of {}", ratios.size()),
            std::exp(logarithms / static_cast<double>(ratios.size())), target};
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
        (is_game ? game : compute).push_back(to_luajit.ratio());
        if (to_lua.ratio() > slowest.figure) slowest = {slowest.what, name, to_lua.ratio(), slowest.at_most};
        bench.report({fmt::format("{} ({}) / `luajit -joff`", name, is_game ? "game" : "compute"),
                      fmt::format("{:.0f} ms / {:.0f} ms; {:.2f} of Lua 5.4", median(to_luajit.ours) * 1e3,
                                  median(to_luajit.theirs) * 1e3, to_lua.ratio()),
                      to_luajit.ratio()});
    }
    if (!bench.only.empty()) return;
    bench.report(mean_of("compute", compute, 0.85));
    bench.report(mean_of("game", game, 0.5));
    bench.report(slowest);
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

}  // namespace bide::bench
