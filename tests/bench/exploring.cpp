// The section on `bide explore`: how many states of a real story it visits in a second.
#include <fmt/format.h>

#include <stdexcept>

#include "tests/bench/bench.hpp"

namespace bide::bench {

void exploring(Bench& bench) {
    const std::string story = bench.sources + "/../../scripts/story/lost_property.bide";
    // The story rolls dice, so each seed is a whole search of its own.
    const std::vector<std::string> command{bench.bide, "explore", story, "--seeds", "20"};
    std::vector<double> rates;
    Pairs to_lua;
    for (int round = 0; round < bench.rounds; ++round) {
        const double unit = run({"lua5.4", bench.sources + "/programs/fib.lua"}).seconds;
        const Run explored = run(command);
        const std::size_t count_end = explored.output.rfind(" states of 20 seeds; the search was whole");
        if (count_end == std::string::npos) throw std::runtime_error("bide explore gave " + explored.output);
        rates.push_back(std::stod(explored.output.substr(explored.output.rfind(' ', count_end - 1))) /
                        explored.seconds);
        to_lua.add(20'000 / rates.back(), unit);
    }
    bench.report({"thousands of states explored in a second", fmt::format("{:.1f} us for one", 1e6 / median(rates)),
                  median(rates) / 1e3, std::nullopt, 20});
    bench.report({"exploring 20,000 states / `lua5.4 fib.lua`",
                  fmt::format("{:.0f} ms / {:.0f} ms", median(to_lua.ours) * 1e3, median(to_lua.theirs) * 1e3),
                  to_lua.ratio()});
}

}  // namespace bide::bench
