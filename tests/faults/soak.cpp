// Plays a game that spawns, cancels, destroys, saves, loads and reloads, and checks that nothing grows.
// usage: soak TICKS
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "tests/faults/game.hpp"
#include "tests/faults/heap.hpp"

namespace bide::faults {
namespace {

// Each `#` becomes the number of the edit, so every version has text, local names and a constant that no other has.
constexpr std::string_view library_source = R"(const PRICES = {bread: [#, 2], make: label};
const GONE_# = [#];
fn label(n) { var word_# = "item #"; return "{word_#} {n}"; }
struct Tally { count = 0; field_# = [vec(#, 1)]; fn add() { this.count++; } }
fn souvenir() { return GONE_#; }
fn counter() { var count = 0; return fn () { count += 1; return count + #; }; }
)";

constexpr std::string_view walker_source = R"(import "library" as library;
var mail = inbox(self, "Mail");
var next = library.counter();
var recent = {};
data(self).tally = library.Tally();
on("Bell", fn (n) { raise(self, "Mail", library.PRICES.make(n)); });
spawn Patrol(self, -1);
while (true) {
    var helper = spawn { defer { $tidied += 1; } lock("Never {ticks()}"); };
    race { recent["letter {next()}"] = take(mail); wait(0.2); }
    if (len(recent) > 4) remove(recent, keys(recent)[0]);
    var scene = spawn { Walk(self, 1000 + #); wait(1000); };
    pause(scene);
    together for (n in [1, 3]) wait_ticks(n);
    resume(scene);
    skip(scene);
    await(scene);
    cancel(helper);
    data(self).tally.add();
    $rounds += 1;
}
)";

constexpr std::string_view town_source = R"(import "library" as library;
$rounds = 0;
$tidied = 0;
$souvenirs = [];
while (true) {
    wait_ticks(10);
    raise("Bell", ticks());
    $edit = #;
    if (ticks() % 500 == 0) push($souvenirs, library.souvenir());
    if (len($souvenirs) > 3) remove_at($souvenirs, 0);
}
)";

// A load replaces all state, and so would hide what grows in it. Every other stretch of the run has none.
constexpr std::uint64_t stretches = 10;
constexpr std::uint64_t ticks_between_deaths = 101;
constexpr std::uint64_t ticks_between_edits = 1000;
constexpr std::uint64_t ticks_between_saves = 730;
constexpr std::uint64_t ticks_between_slices = 73;
// Numbers get longer, and what is under way differs from one look to the next.
constexpr double allowed_growth = 1.1;

std::string version_of(std::string_view source, std::uint64_t edit) {
    std::string text;
    for (const char letter : source) text += letter == '#' ? std::to_string(edit) : std::string(1, letter);
    return text;
}

void require(const Status& status) {
    if (status) return;
    std::printf("%s", to_text(status.error()).c_str());
    std::exit(1);  // NOLINT(concurrency-mt-unsafe)
}

/// The most that was seen in one stretch.
struct Peaks {
    std::size_t script_bytes = 0;
    std::size_t cpp_bytes = 0;
    std::size_t save_bytes = 0;
};

class Soak : public Game {
public:
    Soak() {
        edit();
        require(vm.start("town"));
        for (Walker& walker : walkers) require(vm.start("walker", walker));
    }

    Peaks play(std::uint64_t ticks, bool loads) {
        Peaks peaks;
        for (; ticks > 0 && log.empty(); --ticks) {
            require(vm.tick(1.0 / 60));
            if (vm.ticks() % ticks_between_deaths == 0) {
                Walker& walker = walkers.at(vm.ticks() % walkers.size());
                require(vm.destroy(walker));
                require(vm.start("walker", walker));
            }
            if (vm.ticks() % ticks_between_edits == 0) {
                edit();
                require(vm.reload());
            }
            if (vm.ticks() % ticks_between_saves == 0) save(peaks, loads);
            if (vm.ticks() % ticks_between_slices == 0) save_in_slices();
        }
        return peaks;
    }

    /// Whether the scripts are still at work, on the newest source.
    bool is_lively() {
        const auto number = [this](std::string_view name) { return *vm.global(name)->as<std::uint64_t>(); };
        return log.empty() && number("edit") + 2 >= edits_ && number("rounds") > vm.ticks() / 16 &&
               number("tidied") >= number("rounds");
    }

private:
    void edit() {
        ++edits_;
        scripts = {{"library", version_of(library_source, edits_)},
                   {"walker", version_of(walker_source, edits_)},
                   {"town", version_of(town_source, edits_)}};
    }

    // One call begins a snapshot, and the next ends it.
    void save_in_slices() {
        if (before_slices_.empty()) {
            before_slices_ = *vm.save();
            return require(vm.begin_snapshot());
        }
        const auto taken = vm.snapshot_while([] { return true; });
        require(taken);
        if (*(*taken)->pack() != std::exchange(before_slices_, {})) log += "a save in slices differs|";
    }

    void save(Peaks& peaks, bool loads) {
        const auto bytes = vm.save();
        require(bytes);
        require(history_.record(vm));
        if (loads) require(vm.load(*Save::open(*bytes), store()));
        require(vm.collect());
        peaks = {std::max(peaks.script_bytes, script_memory().bytes), std::max(peaks.cpp_bytes, cpp_heap().bytes),
                 std::max(peaks.save_bytes, bytes->size())};
    }

    std::vector<std::uint8_t> before_slices_;
    History history_{{.entries = 4}};
    std::uint64_t edits_ = 0;
};

bool is_level(const Peaks& early, const Peaks& late) {
    return std::ranges::all_of(std::array{&Peaks::script_bytes, &Peaks::cpp_bytes, &Peaks::save_bytes}, [&](auto size) {
        return static_cast<double>(late.*size) <= static_cast<double>(early.*size) * allowed_growth;
    });
}

}  // namespace
}  // namespace bide::faults

int main(int count, char** arguments) {
    using namespace bide::faults;
    const std::uint64_t ticks = count > 1 ? std::strtoull(arguments[1], nullptr, 10) / stretches : 0;
    if (ticks == 0) return 2;
    Soak soak;
    std::array<Peaks, stretches> peaks{};
    std::printf("%12s %14s %10s %6s\n", "ticks", "script memory", "C++ heap", "save");
    for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
        const Peaks& peak = peaks.at(stretch) = soak.play(ticks, stretch % 2 == 1);
        std::printf("%12s %14zu %10zu %6zu\n", std::to_string(soak.vm.ticks()).c_str(), peak.script_bytes,
                    peak.cpp_bytes, peak.save_bytes);
        (void)std::fflush(stdout);
        if (!soak.is_lively()) {
            std::printf("The scripts have stopped: %s\n", soak.log.c_str());
            return 1;
        }
        // The first stretch has met no load, so it lacks what every later one keeps.
        if (stretch >= 3 && !is_level(peaks.at(2 - stretch % 2), peak)) {
            std::printf("Something grows.\n");
            return 1;
        }
    }
    return 0;
}
