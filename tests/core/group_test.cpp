// Groups, as a host sees them.
#include "runtime/api/core.hpp"
#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

constexpr const char* group_ticker = "while (true) { wait_ticks(1); print(args, ticks()); }";

TEST(Groups, AHostStartsPausesAndScalesOne) {
    Host host;
    host.scripts["ticker"] = group_ticker;
    const Group world = *host.vm.group("world");
    const Process walker = *world.start("ticker", {}, "world");
    host.vm.start("ticker", {}, "menu");
    EXPECT_EQ(host.tick(), "world 1|menu 1");
    ASSERT_TRUE(world.pause());
    EXPECT_TRUE(world.paused() && walker.paused());
    EXPECT_EQ(walker.info()->group, "world");
    EXPECT_EQ(walker.info()->lock->text, "tick 2 of <Group world>, which is paused");
    EXPECT_TRUE(fails(host.vm.resume(walker), "argument", "only through its group"));
    EXPECT_EQ(host.tick(), "menu 2");
    ASSERT_TRUE(world.resume() && world.time_scale(3));
    EXPECT_EQ(host.tick(), "world 2|menu 3");
    EXPECT_EQ(world.ticks(), 2U);
    EXPECT_NEAR(world.time(), 4.0 / 60, 1e-12);
    EXPECT_EQ(world.time_scale(), 3);
    EXPECT_TRUE(fails(world.resume(), "argument", "not paused"));
    EXPECT_TRUE(fails(world.time_scale(-1), "argument", "from 0 to 1000000"));
}

TEST(Groups, TheGamesClockGoesOnWhileTheMainGroupIsPaused) {
    Host host;
    host.start(group_ticker, {}, "main");
    ASSERT_TRUE(host.vm.group("main")->pause());
    EXPECT_TRUE(host.vm.idle());
    EXPECT_EQ(host.tick(), "");
    ASSERT_TRUE(host.vm.load(host.save()));
    EXPECT_EQ(host.vm.ticks(), 1U);
    ASSERT_TRUE(host.vm.group("main")->resume());
    EXPECT_FALSE(host.vm.idle());
    EXPECT_EQ(host.tick(), "main 1");
}

TEST(Groups, OneWhoseSecondsStandStillIsIdleUnlessItIsSkipped) {
    Host host;
    host.run(R"(enter(group("g")); wait(1); print("woke");)");
    const Group group = *host.vm.group("g");
    EXPECT_FALSE(host.vm.idle());
    ASSERT_TRUE(group.time_scale(0));
    EXPECT_TRUE(host.vm.idle());
    ASSERT_TRUE(group.skip());
    EXPECT_FALSE(host.vm.idle());
    ASSERT_TRUE(group.end_skip());
    EXPECT_EQ(host.tick(), "");
    ASSERT_TRUE(group.skip());
    EXPECT_TRUE(group.skipping());
    EXPECT_EQ(host.tick(), "woke");
    EXPECT_FALSE(group.skipping());
}

TEST(Groups, NativesTakeAndGiveThem) {
    Host host;
    host.vm.function("Name", [](const Group& group) { return group.name(); });
    host.vm.function("World", [&host] { return host.vm.group("world"); });
    EXPECT_EQ(host.run(R"(print(Name(group("a")), World() == group("world")); Name("a");)"), "a true|!type");
    EXPECT_TRUE(mentions(host.last_error.message, "a Group"));
    EXPECT_TRUE(mentions(*host.vm.describe(), "\"Group\""));
}

TEST(Groups, AHostsOwnNamesHideTheBuiltIns) {
    Host host;
    host.vm.function("group", [](int size) { return size * 2; });
    EXPECT_EQ(host.run("fn enter(room) { return room; } print(group(2), enter(1));"), "4 1");
}

TEST(Groups, OnlyTheProcessThatIsAskedForGoesIntoOne) {
    Host host;
    host.scripts["lib"] = R"(fn f(x) { enter(group("other")); $child = spawn lock("E"); } fn g() { lock("E"); })";
    const Group world = *host.vm.group("world");
    EXPECT_TRUE(fails(world.start("missing"), "script"));
    EXPECT_EQ(host.vm.call(*host.vm.find_function("lib", "g"))->info()->group, "main");
    EXPECT_EQ(world.call(*host.vm.find_function("lib", "g"))->info()->group, "world");
    ASSERT_TRUE(world.call(*host.vm.find_function("lib", "f"), {1}));
    EXPECT_EQ(host.vm.global("child")->as<Process>()->info()->group, "other");
}

TEST(Groups, APausedOneKeepsAnAnswerAndShowsInPendingLocks) {
    Host host;
    host.vm.function("Ask", [](Call& call) { (void)call.ticket(); });
    host.run(R"(enter(group("g")); print(Ask());)");
    ASSERT_TRUE(host.vm.group("g")->pause());
    const PendingLock lock = host.vm.pending_locks()->at(0);
    EXPECT_TRUE(lock.paused);
    ASSERT_TRUE(host.vm.complete(lock.ticket, 7));
    EXPECT_EQ(host.tick(), "");
    ASSERT_TRUE(host.vm.load(host.save()));
    ASSERT_TRUE(host.vm.group("g")->resume());
    EXPECT_EQ(host.tick(), "7");
}

TEST(Groups, AnOwnersPauseAndItsEndCombineWithTheGroups) {
    Host host;
    Actor actor;
    host.run(R"(enter(group("g")); defer { print("over"); } while (true) { wait_ticks(1); print("step"); })", actor);
    const Group group = *host.vm.group("g");
    ASSERT_TRUE(group.pause() && host.vm.pause_owned(actor) && group.resume());
    EXPECT_EQ(host.tick(), "");
    ASSERT_TRUE(group.pause() && host.vm.resume_owned(actor));
    EXPECT_EQ(host.tick(), "");
    ASSERT_TRUE(group.resume());
    EXPECT_EQ(host.tick(), "step");
    ASSERT_TRUE(group.pause() && host.vm.destroy(actor));
    EXPECT_EQ(host.tick(), "over");
}

TEST(Groups, ACancelEndsEvenIfDeferBlocksKeepStartingMore) {
    Host host({.step_budget = 10'000});
    host.run(R"(enter(group("g")); fn again() { defer { spawn again(); } lock("E"); } again();)");
    ASSERT_TRUE(host.vm.group("g")->cancel());
    EXPECT_TRUE(mentions(host.take(), "!budget"));
    EXPECT_TRUE(host.vm.processes()->empty());
}

TEST(Groups, WhatATickBudgetLeavesOverIsPausedAndSkippedWithThem) {
    Host host({.tick_budget = 1});
    host.run(R"(enter(group("g")); for (i in 0..3) spawn fn (n) { wait_ticks(1); print(n); wait(9); }(i);)");
    EXPECT_EQ(host.tick(), "0");
    ASSERT_TRUE(host.vm.group("g")->pause());
    EXPECT_EQ(host.tick(), "");
    ASSERT_TRUE(host.vm.load(host.save()));
    ASSERT_TRUE(host.vm.group("g")->resume());
    EXPECT_EQ(host.tick(), "1");
    EXPECT_EQ(host.tick(), "2");
    ASSERT_TRUE(host.vm.group("g")->skip());
    for (int tick = 0; tick < 5; ++tick) host.tick();
    EXPECT_TRUE(host.vm.processes()->empty());
}

TEST(Groups, AStowedProcessKeepsItsGroup) {
    Host host;
    Actor actor;
    host.run(R"(var g = group("g"); enter(g); on("E", fn () { print("heard"); }); wait_ticks(2); print(g, ticks());)",
             actor);
    const auto parcel = host.vm.stow({actor});
    ASSERT_TRUE(parcel && host.vm.group("g")->pause() && host.vm.collect());
    EXPECT_EQ(host.tick(), "");
    ASSERT_TRUE(host.vm.load(host.save()));
    ObjectStore store;
    store.add(address(&actor), actor);
    ASSERT_TRUE(host.vm.restore(*parcel, store) && host.vm.raise("E"));
    EXPECT_EQ(host.tick(), "");
    ASSERT_TRUE(host.vm.group("g")->resume());
    EXPECT_EQ(host.tick(), "heard");
    EXPECT_EQ(host.tick(), "<Group g> 2");
}

TEST(Groups, ACallThatUsesTheLastOnesProcessIsInItsOwnGroup) {
    Host host;
    host.scripts["lib"] = "fn now() { return ticks(); }";
    const Value now = *host.vm.find_function("lib", "now");
    const Group still = *host.vm.group("still");
    ASSERT_TRUE(still.pause() && host.vm.tick(1));
    for (int round = 0; round < 3; ++round) {
        EXPECT_EQ(*still.call(now)->result()->as<int>(), 0);
        EXPECT_EQ(*host.vm.call(now)->result()->as<int>(), 1);
    }
}

TEST(Groups, EmptyAndStaleHandlesAreRefused) {
    Host host;
    const Group group = *host.vm.group("g");
    ASSERT_TRUE(host.vm.load(host.save()));
    EXPECT_TRUE(fails(group.pause(), "usage"));
    EXPECT_TRUE(fails(Group().cancel(), "type", "a Group"));
    EXPECT_EQ(group.ticks(), 0U);
}

TEST(Groups, OneForEachCutsceneLeavesABoundedNumber) {
    Host host;
    host.run(R"(pause(group("held")); time_scale(group("slow"), 0.5);
        for (i in 0..3000) spawn { enter(group("scene {i}")); }
        resume(group("held"));)");
    const auto count = [&host] { return detail::Access::core(host.vm)->scheduler().groups.in_order().size(); };
    EXPECT_EQ(host.take(), "");
    EXPECT_EQ(count(), runtime::Groups::most_idle[0] + 3);
    const auto saved = host.vm.save();
    ASSERT_TRUE(host.vm.load(*Save::open(*saved)));
    EXPECT_TRUE(*host.vm.save() == *saved);
    EXPECT_EQ(host.vm.group("slow")->time_scale(), 0.5);
}

TEST(Groups, TooManyInUseAreRefused) {
    Host host;
    EXPECT_EQ(host.run(R"(for (i in 0..70000) pause(group("{i}"));)"), "!argument");
    EXPECT_TRUE(mentions(host.last_error.message, "no more than 65536 groups"));
}

TEST(Groups, ASaveWithAWrongClockIsRefused) {
    const auto load_with = [](auto damage) {
        Host host;
        host.run(R"(enter(group("g")); wait(1);)");
        runtime::Scheduler& scheduler = detail::Access::core(host.vm)->scheduler();
        damage(scheduler.groups.of(*scheduler.processes.oldest)->clock);
        return Status(Host().vm.load(host.save()));
    };
    using runtime::GroupClock;
    EXPECT_TRUE(fails(load_with([](GroupClock& clock) { clock.scale = -1; }), "save", "scale is out of range"));
    EXPECT_TRUE(fails(load_with([](GroupClock& clock) { clock.game.ticks = 1; }), "save", "ahead of the game's"));
    EXPECT_TRUE(fails(load_with([](GroupClock& clock) { clock.own.seconds = -1; }), "save", "is not a time"));
}

TEST(Groups, AResumeKeepsItsOrderWithoutSearchingALongQueue) {
    Host host;
    EXPECT_EQ(host.run(R"(
        $others = 0;
        spawn { enter(group("g")); on("own", fn (n) { print(n, $others); }); }
        for (i in 0..500) spawn { lock("go"); $others++; }
        pause(group("g"));
        raise("own", 1);
        wait_ticks(1);
        raise("go");
        raise("own", 2);
        resume(group("g"));)"),
              "");
    EXPECT_EQ(host.tick(), "1 100|2 500");
}

}  // namespace
}  // namespace bide::tests
