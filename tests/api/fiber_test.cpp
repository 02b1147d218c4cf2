// Fiber natives: running, saving, cancelling and misusing them.
#include <memory>
#include <stdexcept>
#include <thread>

#include "runtime/api/core.hpp"
#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

/// Counts the C++ frames that are alive.
struct Counted {
    explicit Counted(int& count) : alive(count) { ++alive; }
    Counted(const Counted&) = delete;
    Counted& operator=(const Counted&) = delete;
    ~Counted() { --alive; }

    int& alive;
};

/// `Hold(who)` waits for `Go` on its Object, and says how that ended.
void bind_hold(Host& host, int& alive, std::uint32_t version = 1) {
    host.vm.fiber("Hold", {.version = version}, [&](Fiber& fiber, const Object& who) -> Result<Value> {
        const Counted counted(alive);
        fiber.once([&] { host.note("take"); });
        Result<Value> payload = fiber.call("lock", who, "Go");
        fiber.once([&] { host.note(payload ? "give" : "give, " + payload.error().kind); });
        return payload;
    });
}

void reload(Host& host, Actor* actor = nullptr) {
    ObjectStore store;
    if (actor != nullptr) store.add(address(actor), actor);
    const Result<LoadReport> report = host.vm.load(host.save(), store);
    ASSERT_TRUE(report) << report.error().message;
}

struct Town : Host {
    explicit Town(int rolls_so_far) : Host({.collector_stress = true}), rolls(rolls_so_far) {
        vm.function("Ask", [](Call& call) { return call.wait_ticks(2); }).on_resume([] { return "yes"; });
        vm.fiber("Nap", {}, [](Fiber& fiber, int ticks) { return fiber.call("wait_ticks", ticks).ok(); });
        vm.fiber("Patrol", {.version = 3},
                 [this](Fiber& fiber, const Object& who, const Value& route, const Value& visit) -> Result<int> {
                     int total = 0;
                     const auto stops = route.as<std::vector<int>>();
                     route.push(99);
                     for (const int stop : *stops) {
                         total += *fiber.once([this] { return ++rolls; });
                         const Result<Value> seen = fiber.call(visit, stop, route);
                         if (fiber.cancelled()) return seen.error();
                         if (seen) seen->push(stop);
                         const std::string text = seen ? *seen->text() : seen.error().message;
                         const Result<Value> health = fiber.call("Actor.Hurt", who, 1);
                         (void)fiber.call("print", text, health, fiber.call("Ask"), *route.size());
                         (void)fiber.call("Nap", 1);
                     }
                     return total;
                 });
        scripts["main"] = R"(
            var route = [1, 2, 3];
            var kept = [];
            fn visit(stop, list) {
                push(list, 0); push(route, 0); push(kept, stop);
                together { wait_ticks(1); wait_ticks(2); }
                if (stop == 2) throw "blocked";
                return kept;
            }
            print(Patrol(self, route, visit), kept, len(route));)";
    }

    int rolls;
    Actor guard;
};

TEST(Fibers, ASaveAtAnyLockOrAtAllOfThemChangesNothing) {
    constexpr int ticks = 15;
    constexpr int always = ticks;
    for (int saved_at = -1; saved_at <= always; ++saved_at) {
        auto town = std::make_unique<Town>(0);
        town->vm.start("main", town->guard);
        for (int tick = 0; tick < ticks; ++tick) {
            if (saved_at == tick || saved_at == always) {
                auto next = std::make_unique<Town>(town->rolls);
                next->guard = town->guard;
                next->log = town->log;
                ObjectStore store;
                store.add(address(&town->guard), next->guard);
                ASSERT_TRUE(next->vm.load(town->save(), store));
                town = std::move(next);
            }
            town->vm.tick(0.1);
        }
        EXPECT_EQ(town->log, "[1, 1] 9 yes 4|blocked 8 yes 4|[1, 2, 3, 3] 7 yes 4|6 [1, 2, 3] 6") << saved_at;
        EXPECT_EQ(town->rolls, 3);
    }
}

TEST(Fibers, TakeArgumentsAsOtherNativesDo) {
    Host host;
    host.vm
        .fiber("Join", {},
               [](Fiber& fiber, std::string_view text, std::uint8_t count, Rest rest) {
                   (void)fiber.call("wait_ticks", 1);
                   return std::string(text) + std::to_string(count) + *rest[0].text();
               })
        .defaults(7);
    EXPECT_EQ(host.run("Join(\"a\", 300);"), "!argument");
    EXPECT_TRUE(mentions(host.last_error.message, "argument 2 of Join"));
    EXPECT_EQ(host.run("var p = spawn Join(\"a\"); var f = Join; print(f(\"b\", 1, [2]), await(p));"), "");
    reload(host);
    EXPECT_EQ(host.tick(), "b1[2] a7nil");
}

TEST(Fibers, CopyDataOfAnyDepthWithItsCycles) {
    Host host;
    host.vm.fiber("Echo", {},
                  [](Fiber& fiber, const Value& function, const Value& data) { return fiber.call(function, data); });
    host.run(R"(var ring = {}; ring.next = ring; var deep = ring; for (i in 0..20000) deep = [deep];
                var back = Echo(fn (data) { wait_ticks(1); return data; }, deep);
                for (i in 0..20000) back = back[0];
                print(back.next == back, back == ring);)");
    reload(host);
    EXPECT_EQ(host.tick(), "true false");
}

TEST(Fibers, CancellingRunsDestructorsAndUndoesEffectsEvenAfterALoad) {
    for (const bool is_loaded : {false, true}) {
        int alive = 0;
        Host host;
        Actor actor;
        bind_hold(host, alive);
        EXPECT_EQ(host.run("defer { print(\"defer\"); } Hold(self);", actor), "take");
        EXPECT_EQ(alive, 1);
        if (is_loaded) reload(host, &actor);
        EXPECT_EQ(alive, is_loaded ? 0 : 1);
        EXPECT_EQ(host.take(), "");
        host.vm.cancel(*host.vm.find_process(1));
        EXPECT_EQ(host.take(), "give, cancelled|defer");
        EXPECT_EQ(alive, 0);
    }
}

TEST(Fibers, LosingARaceCancelsTheInnerLockFirst) {
    Host host;
    host.vm.function("Walk", [](Call& call) { return call.lock("Never"); }).on_cancel([&] { host.note("stop"); });
    host.vm.fiber("Tour", {}, [&](Fiber& fiber) {
        (void)fiber.call("Walk");
        const Status later = fiber.call("print", "reward");
        fiber.once([&] { host.note(later.error().kind); });
    });
    host.run("race { Tour(); wait_ticks(1); } print(\"on\");");
    EXPECT_EQ(host.tick(), "stop|cancelled|on");
}

TEST(Fibers, DestroyingTheVmRunsDestructorsAndNoEffect) {
    int alive = 0;
    int effects = 0;
    {
        Host host;
        host.vm.fiber("Idle", {}, [&](Fiber& fiber, const Value& list) {
            const Counted counted(alive);
            (void)fiber.call("wait", 9);
            fiber.once([&] { ++effects; });
            return list;
        });
        host.run("spawn Idle([]); Idle([]);");
        EXPECT_EQ(alive, 2);
    }
    EXPECT_EQ(alive, 0);
    EXPECT_EQ(effects, 0);
}

TEST(Fibers, AReplaySeesAnObjectAsItWasReceived) {
    int alive = 0;
    Host host;
    Actor actor;
    bind_hold(host, alive);
    host.vm.fiber("Given", {}, [](Fiber& fiber, const std::optional<Object>& who) {
        (void)fiber.call("wait_ticks", 1);
        return who.has_value();
    });
    host.run("try { Hold(args); } catch (e) { print(e.kind); }", nullptr, actor);
    host.run("print(Given(args));", nullptr, actor);
    host.vm.destroy(actor);
    host.run("print(Given(args));", nullptr, static_cast<Actor*>(nullptr));
    EXPECT_EQ(host.run("Hold(args);", nullptr, static_cast<Actor*>(nullptr)), "!gone");
    reload(host);
    EXPECT_EQ(host.tick(), "give, gone|gone|true|false");
}

TEST(Fibers, ACheckpointKeepsAnEndlessLoopSmall) {
    Host host;
    host.vm.fiber("Count", {}, [](Fiber& fiber) {
        for (int count = fiber.restored(1); fiber.checkpoint(count); ++count) {
            (void)fiber.call("print", count);
            (void)fiber.call("wait_ticks", 1);
        }
    });
    EXPECT_EQ(host.run("Count();"), "1");
    const std::size_t size = host.vm.save()->size();
    for (int count = 2; count < 500; ++count) {
        if (count % 100 < 2) reload(host);
        ASSERT_EQ(host.tick(), std::to_string(count));
    }
    EXPECT_LT(host.vm.save()->size(), size + 32);
}

TEST(Fibers, AnotherVersionOrNoneFailsThatProcessAlone) {
    int alive = 0;
    Actor actor;
    Host old;
    bind_hold(old, alive);
    old.run("spawn { wait_ticks(1); print(\"other\"); } Hold(self);", actor);
    ObjectStore store;
    store.add(address(&actor), actor);
    for (const bool is_bound : {true, false}) {
        Host host;
        if (is_bound) bind_hold(host, alive, 2);
        ASSERT_TRUE(host.vm.load(old.save(), store));
        host.vm.raise(actor, "Go");
        EXPECT_EQ(host.tick(), "!native|other");
        EXPECT_TRUE(mentions(host.last_error.message, is_bound ? "version 1 of the fiber native Hold" : "not provide"));
    }
}

TEST(Fibers, AReplayThatDepartsIsANativeErrorAndHasNoEffect) {
    for (int change = 1; change <= 5; ++change) {
        int alive = 0;
        int way = 0;
        Host host;
        host.vm.fiber("Fickle", {}, [&](Fiber& fiber) {
            const Counted counted(alive);
            const int state = fiber.restored(0);
            if (way == 1) return;
            if (way == 2) fiber.once([&] { host.note("effect"); });
            if (way == 3) fiber.checkpoint(state);
            if (way == 4) throw std::runtime_error("oops");
            (void)fiber.call("wait_ticks", way == 5 ? 2 : 1);
            fiber.once([&] { host.note("effect"); });
        });
        host.run("try { Fickle(); } catch (e) { print(e.kind); throw e; }");
        reload(host);
        way = change;
        EXPECT_EQ(host.tick(), "native|!native") << change;
        EXPECT_TRUE(mentions(host.last_error.message, "where its journal has the call [\"wait_ticks\", 1]"));
        EXPECT_EQ(alive, 0);
    }
}

TEST(Fibers, AnExceptionIsANativeError) {
    int alive = 0;
    Host host;
    host.vm.fiber("Throw", {}, [&](Fiber& fiber) {
        const Counted counted(alive);
        const Status inner = fiber.once([] { throw std::runtime_error("inner"); });
        (void)fiber.call("wait_ticks", 1);
        throw std::runtime_error(inner.error().message);
    });
    host.run("\nThrow();");
    EXPECT_EQ(host.tick(), "!native");
    EXPECT_TRUE(mentions(host.last_error.message, "inner"));
    EXPECT_EQ(host.last_error.trace.at(0).line, 2U);
    host.vm.cancel(*host.start("Throw();"));
    EXPECT_EQ(host.take(), "!native");
    EXPECT_EQ(alive, 0);
}

TEST(Fibers, TheBudgetEndsOneAndItsDestructorsRun) {
    int alive = 0;
    Host host({.step_budget = 1000});
    host.vm.fiber("Spin", {}, [&](Fiber& fiber) {
        const Counted counted(alive);
        while (fiber.once([] {})) {
            if (fiber.cancelled()) return;
        }
    });
    host.vm.fiber("Run", {}, [&](Fiber& fiber, const Value& function) {
        const Counted counted(alive);
        return fiber.call(function);
    });
    EXPECT_EQ(host.run("Spin();"), "!budget");
    EXPECT_EQ(host.run("Run(fn () { while (true) {} });"), "!budget");
    // The second failure skips the remaining defer blocks.
    EXPECT_EQ(host.run("Run(fn () { defer { while (true) {} } while (true) {} });"), "!budget|!budget");
    EXPECT_EQ(alive, 0);
}

TEST(Fibers, TheMemoryCapEndsOneAndItsDestructorsRun) {
    int alive = 0;
    Host host({.memory_cap = std::size_t{2} << 20U});
    host.vm.fiber("Hoard", {}, [&](Fiber& fiber) {
        const Counted counted(alive);
        while (!fiber.cancelled()) fiber.once([] { return std::string(10'000, 'x'); });
    });
    EXPECT_EQ(host.run("Hoard();"), "!memory");
    EXPECT_EQ(alive, 0);
    host.vm.collect();
    EXPECT_EQ(host.run("print(1);"), "1");
}

TEST(Fibers, OneThatIgnoresItsCancellationDoesNotHangTheGame) {
    Host host;
    host.vm.fiber("Deaf", {}, [](Fiber& fiber) {
        for (;;) (void)fiber.call("wait", 1);
    });
    host.vm.cancel(*host.start("Deaf();"));
    EXPECT_EQ(host.take(), "!native");
    EXPECT_TRUE(mentions(host.last_error.message, "went on after it was cancelled"));
}

TEST(Fibers, TheLimitOnStacksIsAnErrorAndStacksAreUsedAgain) {
    Host host({.fiber_stack_size = 1, .fiber_limit = 100});
    host.vm.fiber("Nap", {}, [](Fiber& fiber) { return fiber.call("wait_ticks", 1); });
    for (int round = 0; round < 2; ++round) {
        EXPECT_EQ(host.run("for (i in 0..100) spawn Nap();"), "");
        EXPECT_EQ(host.run("Nap();"), "!stack");
        EXPECT_TRUE(mentions(host.last_error.message, "Nap: 100 fiber natives are under way"));
        EXPECT_EQ(host.tick(), "");
    }
}

TEST(Fibers, TheHostChoosesTheSizeOfStacks) {
    const auto fill = [](Fiber& /*fiber*/) {
        volatile char buffer[std::size_t{1} << 20U];
        for (volatile char& byte : buffer) byte = 7;
        return int{buffer[0]};
    };
    Host host({.fiber_stack_size = std::size_t{2} << 20U});
    host.vm.fiber("Fill", {}, fill);
    EXPECT_EQ(host.run("print(Fill());"), "7");
    Host greedy({.fiber_stack_size = SIZE_MAX});
    greedy.vm.fiber("Fill", {}, fill);
    EXPECT_EQ(greedy.run("Fill();"), "!stack");
}

TEST(Fibers, LocksAndStacksNameThem) {
    int alive = 0;
    Host host;
    Actor actor;
    bind_hold(host, alive);
    host.vm.function("Menu", [](Call& call, int /*choices*/) { (void)call.ticket(); });
    host.vm.fiber("Shop", {}, [](Fiber& fiber) { return fiber.call("Menu", 3); });
    host.run("Hold(self);", actor);
    host.run("\nprint(Shop());");
    EXPECT_EQ(host.save().inspect()->processes.at(0).lock->native, "Hold");
    reload(host, &actor);
    const std::vector<PendingLock> locks = *host.vm.pending_locks();
    ASSERT_EQ(locks.size(), 2U);
    EXPECT_EQ(locks[0].native + *locks[0].arguments.at(0).text(), "Hold<Actor 1>");
    EXPECT_EQ(locks[1].native + *locks[1].arguments.at(0).text(), "Menu3");
    const std::vector<StackFrame> stack = locks[1].process.info()->stack;
    ASSERT_EQ(stack.size(), 2U);
    EXPECT_EQ(stack[0].function + " " + stack[0].file + ":" + std::to_string(stack[0].line), "Shop pack/script1:2");
    host.vm.complete(locks[1].ticket, "sword");
    EXPECT_EQ(host.tick(), "sword");
}

TEST(Fibers, MisuseIsAnErrorThatNamesTheCause) {
    Host host;
    Actor actor;
    Fiber* kept = nullptr;
    host.vm.function("Meddle", [&] { EXPECT_TRUE(fails(kept->call("print"), "usage", "only by the fiber native")); });
    host.vm.fiber("Meddler", {}, [&](Fiber& /*fiber*/) { EXPECT_TRUE(fails(kept->once([] {}), "usage", "only by")); });
    host.vm.fiber("Naughty", {}, [&](Fiber& fiber, const Object& who) {
        kept = &fiber;
        EXPECT_TRUE(fiber.call("Meddle"));
        EXPECT_TRUE(fiber.call("Meddler"));
        EXPECT_TRUE(fails(fiber.call("Nothing"), "type", "\"Nothing\""));
        EXPECT_TRUE(fails(fiber.call("fiber_stop", 1), "type"));
        EXPECT_TRUE(fails(fiber.call("Actor.Hurt"), "type"));
        EXPECT_TRUE(fails(fiber.call(nullptr), "type"));
        EXPECT_TRUE(fails(fiber.checkpoint(1), "usage", "restored"));
        EXPECT_TRUE(fails(host.vm.raise("Event"), "usage", "Vm::raise inside Fiber::once"));
        EXPECT_TRUE(fails(who.as<Actor*>(), "usage", "inside Fiber::once"));
        EXPECT_TRUE(fails(fiber.once([&] { return fiber.call("print"); }), "usage", "inside Fiber::once"));
        EXPECT_TRUE(fails(fiber.once([&] { return host.vm.start("script0"); }), "usage", "fiber native's stack"));
        EXPECT_TRUE(fails(fiber.once([&] { return host.vm.tick(1); }), "usage", "tick"));
        try {
            throw std::runtime_error("caught");
        } catch (const std::exception&) {
            EXPECT_TRUE(fails(fiber.call("wait", 1), "usage", "catch block"));
        }
        return fiber.once([&] { return (*who.as<Actor*>())->health; });
    });
    EXPECT_TRUE(host.run("print(Naughty(self));", actor).ends_with("!usage|10"));
    EXPECT_TRUE(fails(kept->call("print"), "usage", "only by the fiber native"));
    EXPECT_TRUE(fails(host.start("fiber_step(1, 2, 3);"), "compile"));
    host.vm.fiber("Handled", {}, [](Fiber& /*fiber*/) {}).on_cancel([] {});
    EXPECT_TRUE(fails(host.vm.status(), "usage", "takes no cancel handler"));
}

TEST(Fibers, OneMayGoOnInAnotherThread) {
    Host host;
    host.vm.fiber("Nap", {}, [](Fiber& fiber) { return fiber.call("wait_ticks", 1).ok(); });
    host.run("print(Nap());");
    std::thread([&] { EXPECT_EQ(host.tick(), "true"); }).join();
}

// A save can hold any data as a record, and any source, which may call the hidden built-ins.
TEST(Fibers, NoRecordCanCrashTheVm) {
    int alive = 0;
    Host host;
    bind_hold(host, alive);
    host.vm.fiber("Loop", {}, [&](Fiber& fiber, int /*unused*/) {
        const Counted counted(alive);
        fiber.checkpoint(fiber.restored(0));
        while (!fiber.cancelled()) {
            fiber.once([] {});
            (void)fiber.call("wait", 1);
        }
    });
    runtime::Runtime& runtime = detail::Access::core(host.vm)->runtime();
    runtime.built_ins.insert(runtime.hidden_built_ins.begin(), runtime.hidden_built_ins.end());
    const std::string log = host.run(R"(
        const FROZEN = [nil, nil, nil, nil, nil];
        fn good() { return [Loop, 1, [5], [0], [[nil, false, ["kind", "text"]], [["wait", 1], nil, nil]]]; }
        fn damage(record, place, junk) {
            if (place < 5) record[place] = junk;
            else if (place < 7) record[4][place - 5] = junk;
            else if (place < 13) record[4][place % 2][place % 3] = junk;
            else if (place == 13) record[4][0][2][0] = junk;
            else pop(record);
        }
        print(fiber_step(good(), true, nil));
        var kinds = {};
        for (place in 0..15) for (junk in [nil, true, 7, "text", [], [[]], {}, FROZEN, print, Hold, good]) {
            for (way in 0..4) {
                var record = good();
                if (way > 1) fiber_step(record, true, nil);
                damage(record, place, junk);
                try { if (way % 2 == 0) fiber_step(record, false, junk); else fiber_stop(record); }
                catch (e) { kinds[e.kind] = true; }
                try { fiber_stop(junk); } catch (e) { kinds[e.kind] = true; }
            }
        }
        print(kinds.native);)");
    EXPECT_TRUE(log.starts_with("[<fn wait>, 1]|true")) << log;
    EXPECT_EQ(alive, 0);
}

}  // namespace
}  // namespace bide::tests
