// Times one thing that an open-world game does with its scripted NPCs, and prints the seconds. It also builds against
// an earlier Bide, and then does each thing in the best way that there was.
//   usage: world-host SCRIPTS PART [NPCS]
#include <sys/resource.h>

#include <algorithm>
#include <bide/bide.hpp>
#include <cstdio>
#include <string>
#include <vector>

#include "tests/bench/world.hpp"

namespace bide::bench {
namespace {

using Figures = std::vector<double>;

constexpr int repeats = 7;
constexpr std::size_t region_size = 200;
constexpr double slice_seconds = 0.000'25;

void check(const Status& status) {
    if (status) return;
    (void)std::fputs(to_text(status.error()).c_str(), stderr);
    std::_Exit(EXIT_FAILURE);
}

template <class T>
T must(Result<T> result) {
    check(result);
    return *std::move(result);
}

double time_of(const auto& body) {
    const double start = cpu_seconds();
    body();
    return cpu_seconds() - start;
}

double median_of(int count, const auto& measure) {
    Figures all(static_cast<std::size_t>(count));
    std::ranges::generate(all, measure);
    std::ranges::sort(all);
    return all[all.size() / 2];
}

double peak_bytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) * 1024;
}

// Only in a template can `requires` ask what this Bide has.
template <class AnyVm>
class World {
public:
    World(const std::string& scripts, std::size_t count, bool is_grouped)
        : vm_{{.loader = directory(scripts), .on_error = [](const Error& error) { check(error); }}}, npcs_(count) {
        const auto walk = [](Call& call, Npc& npc, int x) {
            npc.target = x;
            npc.walking = true;
            return call.lock(npc, "Arrived");
        };
        vm_.template type<Npc>("Npc")
            .read_only("x", &Npc::x)
            .read_only("walking", &Npc::walking)
            .property("health", &Npc::health)
            .property("stamina", &Npc::stamina)
            .method("Walk", walk,
                    [](NativeBinding& native) { native.on_cancel([](Npc& npc) { npc.walking = false; }); });
        for (std::size_t index = 0; index < count; ++index) start(index, is_grouped);
        // This lets the patrols drift apart.
        play(300);
    }

    Figures tick() {
        return {median_of(600, [this] { return frame(); })};
    }

    Figures snapshot() {
        return {median_of(repeats, [this] { return time_of([this] { must(vm_.snapshot()); }); })};
    }

    Figures blocking_load() {
        const Save saved = must(Save::open(must(vm_.save())));
        const ObjectStore store = store_of(npcs_.size());
        return {median_of(repeats, [&] { return time_of([&] { must(vm_.load(saved, store)); }); })};
    }

    /// The most that a frame pays, with what its tick takes beyond the usual, and the peak of memory over the live
    /// size.
    Figures save() {
        const double usual = tick()[0];
        const double live = peak_bytes() - bytes_at_start_;
        double peak = 0;
        const double worst = median_of(repeats, [&] {
            play(10);
            const double seconds = save_once(usual);
            if (peak == 0) peak = peak_bytes() - bytes_at_start_;
            return seconds;
        });
        return {worst, peak / live};
    }

    /// The part that the game's thread must do.
    Figures load() {
        const Save saved = must(Save::open(must(vm_.save())));
        const ObjectStore store = store_of(npcs_.size());
        return {median_of(repeats, [&] {
            if constexpr (requires { vm_.begin_load(saved); }) {
                decltype(must(vm_.begin_load(saved))) loading;
                const double beginning = time_of([&] { loading = must(vm_.begin_load(saved, store)); });
                check(loading.read());
                return beginning + time_of([&] { must(vm_.finish_load(loading)); });
            } else {
                return time_of([&] { must(vm_.load(saved, store)); });
            }
        })};
    }

    /// Pausing all, and resuming them.
    Figures pause() {
        return {median_of(repeats, [this] {
            play(10);
            const double pausing = time_of([this] { set_paused(true); });
            check(vm_.tick(frame_seconds));
            return pausing + time_of([this] { set_paused(false); });
        })};
    }

    /// Taking a region out and putting it back. With no parcels, that needs a save and a load.
    Figures stream() {
        std::vector<ObjectRef> region(npcs_.begin(), npcs_.begin() + region_size);
        return {median_of(repeats, [&] {
            play(10);
            if constexpr (requires { vm_.stow(region); }) {
                const ObjectStore store = store_of(region_size);
                return time_of([&] { must(vm_.restore(must(vm_.stow(region)), store)); });
            } else {
                const ObjectStore store = store_of(npcs_.size());
                return time_of([&] { must(vm_.load(must(Save::open(must(vm_.save()))), store)); });
            }
        })};
    }

    /// The script memory that is left once every region is stowed, over that before.
    Figures stowed() {
        check(vm_.collect());
        const auto before = static_cast<double>(vm_.memory_used());
        if constexpr (requires { vm_.abandon({}); }) {
            for (auto first = npcs_.begin(); first != npcs_.end(); first += region_size)
                must(vm_.stow(std::vector<ObjectRef>(first, first + region_size)));
        }
        check(vm_.collect());
        return {static_cast<double>(vm_.memory_used()) / before};
    }

    /// One call, and the bytes of script memory that it takes.
    Figures call(std::string_view name) {
        const Value function = must(vm_.find_function("rules", name));
        const bool takes_npc = name != "nothing";
        std::size_t next = 0;
        const auto calls = [&] {
            for (std::size_t count = 0; count < calls_in_a_frame; ++count) {
                Npc& npc = npcs_[next++ % npc_count];
                if (!(takes_npc ? vm_.call(function, {npc, frame_seconds}) : vm_.call(function))) std::abort();
            }
        };
        check(vm_.collect());
        calls();
        const auto before = static_cast<double>(vm_.memory_used());
        calls();
        const double bytes = static_cast<double>(vm_.memory_used()) - before;
        const double seconds = time_of([&] {
            for (std::size_t count = 0; count < frames_of_calls; ++count) calls();
        });
        return {seconds / frames_of_calls / calls_in_a_frame, bytes / calls_in_a_frame};
    }

private:
    void start(std::size_t index, bool is_grouped) {
        if constexpr (requires { vm_.group("world"); }) {
            if (is_grouped) return check(must(vm_.group("world")).start("npc", npcs_[index], index));
        }
        check(vm_.start("npc", npcs_[index], index));
    }

    /// The engine moves everyone, and raises arrivals, 50 blows and 50 greetings. Only the tick is timed.
    double frame() {
        for (Npc& npc : npcs_) {
            if (!npc.walking) continue;
            npc.x += std::clamp(npc.target - npc.x, -1, 1);
            npc.walking = npc.x != npc.target;
            if (!npc.walking) check(vm_.raise(npc, "Arrived"));
        }
        for (std::size_t count = 0; count < 50; ++count) {
            const std::size_t pick = (vm_.ticks() * 50 + count) * 7919;
            check(vm_.raise(npcs_[pick % npcs_.size()], "Hit", 3));
            check(vm_.raise(npcs_[(pick + 101) % npcs_.size()], "Greeted", npcs_[pick % npcs_.size()]));
        }
        return time_of([this] { check(vm_.tick(frame_seconds)); });
    }

    void play(int frames) {
        for (; frames > 0; --frames) frame();
    }

    double save_once(double usual_tick) {
        if constexpr (requires { vm_.begin_snapshot(); }) {
            double worst = time_of([this] { check(vm_.begin_snapshot()); });
            for (bool is_done = false; !is_done;) {
                const double extra = frame() - usual_tick;
                const double start = cpu_seconds();
                const auto taken = must(vm_.snapshot_while([&] { return cpu_seconds() < start + slice_seconds; }));
                worst = std::max(worst, std::max(extra, 0.0) + cpu_seconds() - start);
                is_done = taken.has_value();
            }
            return worst;
        } else {
            return time_of([this] { must(vm_.snapshot()); });
        }
    }

    void set_paused(bool is_paused) {
        if constexpr (requires { vm_.group("world"); }) {
            const auto group = must(vm_.group("world"));
            check(is_paused ? group.pause() : group.resume());
        } else {
            for (Npc& npc : npcs_) check(is_paused ? vm_.pause_owned(npc) : vm_.resume_owned(npc));
        }
    }

    ObjectStore store_of(std::size_t count) {
        ObjectStore store;
        for (Npc& npc : std::span{npcs_}.first(count)) store.add(must(vm_.pointer(npc)), npc);
        return store;
    }

    double bytes_at_start_ = peak_bytes();
    AnyVm vm_;
    std::vector<Npc> npcs_;
};

/// The worst of three ticks of a mod that tries to hold them.
template <class AnyOptions>
Figures runaway(const std::string& scripts) {
    AnyOptions options{.loader = directory(scripts), .memory_cap = std::size_t{64} << 20U, .step_budget = 100'000};
    if constexpr (requires { options.tick_budget; }) options.tick_budget = 1'000'000;
    Vm vm{options};
    check(vm.start("runaway"));
    double worst = 0;
    for (int tick = 0; tick < 3; ++tick) worst = std::max(worst, time_of([&] { check(vm.tick(frame_seconds)); }));
    return {worst};
}

/// A reload of an edit to the body of a function, in a module that 500 running scripts import.
Figures reload(const std::string& scripts) {
    const std::string importer = R"(import "rules" as rules; while (args == nil) { rules.note(); wait(1); })" +
                                 must(directory(scripts)("npc")).bytes;
    int edits = 0;
    Vm vm{{.loader = [&](std::string_view name) {
        return Source{name == "rules" ? "fn note() { $edits = " + std::to_string(edits) + "; }" : importer};
    }}};
    for (int number = 0; number < 500; ++number) check(vm.start("importer_" + std::to_string(number)));
    return {median_of(repeats, [&] {
        ++edits;
        return time_of([&] { check(vm.reload()); });
    })};
}

Figures measure(const std::string& scripts, std::string_view part, std::size_t count) {
    if (part == "runaway") return runaway<Options>(scripts);
    if (part == "reload") return reload(scripts);
    World<Vm> world{scripts, count, part == "pause"};
    if (part == "tick") return world.tick();
    if (part == "save") return world.save();
    if (part == "load") return world.load();
    if (part == "pause") return world.pause();
    if (part == "stream") return world.stream();
    if (part == "stowed") return world.stowed();
    if (part == "snapshot") return world.snapshot();
    if (part == "blocking-load") return world.blocking_load();
    return world.call(part);
}

}  // namespace
}  // namespace bide::bench

int main(int count, char** arguments) {
    using namespace bide::bench;
    if (count < 3) return 2;
    const std::size_t npcs = count > 3 ? std::strtoul(arguments[3], nullptr, 10) : npc_count;
    for (const double figure : measure(arguments[1], arguments[2], npcs)) std::printf("%.17g\n", figure);
}
