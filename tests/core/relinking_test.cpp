// A hot reload compiles only what an edit can affect, and ends as if it had compiled every importer.
#include <fmt/format.h>

#include <filesystem>

#include "runtime/api/core.hpp"
#include "runtime/testing/player.hpp"
#include "runtime/verify/verifiers.hpp"
#include "tests/api/streamer.hpp"
#include "tools/stage/stage.hpp"

namespace bide::tests {
namespace {

runtime::ScriptCache& cache_of(Vm& vm) { return detail::Access::core(vm)->runtime().scripts; }

std::string told_by(const Result<LoadReport>& report) {
    if (!report) return report.error().message;
    std::string text;
    for (const std::string& name : report->changed_scripts) text += name + ' ';
    for (const ProcessReport& each : report->processes)
        text += fmt::format("[{} {} {}:{} {}]", each.number, static_cast<int>(each.fate), each.file, each.line,
                            each.reason);
    return text;
}

constexpr std::string_view shared_module = R"(const RATE = 2;
const ITEMS = [{name: "sword"}, {name: "shield"}];
const WAYS = {up: twice, down: price};
const GREETING = @"hello";
struct Point { x = 1; y = 2; fn sum() { return this.x + this.y; } }
fn twice(x) { return x * 2; }
fn price() { return 10; }
fn state() { return 1; }
fn options() { return ["a", "b"]; }
fn ask() { return Ask(["yes", "no"]); }
fn mark() { $mark = 1; }
fn visit(f) { f(["near", "far"]); }
fn greet(who, how) { print("hi", who, how); }
fn first() { $gold += 5; wait_ticks(1); }
fn second() { wait_ticks(1); }
)";

struct ModuleEdit {
    std::string_view from;
    std::string_view to;
    std::string_view also_from{};
    std::string_view also_to{};
};

constexpr ModuleEdit module_edits[] = {
    {"\"hi\"", "\"good day\""},
    {"x * 2", "x * 3"},
    {"return 10", "return 11"},
    {"return 1;", "return 7;"},
    {"[\"a\", \"b\"]", "[\"b\", \"a\"]"},
    {"[\"yes\", \"no\"]", "[\"no\", \"yes\"]"},
    {"[\"near\", \"far\"]", "[\"far\", \"near\"]"},
    {"$mark = 1", "$mark = 2"},
    {"$mark = 1", "$mark = Ask([\"yes\"])"},
    {"RATE = 2", "RATE = 3"},
    {"[{name: \"sword\"}", "[{name: \"axe\"}, {name: \"sword\"}"},
    {"\"shield\"", "\"shields\""},
    {"up: twice", "up: options"},
    {"@\"hello\"", "@\"hello there\""},
    {"x = 1; y = 2;", "y = 2; x = 1;"},
    {"x = 1; y = 2;", "x = 5; y = 2;"},
    {"this.x + this.y", "this.x - this.y"},
    {"greet(who, how)", "greet(how, who)"},
    {"greet(who, how)", "greet(who, how, when = 1)"},
    {"$gold += 5; ", "", "fn second() { ", "fn second() { $gold += 5; "},
    {"$gold += 5; wait_ticks(1);", "print(\"new\"); $gold += 5;"},
    {"const RATE", "renamed $mark to $sign;\nconst RATE", "$mark = 1", "$sign = 1"},
    {"const RATE", "var more = 1;\n\nconst RATE"},
    {"fn price()", "fn cost()"},
};

// Each goes round for ever, with `lib` and `middle` imported.
constexpr std::string_view importer_bodies[] = {
    "lib.greet(1, 2); wait_ticks(1);",
    "var f = lib.greet; wait_ticks(1); f(1, 2); print(f == lib.greet);",
    "print(lib.twice(lib.RATE), lib.GREETING); wait_ticks(1);",
    "var was = lib.state(); wait_ticks(2); print(was == lib.state());",
    "var answer = Ask(lib.options()); wait_ticks(2); print(lib.options()[answer]);",
    "var answer = lib.ask(); wait_ticks(2); if (answer == 0) print(\"first\");",
    "lib.visit(fn (ways) { $way = Ask(ways); }); var way = $way; wait_ticks(2); print(way);",
    "lib.mark(); var was = $mark; wait_ticks(2); print(was == $mark);",
    "for (item in lib.ITEMS) { wait_ticks(1); print(item, item in lib.ITEMS, item == lib.ITEMS[0]); }",
    "print([lib.ITEMS, lib.WAYS, wait_ticks(1)][1].down());",
    "const OWN = {f: lib.price, g: [lib.twice]}; wait_ticks(1); print(OWN.f(), OWN.g[0](1));",
    "const OWN = [lib.ITEMS[0]]; wait_ticks(1); print(OWN[0] == lib.ITEMS[0]);",
    "const OWN = [lib.ITEMS[0], lib.price]; wait_ticks(1); print(OWN[0] == lib.ITEMS[0]);",
    "const OWN = {[lib.ITEMS[0]]: 1}; wait_ticks(1); print(OWN[lib.ITEMS[0]]);",
    "var point = lib.Point(y: 4); wait_ticks(1); print(point.sum(), point.x, lib.Point().sum());",
    "$gold ?\?= 0; lib.first(); wait_ticks(1); lib.second(); print($gold);",
    "var answer = Ask(middle.pass()); wait_ticks(2); print(answer, middle.ALIAS(), middle.Box().held[0]());",
    "once { on(\"Ping\", fn () { print(lib.price()); }); } raise(\"Ping\"); wait_ticks(1);",
    "together { { wait_ticks(1); print(lib.price()); } { lib.second(); } }",
};

std::string edited_module(const ModuleEdit& edit) {
    std::string text{shared_module};
    text.replace(text.find(edit.from), edit.from.size(), edit.to);
    return text.replace(text.find(edit.also_from), edit.also_from.size(), edit.also_to);
}

struct Importers : Host {
    Importers() {
        runtime::turn_on_verifiers(detail::Access::core(vm)->runtime());
        vm.function("Ask",
                    [](const std::vector<std::string>& all) { return std::ranges::min_element(all) - all.begin(); });
        scripts["lib"] = shared_module;
    }

    void add(std::string_view body) {
        ASSERT_TRUE(start(fmt::format("import \"lib\" as lib;\nwhile (true) {{\n{}\n}}", body)));
    }

    uint64_t compiles_for(const ModuleEdit& edit) {
        scripts["lib"] = edited_module(edit);
        const uint64_t before = cache_of(vm).compiles;
        const Result<LoadReport> report = vm.reload();
        EXPECT_TRUE(report) << report.error().message;
        return cache_of(vm).compiles - before;
    }
};

TEST(Relinking, EndsAsCompilingEveryImporterDoes) {
    std::array<uint64_t, 2> compiles{};
    size_t turn = 0;
    for (const std::string_view body : importer_bodies) {
        for (const ModuleEdit& edit : module_edits) {
            std::array<std::string, 2> stories;
            ++turn;
            for (const bool may_relink : {false, true}) {
                Importers host;
                std::string& story = stories[may_relink ? 1 : 0];
                cache_of(host.vm).may_relink = may_relink;
                host.scripts["middle"] = R"(import "lib" as lib; const ALIAS = lib.state;
                    struct Box { held = [lib.state]; } fn pass() { return lib.options(); })";
                const bool has_middle = body.find("middle") != std::string_view::npos;
                const Result<Process> started = host.start(fmt::format(
                    "import \"{0}\" as {0};\nwhile (true) {{\n{1}\n}}", has_middle ? "middle" : "lib", body));
                ASSERT_TRUE(started) << to_text(started.error());
                for (const std::string& version : {edited_module(edit), edited_module(module_edits[turn % 5])}) {
                    for (size_t tick = 0; tick <= turn % 3; ++tick) story += host.tick() + '\n';
                    host.scripts["lib"] = version;
                    story += told_by(host.vm.reload());
                    ASSERT_TRUE(host.vm.collect());
                }
                for (int tick = 0; tick < 3; ++tick) story += host.tick() + '\n';
                story += told_by(host.vm.load(host.save())) + host.tick();
                compiles[may_relink ? 1 : 0] += cache_of(host.vm).compiles;
            }
            ASSERT_EQ(stories[1], stories[0]) << body << "\n" << edit.to;
        }
    }
    EXPECT_LT(compiles[1] + turn, compiles[0]);
}

TEST(Relinking, EndsTheSameForEachCaseOfThePatchRules) {
    namespace fs = std::filesystem;
    int cases = 0;
    for (const auto& entry : fs::directory_iterator(BIDE_TESTS_FOLDER "/patches")) {
        const fs::path old_root = entry.path() / "old";
        if (!fs::exists(old_root / "main.bide") || std::distance(fs::directory_iterator(old_root), {}) < 2) continue;
        ++cases;
        for (const uint64_t ticks : {1U, 3U}) {
            std::array<std::string, 2> stories;
            for (const bool may_relink : {false, true}) {
                std::string& story = stories[may_relink ? 1 : 0];
                Loader loader = directory(old_root.string());
                runner::PlayOptions options;
                options.venue.factory = [](Vm& vm, const TestSetup& setup) {
                    return std::make_unique<tools::Stage>(vm, setup, nullptr);
                };
                options.choices = {1, 0, 1, 0};
                options.ticks = 200;
                options.vm.loader = [&loader](std::string_view name) { return loader(name); };
                options.vm.on_print = [&story](std::string_view line) { story.append(line) += '\n'; };
                options.vm.on_error = [&story](const Error& error) { story += error.message + '\n'; };
                options.before_tick = [&](runner::Player& player) {
                    if (player.vm().ticks() != ticks) return;
                    loader = directory((entry.path() / "new").string());
                    cache_of(player.vm()).may_relink = may_relink;
                    const Result<LoadReport> report = player.vm().reload();
                    for (const ProcessReport& each : report ? report->processes : std::vector<ProcessReport>{})
                        story += fmt::format("[{} {}]", static_cast<int>(each.fate), each.reason);
                };
                runner::Player player{options};
                if (player.start("main")) {
                    ASSERT_TRUE(player.play());
                }
            }
            EXPECT_EQ(stories[1], stories[0]) << entry.path();
        }
    }
    EXPECT_GT(cases, 20);
}

TEST(Relinking, CompilesOnlyThoseThatUseWhatChanged) {
    const auto compiles_for = [](const ModuleEdit& edit) {
        Importers host;
        for (int copy = 0; copy < 10; ++copy) host.add("$sum = lib.twice(lib.price()) + len(lib.ITEMS); lib.second();");
        host.add("print(lib.RATE); wait_ticks(1);");
        for (int copy = 0; copy < 2; ++copy) host.add("print(lib.Point().sum()); wait_ticks(1);");
        for (int copy = 0; copy < 3; ++copy) host.add("lib.greet(1, 2); wait_ticks(1);");
        return host.compiles_for(edit);
    };
    EXPECT_EQ(compiles_for({"\"hi\"", "\"good day\""}), 1U);
    EXPECT_EQ(compiles_for({"return 10", "return 11"}), 1U);
    EXPECT_EQ(compiles_for({"this.x + this.y", "this.x - this.y"}), 1U);
    EXPECT_EQ(compiles_for({"fn second() {", "fn third() {}\nfn second() { print(1);"}), 1U);
    EXPECT_EQ(compiles_for({"RATE = 2", "RATE = 3"}), 2U);
    EXPECT_EQ(compiles_for({"y = 2;", "y = 2; z = 3;"}), 3U);
    EXPECT_EQ(compiles_for({"greet(who, how)", "greet(who, how, when = 1)"}), 4U);
    EXPECT_EQ(compiles_for({"greet(who, how)", "greet(how, who)"}), 4U);
}

TEST(Relinking, AParcelThatWasOutComesBackOntoTheRelinkedScript) {
    Streamer host;
    host.scripts["lib"] = "fn price() { return 1; }";
    host.run("import \"lib\" as lib; while (true) { wait_ticks(1); print(lib.price()); }", host.actor());
    const Stowed stowed = host.stow({&host.actors.front()});
    host.scripts["lib"] = "fn price() { return 2; }";
    const uint64_t compiles = cache_of(host.vm).compiles;
    ASSERT_TRUE(host.vm.reload());
    EXPECT_EQ(cache_of(host.vm).compiles, compiles + 1);
    ASSERT_TRUE(host.restore(stowed));
    EXPECT_EQ(host.tick(), "2");
}

TEST(Relinking, IsUndoneWhenAnotherScriptDoesNotCompile) {
    Importers host;
    host.add("print(lib.twice(1), lib.ITEMS[0]); wait_ticks(1);");
    host.add("lib.price(); wait_ticks(1);");
    const std::vector<uint8_t> before = *host.vm.save();
    host.scripts["lib"] = edited_module({"fn price()", "fn price(x)", "x * 2", "x * 3"});
    EXPECT_TRUE(fails(host.vm.reload(), "compile"));
    ASSERT_TRUE(host.vm.collect());
    EXPECT_EQ(*host.vm.save(), before);
    host.take();
    EXPECT_EQ(host.tick(), "2 {name: \"sword\"}");
}

TEST(Relinking, ThousandsOfReloadsKeepNothing) {
    Host host;
    const auto edit = [&host](int number) {
        host.scripts["lib"] = fmt::format(
            "import \"base\" as base; const WAYS = [step, [step]]; const RATE = {0}; fn step() {{ return "
            "base.f(\"s{0}\"); }}",
            number);
    };
    edit(10000);
    host.scripts["base"] = "fn f(x) { return x + \"!\"; }";
    host.run(R"(import "lib" as lib; on("Ping", fn () { $heard = lib.step(); });
                while (true) { once { $began = "yes"; } $last = lib.WAYS[1][0](); raise("Ping"); wait_ticks(1); })");
    host.run(R"(import "lib" as lib; const OWN = [own]; fn own() { return lib.RATE; }
                while (true) { $rate = OWN[0](); wait_ticks(1); })");
    const auto memory_after = [&](int first, int last) {
        for (int number = first; number <= last; ++number) {
            edit(number);
            EXPECT_TRUE(host.vm.reload());
            EXPECT_EQ(host.tick(), "");
        }
        EXPECT_TRUE(host.vm.collect());
        return host.vm.memory_used();
    };
    const size_t settled = memory_after(10001, 10100);
    const uint64_t compiles = cache_of(host.vm).compiles;
    EXPECT_LE(memory_after(10101, 12100), settled);
    EXPECT_EQ(cache_of(host.vm).compiles - compiles, 4000U);
    EXPECT_EQ(host.run("print($last, $heard, $rate);"), "s12100! s12100! 12100");
}

}  // namespace
}  // namespace bide::tests
