// Fails each allocation of each of the host's calls in turn, once and for good.    usage: starve [STRIDE [TEXT]]
// With a stride of N, it fails only every Nth. With a text, it takes only the steps that have that in their names.
#include <bide/debug.hpp>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

#include "tests/faults/heap.hpp"
#include "tests/faults/stories.hpp"

namespace bide::faults {
namespace {

const Story patrol = patrol_story();
const Story shop = shop_story();
const std::vector<std::uint8_t> patched_bundle = pack(shop.new_files, {{"story", shop.old_files.at("story")}});

/// Where a trial's scripts come from.
enum class Release : std::uint8_t { files, bundle, patched_bundle };
const std::array bundles{Bundle{}, *Bundle::open(pack(shop.old_files)), *Bundle::open(patched_bundle)};

/// A game on its way through the story, with what the host keeps of it.
struct Trial : Game {
    Trial(const Story& told, Release release, bool collector_stress)
        : Game({collector_stress, told.tick_budget, bundles.at(static_cast<std::size_t>(release))}), story(told) {
        scripts = story.old_files;
        story.prepare(*this);
    }

    void begin() {
        vm.start("story", walkers[0]);
        vm.tick(0.1);
    }

    void keep() {
        bytes = *vm.save();
        save = *Save::open(bytes);
    }

    void edit() { scripts = story.new_files; }

    void finish() {
        for (int tick = 0; tick < 9; ++tick) vm.tick(0.1);
    }

    const Story& story;
    Debugger debugger;
    std::vector<std::uint8_t> bytes;
    std::vector<std::uint8_t> parcel;
    Save save;
    History history;
    ObjectStore objects = store();
};

using Ending = std::string_view (*)(const Story&);
std::string_view old_ending(const Story& story) { return story.old_ending; }
std::string_view new_ending(const Story& story) { return story.new_ending; }
std::string_view ending_with_no_mod(const Story& story) {
    return story.old_ending.substr(story.old_ending.find('|') + 1);
}
std::string_view no_ending(const Story& /*story*/) { return {}; }

/// One of the host's calls. If it fails, calling it again must lead to the same ending as if it had not.
struct Step {
    const char* name;
    void (*before)(Trial&);
    Status (*call)(Trial&);
    void (*after)(Trial&);
    /// Null for running scripts, as one that runs out is not run again.
    Ending ending;
    Release release = Release::files;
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

Status compile(Trial& trial) { return trial.vm.compile("story"); }
Status save(Trial& trial) { return keep_in(trial.bytes, trial.vm.save()); }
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
    Step{"compile", nothing, compile, begin, old_ending},
    Step{"run", [](Trial& trial) { (void)trial.vm.compile("story"); }, run_whole, nothing, {}},
    Step{"run after a load", [](Trial& trial) { keep_and_patch(trial), open_and_load(trial); }, run_rest, nothing, {}},
    Step{"save", begin, save, open_and_load, old_ending},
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

// The game of the last release makes the save.
void keep_from_earlier(Trial& trial) {
    Trial earlier(shop, Release::bundle, false);
    begin_and_keep(earlier);
    trial.save = earlier.save;
    trial.objects = {};
    trial.objects.add(*earlier.vm.pointer(earlier.walkers[0]), trial.walkers[0]);
    trial.edit();
}

void speak_english(Trial& trial) {
    trial.vm.set_language("");
    trial.begin();
}

Status remove_mod(Trial& trial) { return trial.vm.remove_mod("mods/fish"); }
const LoadOptions without_mod{.removed_mods = {"mods/fish"}};
const SandboxOptions open_sandbox{.natives = {"*"}, .classes = {"Walker.steps"}, .scripts = {"sums"}};

// Each of these leaves the story as it was.
Status ask_about(Trial& trial) {
    Vm& vm = trial.vm;
    if (auto described = vm.describe(); !described) return status_of(std::move(described));
    if (auto executions = vm.executions(); !executions) return status_of(std::move(executions));
    if (auto locks = vm.pending_locks(); !locks) return status_of(std::move(locks));
    if (auto processes = vm.processes(); !processes) return status_of(std::move(processes));
    Result<Value> function = vm.find_function("sums", "squares");
    if (!function) return status_of(std::move(function));
    Result<std::uint64_t> number = vm.keep(*function);
    if (!number) return status_of(std::move(number));
    Result<Group> group = vm.group("menu");
    if (!group) return status_of(std::move(group));
    if (Status scaled = group->time_scale(2); !scaled) return scaled;
    if (Status paused = group->pause(); !paused) return paused;
    if (Status skipped = group->skip(); !skipped) return skipped;
    if (Status cancelled = group->cancel(); !cancelled) return cancelled;
    return vm.release(*number);
}

Status look_at(Debugger& debugger, const ThreadId& thread) {
    if (auto threads = debugger.threads(0, 3); !threads) return status_of(std::move(threads));
    if (auto frames = debugger.frames(thread, 0, 3); !frames) return status_of(std::move(frames));
    if (auto source = debugger.source(thread, 0); !source) return status_of(std::move(source));
    for (const Scope scope : {Scope::locals, Scope::store, Scope::globals}) {
        if (auto variables = debugger.variables(thread, 0, scope); !variables) return status_of(std::move(variables));
    }
    auto bag = debugger.evaluate(thread, 0, "[bag, $gold + 1]");
    if (!bag) return status_of(std::move(bag));
    if (auto items = debugger.items(bag->value, 0, 2); !items) return status_of(std::move(items));
    return status_of(debugger.set_item(bag->value, 1, bag->value));
}

const ThreadId main_thread{1};

Status attach(Trial& trial) {
    trial.debugger = {};
    return keep_in(trial.debugger, Debugger::attach(trial.vm, [&trial](const Moment& moment) {
                       if (moment.kind != Moment::Kind::event) return;
                       // A debugger that cannot look must not harm the script.
                       (void)look_at(trial.debugger, main_thread);
                   }));
}

void begin_debugged(Trial& trial) {
    trial.begin();
    if (!attach(trial) || !trial.debugger.watch_lines("story", {10}) || !trial.debugger.watch_globals({"gold"}) ||
        !trial.debugger.watch_events({"Sold"}) || !trial.debugger.watch_every_statement(true))
        trial.log += "no debugger|";
}

constexpr std::array shop_steps{
    Step{"set the language", speak_english, [](Trial& trial) { return trial.vm.set_language("fr-CA"); }, nothing,
         old_ending},
    Step{"sandbox", nothing, [](Trial& trial) { return trial.vm.sandbox("mods/other", open_sandbox); }, begin,
         old_ending},
    Step{"remove a mod", begin, remove_mod, nothing, ending_with_no_mod},
    Step{"load without a mod", begin_and_keep,
         [](Trial& trial) { return status_of(trial.vm.load(trial.save, trial.objects, without_mod)); }, nothing,
         ending_with_no_mod},
    Step{"restore without a mod", [](Trial& trial) { stream_out(trial), (void)remove_mod(trial); }, restore, nothing,
         ending_with_no_mod},
    Step{"abandon", stream_out, [](Trial& trial) { return trial.vm.abandon(trial.parcel); }, nothing, no_ending},
    Step{"ask", begin, ask_about, nothing, old_ending},
    Step{"attach a debugger", begin, attach, nothing, old_ending},
    Step{"look with a debugger", begin_debugged, [](Trial& trial) { return look_at(trial.debugger, main_thread); },
         nothing, old_ending},
    Step{"run with a debugger", begin_debugged, run_rest, nothing, {}},
    Step{"open a bundle", begin, [](Trial& /*trial*/) { return status_of(Bundle::open(patched_bundle)); }, nothing,
         old_ending},
    Step{"compile from a bundle", nothing, compile, begin, old_ending, Release::bundle},
    Step{"save with a bundle", begin, save, open_and_load, old_ending, Release::bundle},
    Step{"inspect with a bundle", begin_and_keep,
         [](Trial& trial) { return status_of(trial.save.inspect(bundles[1])); }, nothing, old_ending, Release::bundle},
    Step{"load with a patched bundle", keep_from_earlier, load, nothing, new_ending, Release::patched_bundle},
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
    if (step.ending == nullptr) {
        // A fiber that gets no stack has an error of that kind.
        const bool is_reported =
            !status || trial.log.find("!memory") != std::string::npos || trial.log.starts_with("!stack");
        trial.finish();
        if (!is_reported && trial.log != trial.story.old_ending && trial.log != trial.story.new_ending)
            return "it went wrong unreported";
        if (!is_reported && trial.vm.processes()->size() != trial.story.survivors) return "something was done twice";
    } else {
        if (!status && !step.call(trial)) return "a second try failed";
        step.after(trial);
        trial.finish();
        if (trial.log != step.ending(trial.story)) return "the story ended otherwise";
    }
    trial.log.clear();
    trial.keep();
    trial.scripts["check"] = "print([1]);";
    if (!load(trial) || !trial.vm.collect()) return "it cannot be saved and loaded afterwards";
    return trial.vm.start("check") && trial.log == "[1]|" ? nullptr : "no script runs afterwards";
}

enum class Outcome : std::uint8_t { survived, not_starved, wrong };

Outcome starve(const Story& story, const Step& step, const Famine& famine, bool once, std::size_t allowed,
               bool goes_on) {
    Trial trial(story, step.release, famine.collector_stress);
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

bool starve_in_turn(const Story& story, const Step& step, const Famine& famine, bool once, std::size_t stride,
                    std::size_t& trials) {
    for (std::size_t allowed = 0;; allowed += stride, ++trials) {
        const std::size_t before = cpp_heap().bytes;
        const Outcome outcome = starve(story, step, famine, once, allowed, true);
        if (!once) starve(story, step, famine, once, allowed, false);
        famine.supply().first_refused = Supply::never;
        const bool has_leaked = cpp_heap().bytes != before || script_memory().bytes != 0;
        if (outcome == Outcome::wrong || has_leaked) {
            std::printf("FAIL %s, %s: %s refused %s after %zu allocations%s\n", story.name, step.name, famine.name,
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
    const auto try_all = [&](const Story& story, std::span<const Step> some) {
        for (const Step& step : some) {
            const std::string name = std::string(story.name) + ", " + step.name;
            if (count > 2 && name.find(arguments[2]) == std::string::npos) continue;
            std::size_t trials = 0;
            bool holds = true;
            for (const Famine& famine : famines) {
                for (const bool once : {true, false})
                    holds &= starve_in_turn(story, step, famine, once, stride, trials);
            }
            std::printf("%s: %zu failures\n", name.c_str(), trials);
            (void)std::fflush(stdout);
            ++(holds && trials > 0 ? passed : failed);
        }
    };
    try_all(patrol, steps);
    try_all(shop, steps);
    try_all(shop, shop_steps);
    std::printf("%d passed, %d failed\n", passed, failed);
    return failed == 0 && passed > 0 ? 0 : 1;
}
