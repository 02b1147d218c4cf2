// The sections on what a host pays for each call and each tick.
#include <bide/bide.h>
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

// The same through the C API, which checks the declared types before each call.
std::vector<double> call_c_natives(const Bench& bench, const std::string& loop) {
    Counter counter;
    bide_vm* vm = nullptr;
    const auto must = [&vm](bide_status status) {
        if (status != BIDE_OK) throw std::runtime_error(bide_last_error(vm)->text);
    };
    const std::string folder = bench.sources + "/workloads";
    const bide_options options{.size = sizeof options, .step_budget = BIDE_UNLIMITED, .directory = folder.c_str()};
    const bide_class_definition type{.size = sizeof type, .name = "Counter"};
    const bide_callback add = [](bide_vm* own, void* /*user*/) {
        bide_give_number(own, bide_argument_number(own, 0) + bide_argument_number(own, 1));
    };
    const bide_callback add_to = [](bide_vm* own, void* /*user*/) {
        bide_give_number(own, static_cast<Counter*>(bide_argument_address(own, 0))->add(bide_argument_number(own, 1)));
    };
    const bide_native_definition plain{
        .size = sizeof plain, .name = "Add", .parameters = "Number, Number", .function = add};
    const bide_native_definition method{
        .size = sizeof method, .name = "Add", .parameters = "Number", .function = add_to};
    bide_handle counter_class = 0;
    bide_value function = 0;
    bide_value arguments[] = {bide_number(calls), 0};
    must(bide_vm_new(&options, &vm));
    must(bide_define_function(vm, &plain));
    must(bide_define_class(vm, &type, &counter_class));
    must(bide_define_method(vm, counter_class, &method));
    must(bide_start(vm, "natives", BIDE_NIL, BIDE_NIL, nullptr));
    must(bide_global(vm, loop.c_str(), &function));
    must(bide_object(vm, counter_class, BIDE_POINTER(&counter), &arguments[1]));
    const double seconds = seconds_of([&] { must(bide_call(vm, BIDE_NIL, function, arguments, 2, nullptr)); });
    bide_value total = 0;
    double result = 0;
    must(bide_global(vm, "total", &total));
    must(bide_read_number(vm, total, &result));
    must(bide_vm_free(&vm));
    return {seconds, result};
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

void compare_natives(Bench& bench, decltype(call_natives) time_ours, std::string_view way, const std::string& peer_host,
                     std::string_view peer) {
    for (const std::string loop : {"plain", "method"}) {
        Pairs pairs;
        for (int round = 0; round < bench.rounds; ++round) {
            const std::vector ours = run_apart([&] { return time_ours(bench, loop); }).numbers();
            const std::vector theirs =
                run({bench.hosts + peer_host, bench.sources + "/workloads/natives.lua", loop, std::to_string(calls)})
                    .numbers();
            if (ours.at(1) != theirs.at(1)) throw std::runtime_error(loop + " calls: the checksums differ");
            pairs.add(ours.at(0), theirs.at(0));
        }
        bench.report({fmt::format("a {} native call{} / a C function under {}", loop, way, peer),
                      nanoseconds_each(pairs, calls), pairs.ratio(), 1});
    }
}

}  // namespace

void natives(Bench& bench) {
    compare_natives(bench, call_natives, "", "/luajit-host", "`luajit -joff`");
    compare_natives(bench, call_c_natives, " through the C API", "/lua-host", "Lua 5.4");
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
