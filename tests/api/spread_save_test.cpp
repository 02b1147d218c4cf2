// Snapshots that are spread over frames.
#include <array>
#include <functional>

#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

using SaveBytes = std::vector<std::uint8_t>;

Result<std::optional<Snapshot>> take_slices(Vm& vm, std::size_t count) {
    return vm.snapshot_while([&count] { return count-- > 0; });
}

SaveBytes finish_snapshot(Vm& vm) {
    const auto taken = take_slices(vm, SIZE_MAX);
    EXPECT_TRUE(taken) << taken.error().message;
    return taken ? *taken->value().pack() : SaveBytes();
}

// Whether a snapshot misses all that `change` does after so many slices.
testing::AssertionResult misses(Vm& vm, std::size_t slices, const std::function<void()>& change) {
    const SaveBytes before = *vm.save();
    if (const Status begun = vm.begin_snapshot(); !begun) return testing::AssertionFailure() << begun.error().message;
    const std::optional<Snapshot> early = *take_slices(vm, slices);
    change();
    if (*vm.save() == before) return testing::AssertionFailure() << "nothing has changed";
    if ((early ? *early->pack() : finish_snapshot(vm)) == before) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the saves differ after " << slices << " slices";
}

// With a stressed collector a slice is one step, so some of these counts stop in the middle of each part of a save.
void expect_missed(const std::string& before, const std::string& after) {
    for (const std::size_t slices : {0U, 1U, 12U, 25U, 33U, 45U, 70U}) {
        Host host({.collector_stress = slices > 0});
        Actor actor;
        ASSERT_EQ(host.run((before + "; wait_ticks(1); ").append(after).append("; wait_ticks(9);"), actor), "")
            << before;
        EXPECT_TRUE(misses(host.vm, slices, [&] { EXPECT_EQ(host.tick(), "") << host.last_error.message; })) << after;
    }
}

TEST(SpreadSave, MissesEachChangeToAListOfAnyLength) {
    for (const std::string length : {"5", "256", "700"}) {
        for (const char* change :
             {"l[1] = 0; l[len(l) - 1] = 0", "push(l, 1); l[len(l) - 1] = 2", "pop(l); push(l, 7)",
              "while (len(l) > 1) pop(l); push(l, 7)", "insert(l, 1, 0)", "remove_at(l, 1)", "reverse(l)", "sort(l)",
              "shuffle(l)", "l[0] = 9; reverse(l)", "for (i in 0..600) push(l, i); l[2] = 0"})
            expect_missed("l = []; for (i in 0.." + length + ") push(l, -i)", change);
    }
}

TEST(SpreadSave, MissesEachChangeToAMapOfAnySize) {
    for (const std::string size : {"5", "300"}) {
        for (const char* change : {"m[1] = 0", "m[-1] = 0", "remove(m, 3)", "for (i in 0..300) remove(m, i)",
                                   "m[4] = 0; for (i in 1..900) m[-i] = i"})
            expect_missed("m = {}; for (i in 0.." + size + ") m[i] = i; remove(m, 2)", change);
    }
    for (const char* change : {"r.a = 3", "r.c = 3", "r[7] = 3", "remove(r, \"a\")", "r[\"b\"] = []"})
        expect_missed("r = {a: 1, b: 2}", change);
}

TEST(SpreadSave, MissesChangesToOtherState) {
    expect_missed("struct P { x = 1; } p = P()", "p.x = 2; p[\"x\"] = 3");
    expect_missed("fn counter() { var n = 0; return fn () { n++; }; } f = counter()", "f(); f()");
    expect_missed("$g = [1]", "$g[0] = 2; $g = nil; $h = 1");
    expect_missed("x = 1", "data(self).gold = 5");
    expect_missed("data(self).gold = 1", "data(self).gold = 5");
    expect_missed("fn f() { cycle { $a = 1; $a = 2; $a = 3; } } f()", "f(); once { $b = 1; }");
    expect_missed("i = inbox(self, \"E\"); for (n in 0..3) raise(self, \"E\", n); take(i)", "take(i); take(i)");
    expect_missed("i = inbox(self, \"E\"); for (n in 0..5) raise(self, \"E\", n); take(i); cancel(i)", "take(i)");
    expect_missed("p = spawn { wait(5); }; q = spawn { await(p); }", "pause(p); cancel(q); resume(p)");
    expect_missed("p = spawn { together { wait(5); wait_ticks(5); } }; pause(p)", "resume(p); skip(p)");
}

TEST(SpreadSave, KeepsTheOrderOfListenersAndLocksOnOneEvent) {
    Host host;
    Actor actor;
    host.run(
        R"(for (i in 0..3) { on(self, "E", fn () { print("on", i); }); spawn { lock(self, "E"); print("lock", i); }; })",
        actor);
    ObjectStore store;
    store.add(address(&actor), actor);
    for (int round = 0; round < 2; ++round) {
        ASSERT_TRUE(host.vm.begin_snapshot());
        ASSERT_TRUE(host.vm.raise(actor, "E"));
        EXPECT_EQ(host.tick(), "on 0|lock 0|on 1|lock 1|on 2|lock 2");
        ASSERT_TRUE(host.vm.load(*Save::open(finish_snapshot(host.vm)), store));
    }
}

constexpr const char* villager = R"(
bag = [args, "villager {args}"];
data(self).name = bag[1];
on(self, "Hit", fn (damage) { bag[0] += damage; });
if (args % 3 == 0) return;
while (true) { wait(random()); wait_ticks(random(1, 4)); push(bag, cycle_of()); }
fn cycle_of() { cycle { return 1; return 2; } }
)";

TEST(SpreadSave, MissesWhatTheHostDoesToACrowdAtAnyPoint) {
    Host host;
    std::vector<Actor> actors(1500);
    host.scripts["villager"] = villager;
    host.scripts["idle"] = "$note = []; note = $note;";
    for (std::size_t index = 0; index < actors.size(); ++index)
        ASSERT_TRUE(host.vm.start("villager", actors[index], index));
    std::size_t pick = 0;
    for (const std::size_t slices : {0U, 1U, 2U, 4U, 7U, 12U, 20U, 30U, 40U, 50U, 60U}) {
        ASSERT_TRUE(host.vm.start("idle"));
        EXPECT_TRUE(misses(host.vm, slices, [&] {
            for (int count = 0; count < 100; ++count) ASSERT_TRUE(host.vm.global("note")->push(count));
            for (int count = 0; count < 20; ++count) {
                Actor& actor = actors[++pick * 617 % actors.size()];
                ASSERT_TRUE(host.vm.raise(actor, "Hit", 1));
                ASSERT_TRUE(count % 2 == 0 ? host.vm.destroy(actor) : host.vm.pause_owned(actor));
            }
            for (int count = 0; count < 3; ++count) ASSERT_TRUE(host.vm.tick(0.1));
        }));
    }
    EXPECT_EQ(host.take(), "");
}

TEST(SpreadSave, KeepsWhatAnEndedRunLetsGoOfMeanwhile) {
    Host host;
    host.run("var note = []; $note = note;");
    host.run("for (i in 0..100) push($note, i); $note = nil;");
    EXPECT_TRUE(misses(host.vm, 0, [&] {
        for (int count = 0; count < 1024; ++count) ASSERT_TRUE(host.vm.tick(0.1));
    }));
}

TEST(SpreadSave, OutlastsAReloadALoadAndACollection) {
    Host host;
    const Save empty = host.save();
    host.scripts["main"] = "l = [[1]]; while (true) { wait_ticks(1); l = [2]; }";
    ASSERT_TRUE(host.vm.start("main"));
    EXPECT_TRUE(misses(host.vm, 0, [&] {
        host.tick();
        EXPECT_TRUE(host.vm.collect_while([] { return true; }));
        EXPECT_TRUE(host.vm.collect());
    }));
    host.scripts["main"] = "l = [[1]]; k = 4; while (true) { wait_ticks(1); l = [3]; }";
    EXPECT_TRUE(misses(host.vm, 0, [&] { EXPECT_TRUE(host.vm.reload()); }));
    EXPECT_TRUE(misses(host.vm, 0, [&] { EXPECT_TRUE(host.vm.load(empty)); }));
    ASSERT_TRUE(host.vm.start("main"));
    EXPECT_TRUE(misses(host.vm, 0, [&] {
        const Loading loading = *host.vm.begin_load(empty, {});
        EXPECT_TRUE(loading.read());
        EXPECT_TRUE(host.vm.finish_load(loading));
    }));
}

TEST(SpreadSave, MissesAFrameThatCatchesUpWithAPatch) {
    Host host;
    const std::string rest = " fn f() { return 1; } g = f; on(\"A\", f); wait_ticks(9);";
    host.scripts["main"] = "lock(\"Go\"); wait_ticks(1);" + rest;
    ASSERT_TRUE(host.vm.start("main"));
    host.scripts["main"] = "added = [1]; on(\"B\", f); $d ?\?= 3; wait_ticks(1);" + rest;
    ASSERT_TRUE(host.vm.reload());
    ASSERT_TRUE(host.vm.raise("Go"));
    for (int tick = 0; tick < 3; ++tick) EXPECT_TRUE(misses(host.vm, 0, [&] { EXPECT_EQ(host.tick(), ""); }));
}

TEST(SpreadSave, MissesWhatHappensToAParcelThatIsOut) {
    Host host;
    std::array<Actor, 2> actors;
    for (Actor& actor : actors)
        host.run("$p = current(); bag = [[1]]; $bag = bag; on(self, \"E\", fn () {}); defer { print(bag); } wait(9);",
                 actor);
    const SaveBytes first = *host.vm.stow({actors[1]});
    EXPECT_TRUE(misses(host.vm, 0, [&] { EXPECT_EQ(host.run("cancel($p); $bag[0][0] = 2; $bag = nil;"), ""); }));
    EXPECT_TRUE(misses(host.vm, 0, [&] { EXPECT_TRUE(host.vm.stow({actors[0]})); }));
    EXPECT_TRUE(misses(host.vm, 0, [&] { EXPECT_TRUE(host.vm.abandon(first)); }));
}

TEST(SpreadSave, HoldsACallThatEndsAndMakesWayForTheNext) {
    Host host;
    host.scripts["calls"] = "fn f(locks) { if (locks) wait_ticks(1); }";
    const Value function = *host.vm.find_function("calls", "f");
    ASSERT_TRUE(host.vm.call(function, {true}));
    EXPECT_TRUE(misses(host.vm, 0, [&] {
        host.tick();
        for (const bool locks : {false, true}) EXPECT_TRUE(host.vm.call(function, {locks}));
    }));
}

// The heap tells saves apart by a number that wraps round, and a value that only the host holds is in none of them.
TEST(SpreadSave, MissesAChangeToAValueThatManySavesHaveLeftOut) {
    Host host;
    std::vector<Value> lists(300);
    for (Value& list : lists) list = *host.vm.list({1});
    for (const Value& list : lists) {
        ASSERT_TRUE(host.vm.set_global("list", list));
        ASSERT_TRUE(misses(host.vm, 0, [&] { EXPECT_TRUE(list.push(2)); }));
    }
}

TEST(SpreadSave, OneThatIsForgottenDoesNotStopTheCollector) {
    Host host;
    host.run("while (true) { for (i in 0..100) $junk = filled(1000, i); wait_ticks(1); }");
    EXPECT_TRUE(misses(host.vm, 0, [&] {
        for (int tick = 0; tick < 40; ++tick) host.tick();
        EXPECT_LT(host.vm.memory_used(), 8'000'000U);
    }));
}

TEST(SpreadSave, ALongListTakesManySlices) {
    Host host;
    host.run("$list = filled(100000, 1000);");
    ASSERT_TRUE(host.vm.begin_snapshot());
    int slices = 1;
    while (!*take_slices(host.vm, 1)) ++slices;
    EXPECT_GT(slices, 50);
}

TEST(SpreadSave, HasTheLabelAndDataOfItsBeginning) {
    Host host;
    std::array<std::uint8_t, 1> data{7};
    ASSERT_TRUE(host.vm.begin_snapshot({.label = "inn", .host_data = data}));
    data[0] = 8;
    host.tick();
    const Save save = *Save::open(finish_snapshot(host.vm));
    EXPECT_EQ(save.header().label, "inn");
    EXPECT_EQ(save.header().ticks, 0U);
    EXPECT_EQ(save.host_data()[0], 7);
}

TEST(SpreadSave, RefusesMisuse) {
    Host host;
    host.vm.function("Begin", [&] { EXPECT_TRUE(fails(host.vm.begin_snapshot(), "usage", "inside")); });
    host.vm.function("Slice", [&] { EXPECT_TRUE(fails(take_slices(host.vm, 1), "usage", "inside")); });
    EXPECT_TRUE(fails(take_slices(host.vm, 1), "usage", "call begin_snapshot first"));
    EXPECT_TRUE(fails(host.vm.begin_snapshot({.label = "\xFF"}), "argument", "UTF-8"));
    host.run("Begin();");
    ASSERT_TRUE(host.vm.begin_snapshot());
    EXPECT_TRUE(fails(host.vm.begin_snapshot(), "usage", "under way"));
    EXPECT_TRUE(fails(host.vm.snapshot_while({}), "usage", "needs a function"));
    host.run("Slice();");
    EXPECT_FALSE(finish_snapshot(host.vm).empty());
    // The Vm is destroyed with this one under way.
    EXPECT_TRUE(host.vm.begin_snapshot());
}

TEST(SpreadSave, OneThatIsTooLargeHarmsNoScript) {
    Host host({.save_size = 2000, .collector_stress = true});
    host.run("l = []; for (i in 0..2000) push(l, [i]); wait_ticks(1); for (i in 0..2000) l[i] = [0]; print(len(l));");
    ASSERT_TRUE(host.vm.begin_snapshot());
    EXPECT_EQ(host.tick(), "2000");
    EXPECT_TRUE(fails(take_slices(host.vm, SIZE_MAX), "save", "limit of 2000 bytes"));
    ASSERT_TRUE(host.vm.begin_snapshot());
    EXPECT_FALSE(finish_snapshot(host.vm).empty());
}

}  // namespace
}  // namespace bide::tests
