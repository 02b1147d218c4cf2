// The budget of a whole tick, and the queue that it leaves over.
#include <algorithm>

#include "runtime/api/core.hpp"
#include "runtime/verify/verifiers.hpp"
#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

struct BusyGame : Host {
    explicit BusyGame(Options options) : Host(std::move(options)) {
        runtime::turn_on_verifiers(detail::Access::core(vm)->runtime());
    }

    double number(std::string_view global) { return *vm.global(global)->as<double>(); }
};

TEST(TickBudget, ACrowdOfEndlessLoopsIsSpreadOverTicks) {
    Host host({.memory_cap = 16 << 20, .step_budget = 100'000, .tick_budget = 1'000'000});
    EXPECT_EQ(host.run("for (i in 0..10000) spawn { wait_ticks(1); while (true) {} }"), "");
    for (const std::size_t left : {9990U, 9980U}) {
        EXPECT_EQ(std::ranges::count(host.tick(), '!'), 10);
        EXPECT_EQ(host.vm.processes()->size(), left);
    }
    EXPECT_FALSE(host.vm.idle());
}

TEST(TickBudget, WhatIsLeftGoesBeforeTheNextSleepersAndIsSaved) {
    const auto play = [](bool saves) {
        BusyGame game({.tick_budget = 150});
        EXPECT_EQ(game.run(R"(
            fn work(name) { for (i in 0..100) {} print(name); }
            for (name in ["a", "b", "c"]) spawn { wait_ticks(1); work(name); }
            for (name in ["d", "e"]) spawn { wait(0.001); work(name); }
            spawn { wait_ticks(2); work("late"); })"),
                  "");
        std::string ticks;
        while (!game.vm.idle()) {
            ticks += game.tick() + ";";
            if (!saves) continue;
            EXPECT_TRUE(game.vm.load(game.save(), {}));
        }
        return ticks;
    };
    EXPECT_EQ(play(false), "a|b;c|d;e|late;");
    EXPECT_EQ(play(true), "a|b;c|d;e|late;");
}

TEST(TickBudget, NoProcessStarvesBehindAStorm) {
    for (const std::uint64_t step_budget : {0U, 1'000'000U}) {
        BusyGame game({.step_budget = step_budget, .tick_budget = 200});
        EXPECT_EQ(game.run(R"(
            $heard = 0; $rounds = filled(50, 0);
            on("again", fn() { $heard += 1; raise("again"); });
            for (i in 0..50) spawn { while (true) { wait_ticks(1); $rounds[i] += 1; } }
            raise("again");)"),
                  "");
        for (int tick = 0; tick < 100; ++tick) EXPECT_EQ(game.tick(), "");
        EXPECT_GT(game.number("heard"), 10);
        EXPECT_EQ(game.run("sort($rounds); print($rounds[0] > 10, $rounds[49] - $rounds[0] <= 1);"), "true true");
    }
}

TEST(TickBudget, TurnsThatTakeNoStepCount) {
    BusyGame game({.tick_budget = 40});
    EXPECT_EQ(game.run(R"($heard = 0; for (i in 0..100) on("go", fn() { $heard += 1; });)"), "");
    EXPECT_TRUE(game.vm.raise("go"));
    EXPECT_EQ(game.tick(), "");
    EXPECT_EQ(game.number("heard"), 10);
    EXPECT_TRUE(game.vm.run_ready());
    EXPECT_EQ(game.number("heard"), 20);
}

TEST(TickBudget, ASkipGoesOnThoughTheQueueIsNeverEmpty) {
    BusyGame game({.collector_stress = true, .tick_budget = 100});
    EXPECT_EQ(game.run(R"(
        on("again", fn() { raise("again"); });
        for (i in 0..20) spawn { wait_ticks(1); for (j in 0..200) {} }
        raise("again");
        skip(spawn {
            race { { wait_ticks(1); print("first"); } { wait(5); print("overtaken"); } }
            wait(100);
            print("over");
        });)"),
              "");
    EXPECT_EQ(game.tick(), "first|over");
}

TEST(TickBudget, TheOptimiserChangesNoTurn) {
    const auto turns = [](bool optimise) {
        BusyGame game({.optimise = optimise, .tick_budget = 1000});
        EXPECT_EQ(game.run(R"(
            $turns = 0;
            on("again", fn() {
                $turns += 1;
                for (var i = 0; i < 3; i += 1) push([], [vec(1, -2, 3 + 4), vec(1, 2), vec(i, 2, 3), abs(i), len("a")]);
                raise("again");
            });
            raise("again");)"),
                  "");
        EXPECT_EQ(game.tick(), "");
        return game.number("turns");
    };
    EXPECT_EQ(turns(true), turns(false));
}

TEST(TickBudget, APausedCrowdDoesNotHoldUpTheRest) {
    for (const char* pause : {R"(pause(group("world"));)", "for (each in $crowd) pause(each);"}) {
        BusyGame game({.tick_budget = 50});
        EXPECT_EQ(game.run(R"(
            enter(group("world"));
            $crowd = [];
            for (i in 0..1000) push($crowd, spawn { lock("go"); });
            raise("go");)"),
                  "");
        EXPECT_EQ(game.run(std::string{pause} + R"( wait_ticks(1); print("menu");)"), "");
        EXPECT_EQ(game.tick(), "menu") << pause;
    }
}

}  // namespace
}  // namespace bide::tests
