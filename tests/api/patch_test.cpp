// Loading under edited scripts, and hot reload, as the host sees them. tests/patches has the rules themselves.
#include <algorithm>

#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

using Names = std::vector<std::string>;
using Scripts = std::map<std::string, std::string>;

constexpr const char* waits_old = "wait_ticks(1);\nprint(\"old\");";
constexpr const char* waits_new = "// Moved down a line.\nwait_ticks(1);\nprint(\"new\");";
constexpr const char* never_waits = "print(\"new\");";

// Starts every script but those in lib/, in the order of their names.
void start_all(Host& host, Scripts scripts) {
    host.scripts = std::move(scripts);
    for (const auto& [name, source] : host.scripts) {
        if (name.starts_with("lib/")) continue;
        EXPECT_TRUE(host.vm.start(name)) << name;
    }
    host.take();
}

Save save_of(Scripts scripts) {
    Host host;
    start_all(host, std::move(scripts));
    return host.save();
}

LoadReport load(Host& host, const Save& save, Scripts scripts, const LoadOptions& options = {}) {
    host.scripts = std::move(scripts);
    Result<LoadReport> report = host.vm.load(save, {}, options);
    EXPECT_TRUE(report) << report.error().message;
    return *std::move(report);
}

// A letter for each process: unchanged, moved, on old source or dropped.
std::string fates(const LoadReport& report) {
    std::string letters;
    for (const ProcessReport& process : report.processes) letters += "umod"[static_cast<int>(process.fate)];
    return letters;
}

// A constant that does not compress, so that the size of a save tells whether it holds that source.
std::string ballast(std::uint32_t state) {
    std::string text = "\nconst BALLAST = \"";
    for (int letter = 0; letter < 20'000; ++letter) {
        state = state * 1'664'525U + 1'013'904'223U;
        text += static_cast<char>('a' + (state >> 28U));
    }
    return text + "\";";
}

std::size_t ballasts_in_save(Host& host) { return host.vm.save()->size() / 10'000; }

TEST(LoadReport, GivesEachProcessItsFateAndPlace) {
    Host host;
    const LoadReport report = load(host, save_of({{"a", waits_old}, {"b", waits_old}, {"c", waits_old}}),
                                   {{"a", waits_old}, {"b", waits_new}, {"c", never_waits}});
    ASSERT_EQ(fates(report), "umo");
    EXPECT_EQ(report.changed_scripts, (Names{"b", "c"}));
    EXPECT_EQ(report.processes[0].file, "");
    EXPECT_EQ(report.processes[1].file, "pack/b");
    EXPECT_EQ(report.processes[1].line, 2U);
    EXPECT_EQ(report.processes[1].reason, "");
    EXPECT_EQ(report.processes[2].number, 3U);
    EXPECT_EQ(report.processes[2].line, 1U);
    EXPECT_NE(report.processes[2].reason, "");
    EXPECT_EQ(host.tick(), "old|new|old");
}

TEST(LateFixes, AReloadAddsCancelsAndCorrectsListeners) {
    Host host;
    start_all(host, {{"a", "on(\"Bel\", fn () { print(1); });\non(\"Knock\", fn () { print(2); });"}, {"b", "n = 3;"}});
    host.scripts = {{"a", "on(\"Bell\", fn () { print(1); });"}, {"b", "n = 3;\non(\"Bell\", fn () { print(n); });"}};
    for (int round = 0; round < 2; ++round) {
        ASSERT_TRUE(host.vm.reload());
        ASSERT_TRUE(host.vm.raise("Knock"));
        ASSERT_TRUE(host.vm.raise("Bell"));
        EXPECT_EQ(host.tick(), "1|3");
        host.scripts["b"] += "\n";
    }
}

TEST(LateFixes, AReloadReachesAnEndedScriptThatTheSaveDidNotCarry) {
    const Scripts scripts{{"a", "$gold ?\?= 1;" + ballast(1)}, {"b", "wait_ticks(1);\nprint($gold, $fame);"}};
    Host host;
    load(host, save_of(scripts), scripts);
    EXPECT_EQ(ballasts_in_save(host), 0U);
    host.scripts["a"] = "$gold ?\?= 1;\n$fame ?\?= 2;";
    ASSERT_TRUE(host.vm.reload());
    EXPECT_EQ(host.tick(), "1 2");
}

TEST(LoadReport, NamesAnEventThatTheNewStatementDoesNot) {
    Host host;
    const LoadReport report = load(host, save_of({{"a", "lock(\"Opened\");"}, {"b", "lock(\"Shut\");"}}),
                                   {{"a", "lock(\"Unlocked\"); print(1);"}, {"b", "lock(\"Shut\"); print(2);"}});
    ASSERT_EQ(fates(report), "mm");
    EXPECT_EQ(report.processes[0].unnamed_event, "Opened");
    EXPECT_EQ(report.processes[1].unnamed_event, "");
    host.vm.raise("Opened");
    EXPECT_EQ(host.tick(), "1");
}

TEST(LoadReport, ADeletedOrBrokenScriptGoesOnFromTheSave) {
    Host host;
    const LoadReport report = load(host, save_of({{"a", waits_old}, {"b", waits_old}}), {{"b", "print(;"}});
    EXPECT_EQ(fates(report), "oo");
    ASSERT_EQ(report.missing_scripts, (Names{"a", "b"}));
    ASSERT_EQ(report.script_errors.size(), 2U);
    EXPECT_EQ(report.script_errors[0].kind, "script");
    EXPECT_EQ(report.script_errors[1].kind, "compile");
    EXPECT_EQ(host.tick(), "old|old");
}

TEST(LoadOptions, ADryRunReportsAndChangesNothing) {
    const Save save = save_of({{"a", waits_old}, {"b", waits_old}});
    Host host;
    const Result<Process> running = host.start("$mine = 1; wait_ticks(1); print($mine, $fame);");
    Scripts scripts = host.scripts;
    scripts["a"] = std::string("$fame ?\?= 0;") + waits_new;
    scripts["b"] = never_waits;
    EXPECT_EQ(fates(load(host, save, scripts, {.dry_run = true})), "mo");
    EXPECT_TRUE(running->alive());
    EXPECT_EQ(host.tick(), "1 nil");
    EXPECT_EQ(fates(load(host, save, scripts)), "mo");
    EXPECT_EQ(host.tick(), "new|old");
}

TEST(LoadOptions, ADroppedProcessRunsNothingAndWakesItsAwaiter) {
    const Scripts scripts{{"a", "print(await(spawn { defer { print(\"tidy\"); } wait_ticks(5); return 1; }));"}};
    Host host;
    EXPECT_EQ(fates(load(host, save_of(scripts), scripts, {.drop = {2}})), "ud");
    EXPECT_EQ(host.tick(), "nil");
    EXPECT_TRUE(host.vm.idle());
}

TEST(LoadOptions, AnAliasFindsARenamedScript) {
    Host host;
    const LoadReport report = load(host, save_of({{"guard", waits_old}}), {{"sentry", waits_new}},
                                   {.renamed_scripts = {{"guard", "sentry"}}});
    EXPECT_EQ(fates(report), "m");
    EXPECT_EQ(report.missing_scripts, Names{});
    EXPECT_EQ(host.tick(), "new");
}

TEST(LoadOptions, AnAliasFindsARenamedNativeThroughLaterSavesToo) {
    Host old;
    old.vm.function("Gold", [] { return 1; });
    start_all(old, {{"a", "wait_ticks(1); print(Gold());"}});
    const Save save = old.save();

    Host host;
    host.vm.function("Coins", [] { return 2; });
    EXPECT_EQ(load(host, save, {}).missing_natives, Names{"Gold"});
    EXPECT_EQ(load(host, save, {}, {.renamed_natives = {{"Gold", "Coins"}}}).missing_natives, Names{});
    EXPECT_EQ(load(host, host.save(), {}).missing_natives, Names{});
    EXPECT_EQ(host.tick(), "2");
}

TEST(LoadOptions, RefusingSavedSourceDropsWhatCannotMove) {
    Host host;
    const LoadReport report =
        load(host, save_of({{"a", waits_old}, {"b", waits_old}, {"c", waits_old}, {"d", waits_old}}),
             {{"a", waits_old}, {"b", waits_new}, {"c", never_waits}}, {.refuse_saved_source = true});
    EXPECT_EQ(fates(report), "umdd");
    EXPECT_EQ(host.tick(), "old|new");
}

TEST(LoadOptions, RefusingSavedSourceFailsACallOfAnOldFunction) {
    Host host;
    load(host, save_of({{"a", "$greet = fn () { print(\"old\"); };"}}), {}, {.refuse_saved_source = true});
    EXPECT_EQ(host.run("$greet();"), "!script");
}

TEST(SaveAcrossVersions, CarriesEachVersionThatItNeedsAndNoOther) {
    const auto version = [](std::uint32_t number, const std::string& body) {
        return Scripts{{"a", "fn part() { " + body + " } spawn part(); lock(\"End\");" + ballast(number)}};
    };
    Host first;
    start_all(first, version(1, "wait_ticks(1);"));
    EXPECT_EQ(ballasts_in_save(first), 1U);
    Host second;
    EXPECT_EQ(fates(load(second, first.save(), version(2, ""))), "mo");
    EXPECT_EQ(ballasts_in_save(second), 2U);
    Host third;
    EXPECT_EQ(fates(load(third, second.save(), version(3, ""))), "mo");
    EXPECT_EQ(ballasts_in_save(third), 2U);
    third.tick();
    EXPECT_EQ(ballasts_in_save(third), 1U);
}

TEST(HotReload, KeepsTicketsAndHandles) {
    Host host;
    Ticket ticket;
    Actor actor;
    host.vm.function("Ask", [&ticket](Call& call) { ticket = call.ticket(); });
    host.scripts["a"] = "$bag = [1]; $greet = fn () { print(\"old\"); }; var got = Ask(); return got + 1;";
    const Result<Process> process = host.vm.start("a", actor);
    const Result<Value> bag = host.vm.global("bag");
    const Result<Value> greet = host.vm.global("greet");

    host.scripts["a"] = "$bag = [1]; $greet = fn () { print(\"new\"); }; var got = Ask(); return got + self.health;";
    const Result<LoadReport> report = host.vm.reload();
    ASSERT_TRUE(report) << report.error().message;
    EXPECT_EQ(fates(*report), "m");
    EXPECT_EQ(report->changed_scripts, Names{"a"});
    EXPECT_EQ(*bag->text(), "[1]");
    EXPECT_TRUE(host.vm.call(*greet));
    EXPECT_TRUE(host.vm.complete(ticket, 5));
    EXPECT_EQ(host.tick(), "new");
    EXPECT_EQ(*process->result()->text(), "15");
}

TEST(HotReload, FindsItemsByWhatTheyAreAndKeepsTheRoundsOfALoop) {
    const std::string rest =
        "for (ware in WARES) $last = ware;\n"
        "for (ware in WARES) { wait_ticks(1); print(ware.name, ware.price, $last.name); }";
    Host host;
    start_all(host, {{"a", R"(const WARES = [{name: "rope", price: 2}, {name: "map", price: 9}];)" + rest}});
    host.scripts["a"] = R"(const WARES = [{name: "map", price: 8}, {name: "rope", price: 3}];)" + rest;
    ASSERT_TRUE(host.vm.reload());
    EXPECT_EQ(host.tick(), "rope 3 map");
    host.scripts["a"] = R"(const WARES = [{name: "axe", price: 1}, {name: "map", price: 7}];)" + rest;
    ASSERT_TRUE(host.vm.reload());
    EXPECT_EQ(host.tick(), "map 7 map");
    EXPECT_EQ(host.tick(), "");
}

TEST(HotReload, LeavesALoopOnOldSourceTheKeysOfItsOwnConstant) {
    const std::string table = R"(const LOOT = {[{name: "rat"}]: 1, [{name: "bat"}]: 2};)";
    Host host;
    start_all(host, {{"a", table + "for (foe, gold in LOOT) { wait_ticks(1); print(foe.name, gold); }"}});
    host.scripts["a"] = table;
    ASSERT_TRUE(host.vm.reload());
    EXPECT_EQ(host.tick(), "rat 1");
    EXPECT_EQ(host.tick(), "bat 2");
}

TEST(HotReload, FollowsAFunctionThroughTwoRenamesAndIntoAModule) {
    const auto function = [](const std::string& name, const std::string& word) {
        return "fn " + name + "() { $seen = true; while (true) { wait_ticks(1); $rounds = 1; print(\"" + word +
               "\"); } }";
    };
    const auto script = [&](const std::string& name) {
        return function(name, name) + "$kept = " + name + ";" + name + "();";
    };
    Host host;
    start_all(host, {{"a", script("first")}});
    for (const std::string name : {"second", "third"}) {
        host.scripts["a"] = script(name);
        EXPECT_EQ(fates(*host.vm.reload()), "m");
        EXPECT_EQ(host.tick(), name);
        EXPECT_NE(host.vm.global("kept")->text()->find(name), std::string::npos);
    }
    host.scripts["lib"] = function("fourth", "fourth");
    host.scripts["a"] = R"(import "lib" as lib; $kept = lib.fourth; lib.fourth();)";
    EXPECT_EQ(fates(*host.vm.reload()), "m");
    EXPECT_EQ(host.tick(), "fourth");
    ASSERT_TRUE(host.vm.call(*host.vm.global("kept")));
    ASSERT_TRUE(host.vm.load(host.save()));
    EXPECT_EQ(host.tick(), "fourth|fourth");
}

TEST(HotReload, WithNoEditReportsNoChange) {
    Host host;
    start_all(host, {{"a", waits_old}});
    const Result<LoadReport> report = host.vm.reload();
    EXPECT_EQ(fates(*report), "u");
    EXPECT_EQ(report->changed_scripts, Names{});
}

TEST(HotReload, SourceThatDoesNotCompileChangesNothing) {
    Host host;
    start_all(host, {{"a", waits_old}, {"b", waits_old}, {"c", waits_old}});
    host.scripts = {{"a", waits_new}, {"b", "print(;"}, {"c", "var = 1;"}};
    const Result<LoadReport> report = host.vm.reload();
    ASSERT_TRUE(fails(report, "compile"));
    for (const char* file : {"pack/b", "pack/c"}) {
        EXPECT_GT(std::ranges::count(report.error().diagnostics, file, &Diagnostic::file), 0) << file;
    }
    EXPECT_TRUE(host.vm.start("a"));
    EXPECT_EQ(host.tick(), "old|old|old|old");

    host.scripts = {{"a", waits_new}, {"b", waits_new}, {"c", waits_new}};
    EXPECT_TRUE(host.vm.reload());
    EXPECT_TRUE(host.vm.start("b"));
    EXPECT_EQ(host.tick(), "new");
}

TEST(HotReload, ADeletedScriptStaysAsItWas) {
    Host host;
    start_all(host, {{"a", waits_old}, {"b", waits_old}});
    host.scripts = {{"b", waits_new}};
    const Result<LoadReport> report = host.vm.reload();
    ASSERT_TRUE(report) << report.error().message;
    EXPECT_EQ(report->missing_scripts, Names{"a"});
    EXPECT_EQ(host.tick(), "old|new");
}

TEST(HotReload, AnImporterSeesItsModulesNewConstantsAndFunctions) {
    Host host;
    start_all(host, {{"a", "import \"lib/shop\" as shop; wait_ticks(1); print(shop.PRICE, shop.sell());"},
                     {"lib/shop", "const PRICE = 100; var sold = 4; fn sell() { return sold + 1; }"}});
    host.scripts["lib/shop"] = "const PRICE = 80; var sold = 0; fn sell() { return sold + 2; }";
    EXPECT_TRUE(host.vm.reload());
    EXPECT_EQ(host.tick(), "80 6");
}

TEST(HotReload, IsRefusedInsideAScript) {
    Host host;
    host.vm.function("Reload", [&host] { return host.vm.reload().error().kind; });
    EXPECT_EQ(host.run("print(Reload());"), "!usage|usage");
}

// What a listener that a patch adds hears, once its ended run's List has been large for that many ticks.
std::string heard_after_growing(int ticks) {
    Host host;
    host.run("var note = []; $note = note;");
    host.run("for (i in 0..100) push($note, i);");
    for (int tick = 0; tick < ticks; ++tick) host.tick();
    EXPECT_TRUE(host.vm.collect() && host.vm.load(host.save(), {}));
    host.run("while (len($note) > 1) pop($note);");
    host.scripts["script0"] += R"( on("Read", fn () { print(note); });)";
    EXPECT_TRUE(host.vm.reload() && host.vm.raise("Read"));
    return host.tick();
}

TEST(EndedRuns, LetGoOfAGrownListByTheTickAndNotByASave) {
    EXPECT_EQ(heard_after_growing(10), "[0]");
    EXPECT_EQ(heard_after_growing(1024), "");
}

}  // namespace
}  // namespace bide::tests
