// Stowing what Objects own, and restoring it.
#include "runtime/save/parcel.hpp"
#include "tests/api/streamer.hpp"

namespace bide::tests {
namespace {

using Parcels = WhileStowed;
INSTANTIATE_TEST_SUITE_P(, Parcels,
                         testing::Values(Meanwhile::nothing, Meanwhile::collection, Meanwhile::load,
                                         Meanwhile::load_in_steps));

TEST_P(Parcels, SleepsStopAndAllThatIsOwnedComesBack) {
    host.run(R"(fn greet() { sequence { print("first"); print("second"); } }
        data(self).mood = ["calm"];
        greet();
        on("Bell", fn (n) { print("heard", n); });
        together { wait_ticks(3); wait(0.04); }
        greet();
        print(ticks(), self, self.health, data(self), Count(1));)",
             npc);
    host.tick();
    const Stowed stowed = host.stow({&npc});
    host.vm.raise("Bell", 1);
    EXPECT_EQ(host.ticks(10), "");
    restore(stowed);
    host.actors.back().health = 7;
    host.vm.raise("Bell", 2);
    EXPECT_EQ(host.ticks(3), R"(heard 2|second|13 <Actor 1> 7 {mood: ["calm"]} 1)");
}

TEST_P(Parcels, WakeUpsAreKeptInOrderAndListenersKeepTheirPlaces) {
    host.run(R"($who = self; $far = spawn_for(nil, fn () { wait_ticks(2); return "far"; });
        spawn { print(await($far)); };
        spawn { print(lock("Go")); };
        $near = spawn { return lock(self, "Poke"); };
        on("Bell", fn () { print("stowed"); });)",
             npc);
    host.run(R"(on("Bell", fn () { print("other"); });
        spawn { print(await($near)); };
        spawn { print(lock($who, "Late")); };
        raise("Go", "go"); wait_ticks(3); raise($who, "Poke", "poke");)");
    const Stowed stowed = host.stow({&npc});
    EXPECT_EQ(host.ticks(5), "");
    restore(stowed);
    host.vm.raise("Bell");
    host.vm.raise(host.actors.back(), "Late", "late");
    EXPECT_EQ(host.tick(), "go|far|stowed|other|late|poke");
}

TEST_P(Parcels, SharedDataStaysShared) {
    host.run(R"($bag = []; $deep = filled(40, nil); $deep[7] = {hits: 0}; $dropped = [[1]];
        for (i in 0..40) $deep[i] ??= i;
        struct Purse { gold = 0; }
        var mine = [$bag, $deep[7], Purse()];
        var count = 0;
        $bump = fn () { count++; mine[2].gold = 5; };
        var lost = [1];
        $deep[8] = lost;
        fn own() { var n = 0; $deep[9] = fn () { n++; }; var f = $deep[9]; lock("Go"); print(n, f == $deep[9]); }
        spawn own();
        lock("Go");
        push(mine[0], "back");
        print(mine, count, lost, mine[1] == $deep[7]);)",
             npc);
    const Stowed stowed = host.stow({&npc});
    host.run("push($bag, 1); $deep[7].hits++; $bump(); $deep[9](); push($deep[8], 2); $deep[8] = nil; $bump = nil;");
    restore(stowed);
    host.vm.raise("Go");
    EXPECT_EQ(host.tick(), R"(1 true|[[1, "back"], {hits: 1}, Purse(gold: 5)] 1 [1, 2] true)");
    EXPECT_EQ(host.run("print($bag);"), R"([1, "back"])");
}

TEST_P(Parcels, WhatOnlyTwoParcelsShareStaysShared) {
    Actor& other = host.actor();
    host.run(R"(fn live(list, f) { push(list, self); lock("Go"); $seen ??= f; print(list, f == $seen); pop(list); }
        { var list = []; var f = fn () { return list; }; for (who in args) spawn_for(who, live, list, f); })",
             {}, *host.vm.list({npc, other}));
    const Stowed first = host.stow({&npc});
    const Stowed second = host.stow({&other});
    restore(first);
    restore(second);
    host.vm.raise("Go");
    EXPECT_EQ(host.tick(), "[<Actor 1>, <Actor 2>] true|[<Actor 1>] true");
}

TEST_P(Parcels, AStowedObjectKeepsItsIdentityAndRefusesUse) {
    host.run("$who = self; $by = {[self]: 1}; $p = current(); lock(\"Never\");", npc);
    const Stowed stowed = host.stow({&npc});
    pass_time();
    EXPECT_EQ(host.run(R"(print($who, $by[$who], alive($who), alive($p), $who == nil);
        for (use in [fn () { return $who.health; }, fn () { $who.health = 1; }, fn () { $who.Hurt(1); },
                     fn () { data($who); }, fn () { spawn_for($who, print); }, fn () { start("script0", $who); }])
            try { use(); } catch (e) { print(e.kind); })"),
              "<Actor 1> 1 true true false|stowed|stowed|stowed|stowed|stowed|stowed");
    const Object who = *host.vm.global("who")->as<Object>();
    EXPECT_TRUE(fails(host.vm.resume_owned(who), "stowed"));
    EXPECT_TRUE(fails(host.vm.stow({who}), "stowed", "already"));
    EXPECT_TRUE(fails(host.vm.pointer(who), "stowed"));
    EXPECT_TRUE(host.vm.find_process(1)->info()->stowed);
    // The host's destructor may do this, and it must not reach the Object.
    host.vm.destroy(npc);
    restore(stowed);
    EXPECT_EQ(host.run("print($who == self, $by[self], $who.Hurt(1));", host.actors.back()), "true 1 9");
}

TEST_P(Parcels, ACancelWaitsOnlyForCleanup) {
    host.run(R"($plain = spawn { race { wait(5); lock("Never"); } };
        $listener = on("Bell", print);
        $tidy = spawn { defer { print("tidied"); } wait(5); };
        $asker = spawn Ask("way");)",
             npc);
    const Stowed stowed = host.stow({&npc});
    EXPECT_EQ(host.run("for (p in [$plain, $listener, $tidy, $asker]) { cancel(p); print(alive(p)); }"),
              "false|false|true|true");
    restore(stowed);
    host.vm.raise("Bell", 1);
    EXPECT_EQ(host.tick(), "tidied|never mind way");
    EXPECT_TRUE(host.vm.processes()->empty());
}

TEST_P(Parcels, PausesAndInboxesAreKept) {
    host.run(R"($mail = inbox("Mail"); raise("Mail", 1); raise("Mail", 2);
        $held = spawn { wait_ticks(1); print("held"); }; pause($held);
        wait_ticks(1); print(take($mail));)",
             npc);
    host.vm.pause_owned(npc);
    const Stowed stowed = host.stow({&npc});
    EXPECT_EQ(host.run("print(take($mail)); raise(\"Mail\", 3);"), "1");
    restore(stowed);
    EXPECT_EQ(host.ticks(3), "");
    host.vm.resume_owned(host.actors.back());
    EXPECT_EQ(host.ticks(3), "2");
    host.run("resume($held);");
    EXPECT_EQ(host.tick(), "held");
}

TEST_P(Parcels, TicketsAndFibersGoOn) {
    host.run("spawn { print(Ask(\"a\")); }; print(Count(3));", npc);
    const std::uint64_t answered = *host.ticket.number();
    host.run("print(Ask(\"b\"));", npc);
    host.tick();
    const Stowed stowed = host.stow({&npc});
    EXPECT_TRUE(host.vm.pending_locks()->empty());
    pass_time();
    EXPECT_TRUE(host.vm.complete(*host.vm.find_ticket(answered), 1));
    EXPECT_EQ(host.ticks(3), "");
    restore(stowed);
    EXPECT_EQ(host.ticks(2), "a=1|3");
    const std::vector<PendingLock> locks = *host.vm.pending_locks();
    ASSERT_EQ(locks.size(), 1U);
    host.vm.complete(locks[0].ticket, 2);
    EXPECT_EQ(host.tick(), "b=2");
}

TEST_P(Parcels, AnObjectWithNoMatchIsDestroyed) {
    host.run("$who = self; on(\"Bell\", print); defer { print(\"left\", self); } wait(5);", npc);
    Stowed stowed = host.stow({&npc});
    stowed.pointers.clear();
    restore(stowed);
    ASSERT_EQ(report.unmatched_objects.size(), 1U);
    EXPECT_EQ(report.unmatched_objects[0].pointer, address(&npc));
    EXPECT_EQ(host.tick(), "left <gone>");
    EXPECT_TRUE(host.vm.processes()->empty());
}

TEST_P(Parcels, AnAbandonedOneEndsWithNoCleanup) {
    host.run("$who = self; $p = current(); defer { print(\"left\"); } together { wait(5); Ask(\"a\"); }", npc);
    host.run("spawn { print(await($p)); }; try { lock($who, \"Never\"); } catch (e) { print(e.kind); }");
    const Stowed stowed = host.stow({&npc});
    pass_time();
    ASSERT_TRUE(host.vm.abandon(stowed.bytes));
    pass_time();
    EXPECT_EQ(host.tick(), "gone|nil");
    EXPECT_TRUE(host.vm.processes()->empty());
    EXPECT_TRUE(fails(host.restore(stowed), "save", "abandoned already"));
}

TEST_P(Parcels, OneOfItsObjectsMayBeDestroyedMeanwhile) {
    Actor& other = host.actor();
    for (Actor* who : {&npc, &other})
        host.run("$who ?\?= self; data(self).a = 1; once { on(\"Bell\", print); } wait_ticks(1); print(self);", who);
    const Stowed stowed = host.stow({&npc, &other});
    host.vm.destroy(*host.vm.global("who")->as<Object>());
    restore(stowed);
    EXPECT_EQ(host.tick(), "<Actor 2>");
    EXPECT_TRUE(host.save_and_load());
}

TEST(TracedParcels, StubsAreFollowedThroughALoad) {
    std::string text;
    {
        Trace trace([&](std::string_view piece) { text += piece; });
        Streamer host({.trace = &trace});
        Actor& npc = host.actor();
        host.run("$p = spawn { race { wait(1); lock(\"Go\"); } }; on(\"Bell\", print); print(lock(\"Go\"));", npc);
        const Stowed stowed = host.stow({&npc});
        ASSERT_TRUE(host.save_and_load());
        host.run("raise(\"Go\", 1); raise(\"Bell\"); cancel($p);");
        ASSERT_TRUE(host.restore(stowed));
        EXPECT_EQ(host.tick(), "1");
    }
    EXPECT_TRUE(mentions(text, "Go"));
}

TEST(ParcelRefusals, EachNamesItsCauseAndChangesNothing) {
    Streamer host;
    Actor& npc = host.actor();
    host.run("wait_ticks(2); print(\"woke\");", npc);
    const Save before_any = host.save();
    const Stowed spent = host.stow({&host.actor()});
    const Save before = host.save();
    ASSERT_TRUE(host.restore(spent));
    const Stowed stowed = host.stow({&npc});
    Streamer stranger;
    stranger.stow({&stranger.actor()});
    const Stowed foreign = stranger.stow({&stranger.actor()});

    const std::vector<std::uint8_t> state = *host.vm.save();
    for (std::size_t at = 0; at < stowed.bytes.size(); ++at) {
        Stowed damaged = stowed;
        damaged.bytes[at] ^= 0x10U;
        EXPECT_TRUE(fails(host.restore(damaged), "save"));
        damaged.bytes.resize(at);
        EXPECT_TRUE(fails(host.vm.abandon(damaged.bytes), "save", at == 0 ? "empty" : "the parcel is cut short"));
    }
    EXPECT_TRUE(fails(host.vm.restore(state, {}), "save", "not a Bide parcel"));
    EXPECT_TRUE(fails(Save::open(stowed.bytes), "save", "not a Bide save"));
    EXPECT_TRUE(fails(host.restore(foreign), "save", "from another game"));
    EXPECT_TRUE(fails(host.restore(spent), "save", "restored or abandoned already"));
    ObjectStore taken;
    taken.add(address(&npc), host.actors[2]);
    EXPECT_TRUE(fails(host.vm.restore(stowed.bytes, taken), "save", "is <Actor 2> already"));
    taken.add(address(&npc), host.actor());
    EXPECT_TRUE(fails(host.vm.restore(stowed.bytes, taken), "save", "twice"));
    EXPECT_TRUE(fails(host.vm.stow({nullptr}), "gone", "at 0"));
    EXPECT_EQ(host.restore(stowed, {.dry_run = true})->processes.size(), 1U);
    EXPECT_EQ(*host.vm.save(), state);

    ASSERT_TRUE(host.restore(stowed));
    EXPECT_EQ(host.ticks(2), "woke");
    ASSERT_TRUE(host.vm.load(before));
    EXPECT_TRUE(fails(host.restore(stowed), "save", "stowed after this game was saved"));
    ASSERT_TRUE(host.vm.load(before_any));
    EXPECT_TRUE(fails(host.restore(stowed), "save", "stowed after this game was saved"));
    // The save still has it out.
    ASSERT_TRUE(host.vm.load(*Save::open(state)));
    ASSERT_TRUE(host.restore(stowed));
    EXPECT_EQ(host.ticks(2), "woke");
}

TEST(ParcelRefusals, NotInsideAScriptNorPastTheSizeLimit) {
    Streamer host({.save_size = 2000});
    Actor& npc = host.actor();
    host.vm.function("Stow", [&] { return host.vm.stow({npc}).error().kind; });
    EXPECT_EQ(host.run("print(Stow()); var big = filled(3000, 1); wait_ticks(1); print(self.health);", npc),
              "!usage|usage");
    EXPECT_TRUE(fails(host.vm.stow({npc}), "save", "the parcel would be larger"));
    EXPECT_EQ(host.tick(), "10");
}

// Whoever can forge a parcel can forge the save that vouches for it.
TEST(ParcelRefusals, NoForgedOneBreaksTheVm) {
    Streamer host({.step_budget = 10000});
    Actor& npc = host.actor();
    host.run(R"(struct P { a = [1]; } $l = [P()]; data(self).k = $l[0]; once { on("B", fn () { print($l); }); }
        var n = 0; race { Ask("a"); for (k in {a: 1}) { defer { n++; } lock(self, "B"); } })",
             npc);
    Stowed stowed = host.stow({&npc});
    const Save world = host.save();
    const runtime::SaveImage honest = runtime::unpack_save(stowed.bytes, default_save_size, true);
    std::size_t accepted = 0;
    for (std::size_t trial = 0; trial < 2 * honest.state.size(); ++trial) {
        ASSERT_TRUE(host.vm.load(world));
        runtime::SaveImage forged = honest;
        forged.state[trial / 2] += trial % 2 == 0 ? 1 : 0xFF;
        stowed.bytes = runtime::pack_save(forged);
        const runtime::Parcel& parcel = detail::Access::core(host.vm)->scheduler().parcels.all().at(1);
        const_cast<runtime::Parcel&>(parcel).hash = runtime::hash_of_parcel(stowed.bytes);
        const std::vector<std::uint8_t> before = *host.vm.save();
        if (const Result<LoadReport> restored = host.restore(stowed); !restored) {
            ASSERT_TRUE(fails(restored, "save"));
            ASSERT_EQ(*host.vm.save(), before) << trial;
            continue;
        }
        ++accepted;
        host.vm.raise("B");
        host.vm.raise(host.actors.back(), "B");
        host.ticks(2);
        ASSERT_TRUE(host.save_and_load()) << trial;
    }
    EXPECT_GT(accepted, 0U);
    EXPECT_LT(accepted, honest.state.size());
}

TEST(ParcelCosts, TheMemoryIsFreedAndLeftOutOfSaves) {
    Streamer host;
    Actor& npc = host.actor();
    host.scripts["hoard"] = R"(var rows = []; for (i in 0..20000) push(rows, {id: i, tags: [i]});
        data(self).rows = rows; on("Bell", fn () { print(len(rows)); }); lock("Never");)";
    ASSERT_TRUE(host.vm.compile("hoard"));
    host.vm.collect();
    const std::size_t empty = host.vm.memory_used();
    const Process process = *host.vm.start("hoard", npc);
    host.vm.collect();
    const std::size_t full = host.vm.memory_used();
    const Stowed stowed = host.stow({&npc});
    EXPECT_LT(host.vm.save()->size(), 1000U);
    host.vm.collect();
    EXPECT_LT(host.vm.memory_used(), empty + ((full - empty) / 5));
    ASSERT_TRUE(host.restore(stowed));
    host.vm.raise("Bell");
    EXPECT_EQ(host.tick(), "20000");
    EXPECT_EQ(process.state(), ProcessState::locked);
}

TEST(ParcelCosts, TheWorldsTablesAreNotCopied) {
    Streamer host;
    Actor& npc = host.actor();
    host.scripts["atlas"] =
        "fn noise() { return map(filled(5000, 0), fn (x) { return random(); }); } var a = {b: noise()}; fn get() { "
        "return a.b; }";
    host.run(R"(import "atlas" as atlas; $world = {maps: {town: atlas.noise()}}; var crowd = atlas.noise();
        spawn_for(args, fn (a, b, c) { lock("Go"); print(len(a) + len(b) + len(c)); }, $world.maps.town, crowd, atlas.get());)",
             {}, npc);
    const Stowed stowed = host.stow({&npc});
    EXPECT_LT(stowed.bytes.size(), 1000U);
    ASSERT_TRUE(host.restore(stowed));
    host.vm.raise("Go");
    EXPECT_EQ(host.tick(), "15000");
}

// Each length of wait has the stow and the restore meet another phase of the collector.
TEST(ParcelCosts, TheCollectorMayBeAnywhere) {
    Streamer host({.collector_stress = true});
    Actor* npc = &host.actor();
    host.run(
        "$box = filled(40, 0); while (true) { if ($box[0]) push($box[0], 1); $box[0] = nil; $junk = [[]]; "
        "wait_ticks(1); }");
    host.run(
        "var all = []; for (i in 0..40) { $box[0] = [i]; push(all, $box[0]); lock(\"Go\"); } print(len(filter(all, fn "
        "(each) { return len(each) == 2; })));",
        npc);
    for (int round = 0; round < 40; ++round) {
        const Stowed stowed = host.stow({npc});
        host.ticks(1 + round);
        ASSERT_TRUE(host.restore(stowed));
        npc = &host.actors.back();
        host.vm.raise("Go");
        host.vm.run_ready();
    }
    EXPECT_EQ(host.take(), "40");
}

}  // namespace
}  // namespace bide::tests
