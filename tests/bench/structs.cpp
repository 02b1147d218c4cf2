// The section on what structs cost beside Maps.
#include <fmt/format.h>

#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

struct Pet {
    double hunger = 0;

    void feed(double amount) { hunger -= amount; }
};

struct Expense {
    double seconds;
    double bytes;  ///< That the VM has gained, with no collection to give any back.
};

Expense expense_of(const Bench& bench, const std::string& function, int count) {
    const std::vector numbers = run_apart([&] {
                                    Pet pet;
                                    Vm vm(options_for(bench.sources + "/workloads"));
                                    vm.type<Pet>("Pet").method("Feed", &Pet::feed);
                                    const Result<Value> body = vm.find_function("structs", function);
                                    require(vm.call(body, {1, &pet}));
                                    const auto before = static_cast<double>(vm.memory_used());
                                    const double seconds = seconds_of([&] { require(vm.call(body, {count, &pet})); });
                                    return std::vector{seconds, static_cast<double>(vm.memory_used()) - before};
                                }).numbers();
    return {numbers.at(0), numbers.at(1)};
}

}  // namespace

void structs(Bench& bench) {
    constexpr int rounds = 20'000'000;
    Pairs fields;
    for (int round = 0; round < bench.rounds; ++round)
        fields.add(expense_of(bench, "instance_fields", rounds).seconds,
                   expense_of(bench, "map_fields", rounds).seconds);
    bench.report({"fields of an instance / of a Map",
                  fmt::format("{:.2f} s / {:.2f} s", median(fields.ours), median(fields.theirs)), fields.ratio(), 1});

    constexpr int kept = 500'000;
    const double list = expense_of(bench, "keep_numbers", kept).bytes;
    const double instance = (expense_of(bench, "keep_instances", kept).bytes - list) / kept;
    for (const std::string way : {"literal", "grown"}) {
        const double map = (expense_of(bench, "keep_" + way + "_maps", kept).bytes - list) / kept;
        bench.report({fmt::format("memory of an instance with 6 fields / a {} Map", way),
                      fmt::format("{:.0f} B / {:.0f} B", instance, map), instance / map, 0.6});
    }

    // Too few to begin a collection, if each took memory.
    constexpr int calls = 10'000;
    const double bytes = expense_of(bench, "call_methods", calls).bytes;
    bench.report({"bytes for each call of a method, of an instance and an Object",
                  fmt::format("{:.0f} B in {} rounds", bytes, calls), bytes / calls, 0});
}

}  // namespace bide::bench
