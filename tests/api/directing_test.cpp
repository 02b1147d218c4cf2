// Skipping, pausing and inboxes, as the host sees them.
#include <stdexcept>

#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

/// Natives that say which of their parts runs.
struct Theatre : Host {
    explicit Theatre(Options options = {.collector_stress = true}) : Host(std::move(options)) {
        vm.function("Walk",
                    [this](Call& call, Actor& who, int) {
                        note(call.skipping() ? "hurry" : "walk");
                        return call.lock(who, "Arrived");
                    })
            .on_skip([](Actor&, int miles) { return miles; })
            .on_cancel([this] { note("halt"); });
        vm.function("Ask", [this](Call& call) { ticket = call.ticket(); }).on_skip([this] {
            note(ticket.pending() ? "pending" : "spent");
            return "default";
        });
        vm.fiber("Tour", {}, [this](Fiber& fiber, const Object& who) { return tour(fiber, who); });
        vm.fiber("Cutscene", {}, [this](Fiber& fiber, const Object& who) {
              return tour(fiber, who);
          }).on_skip([](Actor& who) { return who.health; });
    }

    int tour(Fiber& fiber, const Object& who) {
        int total = 0;
        for (const int miles : {1, 2}) {
            const Result<Value> walked = fiber.call("Walk", who, miles);
            if (!walked) {
                fiber.once([&] { note(walked.error().kind); });
                return -1;
            }
            total += *walked->as<int>();
        }
        return total;
    }

    std::string run_ready() {
        const Status ran = vm.run_ready();
        return ran ? take() : to_text(ran.error());
    }

    std::string ticks(int count) {
        for (int done = 1; done < count; ++done) vm.tick(1.0 / 60);
        return tick();
    }

    /// Saves and loads, and gives the process's new handle.
    Process reloaded(const Process& process) {
        const std::uint64_t number = process.number();
        ObjectStore store;
        store.add(address(&actor), actor);
        EXPECT_TRUE(vm.load(save(), store));
        return *vm.find_process(number);
    }

    Actor actor;
    Ticket ticket;
};

TEST(Skipping, AHandlerFinishesTheCallUnderWayAndEachLaterOne) {
    for (const bool is_loaded : {false, true}) {
        Theatre host;
        Process scene = *host.start("print(Walk(self, 3)); print(Walk(self, 4));", host.actor);
        EXPECT_EQ(host.tick(), "walk");
        EXPECT_FALSE(scene.skipping());
        EXPECT_TRUE(host.vm.skip(scene));
        EXPECT_EQ(host.take(), "");
        if (is_loaded) scene = host.reloaded(scene);
        EXPECT_TRUE(scene.skipping());
        EXPECT_TRUE(scene.info()->skipping);
        EXPECT_EQ(host.run_ready(), "3|hurry|4");
        EXPECT_FALSE(scene.alive());
    }
}

TEST(Skipping, AMethodsHandlerGetsItsObjectAndFeedsTheResumeHandler) {
    struct Door {
        int angle = 0;
    } door;
    Theatre host;
    host.vm.type<Door>("Door").method(
        "Swing", [](Call& call, Door& swung, int) { return call.lock(swung, "Swung"); },
        [](NativeBinding& swing) {
            swing.on_skip([](Door& swung, int angle) { return swung.angle = angle; });
            swing.on_resume([](Call& call) { return *call.payload().as<int>() + 1; });
        });
    host.run("skip(current()); print(self.Swing(90));", door);
    EXPECT_EQ(host.run_ready(), "91");
    EXPECT_EQ(door.angle, 90);
}

TEST(Skipping, ATicketIsSpentBeforeItsHandlerRuns) {
    for (const bool is_loaded : {false, true}) {
        Theatre host;
        Process scene = *host.start("print(Ask());");
        if (is_loaded) scene = host.reloaded(scene);
        host.ticket = host.vm.pending_locks()->at(0).ticket;
        host.vm.skip(scene);
        EXPECT_TRUE(host.ticket.pending());
        EXPECT_EQ(host.run_ready(), "spent|default");
        EXPECT_TRUE(fails(host.vm.complete(host.ticket), "usage"));
    }
}

TEST(Skipping, NoHandlerRunsOnceTheLockIsOpen) {
    Theatre host;
    host.vm.skip(*host.start("print(Ask());"));
    host.vm.complete(host.ticket, "answer");
    EXPECT_EQ(host.run_ready(), "answer");
}

TEST(Skipping, ACancelRunsOnlyTheCancelHandler) {
    Theatre host;
    const Process scene = *host.start("print(Walk(self, 3));", host.actor);
    host.vm.skip(scene);
    host.vm.cancel(scene);
    EXPECT_EQ(host.tick(), "walk|halt");
    host.run("skip(current()); race { print(Walk(self, 1)); print(Walk(self, 2)); }", host.actor);
    EXPECT_EQ(host.run_ready(), "1|halt");
}

TEST(Skipping, NoHandlerRunsForAGoneArgument) {
    Theatre host;
    host.vm.function("Watch", [](Call& call, Actor&) { return call.lock("Seen"); }).on_skip([&](Actor&) {
        host.note("skipped");
    });
    host.vm.skip(*host.start("print(Watch(args));", {}, host.actor));
    host.vm.destroy(host.actor);
    EXPECT_EQ(host.tick(), "");
    host.vm.raise("Seen", 1);
    EXPECT_EQ(host.tick(), "1");
}

TEST(Skipping, ANativesOwnSleepNeedsAHandler) {
    Theatre host;
    host.vm.function("Nap", [](Call& call) { return call.wait_ticks(2); });
    host.vm.function("Fade", [](Call& call) { return call.wait(10); }).on_skip([] { return "black"; });
    host.run("skip(current()); print(Fade()); Nap(); print(ticks());");
    EXPECT_EQ(host.run_ready(), "black");
    EXPECT_EQ(host.ticks(2), "2");
}

TEST(Skipping, AHandlersFailureIsThrownInTheScript) {
    Theatre host;
    const auto hold = [](Call& call) { return call.lock("Never"); };
    host.vm.function("Fails", hold).on_skip([](Call& call) { return call.fail("argument", "no"); });
    host.vm.function("Throws", hold).on_skip([] { throw std::runtime_error("no"); });
    host.vm.function("Locks", hold).on_skip(hold);
    host.run("skip(current()); for (f in [Fails, Throws, Locks]) try { f(); } catch (e) { print(e.kind); }");
    EXPECT_EQ(host.run_ready(), "argument|native|lock");
}

TEST(Skipping, AHandlerMayRaiseTheEventThatItStandsFor) {
    Theatre host;
    host.vm.function("Ring", [](Call& call) { return call.lock("Rung"); }).on_skip([](Call& call) {
        call.vm().raise("Rung", "raised");
        return "given";
    });
    host.run("spawn { $heard = lock(\"Rung\"); } skip(current()); print(Ring()); wait(1); print($heard);");
    EXPECT_EQ(host.run_ready(), "given|raised");
}

TEST(Skipping, AHandlerMayCancelItsProcessOrDestroyItsOwner) {
    Theatre host;
    const auto hold = [](Call& call) { return call.lock("Never"); };
    host.vm.function("Stop", hold).on_skip([](Call& call) { call.vm().cancel(*call.process()); });
    host.vm.function("Die", hold).on_skip([&] { host.vm.destroy(host.actor); });
    const std::string head = "skip(current()); defer { print(\"left\"); } ";
    const std::string tail = " wait(1); print(\"never\");";
    host.run(head + "Stop();" + tail);
    EXPECT_EQ(host.run_ready(), "left");
    host.run(head + "Die();" + tail, host.actor);
    EXPECT_EQ(host.run_ready(), "left");
    EXPECT_TRUE(host.vm.processes()->empty());
}

TEST(Skipping, AFiberWithNoHandlerHasEachCallSkipped) {
    for (const bool is_loaded : {false, true}) {
        Theatre host;
        Process scene = *host.start("print(Tour(self));", host.actor);
        host.vm.skip(scene);
        if (is_loaded) scene = host.reloaded(scene);
        EXPECT_EQ(host.run_ready(), "walk|hurry|3");
    }
}

TEST(Skipping, AFibersSleepsAreSkippedAsAScriptsAre) {
    Theatre host;
    host.vm.fiber("Doze", {}, [](Fiber& fiber) { return fiber.call("wait", 10) && fiber.call("wait_ticks", 10); });
    host.run("skip(current()); print(Doze(), ticks());");
    EXPECT_EQ(host.run_ready(), "true 0");
}

TEST(Skipping, AFibersHandlerTakesOverFromItsCall) {
    for (const bool is_loaded : {false, true}) {
        Theatre host;
        Process scene = *host.start("print(Cutscene(self));", host.actor);
        host.vm.skip(scene);
        if (is_loaded) scene = host.reloaded(scene);
        EXPECT_EQ(host.run_ready(), "walk|halt|cancelled|10");
    }
}

TEST(Skipping, AFibersHandlerWaitsForAScriptFunctionToReturn) {
    Theatre host;
    host.vm
        .fiber("Twice", {},
               [](Fiber& fiber, const Value& function) { return fiber.call(function) && fiber.call(function); })
        .on_skip([] { return "skipped"; });
    host.vm.skip(*host.start("print(Twice(fn () { wait(10); print(\"called\"); }));"));
    EXPECT_EQ(host.run_ready(), "called|skipped");
}

TEST(Skipping, EndSkipGivesTheRestOfASleepBackToTheGame) {
    Theatre host;
    host.tick();
    host.vm.function("End", [](Call& call) { return call.vm().end_skip(*call.process()); });
    const Process scene = *host.start(R"(together {
        { wait_ticks(10); print("long", ticks()); }
        { wait_ticks(7); End(); lock("Go"); print(skipping()); }
    })");
    host.vm.skip(scene);
    EXPECT_EQ(host.run_ready(), "");
    EXPECT_FALSE(scene.skipping());
    host.vm.raise("Go");
    EXPECT_EQ(host.ticks(20), "false|long 4");
}

TEST(Skipping, EndSkipReachesAnAwaitedChild) {
    Theatre host;
    const Process scene = *host.start("await(spawn { lock(\"Go\"); wait_ticks(3); print(skipping(), ticks()); });");
    host.vm.skip(scene);
    EXPECT_EQ(host.tick(), "");
    EXPECT_TRUE(host.vm.end_skip(scene));
    host.vm.raise("Go");
    EXPECT_EQ(host.ticks(10), "false 5");
}

TEST(Skipping, TheLimitIsForEachTickOrRunOfTheQueue) {
    Theatre host(Options{});
    host.run("$count = 0; skip(current()); while (true) { wait(10); $count++; }");
    host.tick();
    EXPECT_EQ(host.run("print($count);"), "1000");
    host.run_ready();
    EXPECT_EQ(host.run("print($count);"), "2000");
}

TEST(Skipping, TheBudgetsOfAnAwaiterAndOfShortLivedChildrenAreRenewedAndCounted) {
    for (const std::string round : {"await(spawn wait(10)); work();", "await(spawn { wait(10); work(); });"}) {
        Theatre host({.step_budget = 1000});
        host.run("fn work() { for (i in 0..600) {} } skip(current()); for (n in 0..5) { " + round + " print(n); }");
        EXPECT_EQ(host.tick(), "0|1") << round;
        EXPECT_EQ(host.ticks(2), "2|3|4") << round;
    }
}

TEST(Skipping, EachLockHasAFreshBudgetAndATickSpendsAboutOne) {
    Theatre host({.step_budget = 1000});
    host.run("skip(current()); for (round in 0..5) { wait(10); for (i in 0..600) {} print(round); }");
    EXPECT_EQ(host.tick(), "0|1");
    EXPECT_EQ(host.tick(), "2|3");
    EXPECT_EQ(host.tick(), "4");
    host.run("skip(current()); wait(10); while (true) {}");
    EXPECT_EQ(host.tick(), "!budget");
}

TEST(Directing, RefusesStaleAndForeignHandles) {
    Theatre host;
    const Process stale = *host.start("lock(\"Never\");");
    const Process fresh = host.reloaded(stale);
    Theatre other;
    for (const auto control : {&Vm::skip, &Vm::end_skip, &Vm::pause, &Vm::resume}) {
        EXPECT_TRUE(fails((host.vm.*control)(stale), "usage"));
        EXPECT_TRUE(fails((other.vm.*control)(fresh), "usage"));
    }
}

TEST(Pausing, TheHostAndScriptsShareOneCount) {
    Theatre host;
    Process scene = *host.start("$scene = current(); wait_ticks(2); print(ticks());");
    EXPECT_TRUE(fails(host.vm.resume(scene), "argument"));
    EXPECT_TRUE(host.vm.pause(scene));
    host.run("pause($scene);");
    scene = host.reloaded(scene);
    EXPECT_TRUE(host.vm.resume(scene));
    EXPECT_TRUE(scene.paused());
    EXPECT_TRUE(scene.info()->paused);
    EXPECT_EQ(host.ticks(5), "");
    EXPECT_TRUE(host.vm.resume(scene));
    EXPECT_FALSE(scene.paused());
    EXPECT_EQ(host.ticks(5), "7");
}

TEST(Pausing, AnOwnersPausesNestAndSurviveASave) {
    Theatre host;
    Process scene = *host.start("on(\"Hit\", fn (n) { print(n); }); wait_ticks(2); print(ticks());", host.actor);
    host.run("wait_ticks(1); print(\"bystander\");");
    EXPECT_TRUE(fails(host.vm.resume_owned(host.actor), "argument"));
    EXPECT_TRUE(host.vm.pause_owned(host.actor));
    EXPECT_TRUE(host.vm.pause_owned(host.actor));
    scene = host.reloaded(scene);
    EXPECT_TRUE(host.vm.resume_owned(host.actor));
    host.vm.raise("Hit", "dropped");
    EXPECT_EQ(host.ticks(5), "bystander");
    EXPECT_TRUE(scene.paused());
    EXPECT_TRUE(host.vm.resume_owned(host.actor));
    host.vm.raise("Hit", "heard");
    EXPECT_EQ(host.ticks(5), "heard|7");
}

TEST(Pausing, AnOwnersCountIsApartFromItsProcesses) {
    Theatre host;
    const Process scene = *host.start("wait_ticks(1); print(ticks());", host.actor);
    host.vm.pause_owned(host.actor);
    EXPECT_TRUE(fails(host.vm.resume(scene), "argument"));
    host.vm.pause(scene);
    host.vm.resume_owned(host.actor);
    EXPECT_EQ(host.ticks(3), "");
    host.vm.resume(scene);
    EXPECT_EQ(host.tick(), "4");
}

TEST(Pausing, AnOwnerHoldsLaterProcessesFromTheirFirstLock) {
    for (const bool is_loaded : {false, true}) {
        Theatre host;
        const Process bystander = *host.start("lock(\"Never\");");
        host.vm.pause_owned(host.actor);
        if (is_loaded) host.reloaded(bystander);
        EXPECT_EQ(host.run("print(\"starts\"); spawn { wait(0); print(\"child\"); } wait_ticks(2); print(ticks());",
                           host.actor),
                  "starts");
        EXPECT_EQ(host.ticks(5), "");
        EXPECT_TRUE(host.vm.resume_owned(host.actor));
        EXPECT_EQ(host.ticks(5), "child|7");
    }
}

TEST(Pausing, DestroyingAPausedOwnerCancelsItsProcesses) {
    Theatre host;
    host.run("defer { print(\"left\"); } wait(1);", host.actor);
    host.vm.pause_owned(host.actor);
    host.vm.destroy(host.actor);
    EXPECT_EQ(host.tick(), "left");
    // Another object at that address starts with no pause.
    host.run("wait(0); print(\"runs\");", host.actor);
    EXPECT_EQ(host.tick(), "runs");
}

TEST(Pausing, APendingLockSaysSoAndKeepsItsAnswer) {
    Theatre host;
    Process scene = *host.start("print(Ask());");
    EXPECT_FALSE(host.vm.pending_locks()->at(0).paused);
    host.vm.pause(scene);
    scene = host.reloaded(scene);
    const PendingLock lock = host.vm.pending_locks()->at(0);
    EXPECT_TRUE(lock.paused);
    EXPECT_TRUE(host.vm.complete(lock.ticket, "kept"));
    EXPECT_EQ(host.tick(), "");
    host.vm.resume(host.reloaded(scene));
    EXPECT_EQ(host.tick(), "kept");
}

TEST(Inboxes, ShowTheirPayloadsAndTheirTakers) {
    Theatre host;
    const Process taker = *host.start("$hits = inbox(\"Hit\"); take($hits);");
    const Process inbox = *host.vm.global("hits")->as<Process>();
    EXPECT_EQ(taker.info()->lock->kind, LockKind::inbox);
    for (const int damage : {1, 2, 3}) host.vm.raise("Hit", damage);
    EXPECT_EQ(inbox.info()->payloads, 3U);
    host.tick();
    EXPECT_EQ(host.reloaded(inbox).info()->payloads, 2U);
}

TEST(Inboxes, AFiberThatTakesStaysListedWhenAnotherGetsItsPayload) {
    for (const bool is_loaded : {false, true}) {
        Theatre host;
        host.vm.fiber("Next", {}, [](Fiber& fiber, const Value& inbox) { return fiber.call("take", inbox); });
        const Process taker = *host.start("$hits = inbox(\"Hit\"); print(Next($hits));");
        EXPECT_EQ(host.vm.pending_locks()->size(), 1U);
        EXPECT_EQ(host.run("raise(\"Hit\", 1); print(take($hits));"), "1");
        EXPECT_EQ(host.tick(), "");
        EXPECT_EQ(host.vm.pending_locks()->size(), 1U);
        host.vm.raise("Hit", 2);
        if (is_loaded) host.reloaded(taker);
        EXPECT_EQ(host.tick(), "2");
    }
}

TEST(Inboxes, CountAgainstTheMemoryCap) {
    constexpr std::size_t cap = 2 << 20;
    Theatre host({.memory_cap = cap});
    host.run("wait_ticks(1); print(\"bystander\");");
    EXPECT_EQ(host.run("var hits = inbox(\"Hit\"); defer { cancel(hits); } for (i in 0..1e6) raise(\"Hit\", i);"),
              "!memory");
    EXPECT_LE(host.vm.memory_used(), cap);
    EXPECT_EQ(host.tick(), "bystander");
    EXPECT_EQ(host.run("print(len(filled(150000, 0)));"), "150000");
}

TEST(Inboxes, ThatAreEmptiedStaySmall) {
    Theatre host({.memory_cap = 2 << 20});
    EXPECT_EQ(host.run(R"(var hits = inbox("Hit"); raise("Hit", 0);
                          for (i in 1..500000) { raise("Hit", i); take(hits); }
                          print(take(hits));)"),
              "499999");
}

}  // namespace
}  // namespace bide::tests
