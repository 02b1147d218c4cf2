// Processes, locks and tickets, as the host sees them.
#include <limits>
#include <stdexcept>

#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

TEST(Processes, StartSaysWhyItFailed) {
    Host host;
    Actor actor;
    EXPECT_TRUE(fails(host.vm.start("missing"), "script", "it is not in the pack"));
    EXPECT_TRUE(fails(host.start("print(1);", 5), "type"));
    const Object gone = *host.vm.object(actor);
    host.vm.destroy(gone);
    EXPECT_TRUE(fails(host.start("print(1);", gone), "gone"));
    EXPECT_TRUE(fails(Vm().start("anything"), "script"));

    host.scripts["broken"] = "print(1);\n\tprint(nobody);";
    const Status compiled = host.vm.compile("broken");
    ASSERT_EQ(compiled.error().diagnostics.size(), 1U);
    EXPECT_TRUE(mentions(to_text(compiled.error()), "pack/broken:2:8: error: "));
    EXPECT_TRUE(mentions(to_text(compiled.error()), " 2 | \tprint(nobody);\n   | \t      ^^^^^^\n"));
    EXPECT_EQ(host.take(), "");
}

TEST(Processes, AScriptIsCompiledOnce) {
    Host host;
    host.scripts["a"] = "print(1);";
    host.vm.start("a");
    host.scripts.clear();
    host.vm.start("a");
    EXPECT_EQ(host.take(), "1|1");
}

TEST(Processes, ACalledFunctionMayEndAtOnceOrLock) {
    Host host;
    host.run("$add = fn (a, b) { if (b > 5) wait_ticks(1); return a + b; }; $len = len;");
    EXPECT_EQ(*host.vm.call(host.vm.global("add"), {1, 2})->result()->as<int>(), 3);
    EXPECT_EQ(*host.vm.call(host.vm.global("len"), {"four"})->result()->as<int>(), 4);
    const Process slow = *host.vm.call(host.vm.global("add"), std::vector{*host.vm.value(1), *host.vm.value(9)});
    EXPECT_EQ(slow.state(), ProcessState::locked);
    host.tick();
    EXPECT_EQ(slow.state(), ProcessState::finished);
    EXPECT_EQ(*slow.result()->as<int>(), 10);
    EXPECT_TRUE(fails(host.vm.call(host.vm.global("add"), {1}), "argument"));
    EXPECT_TRUE(fails(host.vm.call(3), "type"));
    EXPECT_EQ(host.vm.call(host.vm.global("add"), {"a", 1})->state(), ProcessState::failed);
}

TEST(Processes, ATopLevelFunctionIsFoundByNameAndSharesItsModule) {
    Host host({.collector_stress = true});
    host.scripts["shop"] = "print(\"open\"); var sold = 0; fn sell(n) { sold += n; wait_ticks(1); return sold; }";
    const Process first = *host.vm.call(host.vm.find_function("shop", "sell"), {2});
    host.vm.set_global("found", host.vm.find_function("shop", "sell"));
    EXPECT_EQ(host.run("import \"shop\" as shop; print($found == shop.sell); print(shop.sell(3));"), "open|true");
    EXPECT_EQ(host.tick(), "5");
    EXPECT_EQ(*first.result()->as<int>(), 5);

    host.vm.call(host.vm.find_function("shop", "sell"), {10});
    Host later;
    later.scripts = host.scripts;
    ASSERT_TRUE(later.vm.load(host.save()));
    const Process second = *later.vm.call(later.vm.find_function("shop", "sell"), {100});
    EXPECT_EQ(later.tick(), "");
    EXPECT_EQ(*second.result()->as<int>(), 115);
}

TEST(Processes, AFunctionCanBeCalledForAnOwner) {
    Host host;
    Actor actor;
    host.scripts["npc"] = "fn live(n) { defer { print(\"over\"); } print(self.health + n); wait(9); }";
    const Value live = *host.vm.find_function("npc", "live");
    EXPECT_TRUE(host.vm.call_for(actor, live, {5}));
    EXPECT_EQ(host.take(), "15");
    const Object gone = *host.vm.object(actor);
    EXPECT_TRUE(host.vm.destroy(actor));
    EXPECT_EQ(host.tick(), "over");
    EXPECT_TRUE(fails(host.vm.call_for(gone, live, {5}), "gone"));
    EXPECT_TRUE(fails(host.vm.call_for(3, live, {5}), "type", "as the owner"));
}

TEST(Processes, FindingAFunctionSaysWhyItFailed) {
    Host host;
    host.scripts["shop"] = "print(\"open\"); fn sell() {}";
    host.scripts["npc"] = "fn hit() {} wait(1);";
    EXPECT_TRUE(fails(host.vm.find_function("missing", "sell"), "script", "it is not in the pack"));
    EXPECT_TRUE(fails(host.vm.call(host.vm.find_function("shop", "sel")), "argument", "did you mean `sell`?"));
    EXPECT_EQ(host.take(), "");
    EXPECT_TRUE(fails(host.vm.find_function("npc", "hit"), "script", "the top level of \"npc\" failed"));
    EXPECT_EQ(host.take(), "!lock");

    host.vm.function("Sell", [](Call& call) { return call.vm().call(call.vm().find_function("shop", "sell")); });
    EXPECT_EQ(host.run("print(alive(Sell()));"), "open|false");
}

TEST(Processes, TheHostHearsOfEachEnd) {
    std::vector<ProcessState> ends;
    Host host({.on_end = [&](const Process& process) { ends.push_back(process.state()); }});
    host.run("return 1;");
    host.run("throw 1;");
    const Process sleeper = *host.start("defer { print(\"tidied\"); } wait(9);");
    EXPECT_TRUE(host.vm.cancel(sleeper));
    EXPECT_TRUE(host.vm.cancel(sleeper));
    EXPECT_EQ(host.take(), "tidied");
    EXPECT_EQ(ends, (std::vector{ProcessState::finished, ProcessState::failed, ProcessState::cancelled}));
}

TEST(Processes, ACallbackThatThrowsLeavesTheVmUsable) {
    Host host({.on_end = [](const Process&) { throw std::runtime_error("boom"); }});
    EXPECT_EQ(host.run("print(1);"), "1|!usage");
    EXPECT_EQ(host.run("print(2);"), "2|!usage");
}

TEST(Processes, AreListedWithTheirStacksAndLocks) {
    Host host;
    Actor actor;
    host.run("fn hide() {\n race { lock(self, \"Seen\"); wait(1); }\n}\non(\"Dawn\", hide);\nhide();", actor);
    const std::vector<Process> processes = *host.vm.processes();
    ASSERT_EQ(processes.size(), 2U);
    EXPECT_EQ(processes[1].state(), ProcessState::listening);
    const ProcessInfo info = *processes[0].info();
    EXPECT_EQ(info.owner, 1U);
    ASSERT_EQ(info.stack.size(), 2U);
    EXPECT_EQ(info.stack[0].function, "hide");
    EXPECT_EQ(info.stack[1].line, 5U);
    EXPECT_EQ(info.lock.value().kind, LockKind::race);
    ASSERT_EQ(info.branches.size(), 2U);
    EXPECT_EQ(info.branches[0].lock.value().event, "Seen");
    EXPECT_EQ(info.branches[0].lock.value().object, 1U);
    EXPECT_EQ(host.vm.find_process(2)->number(), 2U);
    EXPECT_TRUE(fails(host.vm.find_process(3), "argument"));
}

TEST(Time, RaisingOnlyQueuesAndRunReadyLeavesTheClock) {
    Host host;
    host.run("print(lock(\"Go\")); wait(1 / 0);");
    EXPECT_TRUE(host.vm.idle());
    host.vm.raise("Go", "now");
    EXPECT_FALSE(host.vm.idle());
    EXPECT_EQ(host.take(), "");
    host.vm.run_ready();
    EXPECT_EQ(host.take(), "now");
    EXPECT_EQ(host.vm.ticks(), 0U);
    EXPECT_TRUE(host.vm.idle());
}

TEST(Time, OneSecondIsExactAtCommonRates) {
    for (const int rate : {30, 60, 144}) {
        Host host;
        host.run("for (i in 0..3) { wait(1); } print(ticks());");
        while (!host.vm.idle()) host.vm.tick(1.0 / rate);
        EXPECT_EQ(host.take(), std::to_string(3 * rate));
    }
}

TEST(Time, ABadStepIsRefused) {
    Host host;
    EXPECT_TRUE(fails(host.vm.tick(-1), "usage"));
    EXPECT_TRUE(fails(host.vm.tick(std::numeric_limits<double>::quiet_NaN()), "usage"));
    EXPECT_TRUE(fails(host.vm.tick(std::numeric_limits<double>::infinity()), "usage"));
    EXPECT_EQ(host.vm.ticks(), 0U);
}

TEST(Natives, CannotTickSaveOrLoad) {
    Host host;
    const Save save = host.save();
    host.vm.function("Misbehave", [&](Call& call) {
        Vm& vm = call.vm();
        EXPECT_TRUE(fails(vm.tick(1), "usage", "tick"));
        EXPECT_TRUE(fails(vm.run_ready(), "usage", "run_ready"));
        EXPECT_TRUE(fails(vm.save(), "usage", "save"));
        EXPECT_TRUE(fails(vm.load(save), "usage", "load"));
        EXPECT_TRUE(fails(vm.collect(), "usage", "collect"));
        return call.process();
    });
    EXPECT_EQ(host.run("print(Misbehave() == current());"), "!usage|!usage|!usage|!usage|!usage|true");
    EXPECT_EQ(host.tick(), "");
}

TEST(Natives, ALockHoldsFromTheMomentItIsMade) {
    Host host;
    host.vm.function("Both", [](Call& call) {
        call.vm().raise("Done", "before");
        const Outcome outcome = call.lock("Done");
        call.vm().raise("Done", "after");
        return outcome;
    });
    EXPECT_EQ(host.run("print(Both());"), "");
    EXPECT_EQ(host.tick(), "after");
}

TEST(Natives, AFailureUndoesTheLock) {
    Host host;
    host.vm.function("Regret", [](Call& call) {
        call.lock("Done");
        return call.fail("argument", "no");
    });
    host.vm.function("Twice", [](Call& call) {
        call.wait_ticks(1);
        return call.wait_ticks(1);
    });
    EXPECT_EQ(host.run("for (f in [Regret, Twice]) try { f(); } catch (e) { print(e.kind); } print(lock(\"Other\"));"),
              "argument|lock");
    host.vm.raise("Done", 1);
    EXPECT_EQ(host.tick(), "");
}

TEST(Natives, MayRunScriptsAfterLocking) {
    Host host;
    host.vm.function("Then", [](Call& call, const Value& function) {
        const Outcome outcome = call.lock("Done");
        call.vm().call(function);
        return outcome;
    });
    host.run("print(Then(fn () { raise(\"Done\", 1); wait_ticks(1); print(2); }));");
    EXPECT_EQ(host.tick(), "1|2");
}

TEST(Natives, MayCancelTheirCallerOrDestroyItsObject) {
    Host host;
    Actor actor;
    host.vm.function("Stop", [](Call& call) {
        const Outcome outcome = call.lock("Done");
        call.vm().cancel(*call.process());
        return outcome;
    });
    host.vm.function("Doom", [](Call& call, Actor& who) {
        const Outcome outcome = call.lock(who, "Done");
        call.vm().destroy(who);
        return outcome;
    });
    EXPECT_EQ(host.run("defer { print(\"ended\"); } Stop(); print(\"never\");"), "ended");
    host.run("Doom(args);", nullptr, actor);
    EXPECT_EQ(host.tick(), "!gone");
}

TEST(Natives, AResumeHandlerMakesTheResult) {
    Host host;
    host.vm.function("Scale", [](Call& call, int) { return call.lock("Done"); })
        .defaults(10)
        .on_resume([](Call& call, int factor) { return *call.payload().as<int>() * factor; });
    host.vm.function("Nap", [](Call& call) { return call.wait(0); }).on_resume([](Call& call) { return call.wait(0); });
    host.run("print(Scale()); Nap();");
    host.vm.raise("Done", 4);
    EXPECT_EQ(host.tick(), "40");
    EXPECT_EQ(host.tick(), "!lock");
}

TEST(Natives, ACancelHandlerNeedsAClosedLockAndLivingObjects) {
    Host host;
    Actor actor;
    host.vm.function("Work", [](Call& call, Actor&) { return call.lock("Done"); }).on_cancel([&](Actor& who) {
        host.note("stopped " + std::to_string(who.health));
    });
    const auto start = [&] { return *host.start("Work(args);", nullptr, actor); };
    host.vm.cancel(start());
    EXPECT_EQ(host.take(), "stopped 10");

    const Process opened = start();
    host.vm.raise("Done");
    host.vm.cancel(opened);
    const Process bereft = start();
    host.vm.destroy(actor);
    host.vm.cancel(bereft);
    EXPECT_EQ(host.take(), "");
}

struct Tickets : testing::Test {
    Tickets() {
        host.vm.function("Ask", [this](Call& call, std::string_view) { ticket = call.ticket(); });
    }

    Host host;
    Ticket ticket;
};

TEST_F(Tickets, OpenALockOnce) {
    host.run("print(Ask(\"a\")); Ask(\"b\");");
    const Ticket first = ticket;
    EXPECT_TRUE(first.pending());
    EXPECT_TRUE(host.vm.complete(first, 5));
    EXPECT_EQ(host.tick(), "5");
    EXPECT_TRUE(fails(host.vm.complete(first, 6), "usage", "ticket"));
    EXPECT_TRUE(host.vm.fail(ticket, "no path"));
    EXPECT_EQ(host.tick(), "!usage|!native");
    EXPECT_TRUE(mentions(host.last_error.message, "no path"));
}

TEST_F(Tickets, ThatAreEmptyCancelledOrForeignAreRefused) {
    EXPECT_TRUE(fails(host.vm.complete(ticket), "usage"));
    const Process asker = *host.start("Ask(\"a\");");
    EXPECT_TRUE(fails(Host().vm.complete(ticket), "usage", "another VM"));
    host.vm.cancel(asker);
    EXPECT_FALSE(ticket.pending());
    EXPECT_TRUE(fails(host.vm.complete(ticket), "usage"));
}

TEST_F(Tickets, AreListedAfreshAfterALoad) {
    host.run("print(Ask(\"which way?\"));");
    ASSERT_TRUE(host.vm.load(host.save()));
    EXPECT_TRUE(fails(host.vm.complete(ticket, "old"), "usage", "stale"));
    const std::vector<PendingLock> locks = *host.vm.pending_locks();
    ASSERT_EQ(locks.size(), 1U);
    EXPECT_EQ(locks[0].native, "Ask");
    EXPECT_EQ(locks[0].process.number(), 1U);
    EXPECT_EQ(*locks[0].arguments.at(0).text(), "which way?");
    EXPECT_TRUE(host.vm.complete(locks[0].ticket, "left"));
    EXPECT_EQ(host.tick(), "!usage|left");
}

}  // namespace
}  // namespace bide::tests
