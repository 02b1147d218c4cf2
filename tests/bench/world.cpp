// The section on a world of 20,000 NPCs. world_host.cpp measures each part in a process of its own.
#include <fmt/format.h>

#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

using Command = std::vector<std::string>;

std::string duration_text(double seconds) {
    if (seconds < 1e-6) return fmt::format("{:.1f} ns", seconds * 1e9);
    return seconds < 1e-4 ? fmt::format("{:.1f} µs", seconds * 1e6) : fmt::format("{:.2f} ms", seconds * 1e3);
}

// Reports the ratio of their first numbers, and gives the median of our last.
double compare_parts(Bench& bench, std::string what, const Command& ours, const Command& theirs,
                     std::optional<double> at_most = {}) {
    Pairs pairs;
    std::vector<double> last;
    for (int round = 0; round < bench.rounds; ++round) {
        const std::vector numbers = run(ours).numbers();
        pairs.add(numbers.at(0), run(theirs).numbers().at(0));
        last.push_back(numbers.back());
    }
    bench.report({std::move(what), duration_text(median(pairs.ours)) + " / " + duration_text(median(pairs.theirs)),
                  pairs.ratio(), at_most});
    return median(last);
}

}  // namespace

void world(Bench& bench) {
    const std::string scripts = bench.sources + "/workloads/world";
    const bool has_other = !bench.other.empty();
    const std::string whose = has_other ? "the other build's" : "this build's";
    const auto ours = [&](const char* part, std::size_t npcs = npc_count) {
        return Command{bench.hosts + "/world-host", scripts, part, std::to_string(npcs)};
    };
    const auto theirs = [&](const char* part) {
        return has_other ? Command{bench.other + "/world-host", scripts, part} : ours(part);
    };
    // Work of constant size still misses the caches more often in the larger world.
    constexpr double constant = 2;

    const double peak = compare_parts(bench, fmt::format("the worst frame of a spread save / {} snapshot", whose),
                                      ours("save"), theirs("snapshot"), 0.05);
    bench.report({"peak memory in a spread save / the live size", "", peak, 1.5});
    compare_parts(bench, fmt::format("the game's thread in a load / {} blocking load", whose), ours("load"),
                  theirs("blocking-load"));
    compare_parts(bench, "stowing and restoring 200 NPCs of 20,000 / of 2,000", ours("stream"), ours("stream", 2000),
                  constant);
    bench.report({"script memory with all stowed / with none", "", run(ours("stowed")).numbers().at(0)});
    compare_parts(bench, "pausing and resuming a group of 20,000 NPCs / of 2,000", ours("pause"), ours("pause", 2000),
                  constant);
    for (const char* name : {"update", "nothing", "ignore"}) {
        const double bytes = compare_parts(bench, fmt::format("a call of `{}` / `lua_pcall` of Lua 5.4", name),
                                           ours(name), {bench.hosts + "/lua-host", scripts + "/rules.lua", name}, 1);
        bench.report({"bytes that it allocates", "", bytes, 0});
    }
    if (!has_other) return;
    for (const char* part :
         {"tick", "snapshot", "blocking-load", "stream", "pause", "runaway", "reload", "update", "nothing"})
        compare_parts(bench, fmt::format("{} / the other build", part), ours(part), theirs(part));
}

}  // namespace bide::bench
