// Plays a game that uses every feature, and checks that each has had its effect and that nothing grows.
// usage: soak TICKS
#include <algorithm>
#include <bide/debug.hpp>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <set>
#include <utility>

#include "runtime/save/save.hpp"
#include "tests/faults/c_game.hpp"
#include "tests/faults/game.hpp"
#include "tests/faults/heap.hpp"

namespace bide::faults {
namespace {

std::string version_of(std::string_view source, std::uint64_t edit) {
    std::string text;
    for (const char letter : source)
        text +=
            letter == '#' || letter == '~' ? std::to_string(letter == '#' ? edit : edit % 8) : std::string(1, letter);
    return text;
}

// Each `#` becomes the number of the edit, so every version has text, local names and a constant that no other has.
// A `~` comes round again, for what a VM keeps for life: wordings, and the fields of a removed mod's structs.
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
start("talk", self);
while (true) {
    var helper = spawn { defer { $tidied += 1; } lock("Never {ticks()}"); };
    race { { recent["letter {next()}"] = take(mail); Did("inbox"); } wait(0.2); }
    if (len(recent) > 4) remove(recent, keys(recent)[0]);
    var scene = spawn { Walk(self, 1000 + #); wait(1000); };
    pause(scene);
    together for (n in [1, 3]) wait_ticks(n);
    resume(scene);
    skip(scene);
    await(scene);
    cancel(helper);
    var before = data(self).tally.count;
    data(self).tally.add();
    if (data(self).tally.count == before + 1) Did("struct");
    $rounds += 1;
}
)";

constexpr std::string_view town_source = R"(import "library" as library;
import "sums" as sums;
start("purse");
on("Caught", fn (fish) { $trophy = fish; Did("mod"); });
$rounds = 0;
$tidied = 0;
$souvenirs = [];
while (true) {
    wait_ticks(10);
    raise("Bell", ticks());
    $edit = #;
    if (ticks() % 500 == 0) push($souvenirs, library.souvenir());
    if (len($souvenirs) > 3) remove_at($souvenirs, 0);
    if (len($souvenirs) == 3) Did("constant");
    if (ticks() % 100 == 0) {
        if (sums.squares(4) == 9 && vec(1, 2) * 2 == vec(2, 4)) Did("Vec");
        var now = ticks();
        for (n in 0..40) spawn { wait_ticks(1); for (i in 0..50) {} if (ticks() > now + 1) Did("tick budget"); }
        for (n in 0..6) spawn cutscene(group("cut {now} {n}"));
    }
}
fn cutscene(cut) {
    spawn { enter(cut); wait(1000); Did("group"); }
    time_scale(cut, 1);
    pause(cut);
    wait_ticks(1);
    resume(cut);
    skip(cut);
}
)";

// A save lists every rename that it has seen, so there is just one in each stretch.
std::string purse_source(std::uint64_t stretch) {
    return version_of("renamed purse_" + std::to_string(stretch - 1) + R"( to purse_#;
var purse_# = #;
while (true) {
    wait_ticks(100);
    if (purse_# < #) Did("rename");
}
)",
                      stretch);
}

// A save counts a line with no id under each wording that was said, so those that are edited have ids.
constexpr std::string_view talk_source =
    R"(fn coins(n) { return @"{n, plural, one {a coin} other {coins}} of ~" @coins; }
fn stall(round) {
    wait_ticks(20);
    once { self: "We meet in ~." @meet; Did("once"); } else cycle { : "A nod, ~." @nod; Did("cycle"); }
    shuffle { Did("shuffle"); : "A shrug."; }
    sequence { : "First."; Did("sequence"); }
    choose {
        once for (ware in ["ale", "pie #"]) "Buy {ware}" { Did("once option"); }
        "Ask for {coins(round)}" @ask { if (seen("ask") > 0) Did("choose"); }
    }
    if (starts_with(str(coins(2)), "des sous")) Did("catalogue");
    match (round % 3) { 0 => Did("match"); 1..3 => if (round > 1) Did("goto"); }
    goto stall(round + 1);
}
stall(0);
)";

constexpr std::string_view catalogue_source = R"(msgctxt "coins"
msgid "{n, plural, one {a coin} other {coins}} of ~"
msgstr "{n, plural, one {un sou} other {des sous}} de #"
)";

constexpr std::string_view mod_source = R"(struct Fish { size_~ = #; }
$catch = [];
on("Bell", fn (n) { $catch = [Fish(), @"fish ~"]; if (n % 100 == 0) raise("Caught", $catch[0]); });
)";

/// Each must have had its effect in every stretch.
constexpr std::array features{
    "struct",         "inbox",   "constant", "Vec",      "tick budget", "group",  "rename",
    "once",           "cycle",   "shuffle",  "sequence", "once option", "choose", "catalogue",
    "match",          "goto",    "line",     "mod",      "removed mod", "parcel", "abandoned parcel",
    "save in slices", "history", "debugger", "compiled", "reload"};
/// The same in every stretch with loads.
constexpr std::array loading_features{"load", "load on a thread", "rewind"};

// A load replaces all state, and so would hide what grows in it. Every other stretch of the run has none.
constexpr std::uint64_t stretches = 10;
constexpr std::uint64_t ticks_between_deaths = 101;
constexpr std::uint64_t ticks_between_edits = 1000;
constexpr std::uint64_t ticks_between_saves = 730;
constexpr std::uint64_t ticks_between_slices = 347;
constexpr std::uint64_t ticks_between_parcels = 311;
constexpr std::uint64_t ticks_between_visits = 419;
constexpr std::uint64_t ticks_to_fill_groups = 17'000;
constexpr std::uint64_t tick_budget = 1000;
// Numbers get longer, and what is under way differs from one look to the next.
constexpr double allowed_growth = 1.1;

void require(const Status& status) {
    if (status) return;
    std::printf("%s", to_text(status.error()).c_str());
    std::exit(1);  // NOLINT(concurrency-mt-unsafe)
}

/// The most that was seen in some time.
struct Peaks {
    std::size_t script_bytes = 0;
    std::size_t cpp_bytes = 0;
    std::size_t save_bytes = 0;
    std::size_t state_bytes = 0;  ///< Of the save, unpacked.
};

struct Stretch {
    Peaks first_half;
    Peaks second_half;
};

Files edition(std::uint64_t edit, std::uint64_t stretch) {
    return {{"library", version_of(library_source, edit)},
            {"walker", version_of(walker_source, edit)},
            {"town", version_of(town_source, edit)},
            {"talk", version_of(talk_source, edit)},
            {"purse", purse_source(stretch)},
            {"mods/fish/main", version_of(mod_source, edit)},
            {"locale/fr.po", version_of(catalogue_source, edit)}};
}

class Soak : public Game {
public:
    /// With a bundle, edits reach only the mod.
    explicit Soak(const Bundle& bundle = {}) : Game({.tick_budget = tick_budget, .bundle = bundle}) {
        vm.function("Did", [this](const std::string& feature) { done_.insert(feature); });
        scripts = edition(++edits_, stretch_);
        require(confine());
        require(vm.set_language("fr"));
        require(vm.start("town"));
        require(vm.start("mods/fish/main"));
        for (Walker& walker : walkers) require(vm.start("walker", walker));
    }

    Stretch play(std::uint64_t ticks, bool loads) {
        Stretch stretch;
        done_.clear();
        ++stretch_;
        for (std::uint64_t tick = 0; tick < ticks && log.empty(); ++tick) {
            require(vm.tick(1.0 / 60));
            if (vm.ticks() % ticks_between_parcels == 0) stream();
            if (vm.ticks() % ticks_between_deaths == 0) replace(walkers.at(vm.ticks() % 2));
            if (vm.ticks() % ticks_between_edits == 0) edit();
            if (vm.ticks() % ticks_between_visits == 0) visit();
            if (vm.ticks() % ticks_between_saves == 0)
                save(tick < ticks / 2 ? stretch.first_half : stretch.second_half, loads);
            if (vm.ticks() % ticks_between_slices == 0) save_in_slices();
        }
        // So that it holds much the same whenever it rests.
        if (!before_slices_.empty()) save_in_slices();
        require(vm.collect());
        return stretch;
    }

    /// Whether the scripts are still at work, on the newest source.
    bool is_lively() {
        const auto number = [this](std::string_view name) { return *vm.global(name)->as<std::uint64_t>(); };
        return log.empty() && number("edit") + 2 >= edits_ && number("rounds") > vm.ticks() / 16 &&
               number("tidied") >= number("rounds");
    }

    [[nodiscard]] bool has_done(const char* feature) const { return done_.contains(feature); }

private:
    void did(const char* feature, bool has_had_effect) {
        if (has_had_effect) done_.insert(feature);
    }

    void replace(Walker& walker) {
        require(vm.destroy(walker));
        require(vm.start("walker", walker));
    }

    void edit() {
        scripts = edition(++edits_, stretch_);
        const Result<LoadReport> report = vm.reload();
        require(report);
        did("reload", !report->changed_scripts.empty());
        if (edits_ % 3 != 0) return;
        require(vm.remove_mod("mods/fish"));
        did("removed mod", vm.global("mods/fish:catch")->type() == Type::null);
        require(vm.start("mods/fish/main"));
    }

    // The last walker is out of the world from one call to the next, and now and then stays out.
    void stream() {
        Walker& walker = walkers.back();
        if (parcel_.empty()) {
            auto stowed = vm.stow({walker});
            require(stowed);
            parcel_ = *std::move(stowed);
        } else if (++parcels_ % 8 == 0) {
            require(vm.abandon(std::exchange(parcel_, {})));
            did("abandoned parcel", vm.start("walker", walker).ok());
        } else {
            const Result<LoadReport> report = vm.restore(std::exchange(parcel_, {}), store());
            require(report);
            did("parcel", !report->processes.empty());
        }
    }

    // A debugger is attached from one call to the next.
    void visit() {
        did("line", heard.starts_with("A nod"));
        if (std::exchange(is_debugged_, !is_debugged_)) {
            debugger_ = {};
            const auto executions = vm.executions();
            for (const auto& [script, execution] : *executions)
                did("compiled", script == "sums" && execution == Execution::compiled);
            return;
        }
        debugger_ = *Debugger::attach(vm, [this](const Moment& /*moment*/) {
            const ThreadId thread = debugger_.running();
            require(debugger_.threads(0, 4));
            require(debugger_.variables(thread, 0, Scope::store));
            const Result<Variable> rounds =
                debugger_.evaluate(thread, 0, "[$rounds, " + std::to_string(vm.ticks()) + "]", true);
            did("debugger", rounds && rounds->items == 2);
        });
        require(debugger_.watch_lines("purse", {5}));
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
        did("save in slices", log.empty());
    }

    void load(const Save& save) {
        const Process stale = vm.processes()->front();
        const char* way = loading_features.at(++loads_ % loading_features.size());
        if (way == loading_features[0]) {
            require(vm.load(save, store()));
        } else if (way == loading_features[1]) {
            const Result<Loading> loading = vm.begin_load(save, store());
            require(loading);
            // The counts of memory are for one thread at a time, so this one waits.
            require(std::async(std::launch::async, [&] { return loading->read(); }).get());
            require(vm.finish_load(*loading));
        } else {
            require(vm.load(*history_.at(history_.size() - 1), store()));
        }
        did(way, stale.stale());
    }

    void save(Peaks& peaks, bool loads) {
        const auto bytes = vm.save();
        require(bytes);
        require(history_.record(vm));
        did("history", history_.size() > 1);
        if (loads) load(*Save::open(*bytes));
        require(vm.collect());
        // A snapshot that is under way holds on to garbage.
        if (!before_slices_.empty()) return;
        const std::size_t state_bytes = runtime::unpack_save(*bytes, default_save_size).state.size();
        peaks = {std::max(peaks.script_bytes, script_memory().bytes), std::max(peaks.cpp_bytes, cpp_heap().bytes),
                 std::max(peaks.save_bytes, bytes->size()), std::max(peaks.state_bytes, state_bytes)};
    }

    std::set<std::string, std::less<>> done_;
    std::vector<std::uint8_t> before_slices_;
    std::vector<std::uint8_t> parcel_;
    History history_{{.entries = 4}};
    Debugger debugger_;
    bool is_debugged_ = false;
    std::uint64_t stretch_ = 1;
    std::uint64_t edits_ = 0;
    std::uint64_t loads_ = 0;
    std::uint64_t parcels_ = 0;
};

/// The first feature that has had no effect in this stretch, or null.
const char* unused_feature(const Soak& soak, bool loads) {
    for (const char* feature : features) {
        if (!soak.has_done(feature)) return feature;
    }
    for (const char* feature : loading_features) {
        if (loads && !soak.has_done(feature)) return feature;
    }
    return nullptr;
}

bool is_level(const Peaks& early, const Peaks& late) {
    const auto holds = [&](auto size) {
        return late.*size > 0 && static_cast<double>(late.*size) <= static_cast<double>(early.*size) * allowed_growth;
    };
    // The groups' clocks first take more bytes, and much later compress less well. What leaks shows in both sizes.
    return holds(&Peaks::script_bytes) && holds(&Peaks::cpp_bytes) &&
           (holds(&Peaks::save_bytes) || holds(&Peaks::state_bytes));
}

}  // namespace
}  // namespace bide::faults

int main(int count, char** arguments) {
    using namespace bide::faults;
    const std::uint64_t ticks = count > 1 ? std::strtoull(arguments[1], nullptr, 10) / stretches : 0;
    if (ticks == 0) return 2;
    Soak soak;
    Soak shipped(*bide::Bundle::open(pack(edition(1, 1))));
    shipped.play(ticks_to_fill_groups, false);
    CGame c_game;
    std::array<Peaks, stretches> peaks{};
    std::printf("%12s %14s %10s %6s %9s\n", "ticks", "script memory", "C++ heap", "save", "unpacked");
    for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
        const bool loads = stretch % 2 == 1;
        // These play less. What they hold counts in the peaks below.
        shipped.play(ticks / 10, loads);
        bool is_c_well = true;
        for (std::uint64_t round = 0; round < ticks / 100; ++round) is_c_well &= c_game.play_round(loads);
        const auto [earlier, peak] = soak.play(ticks, loads);
        peaks.at(stretch) = peak;
        std::printf("%12s %14zu %10zu %6zu %9zu\n", std::to_string(soak.vm.ticks()).c_str(), peak.script_bytes,
                    peak.cpp_bytes, peak.save_bytes, peak.state_bytes);
        (void)std::fflush(stdout);
        if (!soak.is_lively()) {
            std::printf("The scripts have stopped: %s\n", soak.log.c_str());
            return 1;
        }
        const char* unused = unused_feature(soak, loads);
        if (!shipped.log.empty() || !shipped.has_done("catalogue") || !shipped.has_done("mod")) unused = "bundle";
        if (!is_c_well) unused = "the C API";
        if (unused != nullptr) {
            std::printf("This has not had its effect: %s %s\n", unused, shipped.log.c_str());
            return 1;
        }
        // The first stretch has met no load, so it lacks what every later one keeps.
        // A load on a thread makes a whole new heap, so growth must also be looked for between two loads.
        if (stretch >= 3 && (!is_level(peaks.at(2 - stretch % 2), peak) || (!loads && !is_level(earlier, peak)))) {
            std::printf("Something grows.\n");
            return 1;
        }
    }
    return 0;
}
