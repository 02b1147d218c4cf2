// Fails each allocation of each of the host's calls in turn, once and for good.    usage: starve [STRIDE]
// With a stride of N, it fails only every Nth.
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

#include "tests/faults/game.hpp"
#include "tests/faults/heap.hpp"

namespace bide::faults {
namespace {

constexpr const char* old_library = R"(const PRICES = {bread: [1, 2], make: label};
struct Purse { gold = 1; luck = [2]; fn pay(n) { wait_ticks(1); this.gold += n; } }
fn label(n) { return "item {[n]}"; })";

constexpr const char* new_library = R"(const PRICES = {bread: [3, 4], make: label};
var prefix = "ware";
struct Purse { bag = ["rope"]; at = vec(1, 2); coins = 1; fn pay(n) { wait_ticks(1); this.coins += n; } }
renamed Purse.gold to Purse.coins;
fn label(n) { return "{prefix} {[n]}"; })";

constexpr const char* old_story = R"(import "library" as library;
var seen = {};
$bread = library.PRICES.bread;
data(self)[vec(0, 1)] = library.Purse();
spawn map([2, 3], data(self)[vec(0, 1)].pay);
var mail = inbox("Mail");
on("Mail", fn (n) { seen[library.PRICES.make(n)] = split("b a", " "); });
var guard = spawn Patrol(self, 2);
var sleeper = spawn { defer { $left = "old"; } wait(100); };
pause(sleeper);
var scene = spawn { wait_ticks(2); lock("Action"); Walk(self, 500); wait(50); return "cut"; };
skip(scene);
spawn { race { { wait_ticks(1); enter(group("side")); pause(group("side")); } wait_ticks(90); wait(90); } wait(5); }
spawn { enter(group("cut")); time_scale(group("cut"), 2); on("Mail", fn () { wait(9); }); skip(group("cut")); wait(9); }
together for (n in [1, 2]) { wait_ticks(n + 1); raise("Mail", n); }
raise("Action");
resume(sleeper);
race { lock(self, "Never"); print(take(mail), await(guard), await(scene)); }
cancel(sleeper);
resume(group("side"));
cancel(group("side"));
cancel(group("cut"));
for (key, words in seen) sort(words, fn (a, b) { return a < b; });
try { seen.missing.x = 1; } catch (e) { print(seen, e.kind, $left, $bread, $added); }
match (len(data(self))) { 1 => goto print(data(self)); }
)";

constexpr std::string_view old_ending =
    R"(1 2 cut|{"item [1]": ["a", "b"], "item [2]": ["a", "b"]} type old [1, 2] nil|)"
    "{[vec(0, 1)]: Purse(gold: 6, luck: [2])}|";
constexpr std::string_view new_ending = R"(1 2 cut|{"ware [1]": ["a", "b"], "ware [2]": ["a", "b"]} type new [3, 4] 7|)"
                                        R"({[vec(0, 1)]: Purse(bag: ["rope"], at: vec(1, 2), coins: 6)}|)";

/// A game on its way through the story, with what the host keeps of it.
struct Trial : Game {
    explicit Trial(bool collector_stress) : Game(collector_stress) {
        scripts = {{"library", old_library}, {"story", old_story}, {"check", "print([1]);"}};
    }

    void begin() {
        vm.start("story", walkers[0]);
        vm.tick(0.1);
    }

    void keep() {
        bytes = *vm.save();
        save = *Save::open(bytes);
    }

    void edit() {
        std::string& story = scripts["story"];
        story.replace(story.find("\"old\""), 5, "\"new\"");
        story.insert(story.find("var seen"), "$added ?\?= 7;\n");
        scripts["library"] = new_library;
    }

    void finish() {
        for (int tick = 0; tick < 6; ++tick) vm.tick(0.1);
    }

    std::vector<std::uint8_t> bytes;
    std::vector<std::uint8_t> parcel;
    Save save;
    History history;
    ObjectStore objects = store();
};

/// One of the host's calls. If it fails, calling it again must lead to the same ending as if it had not.
struct Step {
    const char* name;
    void (*before)(Trial&);
    Status (*call)(Trial&);
    void (*after)(Trial&);
    /// Empty for running scripts, as one that runs out is not run again.
    std::string_view ending;
};

void nothing(Trial& /*trial*/) {}
void begin(Trial& trial) { trial.begin(); }
void begin_and_keep(Trial& trial) {
    trial.begin();
    trial.keep();
}
void begin_and_edit(Trial& trial) {
    trial.begin();
    trial.edit();
}
void keep_and_patch(Trial& trial) {
    begin_and_keep(trial);
    trial.edit();
    trial.vm.reload();
}

/// Copying an Error might itself run out.
Status status_of(Status&& result) { return std::move(result); }

template <class T>
Status keep_in(T& place, Result<T> result) {
    place = std::move(*result);
    return status_of(std::move(result));
}

Status load(Trial& trial) { return status_of(trial.vm.load(trial.save, trial.objects)); }
Status load_in_steps(Trial& trial) {
    Result<Loading> loading = trial.vm.begin_load(trial.save, trial.objects);
    if (!loading) return status_of(std::move(loading));
    Status read = loading->read();
    return read ? status_of(trial.vm.finish_load(*loading)) : std::move(read);
}
Status open(Trial& trial) { return keep_in(trial.save, Save::open(trial.bytes)); }
void open_and_load(Trial& trial) {
    if (!open(trial) || !load(trial)) trial.log += "no load|";
}
void go_back(Trial& trial) {
    trial.save = *trial.history.at(0);
    if (trial.history.size() != 1 || !load(trial)) trial.log += "no load|";
}

Status stow(Trial& trial) { return keep_in(trial.parcel, trial.vm.stow({trial.walkers[0]})); }
Status restore(Trial& trial) { return status_of(trial.vm.restore(trial.parcel, trial.objects)); }
void stream_in(Trial& trial) {
    if (!restore(trial)) trial.log += "no restore|";
}
void stream_out(Trial& trial) {
    trial.begin();
    if (!stow(trial) || !trial.vm.collect()) trial.log += "no stow|";
}
void stream_out_and_patch(Trial& trial) {
    stream_out(trial);
    trial.edit();
    trial.vm.reload();
}

Status run_whole(Trial& trial) {
    Result<Process> started = trial.vm.start("story", trial.walkers[0]);
    trial.vm.tick(0.1);
    trial.finish();
    return status_of(std::move(started));
}

Status run_rest(Trial& trial) {
    trial.finish();
    return {};
}

Status save_in_slices(Trial& trial, void (*meanwhile)(Trial&)) {
    if (Status begun = trial.vm.begin_snapshot(); !begun) return begun;
    meanwhile(trial);
    Result<std::optional<Snapshot>> taken = trial.vm.snapshot_while([] { return true; });
    return taken ? keep_in(trial.bytes, (*taken)->pack()) : status_of(std::move(taken));
}

// A save that comes out at all must be whole, whatever ran short in its barriers.
Status run_while_saving(Trial& trial) {
    const std::vector<std::uint8_t> expected = std::move(trial.bytes);
    Status saved = save_in_slices(trial, [](Trial& each) { each.finish(); });
    return saved && trial.bytes != expected ? Error{"save", "differs"} : std::move(saved);
}

constexpr std::array steps{
    Step{"compile", nothing, [](Trial& trial) { return trial.vm.compile("story"); }, begin, old_ending},
    Step{"run", [](Trial& trial) { (void)trial.vm.compile("story"); }, run_whole, nothing, {}},
    Step{"run after a load", [](Trial& trial) { keep_and_patch(trial), open_and_load(trial); }, run_rest, nothing, {}},
    Step{"save", begin, [](Trial& trial) { return keep_in(trial.bytes, trial.vm.save()); }, open_and_load, old_ending},
    Step{"save in slices", begin, [](Trial& trial) { return save_in_slices(trial, nothing); }, open_and_load,
         old_ending},
    Step{"run while saving", begin_and_keep, run_while_saving, nothing, {}},
    Step{"open", begin_and_keep, open, [](Trial& trial) { (void)load(trial); }, old_ending},
    Step{"inspect", begin_and_keep, [](Trial& trial) { return status_of(trial.save.inspect()); }, nothing, old_ending},
    Step{"load", begin_and_keep, load, nothing, old_ending},
    Step{"load under a patch", keep_and_patch, load, nothing, new_ending},
    Step{"load in steps", keep_and_patch, load_in_steps, nothing, new_ending},
    Step{"reload", begin_and_edit, [](Trial& trial) { return status_of(trial.vm.reload()); }, nothing, new_ending},
    Step{"stow", begin, stow, stream_in, old_ending},
    Step{"restore", stream_out, restore, nothing, old_ending},
    Step{"restore under a patch", stream_out_and_patch, restore, nothing, new_ending},
    Step{"load with a parcel out", [](Trial& trial) { stream_out(trial), trial.keep(); }, load, stream_in, old_ending},
    Step{"record", begin, [](Trial& trial) { return trial.history.record(trial.vm); }, go_back, old_ending},
};

struct Famine {
    const char* name;
    Supply& (*supply)();
    /// This makes each value an allocation of its own.
    bool collector_stress;
};

constexpr std::array famines{
    Famine{"the C++ heap", cpp_heap, false},
    Famine{"script memory", script_memory, false},
    Famine{"each value", script_memory, true},
};

/// What is wrong with a game in which the step has just run short of memory, or null.
const char* judge(Trial& trial, const Step& step, const Status& status) {
    if (!status && status.error().kind != "memory") return "the error is not `memory`";
    if (step.ending.empty()) {
        const bool is_reported = !status || trial.log.find("!memory") != std::string::npos;
        trial.finish();
        if (!is_reported && trial.log != old_ending && trial.log != new_ending) return "it went wrong unreported";
    } else {
        if (!status && !step.call(trial)) return "a second try failed";
        step.after(trial);
        trial.finish();
        if (trial.log != step.ending) return "the story ended otherwise";
    }
    trial.log.clear();
    trial.keep();
    if (!load(trial) || !trial.vm.collect()) return "it cannot be saved and loaded afterwards";
    return trial.vm.start("check") && trial.log == "[1]|" ? nullptr : "no script runs afterwards";
}

enum class Outcome : std::uint8_t { survived, not_starved, wrong };

Outcome starve(const Step& step, const Famine& famine, bool once, std::size_t allowed, bool goes_on) {
    Trial trial(famine.collector_stress);
    step.before(trial);
    Supply& supply = famine.supply();
    supply.refuses_once = once;
    supply.first_refused = supply.requests + allowed;
    const Status status = step.call(trial);
    const bool was_starved = supply.requests > supply.first_refused;
    // A VM must also be destroyed while there is still no memory.
    if (!goes_on) return Outcome::survived;
    supply.first_refused = Supply::never;
    const char* fault = judge(trial, step, status);
    if (fault == nullptr) return was_starved ? Outcome::survived : Outcome::not_starved;
    std::printf("%s\n%s%s\n", fault, status ? "" : to_text(status.error()).c_str(), trial.log.c_str());
    return Outcome::wrong;
}

bool starve_in_turn(const Step& step, const Famine& famine, bool once, std::size_t stride, std::size_t& trials) {
    for (std::size_t allowed = 0;; allowed += stride, ++trials) {
        const std::size_t before = cpp_heap().bytes;
        const Outcome outcome = starve(step, famine, once, allowed, true);
        if (!once) starve(step, famine, once, allowed, false);
        famine.supply().first_refused = Supply::never;
        const bool has_leaked = cpp_heap().bytes != before || script_memory().bytes != 0;
        if (outcome == Outcome::wrong || has_leaked) {
            std::printf("FAIL %s: %s refused %s after %zu allocations%s\n", step.name, famine.name,
                        once ? "once" : "for good", allowed, has_leaked ? ", and memory leaked" : "");
            return false;
        }
        if (outcome == Outcome::not_starved) return true;
    }
}

}  // namespace
}  // namespace bide::faults

int main(int count, char** arguments) {
    using namespace bide::faults;
    const std::size_t stride = count > 1 ? std::strtoul(arguments[1], nullptr, 10) : 1;
    if (stride == 0) return 2;
    int passed = 0;
    int failed = 0;
    for (const Step& step : steps) {
        std::size_t trials = 0;
        bool holds = true;
        for (const Famine& famine : famines) {
            for (const bool once : {true, false}) holds &= starve_in_turn(step, famine, once, stride, trials);
        }
        std::printf("%s: %zu failures\n", step.name, trials);
        (void)std::fflush(stdout);
        ++(holds && trials > 0 ? passed : failed);
    }
    std::printf("%d passed, %d failed\n", passed, failed);
    return failed == 0 ? 0 : 1;
}
