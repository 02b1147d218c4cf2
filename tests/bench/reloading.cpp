// What a hot reload costs when 500 running scripts import the module that was edited.
#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>

#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

constexpr int importers = 500;

// Each of its three numbers is for one kind of edit.
void write_library(const std::string& root, int note, int price, int limit) {
    write_text(root + "/library.bide", fmt::format("const LIMIT = {};\nconst WAYS = [note, price];\n"
                                                   "fn note(who) {{ $noted = who; Note({}); }}\n"
                                                   "fn price(count) {{ return count * {}; }}\n",
                                                   limit, note, price));
}

void write_importers(const std::string& root) {
    for (int number = 0; number < importers; ++number) {
        write_repeated(
            fmt::format("{}/npc_{}.bide", root, number), "import \"library\" as library;\n",
            "fn errand_@(purse) {\n    if (purse > @) purse -= 1;\n    wait_ticks(1);\n    return purse;\n}\n", 100,
            fmt::format("while (true) {{\n    library.note(1);\n    $paid = library.price(1);\n    errand_0({});\n}}\n",
                        number == 0 ? "library.LIMIT" : "1"));
    }
}

void start_importers(Vm& vm, int count) {
    vm.function("Note", [](int) {});
    for (int number = 0; number < count; ++number) require(vm.start(fmt::format("npc_{}", number)));
    require(vm.tick(frame_seconds));
}

void time_reload(Bench& bench, const std::string& root, std::string_view what, int note, int price, int limit) {
    Pairs pairs;
    for (int round = 0; round < bench.rounds; ++round) {
        write_library(root, 1, 1, 1);
        const Run measured = run_apart([&]() -> std::vector<double> {
            Vm vm(options_for(root));
            const double compiling = seconds_of([&] { start_importers(vm, importers); });
            write_library(root, note, price, limit);
            const double reloading = seconds_of([&] { require(vm.reload()); });
            require(vm.tick(frame_seconds));
            if (*vm.global("paid")->as<int>() != price)
                throw std::runtime_error("the edit did not reach the importers");
            return {reloading, compiling};
        });
        pairs.add(measured.numbers().at(0), measured.numbers().at(1));
    }
    bench.report({fmt::format("reloading {} / starting its 500 importers", what),
                  fmt::format("{:.1f} ms / {:.1f} ms", median(pairs.ours) * 1e3, median(pairs.theirs) * 1e3),
                  pairs.ratio()});
}

void measure_growth(Bench& bench, const std::string& root) {
    constexpr int reloads = 1000;
    const Run measured = run_apart([&]() -> std::vector<double> {
        write_text(root + "/user.bide",
                   "import \"library\" as library;\nwhile (true) { library.WAYS[0](1); wait_ticks(1); }\n");
        Vm vm(options_for(root));
        start_importers(vm, 1);
        require(vm.start("user"));
        std::vector<double> used;
        for (int number = 1; number <= 2 * reloads; ++number) {
            write_library(root, 10'000 + number, 1, 1);
            require(vm.reload());
            require(vm.tick(frame_seconds));
            if (number % reloads != 0) continue;
            require(vm.collect());
            used.push_back(static_cast<double>(vm.memory_used()));
        }
        return used;
    });
    const double growth = measured.numbers().at(1) - measured.numbers().at(0);
    bench.report(
        {"bytes that a reload keeps", fmt::format("{:.0f} in {} reloads", growth, reloads), growth / reloads, 0});
}

}  // namespace

void reloading(Bench& bench) {
    const std::string root = bench.scratch + "/reloaded";
    std::filesystem::create_directory(root);
    write_importers(root);
    time_reload(bench, root, "a function's body", 2, 1, 1);
    time_reload(bench, root, "a result that all use", 1, 2, 1);
    time_reload(bench, root, "a constant that one uses", 1, 1, 2);
    measure_growth(bench, root);
}

}  // namespace bide::bench
