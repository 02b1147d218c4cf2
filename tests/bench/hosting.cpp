// The sections on what a host pays for each call and each tick.
#include <fmt/format.h>

#include <stdexcept>

#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

constexpr int calls = 20'000'000;
constexpr int idle_ticks = 5'000'000;

struct Counter {
    double total = 0;

    double add(double amount) { return total += amount; }
};

// Gives the seconds and the script's result, as lua_host.cpp does.
std::vector<double> call_natives(const Bench& bench, const std::string& loop) {
    Counter counter;
    Vm vm(options_for(bench.sources + "/workloads"));
    vm.function("Add", [](double left, double right) { return left + right; });
    vm.type<Counter>("Counter").method("Add", &Counter::add);
    require(vm.start("natives"));
    const Result<Value> function = vm.global(loop);
    const double seconds = seconds_of([&] { require(vm.call(*function, {calls, &counter})); });
    return {seconds, *vm.global("total")->as<double>()};
}

double time_idle_ticks(const Bench& bench, int processes) {
    return run_apart([&] {
               Vm vm(options_for(bench.sources + "/workloads"));
               require(vm.start("idle", {}, processes));
               require(vm.collect());
               const double seconds = seconds_of([&] {
                   for (int tick = 0; tick < idle_ticks; ++tick) require(vm.tick(frame_seconds));
               });
               if (std::ssize(*vm.processes()) != processes) throw std::runtime_error("an idle process woke");
               return std::vector{seconds};
           })
        .numbers()
        .at(0);
}

std::string nanoseconds_each(const Pairs& pairs, int count) {
    return fmt::format("{:.1f} ns / {:.1f} ns", median(pairs.ours) * 1e9 / count, median(pairs.theirs) * 1e9 / count);
}

}  // namespace

void natives(Bench& bench) {
    for (const std::string loop : {"plain", "method"}) {
        Pairs pairs;
        for (int round = 0; round < bench.rounds; ++round) {
            const std::vector ours = run_apart([&] { return call_natives(bench, loop); }).numbers();
            const std::vector theirs = run({bench.hosts + "/luajit-host", bench.sources + "/workloads/natives.lua",
                                            loop, std::to_string(calls)})
                                           .numbers();
            if (ours.at(1) != theirs.at(1)) throw std::runtime_error(loop + " calls: the checksums differ");
            pairs.add(ours.at(0), theirs.at(0));
        }
        bench.report({fmt::format("a {} native call / a C function under `luajit -joff`", loop),
                      nanoseconds_each(pairs, calls), pairs.ratio(), 1});
    }
}

void idle(Bench& bench) {
    // Two timings of the same work differ by this much.
    constexpr double the_same = 1.1;
    Pairs pairs;
    for (int round = 0; round < bench.rounds; ++round) {
        pairs.add(time_idle_ticks(bench, 100'000), time_idle_ticks(bench, 100));
    }
    bench.report({"an idle tick, with 100,000 locked processes / with 100", nanoseconds_each(pairs, idle_ticks),
                  pairs.ratio(), the_same});
}

}  // namespace bide::bench
