// What a mod may name, reach and use.
#include "tests/api/modded_game.hpp"

namespace bide::tests {
namespace {

TEST(Sandbox, NamesOnlyWhatIsListed) {
    ModdedGame game;
    game.scripts = {{"lib/shop", "fn leave() { Quit(); }"}, {"lib/shopping", ""}, {"secret", ""}};
    game.confine({.natives = {"Audio"}, .scripts = {"lib/shop"}});
    game.confine({.natives = {"Audio.Play"}}, "mods/b/");
    EXPECT_EQ(game.run_mod("Audio.Play(); print(Audio.LOUD);"), "played|11");
    EXPECT_TRUE(mentions(game.run_mod("Quit();"), "the mod \"mods/a\" may not use `Quit`"));
    EXPECT_TRUE(mentions(game.run_as("mods/b", "print(Audio.LOUD);"), "\"mods/b\" may not use `Audio.LOUD`"));
    EXPECT_TRUE(mentions(game.run_mod("import \"lib/shopping\" as s;"), "may not import \"lib/shopping\""));
    EXPECT_EQ(game.run_mod("import \"lib/shop\" as shop; shop.leave();"), "quit");
    EXPECT_EQ(game.run_mod("start(\"lib/shop\"); map([\"secret\"], start);"), "!script");
    EXPECT_TRUE(mentions(game.last_error.message, "may not start \"secret\""));
}

TEST(Sandbox, APrefixEndsAtAWholePartInEitherCase) {
    ModdedGame game;
    game.confine();
    game.confine({}, "dlc_");
    EXPECT_EQ(game.run_as("mods/ab", "Quit();"), "quit");
    for (const char* name : {"mods/a", "mods/a/b/c", "Mods/A/x", "dlc_boats"})
        EXPECT_TRUE(mentions(game.run_as(name, "Quit();"), "may not use")) << name;
}

TEST(Sandbox, IsFoundAmongOthersThatSortBesideIt) {
    ModdedGame game;
    for (const char* prefix : {"mods/a-b/x", "mods/a/x", "mods/ab", "dlc_boats"}) game.confine({}, prefix);
    for (const char* prefix : {"mods/A", "mods/a-", "DLC_", "mods/ab/c"})
        EXPECT_TRUE(fails(game.vm.sandbox(prefix), "usage", "would overlap")) << prefix;
    for (const char* prefix : {"mod", "dlc", "mods/a/xy"}) EXPECT_TRUE(game.vm.sandbox(prefix)) << prefix;
}

TEST(Sandbox, IsSetOnceAndFirst) {
    ModdedGame game;
    game.confine();
    for (const char* prefix : {"", "/", "../x", "a\\b", "mods", "mods/a/b", "MODS/a"})
        EXPECT_TRUE(fails(game.vm.sandbox(prefix), "usage")) << prefix;
    game.take();
    game.confine({.natives = {"*"}});
    EXPECT_EQ(game.run_mod("Quit();"), "quit");
    EXPECT_TRUE(fails(game.vm.sandbox("mods/a"), "usage", "in use"));
    EXPECT_TRUE(game.vm.remove_mod("mods/a"));
    game.confine();
}

TEST(Sandbox, ANativeThatItIsHandedStaysForbidden) {
    ModdedGame game;
    game.confine({.shares_globals = true});
    EXPECT_EQ(game.run("$quit = Quit; $errand = Errand;"), "");
    for (const char* use : {"$quit();", "spawn $quit();", "wait_until($quit);", "every(0.001, $quit);", "$errand();",
                            "on(\"x\", $quit); raise(\"x\");", "fn f() { goto $quit(); } f();"}) {
        std::string log = game.run_mod(use);
        game.save_and_load();
        log += game.tick();
        EXPECT_EQ(log, "!script") << use;
    }
}

struct Squire : Actor {
    int rank = 1;
};

TEST(Sandbox, AnObjectOfAnotherClassIsOpaque) {
    ModdedGame game;
    game.vm.type<Squire, Actor>("Squire").property("rank", &Squire::rank);
    Squire squire;
    Prop prop;
    game.confine({.classes = {"Actor"}});
    game.confine({.classes = {"Actor.health"}, .shares_globals = true}, "mods/b");
    game.confine({.classes = {"Squire"}, .shares_globals = true}, "mods/c");
    EXPECT_EQ(game.run_mod("print(args.Hurt(1)); print(args.rank);", squire), "9|!script");
    EXPECT_EQ(game.run_mod("print(alive(args)); args[\"weight\"];", prop), "true|!script");
    EXPECT_TRUE(mentions(game.last_error.message, "may not use `Prop.weight`"));
    EXPECT_EQ(game.run_mod("data(args);", squire), "!script");
    EXPECT_EQ(game.run_as("mods/b/1", "args.health = 5; f = args.Hurt; print(1); f(1);", squire), "1|!script");
    EXPECT_EQ(game.run_as("mods/b/2", "data(args);", squire), "!script");
    EXPECT_EQ(game.run_as("mods/c", "print(args.health, args.rank, data(args));", squire), "5 1 {}");
}

TEST(Sandbox, HasItsOwnGlobalsThroughPatchesAndLoads) {
    ModdedGame game;
    game.confine();
    game.confine({.shares_globals = true}, "mods/b");
    EXPECT_EQ(game.run("$gold = 1;"), "");
    EXPECT_EQ(game.run_as("mods/a", "print($gold); $gold = 2; wait_ticks(1); print($gold);"), "nil");
    EXPECT_EQ(game.run_as("mods/b", "print($gold);"), "1");
    EXPECT_EQ(*game.vm.global("mods/a:gold")->as<int>(), 2);
    game.scripts["mods/a"] = "renamed $gold to $coins; print($coins); $coins = 2; wait_ticks(1); print($coins, 0);";
    EXPECT_TRUE(game.vm.reload());
    game.save_and_load();
    EXPECT_EQ(game.tick(), "2 0");
    EXPECT_EQ(game.run("print($gold, $coins);"), "1 nil");
}

TEST(Sandbox, RaisesOnlyListedEventsForTheGame) {
    ModdedGame game;
    game.confine({.events = {"Caught"}});
    EXPECT_EQ(game.run(R"(for (e in ["Caught", "Won"]) { on(e, fn() { print("game", e); }); }
                          lock("Won"); print("won");)"),
              "");
    EXPECT_EQ(game.run_mod(R"(on("Won", fn() { print("mod"); }); spawn { print(lock("Won")); }
                              raise("Caught"); raise("Won", 7);)"),
              "");
    EXPECT_EQ(game.tick(), "game Caught|mod|7");
    EXPECT_TRUE(game.vm.raise("Won"));
    EXPECT_EQ(game.tick(), "game Won|won|mod");
}

TEST(Sandbox, DirectsOnlyItsOwnProcesses) {
    ModdedGame game;
    game.confine({.shares_globals = true});
    EXPECT_EQ(
        game.run("$world = group(\"main\"); $box = inbox(\"x\"); $game = current(); wait_ticks(1); print(\"on\");"),
        "");
    for (const char* use :
         {"cancel($game);", "pause($game);", "resume($game);", "take($box);", "skip(current());", "pause($world);",
          "cancel($world);", "enter($world);", "time_scale($world, 0);", "group(\"own\");"})
        EXPECT_EQ(game.run_mod(use), "!script") << use;
    EXPECT_EQ(
        game.run_mod("p = spawn { wait(1); }; pause(p); resume(p); cancel(p); cancel(p); await($game); print(1);"), "");
    EXPECT_EQ(game.tick(), "on|1");
}

TEST(Sandbox, ItsFunctionIsConfinedInTheGamesProcess) {
    ModdedGame game;
    game.confine({.shares_globals = true, .steps = 1000});
    EXPECT_EQ(game.run_mod("$stop = fn() { cancel(current()); }; $spin = fn() { spawn { while (true) {} } };"), "");
    EXPECT_EQ(game.run("try { $stop(); } catch (e) { print(e.kind); } $spin(); print(\"on\");"), "script|!budget|on");
}

TEST(Quotas, AModPastItsStepsFailsAlone) {
    for (const std::uint64_t step_budget : {0U, 100'000U}) {
        ModdedGame game({.step_budget = step_budget});
        game.scripts["lib"] = "fn work() { wait_ticks(1); for (i in 0..400) {} print(\"done\"); }";
        game.confine({.scripts = {"lib"}, .steps = 1000});
        game.confine({.steps = 1000}, "mods/b");
        EXPECT_EQ(game.run_mod("import \"lib\" as lib; for (i in 0..3) spawn lib.work();"), "");
        EXPECT_EQ(game.run_as("mods/b", "wait_ticks(1); for (i in 0..900) {} print(\"b\");"), "");
        EXPECT_EQ(game.run("wait_ticks(1); for (i in 0..9000) {} print(\"game\");"), "");
        game.save_and_load();
        EXPECT_EQ(game.tick(), "done|done|!budget|b|game");
        EXPECT_EQ(game.last_error.message, "the mod \"mods/a\" ran past its quota of 1000 steps in one tick");
    }
}

TEST(Quotas, AModAndTheGameSpendNoneOfEachOthersSteps) {
    ModdedGame game({.step_budget = 1000});
    game.confine({.events = {"up"}});
    EXPECT_EQ(game.run_mod(R"(on("down", fn() { raise("up"); while (true) {} });)"), "");
    EXPECT_EQ(game.run(R"(on("up", fn() { print("heard"); });
                          wait_ticks(1); raise("down"); lock("up"); print("on");)"),
              "");
    EXPECT_EQ(game.tick(), "!budget|heard|on");
}

TEST(Quotas, HoldEachCallOfTheHosts) {
    ModdedGame game;
    game.confine({.steps = 1000});
    game.scripts["mods/a"] = "fn work(rounds) { for (i in 0..rounds) {} }";
    const Value work = *game.vm.find_function("mods/a", "work");
    for (const int rounds : {900, 900, 900, 1100, 900}) EXPECT_TRUE(game.vm.call(work, {rounds}));
    EXPECT_EQ(game.take(), "!budget");
}

TEST(Quotas, AModPastItsProcessesFailsAlone) {
    ModdedGame game;
    game.confine({.processes = 4});
    EXPECT_EQ(game.run_mod(R"(on("x", fn() { $heard = 1; }); for (i in 0..100) spawn { lock("end"); })"), "!budget");
    EXPECT_EQ(game.last_error.message, "the mod \"mods/a\" ran past its quota of 4 processes");
    EXPECT_EQ(game.run_mod("lock(\"end\");"), "");
    EXPECT_EQ(game.run("raise(\"x\"); raise(\"x\"); print(\"on\");"), "on");
    game.save_and_load();
    EXPECT_EQ(game.tick(), "!budget");
    EXPECT_EQ(game.vm.global("mods/a:heard")->type(), Type::null);
    game.scripts["mods/a/late"] = "print(1);";
    EXPECT_EQ(game.run("start(\"mods/a/late\"); raise(\"end\"); print(\"on\");"), "!budget|on");
    EXPECT_TRUE(mentions(game.last_error.message, "4 processes"));
    EXPECT_EQ(game.tick(), "");
    EXPECT_EQ(game.run("start(\"mods/a/late\");"), "1");
}

TEST(Quotas, AModPastItsMemoryFailsAlone) {
    for (const char* hoard : {"l = []; while (true) push(l, [1, 2, 3]);", "s = \"\"; while (true) s += \"abcdefgh\";",
                              "m = {}; for (i in 0..1e9) m[i] = fn() => i;", "fn f(n) { return f([n, n]) + 1; } f(0);",
                              "l = []; while (true) { push(l, filled(100, 0)); wait_ticks(1); }"}) {
        ModdedGame game;
        game.confine({.memory = 100'000});
        EXPECT_EQ(game.run("$big = filled(1000000, 0);"), "");
        const std::size_t before = game.vm.memory_used();
        std::string log = game.run_mod(std::string{"defer { print(\"tidy\"); } "} + hoard);
        for (int tick = 0; tick < 200 && log.empty(); ++tick) log = game.tick();
        EXPECT_EQ(log, "!memory|tidy") << hoard;
        EXPECT_EQ(game.last_error.message, "the mod \"mods/a\" ran past its quota of 100000 bytes of memory");
        EXPECT_LT(game.vm.memory_used(), before + 1'500'000) << hoard;
        EXPECT_EQ(game.run_mod("for (i in 0..20000) l = [i, i, i]; print(\"garbage is free\");"), "garbage is free");
    }
}

TEST(Quotas, AModWhoseGlobalsHoldTooMuchStopsGrowing) {
    ModdedGame game;
    game.confine({.memory = 50'000});
    EXPECT_EQ(game.run_mod("on(\"x\", fn() { $chain = [$chain, 1, 2, 3, 4, 5, 6, 7]; });"), "");
    for (int tick = 0; tick < 2000; ++tick) {
        EXPECT_TRUE(game.vm.raise("x"));
        game.tick();
    }
    EXPECT_EQ(game.last_error.kind, "memory");
    int length = 0;
    for (Value link = *game.vm.global("mods/a:chain"); link.type() == Type::list; link = *link.get(0)) ++length;
    EXPECT_GT(length, 400);
    EXPECT_LT(length, 1000);
}

// The mod was saved while it could do anything, and its file has since been deleted.
Save save_of_a_free_mod(const std::string& source) {
    ModdedGame game;
    game.scripts["lib"] = "fn leave() { Quit(); }";
    game.confine({.natives = {"*"}, .scripts = {"*"}});
    EXPECT_EQ(game.run("$quit = Quit;"), "");
    EXPECT_EQ(game.run_as("mods/a", source, *game.vm.global("quit")), "");
    return game.save();
}

TEST(SavedMods, OldSourceCannotNameWhatIsNowForbidden) {
    for (const char* source : {"wait_ticks(1); Quit();", "import \"lib\" as lib; wait_ticks(1); lib.leave();",
                               "wait_ticks(1); print(Audio.LOUD);", "on(\"x\", fn() { Quit(); });"}) {
        ModdedGame game;
        game.confine();
        const Result<LoadReport> report = game.vm.load(save_of_a_free_mod(source), {});
        ASSERT_TRUE(report) << report.error().message;
        EXPECT_EQ(report->processes.at(0).fate, ProcessFate::dropped) << source;
        EXPECT_TRUE(game.vm.raise("x"));
        EXPECT_EQ(game.tick(), "") << source;
    }
}

TEST(SavedMods, OldSourceThatKeepsTheRulesGoesOnUnderThem) {
    ModdedGame game;
    game.confine();
    EXPECT_TRUE(game.vm.load(save_of_a_free_mod("$x = 1; wait_ticks(1); print($x, $quit); args();"), {}));
    EXPECT_EQ(game.tick(), "1 nil|!script");
}

TEST(SavedMods, AreNeverLoadedOutsideASandbox) {
    const Save save = save_of_a_free_mod("wait_ticks(1); Quit();");
    ModdedGame game;
    EXPECT_TRUE(mentions(game.vm.load(save, {}).error().message, "the mod \"mods/a\""));
    EXPECT_TRUE(save.inspect());
    game.confine({.natives = {"Audio.Play"}});
    EXPECT_FALSE(game.vm.load(save, {}, {.renamed_scripts = {{"mods/a", "quests/a"}}}));
    EXPECT_TRUE(game.vm.load(save, {}, {.renamed_natives = {{"Quit", "Audio.Play"}}}));
    EXPECT_EQ(game.tick(), "played");
}

TEST(SavedMods, KeepTheirSandboxThroughASpreadSaveAndALoadInSteps) {
    ModdedGame game;
    game.scripts["lib"] = "fn work() { wait_ticks(1); for (i in 0..2000) {} }";
    game.confine({.scripts = {"lib"}, .steps = 1000});
    EXPECT_EQ(game.run_mod("import \"lib\" as lib; spawn lib.work(); wait_ticks(2); skip(current());"), "");
    EXPECT_TRUE(game.vm.begin_snapshot());
    EXPECT_TRUE(game.vm.remove_mod("mods/a"));
    const std::optional<Snapshot> snapshot = *game.vm.snapshot_while([] { return true; });
    ASSERT_TRUE(snapshot);
    const Result<Loading> loading = game.vm.begin_load(*Save::open(*snapshot->pack()), {});
    EXPECT_TRUE(loading->read());
    EXPECT_TRUE(game.vm.finish_load(*loading));
    EXPECT_EQ(game.tick(), "!budget");
    EXPECT_EQ(game.tick(), "!script");
}

TEST(SavedMods, OneThatWasSavedWithNoSandboxGetsItsQuotas) {
    ModdedGame before;
    EXPECT_EQ(before.run_as("mods/a", "wait_ticks(1); for (i in 0..2000) {}"), "");
    ModdedGame game;
    game.confine({.steps = 1000});
    EXPECT_TRUE(game.vm.load(before.save(), {}));
    EXPECT_EQ(game.tick(), "!budget");
}

TEST(SavedMods, OneThatWasStowedWithNoSandboxGetsItsQuotas) {
    ModdedGame before;
    Actor npc;
    before.scripts["mods/a"] = "wait_ticks(1); for (i in 0..2000) {}";
    ASSERT_TRUE(before.vm.start("mods/a", npc));
    const auto parcel = before.vm.stow({npc});
    ModdedGame game;
    game.confine({.steps = 1000});
    ASSERT_TRUE(game.vm.load(before.save(), {}));
    ObjectStore store;
    store.add(address(&npc), npc);
    ASSERT_TRUE(game.vm.restore(*parcel, store));
    EXPECT_EQ(game.tick(), "!budget");
}

TEST(Quotas, TheOldestHandlersFailWhenAPausedGroupHasKeptTooMany) {
    ModdedGame game;
    game.confine({.processes = 3});
    EXPECT_EQ(game.run_mod(R"(on("x", fn(n) { print(n); });)"), "");
    EXPECT_EQ(game.run(R"(pause(group("main")); for (n in 0..5) raise("x", n);)"), "");
    EXPECT_EQ(game.tick(), "");
    ASSERT_TRUE(game.vm.group("main")->resume());
    EXPECT_EQ(game.tick(), "!budget|3|4");
}

TEST(Quotas, AProcessThatIsInItsBranchesIsNotTakenForANewOne) {
    ModdedGame game;
    game.confine({.processes = 3});
    EXPECT_EQ(
        game.run_mod(R"(spawn { together { { lock("x"); for (i in 0..3) print(i); } lock("y"); } } on("x", fn() {});)"),
        "");
    ASSERT_TRUE(game.vm.raise("x") && game.vm.raise("x"));
    EXPECT_EQ(game.tick(), "0|1|2|!budget");
}

TEST(Quotas, HoldAHandlerThatWasQueuedInAParcel) {
    ModdedGame game;
    game.confine({.processes = 2});
    game.scripts["mods/a/main"] = R"(on("x", fn() {});)";
    Actor actor;
    ObjectStore store;
    store.add(address(&actor), actor);
    ASSERT_TRUE(game.vm.start("mods/a/main", actor));
    ASSERT_TRUE(game.vm.raise("x") && game.vm.raise("x"));
    const auto parcel = game.vm.stow({actor});
    ASSERT_TRUE(parcel);
    ASSERT_TRUE(game.vm.load(game.save(), store));
    ASSERT_TRUE(game.vm.restore(*parcel, store));
    EXPECT_EQ(game.tick(), "!budget");
}

}  // namespace
}  // namespace bide::tests
