// The section on the collector's worst frame. It looks inside the VM, to time the work that scripts cause.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/api/core.hpp"
#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

constexpr int cycles = 5;
constexpr double largest_heap = 2;
constexpr double bide_slice = 0.001;
// Half a frame. Less makes Lua's worst frame worse, as a longer cycle leaves more to its atomic phase.
constexpr double first_lua_slice = 0.008;

// Adds up the CPU time between each `begin` and its `end`, which may nest.
class Stopwatch final : public vm::Heap::Observer {
public:
    // Reading the clock takes longer than scanning a small stack, so its least cost is taken off each timing.
    Stopwatch() {
        for (int trial = 0; trial < 1000; ++trial) {
            const double start = cpu_seconds();
            overhead_ = std::min(overhead_, cpu_seconds() - start);
        }
    }

    void begin_work() override {
        if (depth_++ == 0) start_ = cpu_seconds();
    }
    void end_work() override {
        if (--depth_ == 0) total_ += cpu_seconds() - start_ - overhead_;
    }
    double take() { return std::exchange(total_, 0); }

private:
    int depth_ = 0;
    double start_ = 0;
    double total_ = 0;
    double overhead_ = 1;
};

struct Frames {
    double worst;
    double heap;  // The peak over the live size.

    explicit Frames(const Run& run) : worst{run.numbers().at(0)}, heap{run.numbers().at(1)} {}
};

std::vector<double> play_frames(const Bench& bench, double slice) {
    Stopwatch stopwatch;
    Vm vm(options_for(bench.sources + "/workloads"));
    require(vm.start("churn"));
    require(vm.collect());
    vm::Heap& heap = detail::Access::core(vm)->runtime().heap;
    heap.observer = &stopwatch;
    const std::size_t live = vm.memory_used();
    std::size_t peak = live;
    double worst = 0;
    for (const std::uint64_t last = heap.cycles() + cycles; heap.cycles() < last;) {
        require(vm.tick(frame_seconds));
        peak = std::max(peak, vm.memory_used());
        if (slice > 0) {
            stopwatch.begin_work();
            const double deadline = cpu_seconds() + slice;
            require(vm.collect_while([deadline] { return cpu_seconds() < deadline; }));
            stopwatch.end_work();
        }
        worst = std::max(worst, stopwatch.take());
    }
    return {worst, static_cast<double>(peak) / static_cast<double>(live)};
}

// Doubles the slice until Lua's heap stays small enough. Later rounds begin from the one that did.
Frames play_lua(const Bench& bench, double& slice) {
    while (true) {
        const Frames frames(run({bench.hosts + "/lua-host", bench.sources + "/workloads/churn.lua",
                                 fmt::to_string(slice), std::to_string(cycles)}));
        if (frames.heap < largest_heap) return frames;
        slice *= 2;
    }
}

}  // namespace

void collector(Bench& bench) {
    struct Mode {
        const char* name;
        double slice;
        Pairs worst{};
        double heap = 0;
    };
    std::array modes{Mode{"1 ms slices", bide_slice}, Mode{"no slices", 0}};
    double lua_slice = first_lua_slice;
    double lua_heap = 0;
    for (int round = 0; round < bench.rounds; ++round) {
        const Frames lua = play_lua(bench, lua_slice);
        lua_heap = std::max(lua_heap, lua.heap);
        for (Mode& mode : modes) {
            const Frames ours(run_apart([&] { return play_frames(bench, mode.slice); }));
            mode.worst.add(ours.worst, lua.worst);
            mode.heap = std::max(mode.heap, ours.heap);
        }
    }
    for (const Mode& mode : modes) {
        bench.report({fmt::format("collector's worst frame, {} / host-stepped Lua 5.4", mode.name),
                      fmt::format("{:.2f} ms / {:.1f} ms, in slices of {:g} ms", median(mode.worst.ours) * 1e3,
                                  median(mode.worst.theirs) * 1e3, lua_slice * 1e3),
                      mode.worst.ratio(), 0.1});
        bench.report({fmt::format("peak heap / live size, {}", mode.name), fmt::format("Lua's is {:.2f}", lua_heap),
                      mode.heap, largest_heap});
    }
}

}  // namespace bide::bench
