// The things that are fuzzed, and what must hold of each beyond not crashing.
#include "runtime/api/core.hpp"
#include "tests/fuzz/harness.hpp"
#include "vm/disassembler.hpp"

namespace bide::fuzz {

bool is_limit(const Status& status) {
    const auto mentions = [&](const char* words) { return status.error().message.find(words) != std::string::npos; };
    // A forged save may start a counter at its very end.
    return status.error().kind == "memory" || mentions("limit") || mentions("a counter is out of range");
}

bool save_and_load(Run& run) {
    const Result<Bytes> bytes = run.player.save();
    const Status loaded = bytes ? Status(run.player.load(*bytes)) : Status(bytes.error());
    expect(loaded || is_limit(loaded), "any state can be saved and loaded", loaded.error().message);
    run.has_met_limit |= !loaded;
    return loaded.ok();
}

void expect_same(const Run& first, const Run& second, std::string_view promise) {
    expect(first.has_met_limit || second.has_met_limit || first.transcript == second.transcript, promise,
           first.transcript + "\nagainst\n" + second.transcript);
}

void fuzz_compiler(std::string_view input) {
    Run optimised(split_scripts(input));
    Run plain(optimised.scripts, {.no_optimise = true});
    const Status compiled = optimised.player.compile("main");
    const Status compiled_plainly = plain.player.compile("main");
    if (compiled.error().kind == "memory" || compiled_plainly.error().kind == "memory") return;
    expect(to_text(compiled.error()) == to_text(compiled_plainly.error()), "the optimiser changes no error",
           to_text(compiled.error()) + to_text(compiled_plainly.error()));
    expect(compiled || !compiled.error().diagnostics.empty(), "an error says where", compiled.error().message);
    if (!compiled) return;
    (void)detail::Core::enter<Status>(detail::Access::core(optimised.player.vm()), [](detail::Core& core) {
        expect(!vm::disassemble(core.runtime(), core.runtime().scripts.get("main")).empty(), "a script has code");
        return Status();
    });
}

namespace {

/// Plays the ticks while a save is made in slices.
void play_beside_a_save(Run& run, int ticks, std::size_t pace) {
    Vm& vm = run.player.vm();
    const Result<Bytes> expected = vm.save();
    bool is_saving = expected && vm.begin_snapshot();
    for (int tick = 1; tick <= ticks; ++tick) {
        run.play(1);
        if (!is_saving) continue;
        std::size_t slices = tick < ticks ? pace : SIZE_MAX;
        const Result<std::optional<Snapshot>> taken = vm.snapshot_while([&slices] { return slices-- > 0; });
        expect(taken || is_limit(taken.error()), "a save in slices succeeds", taken.error().message);
        is_saving = taken && !*taken;
        if (!taken || is_saving) continue;
        expect(items_of_save(*(*taken)->pack()) == items_of_save(*expected),
               "a save in slices is the save of its beginning");
    }
}

}  // namespace

void fuzz_running(std::string_view input) {
    constexpr int ticks = 6;
    Run whole(split_scripts(input));
    if (!whole.player.start("main")) return;
    play_beside_a_save(whole, ticks, input.size() % 7);
    whole.play(ticks);
    if (whole.has_met_limit) {
        // It must also go on after that.
        whole.has_met_limit = false;
        if (save_and_load(whole)) whole.play(1);
        return;
    }

    Run broken(whole.scripts, {.collector_stress = input.size() % 4 == 0, .no_optimise = input.size() % 2 == 1});
    if (!broken.player.start("main")) return;
    const int first_part = static_cast<int>(input.size() % ticks);
    broken.play(first_part);
    if (!save_and_load(broken)) return;
    broken.play((2 * ticks) - first_part);
    expect_same(whole, broken, "a save, the optimiser and the collector change nothing");
}

void fuzz_loading(std::string_view input) {
    Run run({});
    const Result<Save> save = Save::open(save_of_items(input), Run::memory_cap);
    if (!save || !run.player.load(*save)) return;
    const Result<std::vector<Process>> processes = run.player.vm().processes();
    for (const Process& process : *processes) (void)process.info();
    (void)run.player.vm().pending_locks();
    run.play(3);
    (void)run.player.vm().collect();
    if (!save_and_load(run)) return;
    // This reaches the skip and cancel handlers, and the defer blocks.
    for (const Process& process : *run.player.vm().processes()) {
        if (process.number() % 2 == input.size() % 2) run.player.vm().skip(process);
    }
    run.play(2);
    for (const Process& process : *run.player.vm().processes()) run.player.vm().cancel(process);
}

void fuzz_patching(std::string_view input) {
    const std::size_t mark = input.find(patch_mark);
    if (mark == std::string_view::npos) return;
    const Scripts patched = split_scripts(input.substr(mark + patch_mark.size()));
    Run loaded(split_scripts(input.substr(0, mark)));
    if (!loaded.player.compile("main") || !Run(patched).player.compile("main")) return;
    Run reloaded(loaded.scripts, {.collector_stress = input.size() % 4 == 0});
    for (Run* run : {&loaded, &reloaded}) {
        if (!run->player.start("main")) return;
        run->play(static_cast<int>(input.size() % 5));
        run->scripts = patched;
    }
    if (!save_and_load(loaded)) return;
    loaded.play(3);
    if (save_and_load(loaded)) loaded.play(4);
    const Status moved = reloaded.player.vm().reload();
    expect(moved || moved.error().kind == "compile" || is_limit(moved), "a reload fails only to compile",
           moved.error().message);
    reloaded.play(3);
    if (save_and_load(reloaded)) reloaded.play(4);
}

void fuzz_catalogue(std::string_view input) {
    const std::string file(input);
    Run run({{"main", R"(for (n in 0..3) print("{n} {@"b"}" @a, "{n}" @b); print("end");)"},
             {"locale/ru.po", "msgctxt \"a\"\nmsgid \"{n}\"\nmsgstr \"" + file + "\"\n"},
             {"locale/ru-RU.po", file}});
    if (!run.player.compile("main") || !run.player.vm().set_language("ru-RU")) return;
    const Result<Process> main = run.player.vm().start("main");
    expect(run.has_met_limit || main->state() == ProcessState::finished, "no catalogue stops a script", run.transcript);
}

}  // namespace bide::fuzz
