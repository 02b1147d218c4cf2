// The section on a History: what it costs to record a town of 200 processes after every tick.
#include <fmt/format.h>
#include <malloc.h>

#include <array>
#include <stdexcept>

#include "tests/bench/bench.hpp"

namespace bide::bench {

namespace {

constexpr std::size_t townspeople = 200;
constexpr std::size_t entries_kept = 600;
constexpr std::size_t frames_recorded = 3000;

struct Person {
    int steps_left = 0;
};

class Town {
public:
    explicit Town(const Bench& bench) : vm_(options_for(bench.sources + "/workloads")) {
        vm_.type<Person>("Person");
        vm_.function("MakePerson", [this] { return &people_.at(made_++); });
        vm_.function("Walk", [](Call& call, Person& person, int x, int y) {
            person.steps_left = 20 + ((x + y) % 60);
            return call.lock(person, "Arrived");
        });
        require(vm_.start("town", {}, townspeople));
    }

    void play_frame() {
        for (Person& person : people_) {
            if (person.steps_left > 0 && --person.steps_left == 0) require(vm_.raise(person, "Arrived", true));
        }
        const std::uint64_t frame = vm_.ticks();
        require(vm_.raise(people_.at(frame * 7 % townspeople), "Customer", frame));
        if (frame % 150 == 0) require(vm_.raise("Rumour", fmt::format("a stranger came on day {}", frame / 150)));
        require(vm_.tick(frame_seconds));
    }

    void record(History& history) { require(history.record(vm_)); }

    void go_back(const Result<Save>& save) {
        require(save);
        ObjectStore store;
        for (Person& person : people_) store.add(reinterpret_cast<std::uintptr_t>(&person), person);
        require(vm_.load(*save, store));
    }

    void require_all_alive() {
        if (vm_.processes()->size() != townspeople) throw std::runtime_error("the town has lost a process");
    }

private:
    std::array<Person, townspeople> people_{};
    std::size_t made_ = 0;
    Vm vm_;
};

double heap_in_use() {
    const auto heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

// Gives the seconds to record, the seconds to go back, and an entry's bytes by the allocator and by the History.
std::vector<double> record_town(const Bench& bench) {
    Town town(bench);
    History history({.entries = entries_kept});
    double recording = 0;
    for (std::size_t frame = 0; frame < frames_recorded; ++frame) {
        town.play_frame();
        recording += seconds_of([&] { town.record(history); });
    }
    town.require_all_alive();
    const double going_back = seconds_of([&] {
        for (std::size_t entry = entries_kept; entry > 0; --entry) town.go_back(history.at(entry - 1));
    });
    town.require_all_alive();
    const auto counted = static_cast<double>(history.bytes());
    const double full = heap_in_use();
    history = History();
    return {recording / frames_recorded, going_back / entries_kept, (full - heap_in_use()) / entries_kept,
            counted / entries_kept};
}

}  // namespace

void rewinding(Bench& bench) {
    Pairs recording;
    Pairs going_back;
    Pairs bytes;
    for (int round = 0; round < bench.rounds; ++round) {
        const double unit = run({"lua5.4", bench.sources + "/programs/fib.lua"}).seconds;
        const std::vector numbers = run_apart([&] { return record_town(bench); }).numbers();
        recording.add(numbers.at(0), unit);
        going_back.add(numbers.at(1), unit);
        bytes.add(numbers.at(2), numbers.at(3));
    }
    const auto times = [](const Pairs& pairs) {
        return fmt::format("{:.3f} ms / {:.0f} ms", median(pairs.ours) * 1e3, median(pairs.theirs) * 1e3);
    };
    bench.report(
        {"a snapshot of 200 processes, in % of `lua5.4 fib.lua`", times(recording), recording.ratio() * 100, 0.1});
    bench.report({"going back to one, in % of `lua5.4 fib.lua`", times(going_back), going_back.ratio() * 100});
    bench.report({"kB for a snapshot of 200 processes, in a History of 600",
                  fmt::format("`History::bytes` counts {:.1f} kB", median(bytes.theirs) / 1e3),
                  median(bytes.ours) / 1e3, 20});
}

}  // namespace bide::bench
