// One VM on each of several threads, whose snapshots are packed and whose loads are read on yet others while they run
// on. It is for ThreadSanitizer, and also checks that threads change no result.
#include <array>
#include <bide/bide.hpp>
#include <cstdlib>
#include <future>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

namespace {

constexpr int threads = 4;
constexpr int ticks = 120;
constexpr int ticks_between_saves = 15;

// It keeps the compiler, the collector, strings, maps, events, errors and fibers busy.
constexpr const char* script = R"(
    $log = [];
    on("Beat", fn (n) { push($log, "beat {n} {random(1, 1000)}"); });
    for (id in 0..20) spawn {
        var seen = {};
        while (true) {
            race { Doze(self); wait_ticks(random(1, 4)); }
            seen["tick {ticks() % 7}"] = filled(50, id);
            var names = keys(seen);
            sort(names, fn (a, b) { return a > b; });
            try { self.count += names; } catch (e) { self.count += len(e.message) + len(names[0]); }
        }
    }
)";

struct Counter {
    int count = 0;
};

void stop(const bide::Error& error) {
    std::cerr << bide::to_text(error);
    std::_Exit(EXIT_FAILURE);
}

template <class T>
T must(bide::Result<T> result) {
    if (!result) stop(result.error());
    return *std::move(result);
}

struct World {
    World() {
        vm.type<Counter>("Counter").property("count", &Counter::count);
        vm.function("Rest", [](bide::Call& call, Counter& on) { return call.lock(on, "Wake"); });
        vm.fiber("Doze", {}, [](bide::Fiber& fiber, const bide::Object& on) { return fiber.call("Rest", on); });
    }

    void tick() {
        if (vm.ticks() % 3 == 0) vm.raise(counter, "Wake");
        vm.raise("Beat", counter.count);
        vm.tick(1.0 / 60);
    }

    std::string finish() {
        while (vm.ticks() < ticks) tick();
        return must(must(vm.global("log")).text());
    }

    Counter counter;
    bide::Vm vm{{.loader = [](std::string_view) { return bide::Source{script}; }, .on_error = stop}};
};

struct Checkpoint {
    bide::Save save;
    std::uint64_t pointer = 0;
    Counter counter;
};

std::string resume(const Checkpoint& checkpoint) {
    World world;
    world.counter = checkpoint.counter;
    bide::ObjectStore store;
    store.add(checkpoint.pointer, world.counter);
    must(world.vm.load(checkpoint.save, store));
    return world.finish();
}

// The VM is busy with a game of its own while two loads are read, and others free the state that it gives up.
std::string resume_in_steps(const Checkpoint& checkpoint) {
    std::vector<std::future<void>> helpers;
    World world;
    must(world.vm.start("main", world.counter));
    bide::ObjectStore store;
    store.add(checkpoint.pointer, world.counter);
    const auto begin = [&] { return must(world.vm.begin_load(checkpoint.save, store)); };
    const auto read_and_drop = [&](bide::Loading loading) {
        helpers.push_back(std::async(std::launch::async, [held = std::move(loading)]() mutable {
            // It may have been finished by now, or have lost its VM.
            const bide::Status read = std::exchange(held, {}).read();
            if (!read && read.error().kind != "usage") stop(read.error());
        }));
    };
    std::array loadings{begin(), begin()};
    for (const bide::Loading& loading : loadings) read_and_drop(loading);
    for (bide::Loading& loading : loadings) {
        for (int tick = 0; tick < ticks_between_saves; ++tick) world.tick();
        world.vm.collect();
        must(world.vm.finish_load(loading));
        read_and_drop(std::move(loading));
    }
    world.counter = checkpoint.counter;
    std::string log = world.finish();
    // This one races the VM's destructor.
    read_and_drop(begin());
    return log;
}

struct Run {
    std::string log;
    std::vector<std::future<Checkpoint>> checkpoints;
};

// The last snapshots may still be being packed when their VM is destroyed.
Run play_and_save() {
    World world;
    Run run;
    must(world.vm.start("main", world.counter));
    while (world.vm.ticks() < ticks) {
        world.tick();
        if (world.vm.ticks() % ticks_between_saves != 0) continue;
        const auto pack = [snapshot = must(world.vm.snapshot()), pointer = must(world.vm.pointer(world.counter)),
                           counter = world.counter] {
            return Checkpoint{must(bide::Save::open(must(snapshot.pack()))), pointer, counter};
        };
        run.checkpoints.push_back(std::async(std::launch::async, pack));
        world.vm.collect();
    }
    run.log = world.finish();
    return run;
}

}  // namespace

int main() {
    // The threads go first, so that they would race to set up anything that is shared.
    std::vector<std::future<Run>> runs(threads);
    for (auto& run : runs) run = std::async(std::launch::async, play_and_save);

    World alone;
    must(alone.vm.start("main", alone.counter));
    const std::string expected = alone.finish();

    std::vector<std::string> logs;
    std::vector<std::future<std::string>> resumed;
    for (auto& future : runs) {
        Run run = future.get();
        logs.push_back(run.log);
        for (auto& packing : run.checkpoints) {
            // Two threads load from one Save at once.
            const Checkpoint checkpoint = packing.get();
            resumed.push_back(std::async(std::launch::async, resume, checkpoint));
            resumed.push_back(std::async(std::launch::async, resume_in_steps, checkpoint));
        }
    }
    for (auto& log : resumed) logs.push_back(log.get());

    for (const std::string& log : logs) {
        if (log == expected && alone.counter.count > 0) continue;
        std::cerr << "A run on a thread gave\n" << log << "\nin place of\n" << expected << '\n';
        return EXIT_FAILURE;
    }
    std::cout << threads << " runs on threads, and " << resumed.size() << " from their saves, match a run alone.\n";
}
