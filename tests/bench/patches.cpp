// The sections on edited scripts: what moving a crowd adds to a load, and what aligning a long scene costs.
#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>

#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

std::string times(const Pairs& pairs) {
    return fmt::format("{:.1f} ms / {:.1f} ms", median(pairs.ours) * 1e3, median(pairs.theirs) * 1e3);
}

void require_all_moved(const Result<LoadReport>& report) {
    require(report);
    if (report->processes.empty()) throw std::runtime_error("no process met the edit");
    for (const ProcessReport& process : report->processes) {
        if (process.fate != ProcessFate::moved) throw std::runtime_error("a process did not move: " + process.reason);
    }
}

// A reload compiles the new source and aligns it with the old, so the aligning is the reload less one compile.
void align_scene(Bench& bench, const std::string& what, std::string_view head, std::string_view edited_line) {
    constexpr int lines = 10'000;
    const std::string path = bench.scratch + "/scene.bide";
    Pairs pairs;
    for (int round = 0; round < bench.rounds; ++round) {
        write_repeated(path, "", "Say(\"This is line @.\");\n", lines, "");
        const Run measured = run_apart([&]() -> std::vector<double> {
            Vm vm(options_for(bench.scratch));
            vm.function("Say", [](Call& call, std::string_view) { call.wait_ticks(1); });
            const double compiling = seconds_of([&] { require(vm.compile("scene")); });
            require(vm.start("scene"));
            for (int tick = 0; tick < lines / 2; ++tick) require(vm.tick(frame_seconds));
            write_repeated(path, head, edited_line, lines, "");
            return {seconds_of([&] { require_all_moved(vm.reload()); }) - compiling, compiling};
        });
        pairs.add(measured.numbers().at(0), measured.numbers().at(1));
    }
    bench.report({fmt::format("aligning 10,000 like lines, {} / compiling", what), times(pairs), pairs.ratio(), 5});
}

}  // namespace

void patched_crowd(Bench& bench) {
    const std::string script = bench.sources + "/programs/crowd.bide";
    const std::string root = bench.scratch + "/patched";
    const std::string save = bench.scratch + "/crowd.save";
    const Result<std::vector<std::uint8_t>> bytes = read_file(script);
    require(bytes);
    // A new variable changes the layout of a frame in every process.
    std::string source(bytes->begin(), bytes->end());
    const auto replace = [&source](std::string_view from, std::string_view to) {
        source.replace(source.find(from), from.size(), to);
    };
    replace("wait_ticks(pace);", "var bonus = 1; wait_ticks(pace);");
    replace("mind.energy += mood;", "mind.energy += mood + bonus;");
    std::filesystem::create_directory(root);
    write_text(root + "/crowd.bide", source);

    run({bench.bide, "run", script, "--ticks", "1", "--save", save});
    if (run({bench.bide, "run", root + "/crowd.bide", "--load", save}).output !=
        run({bench.bide, "run", root + "/crowd.bide"}).output) {
        throw std::runtime_error("the edit did not reach all of the crowd");
    }
    const auto load = [&](const std::string& file) {
        return run({bench.bide, "run", file, "--load", save, "--ticks", "0"}).seconds;
    };
    Pairs pairs;
    for (int round = 0; round < bench.rounds; ++round) pairs.add(load(root + "/crowd.bide"), load(script));
    bench.report({"loading 100,000 processes under an edit / a plain load", times(pairs), pairs.ratio(), 1.5});
}

void aligning(Bench& bench) {
    align_scene(bench, "one added", "Say(\"A new first line.\");\n", "Say(\"This is line @.\");\n");
    align_scene(bench, "all reworded", "", "Say(\"This was line @.\");\n");
}

}  // namespace bide::bench
