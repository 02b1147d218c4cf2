// The section on how much time a script can take for each step of its budget.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <stdexcept>

#include "runtime/api/core.hpp"
#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

struct CostScript {
    std::string name;
    std::string source;
};

std::vector<CostScript> read_cost_scripts(const std::string& folder) {
    const Result<std::vector<std::uint8_t>> start = read_file(folder + "/costs.bide");
    require(start);
    std::vector<CostScript> scripts;
    std::ifstream table(folder + "/costs.txt");
    for (std::string line; std::getline(table, line);) {
        if (line.empty() || line.starts_with('#')) continue;
        const std::size_t setup = line.find("::");
        const std::size_t work = line.rfind("::");
        if (setup == work) throw std::runtime_error("costs.txt: expected three parts in: " + line);
        scripts.push_back({line.substr(0, setup - 1),
                           fmt::format("{}{}\n$rounds = 0;\nwhile (true) {{ wait_ticks(1); {} $rounds++; }}\n",
                                       std::string(start->begin(), start->end()),
                                       line.substr(setup + 2, work - setup - 2), line.substr(work + 2))});
    }
    return scripts;
}

double seconds_for_an_empty_round(const Bench& bench) {
    constexpr int steps = 15'000'000;
    Options options = options_for(bench.scratch);
    options.step_budget = steps;
    options.on_error = [](const Error& /*budget*/) {};
    Vm vm(options);
    require(vm.compile("endless"));
    return seconds_of([&] { require(vm.start("endless")); }) / steps;
}

// Over whole rounds, and with the collector's work.
double seconds_for_a_step(const Bench& bench, int size) {
    constexpr double least_seconds = 0.03;
    return run_apart([&] {
               Vm vm(options_for(bench.scratch));
               require(vm.start("cost", {}, size));
               const std::uint64_t& steps = detail::Access::core(vm)->runtime().scheduler().budgets.unbudgeted_steps;
               const std::uint64_t steps_before = steps;
               const auto rounds = [&] { return *vm.global("rounds")->as<int>(); };
               const double start = cpu_seconds();
               while (cpu_seconds() - start < least_seconds) {
                   for (const int before = rounds(); rounds() == before;) require(vm.tick(frame_seconds));
               }
               return std::vector{(cpu_seconds() - start) / static_cast<double>(steps - steps_before)};
           })
        .numbers()
        .at(0);
}

}  // namespace

void costs(Bench& bench) {
    constexpr int small = 5000;
    constexpr double most_empty_rounds = 200;
    // Work that grows with the size would give 10, and leaving the processor's caches gives up to this.
    constexpr double most_growth = 3;
    const std::vector<CostScript> scripts = read_cost_scripts(bench.sources + "/workloads");
    write_text(bench.scratch + "/empty.bide", "");
    write_text(bench.scratch + "/endless.bide", "while (true) {}");
    const auto measure = [&](const CostScript& script, int size) {
        write_text(bench.scratch + "/cost.bide", script.source);
        return seconds_for_a_step(bench, size);
    };
    Row steepest{
        .what = "the most growth in the time of a step, from N to 10N", .measured = "", .at_most = most_growth};
    for (const CostScript& script : scripts) {
        Pairs growth;
        Pairs cost;
        for (int round = 0; round < bench.rounds; ++round) {
            growth.add(measure(script, 10 * small), measure(script, small));
            cost.add(std::max(growth.ours.back(), growth.theirs.back()), seconds_for_an_empty_round(bench));
        }
        bench.report({fmt::format("a step: {} / an empty loop", script.name),
                      fmt::format("{:.1f} ns at N, {:.1f} ns at 10N: x{:.2f}", median(growth.theirs) * 1e9,
                                  median(growth.ours) * 1e9, growth.ratio()),
                      cost.ratio(), most_empty_rounds});
        if (growth.ratio() > steepest.figure) {
            steepest.figure = growth.ratio();
            steepest.measured = script.name;
        }
    }
    bench.report(steepest);
}

}  // namespace bide::bench
