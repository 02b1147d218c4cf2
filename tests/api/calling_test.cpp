// What a host can ask of a process: its script's functions, its error, and the arguments of its lock.
#include "tests/api/host.hpp"

namespace {

struct Spot {
    double x = 0;
};

}  // namespace

template <>
struct bide::Converter<Spot> {
    static Result<Spot> from_script(const Value& value) {
        const auto x = value.get<double>("x");
        if (!x) return x.error();
        return Spot{*x};
    }
};

namespace bide::tests {
namespace {

std::string call_in(Host& host, const Process& started, std::string_view name) {
    const Result<Process> called = host.vm.call(host.vm.find_function(started, name));
    return called ? *called->result()->text() : "!" + called.error().kind;
}

Process process_in(Host& host, std::string_view global) { return *host.vm.global(global)->as<Process>(); }

TEST(StartedScripts, EachStartsFunctionsHaveItsOwnVariables) {
    Host host;
    host.scripts["guard"] = "hits = args; fn hit() { hits++; return hits; } wait(9);";
    const Process first = *host.vm.start("guard", {}, 10);
    const Process second = *host.vm.start("guard", {}, 20);
    EXPECT_EQ(call_in(host, first, "hit"), "11");
    EXPECT_EQ(call_in(host, second, "hit"), "21");
    EXPECT_TRUE(fails(host.vm.find_function(first, "hti"), "argument", "hit"));
    const std::uint64_t number = first.number();
    ASSERT_TRUE(host.vm.load(host.save()));
    EXPECT_EQ(call_in(host, *host.vm.find_process(number), "hit"), "12");
}

TEST(StartedScripts, KeepTheirFunctionsHoweverTheyEndAndThroughALoadAndAPatch) {
    for (const std::string ending : {"", "wait_ticks(1);", "throw 1;", "cancel(current()); wait(1);"}) {
        Host host({.collector_stress = true});
        host.scripts["guard"] = "hits = [0]; fn hit() { hits[0]++; return hits[0]; }" + ending;
        host.vm.set_global("guard", host.vm.start("guard"));
        ASSERT_TRUE(host.vm.load(host.save()));
        host.tick();
        ASSERT_TRUE(host.vm.collect());
        ASSERT_FALSE(process_in(host, "guard").alive());
        EXPECT_EQ(call_in(host, process_in(host, "guard"), "hit"), "1") << ending;
        Host patched;
        patched.scripts["guard"] = "hits = [0]; fn hit() { return hits[0] + 10; }" + ending;
        ASSERT_TRUE(patched.vm.load(host.save()));
        EXPECT_EQ(call_in(patched, process_in(patched, "guard"), "hit"), "11") << ending;
    }
}

TEST(StartedScripts, AreAlsoFoundThroughTheirListenersAndLivingProcesses) {
    Host host;
    host.run(R"(n = 5; fn get() { return n; }
                $listener = on("E", fn () {}); $living = spawn { wait(1); }; $ended = spawn {};
                $native = spawn wait(1); $inbox = inbox("E");)");
    EXPECT_EQ(call_in(host, process_in(host, "listener"), "get"), "5");
    EXPECT_EQ(call_in(host, process_in(host, "living"), "get"), "5");
    for (const char* other : {"ended", "native", "inbox"})
        EXPECT_EQ(call_in(host, process_in(host, other), "get"), "!argument") << other;
}

TEST(ErrorOfAProcess, IsWhatOnErrorHeard) {
    for (const char* body : {R"(throw {kind: "poor", message: "no gold"};)", "[][0];", "while (true) {}",
                             "defer { spawn { throw 1; } } together { while (true) {} wait(1); }"}) {
        Host host({.step_budget = 1000});
        host.scripts["shop"] = std::string("fn buy() {\n") + body + "\n}";
        const Process call = *host.vm.call(host.vm.find_function("shop", "buy"));
        ASSERT_TRUE(host.vm.collect());
        const Error error = call.error();
        EXPECT_EQ("!" + error.kind, host.log.substr(0, host.log.find('|'))) << body;
        EXPECT_EQ(error.process, call.number());
        ASSERT_FALSE(error.trace.empty());
        EXPECT_EQ(error.trace.back().function + ":" + std::to_string(error.trace.back().line), "buy:2");
        EXPECT_EQ(call.result()->type(), Type::null);
    }
}

TEST(ErrorOfAProcess, IsEmptyUnlessItFailedAndIsSavedWithoutItsTrace) {
    Host host;
    host.run(R"($failed = spawn { throw {kind: "poor", message: "no gold"}; }; $finished = spawn { return 1; };)");
    ASSERT_TRUE(host.vm.load(host.save()));
    EXPECT_EQ(process_in(host, "finished").error().kind, "");
    const Error error = process_in(host, "failed").error();
    EXPECT_EQ(error.kind + ": " + error.message, "poor: no gold");
    EXPECT_TRUE(error.trace.empty());
    EXPECT_EQ(host.run("print(await($failed));"), "nil");
}

std::string pending_arguments(Host& host) {
    std::string text;
    for (const PendingLock& lock : *host.vm.pending_locks()) {
        for (const Value& argument : lock.arguments) text += *argument.text() + ";";
    }
    return text;
}

TEST(LockedArguments, HaveTheirDefaults) {
    Host host;
    host.vm.function("Ask", [](Call& call, int, std::optional<int>, const std::string&) { (void)call.ticket(); })
        .defaults("ok");
    host.vm.fiber("Slowly", {}, [](Fiber& fiber, int ticks) { return fiber.call("wait_ticks", ticks); }).defaults(30);
    host.run("spawn Ask(1, nil); spawn Slowly();");
    EXPECT_EQ(pending_arguments(host), "1;nil;ok;30;");
    ASSERT_TRUE(host.vm.load(host.save()));
    EXPECT_EQ(pending_arguments(host), "1;nil;ok;30;");
}

TEST(LockedArguments, ThatWereCopiedStayAsTheyWereAtEveryDepth) {
    using Menu = std::map<std::string, std::vector<std::string>>;
    Host host({.collector_stress = true});
    host.vm.function("Show", [](Call& call, const Menu&, Spot) { return call.lock("Done"); })
        .on_resume([](const Menu& menu, Spot spot) { return menu.at("a")[0] + std::to_string(int(spot.x)); })
        .on_cancel([&](const Menu& menu) { host.note(menu.at("a")[0]); });
    host.run(R"(menu = {a: ["yes"]}; spot = {x: 1};
                spawn { print(Show(menu, spot)); }
                $other = spawn Show(menu, spot);
                menu.a[0] = "changed"; menu.b = []; spot.x = 2;)");
    EXPECT_EQ(host.run("cancel($other);"), "yes");
    ASSERT_TRUE(host.vm.load(host.save()));
    EXPECT_EQ(pending_arguments(host), R"({a: ["yes"]};{x: 1};)");
    host.vm.raise("Done");
    EXPECT_EQ(host.tick(), "yes1");
}

TEST(LockedArguments, ThatWereSharedOrNeverReadStayShared) {
    Host host;
    host.vm.function("Fill", [](Call& call, const Value&, const std::vector<Value>&, Spot) { return call.wait(0); })
        .on_resume([](const Value& list, const std::vector<Value>& lists, const Value& spot) {
            list.push(1);
            lists[0].push(2);
            spot.get("bag")->push(3);
        });
    host.run("a = []; Fill(a, [a], {x: 0, bag: a}); print(a);");
    EXPECT_EQ(host.tick(), "[1, 2, 3]");
}

TEST(LockedArguments, OutlastAPatchToTheConstantThatTheyCameFrom) {
    Host host;
    host.vm.function("Choose", [](Call& call, const std::vector<std::string>&) { (void)call.ticket(); });
    host.scripts["main"] = R"(const MENU = ["spare", "kill"]; print(Choose(MENU));)";
    host.vm.start("main");
    const Save save = host.save();
    host.scripts["main"] = R"(const MENU = ["kill", "spare"]; print(Choose(MENU));)";
    ASSERT_TRUE(host.vm.reload() && host.vm.load(save));
    EXPECT_EQ(pending_arguments(host), R"(["spare", "kill"];)");
}

}  // namespace
}  // namespace bide::tests
