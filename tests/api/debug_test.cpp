#include <fmt/format.h>

#include <bide/debug.hpp>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "runtime/api/core.hpp"
#include "runtime/verify/verifiers.hpp"
#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

using Kind = Moment::Kind;

struct Debugged : Host {
    explicit Debugged(Options options = {}) : Host(std::move(options)) {
        runtime::turn_on_verifiers(detail::Access::core(vm)->runtime());
        debugger = *Debugger::attach(vm, [this](const Moment& moment) { on_stop(moment); });
    }

    /// Runs it as `main`, and stops at those lines.
    std::string play(std::string source, std::vector<std::uint32_t> lines = {}, const Input& owner = {}) {
        scripts["main"] = std::move(source);
        EXPECT_TRUE(debugger.watch_lines("main", std::move(lines)));
        const Result<Process> process = vm.start("main", owner);
        return process ? take() : to_text(process.error());
    }

    static std::string text_of(const Result<std::vector<Variable>>& variables) {
        if (!variables) return "!" + variables.error().kind;
        std::string text;
        for (const Variable& each : *variables) text += (text.empty() ? "" : " ") + each.name + "=" + each.text;
        return text;
    }
    std::string locals(std::size_t frame = 0) {
        return text_of(debugger.variables(debugger.running(), frame, Scope::locals));
    }
    std::string value(std::string_view expression, bool only_reads = false) {
        const Result<Variable> result = debugger.evaluate(debugger.running(), 0, expression, only_reads);
        return result ? result->text : "!" + result.error().kind;
    }

    std::function<void(const Moment&)> on_stop = [this](const Moment& moment) { note(std::to_string(moment.line)); };
    Debugger debugger;
};

TEST(Debug, StopsAtEachStatementAndRound) {
    for (const bool optimise : {true, false}) {
        Debugged host({.optimise = optimise});
        ASSERT_TRUE(host.debugger.watch_every_statement(true));
        EXPECT_EQ(host.play(R"(fn f(n) {
    if (n == 0) $a = 1;
    else if (n == 1)
        $a = 2;
}
f(1);
for (i in 0..2)
    $a = i;
for (x in [1, 2])
    $a = x;
for (var j = 0; j < 2; j++)
    $a = j;)"),
                  "6|2|3|4|5|7|8|7|8|7|9|10|9|10|9|11|12|11|12|11");
        EXPECT_EQ(*host.debugger.statement_lines("main"),
                  (std::vector<std::uint32_t>{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}));
    }
}

TEST(Debug, ALineStopsOnceInEachFunction) {
    Debugged host;
    EXPECT_EQ(host.play("$a = 1; $b = 2; f = fn () { $c = 3; $d = 4; };\nf();\n$e = 5;", {1, 3}), "1|1|3");
}

TEST(Debug, ShowsTheVariablesThatAreInScope) {
    Debugged host({.collector_stress = true});
    host.on_stop = [&](const Moment& /*moment*/) { host.note(host.locals() + " / " + host.locals(1)); };
    EXPECT_EQ(host.play(R"(struct Door { open = false; fn use(key) {
    return key; } }
fn outer(a, b = 2) {
    var shared = [a];
    var inner = fn (c) {
        var a = "hides";
        { var a = "again";
          push(shared, c); }
        var later = 1; };
    inner(b);
    Door().use(7);
}
outer(1);)",
                        {2, 8}),
              "shared=[1] c=2 a=\"again\" / a=1 b=2 shared=[1] inner=<fn>|"
              "this=Door(open: false) key=7 / a=1 b=2 shared=[1, 2] inner=<fn>");
}

TEST(Debug, EvaluatesInAFrame) {
    Debugged host({.collector_stress = true});
    Actor actor;
    host.vm.constant("Rules.bonus", 5);
    host.scripts["rules"] = "const RATE = 2; fn pay(n) { return n * 10; }";
    const std::pair<const char*, const char*> cases[] = {
        {"n + top * LIMIT + NEAR", "37"},
        {"{a: [n, nil], \"b c\": \"{n}!\"}", "{a: [3, nil], \"b c\": \"3!\"}"},
        {"bag.none?.x.y ?? (n in [3] && !false ? -n : 0)", "-3"},
        {"rules.pay(n) + rules.RATE + Rules.bonus", "37"},
        {"twice(len(bag.items));", "4"},
        {"Point(y: 5).sum()", "6"},
        {"self.health", "10"},
        {"self.Hurt(4)", "6"},
        {"current()", "<Process 1>"},
        {"bag.at.x += 4", "5"},
        {"bag.at", "vec(5, 2)"},
        {"$gold ?\?= 8", "8"},
        {"n = 40", "40"},
        {"top++", "4"},
        {"wait(1)", "!lock"},
        {"spin()", "!budget"},
        {"bag.items[9]", "!index"},
        {"nonsense", "!compile"},
        {"rules.nonsense", "!compile"},
        {"1 +", "!compile"},
        {"", "!compile"},
        {"1; print(2)", "!compile"},
        {"\xFF", "!compile"},
        {"LIMIT = 1", "!compile"},
    };
    host.on_stop = [&](const Moment& /*moment*/) {
        for (const auto& [expression, expected] : cases) EXPECT_EQ(host.value(expression), expected) << expression;
        EXPECT_EQ(host.value(std::string(5000, '[')), "!compile");
        for (const char* change : {"n = 1", "twice(1)", "push(bag.items, 1)", "self.Hurt(1)", "random()"})
            EXPECT_EQ(host.value(change, true), "!argument") << change;
        EXPECT_EQ(host.value("max(self.health, len(bag.items))", true), "6");
    };
    EXPECT_EQ(host.play(R"(import "rules" as rules;
const LIMIT = 10; top = 3;
struct Point { x = 1; y = 2; fn sum() { return this.x + this.y; } }
fn twice(n) { return 2 * n; } fn spin() { while (true) {} }
fn f(n) { const NEAR = 4; var bag = {items: [1, 2], at: vec(1, 2)};
    print(n, top, $gold, spawn twice(1)); }
f(3);)",
                        {6}, &actor),
              "40 4 8 <Process 2>");
}

TEST(Debug, AnEvaluationCostsTheProcessNoSteps) {
    const auto rounds_with = [](std::string_view expression) {
        Debugged host({.step_budget = 500, .tick_budget = 100'000});
        host.on_stop = [&](const Moment& moment) {
            if (moment.kind == Kind::statement) host.value(expression);
        };
        host.play("fn spin() { while (true) {} } fn work() { for (i in 0..2000) {} }\n$n = 0;\nwhile (true) $n++;",
                  {2});
        return host.debugger.evaluate({}, 0, "$n")->text + host.last_error.kind;
    };
    EXPECT_TRUE(mentions(rounds_with("1"), "budget"));
    EXPECT_EQ(rounds_with("spin()"), rounds_with("1"));
    EXPECT_EQ(rounds_with("work()"), rounds_with("1"));
}

TEST(Debug, AHoverChangesNoSave) {
    Debugged host;
    Actor actor;
    host.play("fn f() {} const ALL = [f]; wait(9);", {}, &actor);
    const auto before = *host.vm.save();
    for (const char* expression : {"f", "ALL[0] == f", "data(self).hp", "$unnamed", "str(ticks())", "self.Hurt"})
        EXPECT_TRUE(host.debugger.evaluate({1}, 0, expression, true)) << expression;
    EXPECT_TRUE(*host.vm.save() == before);
}

TEST(Debug, AStatementThatRunsOutOfMemoryStopsOnce) {
    Debugged host({.memory_cap = std::size_t{4} << 20U});
    int statements = 0;
    host.on_stop = [&](const Moment& moment) {
        moment.kind == Kind::statement ? void(++statements) : host.note(moment.error->kind + " " + host.locals());
    };
    EXPECT_EQ(host.play("fn f(a) {\n    var b = a + a;\n    return b; }\n"
                        "s = \"x\"; $calls = 0; while (true) { $calls++; s = f(s); }",
                        {2})
                  .substr(0, 13),
              "memory a=\"xxx");
    EXPECT_EQ(host.debugger.evaluate({}, 0, "$calls")->text, std::to_string(statements));
}

TEST(Debug, TheVariableOfARangeLoopStaysANumber) {
    Debugged host;
    host.on_stop = [&](const Moment& /*moment*/) { host.note(host.value("i = []")); };
    EXPECT_EQ(host.play("for (i in 0..1)\n    print(i);", {2}), "!type|0");
}

TEST(Debug, AnEvaluationMayEndItsOwnThread) {
    Debugged host({.collector_stress = true});
    host.play("fn f(n) { wait(9); } $p = spawn f(1);");
    EXPECT_TRUE(fails(host.debugger.evaluate({2}, 0, "[n, cancel($p), n]"), "argument", "has ended"));
    EXPECT_FALSE(host.debugger.is_alive({2}));
}

TEST(Debug, SettingAVariableLeavesASpreadSaveAsItBegan) {
    Debugged host({.collector_stress = true});
    host.play("top = [1]; fn f(n, m) { var g = fn () => m; wait_ticks(1); print(top, n, g()); } f([2], [3]);");
    ASSERT_TRUE(host.vm.begin_snapshot());
    for (const char* change : {"top = 0", "n = 0", "m = 0"}) EXPECT_TRUE(host.debugger.evaluate({1}, 0, change));
    const auto bytes = (*host.vm.snapshot_while([] { return true; }))->pack();
    EXPECT_EQ(host.tick(), "0 0 0");
    ASSERT_TRUE(host.vm.load(*Save::open(*bytes)));
    EXPECT_EQ(host.tick(), "[1] [2] [3]");
}

TEST(Debug, TellsOfAnUncaughtErrorOnceAndBeforeUnwinding) {
    Debugged host({.step_budget = 1000, .collector_stress = true});
    host.on_stop = [&](const Moment& moment) {
        host.note(moment.error->kind + "@" + std::to_string(moment.line) + " " + host.locals() + " " +
                  host.value("fails()"));
    };
    host.scripts["main"] = R"(fn fails() { throw "inner"; } fn f(n) { defer { print("defer"); }
    throw "no"; }
try { together { f(1); wait(1); } } catch (e) {}
spawn { var k = 5; while (true) {} };
together { f(2); wait(1); })";
    ASSERT_TRUE(host.vm.start("main"));
    EXPECT_EQ(host.take(), "defer|budget@4 k=5 !thrown|!budget|budget@5  !thrown|!budget");
    host.scripts["other"] =
        "fn fails() { throw 1; } fn f(n) { defer { print(n); }\nthrow \"no\"; }\ntogether { f(2); wait(1); }";
    ASSERT_TRUE(host.vm.start("other"));
    EXPECT_EQ(host.take(), "thrown@2 n=2 !thrown|2|!thrown");
    EXPECT_EQ(host.last_error.message, "no");
}

TEST(Debug, TellsOfWritesAndEvents) {
    for (const bool has_mods : {false, true}) {
        Debugged host({.collector_stress = true});
        if (has_mods) {
            ASSERT_TRUE(host.vm.sandbox("mods/a"));
        }
        ASSERT_TRUE(host.debugger.watch_globals({"gold"}));
        ASSERT_TRUE(host.debugger.watch_events({"Bell"}));
        host.on_stop = [&](const Moment& moment) {
            host.note(std::string(moment.name) + "@" + std::to_string(moment.line) + " " + host.value("$gold += 10"));
        };
        EXPECT_EQ(host.play("$other = 1; $gold = 2;\nraise(\"Gong\"); raise(\"Bell\"); print($gold, lock(\"Bell\"));"),
                  "gold@1 12|Bell@2 22");
        ASSERT_TRUE(host.vm.raise("Bell", "payload"));
        EXPECT_EQ(host.tick(), "Bell@0 32|22 payload");
        host.debugger = {};
        EXPECT_EQ(host.run("$gold = 1; raise(\"Bell\"); print($gold);"), "1");
    }
}

TEST(Debug, ListsThreadsAndTheirFrames) {
    Debugged host;
    Actor actor;
    host.play("fn walk(n) { lock(\"Go\"); }\non(\"Bell\", walk);\nrace { walk(1); wait_ticks(5); }", {}, &actor);
    std::string text;
    for (const ThreadInfo& each : *host.debugger.threads(0, 10))
        text += fmt::format("{} {} {} {} {}|", each.id.back(), each.script, each.function, each.owner, each.waiting);
    EXPECT_EQ(text,
              "1 main  <Actor 1> the first of its branches|0 main branch <Actor 1> \"Go\"|"
              "1 main branch <Actor 1> tick 5|2 main walk <Actor 1> \"Bell\"|");
    EXPECT_EQ(*host.debugger.thread_count(), 4U);
    EXPECT_EQ(host.debugger.threads(2, 1)->at(0).id, (ThreadId{1, 1}));
    EXPECT_EQ(*host.debugger.frame_count({1, 0}), 3U);
    EXPECT_EQ(host.debugger.frames({1, 0}, 1, 1)->at(0).line, 3U);
    EXPECT_EQ(Debugged::text_of(host.debugger.variables({1, 0}, 0, Scope::locals)), "n=1");
    EXPECT_EQ(Debugged::text_of(host.debugger.variables({1, 0}, 0, Scope::store)), "self=<Actor 1> args=nil");
    EXPECT_EQ(Debugged::text_of(host.debugger.variables({1, 0}, 3, Scope::locals)), "!argument");
    for (const ThreadId& missing : {ThreadId{}, {3}, {1, 2}, {2, 0}}) EXPECT_FALSE(host.debugger.is_alive(missing));
    ASSERT_TRUE(host.vm.raise("Go"));
    host.tick();
    EXPECT_FALSE(host.debugger.is_alive({1}));
    EXPECT_TRUE(host.debugger.is_alive({2}));
}

TEST(Debug, FindsEachOfManyThreads) {
    Debugged host;
    host.play("fn idle(n) { wait_ticks(n % 2 + 1); } for (i in 2..20002) spawn idle(i);");
    host.tick();
    ASSERT_TRUE(host.vm.collect());
    for (std::uint64_t number = 2; number < 20'002; ++number)
        ASSERT_EQ(host.debugger.is_alive({number}), number % 2 == 1);
    EXPECT_EQ(*host.debugger.thread_count(), 10'000U);
    EXPECT_EQ(host.debugger.threads(9'999, 5)->at(0).id, ThreadId{20'001});
}

TEST(Debug, GivesItemsInPagesAndSetsThem) {
    Debugged host;
    struct Hero : Actor {
    } actor;
    host.vm.type<Hero, Actor>("Hero").read_only("bag", [](const Hero& /*hero*/) { return std::vector{1}; });
    host.play(R"($list = filled(100000, 7); $list[0] = $list; $map = {}; for (i in 0..6) $map[i] = -i; remove($map, 1);
$actor = self; data(self).seen = true;)",
              {}, &actor);
    const std::vector<Variable> globals = *host.debugger.variables({}, 0, Scope::globals);
    ASSERT_EQ(globals.size(), 3U);
    EXPECT_EQ(globals[0].type, "Hero");
    EXPECT_EQ(Debugged::text_of(host.debugger.items(globals[0].value, 0, 9)), "bag=[1] health=10 data={seen: true}");
    EXPECT_LT(globals[1].text.size(), 130U);
    EXPECT_EQ(globals[1].items, 100'000U);
    EXPECT_EQ(Debugged::text_of(host.debugger.items(globals[1].value, 99'999, SIZE_MAX)), "99999=7");
    EXPECT_EQ(Debugged::text_of(host.debugger.items(globals[2].value, 1, 2)), "2=-2 3=-3");
    const Value four = host.debugger.evaluate({}, 0, "4")->value;
    EXPECT_EQ(host.debugger.set_item(globals[0].value, 1, four)->text, "4");
    EXPECT_EQ(actor.health, 4);
    EXPECT_TRUE(host.debugger.set_item(globals[2].value, 1, four));
    EXPECT_EQ(host.run("print($map[2]);"), "4");
    EXPECT_TRUE(fails(host.debugger.set_item(globals[2].value, 5, four), "argument"));
}

TEST(Debug, LastsThroughLoadsAndReloads) {
    Debugged host;
    EXPECT_EQ(host.play("while (true) {\n    wait_ticks(1);\n    $n = 1;\n}", {3}), "");
    const Save save = host.save();
    EXPECT_EQ(host.tick(), "3");
    EXPECT_TRUE(host.debugger.is_alive({1}));
    ASSERT_TRUE(host.vm.load(save));
    EXPECT_EQ(host.tick(), "3");
    const Result<Loading> loading = host.vm.begin_load(save);
    ASSERT_TRUE(loading->read() && host.vm.finish_load(*loading));
    EXPECT_EQ(host.tick(), "3");
    host.scripts["main"] = "while (true) {\n    wait_ticks(1);\n    print(\"new\");\n}";
    ASSERT_TRUE(host.vm.reload());
    EXPECT_EQ(host.tick(), "3|new");
    EXPECT_TRUE(host.debugger.is_alive({1}));
    host.debugger = {};
    EXPECT_EQ(host.tick(), "new");
}

TEST(Debug, AFrameOnOldSourceShowsIt) {
    Debugged host;
    const std::string old = "fn gone(n) { lock(\"Go\");\n    print(n); }\ngone(4);";
    host.play(old);
    host.scripts["main"] = "print(1);";
    ASSERT_TRUE(host.vm.reload());
    EXPECT_TRUE(host.debugger.frames({1}, 0, 1)->at(0).is_old);
    EXPECT_EQ(*host.debugger.source({1}, 0), old);
    host.on_stop = [&](const Moment& moment) { host.note(host.locals() + (moment.is_old ? " old" : "")); };
    ASSERT_TRUE(host.debugger.watch_every_statement(true) && host.vm.raise("Go"));
    EXPECT_EQ(host.tick(), "n=4 old|4|n=4 old");
}

TEST(Debug, RefusesMisuse) {
    Debugger outliving;
    {
        Debugged host;
        EXPECT_TRUE(fails(Debugger::attach(host.vm, {}), "usage", "already"));
        host.on_stop = [&](const Moment& /*moment*/) { EXPECT_TRUE(fails(host.vm.reload(), "usage")); };
        ASSERT_TRUE(host.debugger.watch_events({"Bell"}) && host.vm.raise("Bell"));
        EXPECT_EQ(host.take(), "!usage|!usage");
        outliving = std::move(host.debugger);
    }
    EXPECT_TRUE(fails(outliving.thread_count(), "usage"));
    EXPECT_FALSE(outliving.is_alive({1}));
}

TEST(Debug, AbandoningEndsEndlessScriptsQuietly) {
    Debugged host({.step_budget = 0});
    host.on_stop = [&](const Moment& /*moment*/) { host.debugger.abandon(); };
    EXPECT_EQ(host.play("defer { while (true) {} }\nprint(1);\nwhile (true) {}", {2}), "");
}

/// What it prints, and its save after each tick.
std::vector<std::string> record_of_run(const std::string& source, bool is_watched, std::size_t& stops) {
    Debugged host({.step_budget = 400});
    host.on_stop = [&](const Moment& /*moment*/) {
        ++stops;
        for (const Scope scope : {Scope::locals, Scope::store, Scope::globals}) {
            for (const Variable& each : *host.debugger.variables(host.debugger.running(), stops % 2, scope))
                EXPECT_TRUE(host.debugger.items(each.value, 0, 2));
        }
        // A script may have a `len` of its own.
        if (stops % 8 == 0) host.value("len([1])", true);
    };
    EXPECT_TRUE(host.debugger.watch_every_statement(true));
    if (!is_watched) host.debugger = {};
    host.scripts["main"] = source;
    if (!host.vm.start("main")) return {};
    std::vector<std::string> record;
    for (int tick = 0; tick < 3; ++tick) {
        const auto bytes = host.vm.save();
        record.emplace_back(bytes->begin(), bytes->end());
        record.push_back(host.tick());
    }
    return record;
}

TEST(Debug, WatchingChangesNoOutputAndNoSave) {
    std::size_t stops = 0;
    const std::filesystem::path root = BIDE_TESTS_FOLDER "/../scripts/tests";
    for (const char* folder : {"branches", "constants", "defer", "errors", "functions", "processes", "saves",
                               "statements", "structs", "variables"}) {
        for (const auto& entry : std::filesystem::directory_iterator(root / folder)) {
            if (entry.path().extension() != ".bide") continue;
            const std::string source = (std::ostringstream() << std::ifstream(entry.path()).rdbuf()).str();
            EXPECT_TRUE(record_of_run(source, true, stops) == record_of_run(source, false, stops)) << entry.path();
        }
    }
    EXPECT_GT(stops, 5000U);
}

}  // namespace
}  // namespace bide::tests
