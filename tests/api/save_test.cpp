// Saving, rebinding and refusing saves.
#include <memory>
#include <thread>

#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

constexpr const char* report_later = "wait_ticks(1); print($a.health, $b.health, $a, $b);";

TEST(Rebinding, TwoObjectsMaySwapAddressesAgainAndAgain) {
    Host host;
    Actor first{1};
    Actor second{2};
    host.vm.set_global("a", first);
    host.vm.set_global("b", second);
    host.run(report_later);
    for (int round = 0; round < 3; ++round) {
        const Save save = host.save();
        std::swap(first, second);
        ObjectStore store;
        store.add(address(&first), second);
        store.add(address(&second), first);
        ASSERT_TRUE(host.vm.load(save, store));
    }
    EXPECT_EQ(host.tick(), "1 2 <Actor 1> <Actor 2>");
    EXPECT_EQ(host.vm.object(second)->serial(), 1U);
}

TEST(Rebinding, AskingForAPointerRegistersNothing) {
    Host host;
    Actor unseen;
    Actor seen;
    EXPECT_EQ(*host.vm.pointer(unseen), address(&unseen));
    const Object object = *host.vm.object(seen);
    EXPECT_EQ(object.serial(), 1U);
    EXPECT_EQ(*host.vm.pointer(object), address(&seen));
    host.vm.destroy(seen);
    EXPECT_TRUE(fails(host.vm.pointer(object), "gone"));
    EXPECT_TRUE(fails(host.vm.pointer(nullptr), "gone"));
}

TEST(Rebinding, TwoClassesMayShareAnAddress) {
    struct Crate {
        Prop prop{5};
    };
    Host host;
    host.vm.type<Crate>("Crate").read_only("prop", &Crate::prop);
    Crate old;
    host.run("var prop = self.prop; wait_ticks(1); print(self, prop, prop.weight);", old);
    Crate crate;
    Prop prop{8};
    ObjectStore store;
    store.add(address(&old), crate);
    store.add(address(&old), prop);
    ASSERT_TRUE(host.vm.load(host.save(), store));
    EXPECT_EQ(host.tick(), "<Crate 1> <Prop 2> 8");
}

TEST(Rebinding, AMatchIsOnTheRootClassAndTakesTheClassThatTheStoreGives) {
    struct Hero : Prop, Actor {};
    Host host;
    host.vm.type<Hero, Actor>("Hero");
    Hero old;
    host.run("wait_ticks(1); print(self, self.health);", old);
    Hero hero;
    hero.health = 4;
    ObjectStore store;
    store.add(host.vm.object(old)->pointer(), static_cast<Actor&>(hero));
    ASSERT_TRUE(host.vm.load(host.save(), store));
    EXPECT_EQ(host.tick(), "<Actor 1> 4");
    EXPECT_EQ(*host.vm.object(hero)->text(), "<Hero 1>");
}

TEST(Rebinding, AnObjectWithNoMatchIsGoneAsIfDestroyed) {
    Host host;
    Actor actor;
    host.run("try { lock(args, \"Never\"); } catch (e) { print(e.kind, args); }", nullptr, actor);
    host.run("defer { print(\"owned\"); } wait(9);", actor);
    const Result<LoadReport> report = host.vm.load(host.save());
    ASSERT_EQ(report->unmatched_objects.size(), 1U);
    EXPECT_EQ(report->unmatched_objects[0].class_name, "Actor");
    EXPECT_EQ(report->unmatched_objects[0].pointer, address(&actor));
    EXPECT_EQ(host.take(), "");
    EXPECT_EQ(host.tick(), "owned|gone <gone>");
}

TEST(Rebinding, AnAmbiguousStoreFailsTheLoadAndChangesNothing) {
    Host host;
    Actor first{1};
    Actor second{2};
    host.vm.set_global("a", first);
    host.vm.set_global("b", second);
    const Save save = host.save();
    const Process later = *host.start(report_later);

    ObjectStore repeated;
    repeated.add(address(&first), first);
    repeated.add(address(&first), second);
    EXPECT_TRUE(fails(host.vm.load(save, repeated), "save"));
    ObjectStore merged;
    merged.add(address(&first), first);
    merged.add(address(&second), first);
    EXPECT_TRUE(fails(host.vm.load(save, merged), "save"));
    ObjectStore null;
    null.add(address(&first), nullptr);
    EXPECT_TRUE(fails(host.vm.load(save, null), "usage"));

    EXPECT_TRUE(later.alive());
    EXPECT_EQ(host.tick(), "!usage|1 2 <Actor 1> <Actor 2>");
}

TEST(Saves, CarryALabelAndHostData) {
    Host host;
    host.tick();
    const std::vector<std::uint8_t> world = {0, 255, 7};
    const auto bytes = *host.vm.save({.label = "Château", .host_data = world});
    EXPECT_EQ(Save::read_header(bytes)->label, "Château");
    const Save save = *Save::open(bytes);
    EXPECT_EQ(save.header().ticks, 1U);
    EXPECT_EQ(std::vector(save.host_data().begin(), save.host_data().end()), world);
    EXPECT_TRUE(fails(host.vm.save({.label = "\xff"}), "argument"));
}

TEST(Saves, ASnapshotIsPackedOnAnotherThreadAfterItsVmHasGone) {
    auto host = std::make_unique<Host>();
    host->run("var n = 0; while (true) { wait_ticks(1); n++; print(n); }");
    const Snapshot snapshot = *host->vm.snapshot();
    std::vector<std::uint8_t> bytes;
    std::thread packer([&] { bytes = *snapshot.pack(); });
    EXPECT_EQ(host->tick(), "1");
    host.reset();
    packer.join();
    Host other;
    ASSERT_TRUE(other.vm.load(*Save::open(bytes)));
    EXPECT_EQ(other.tick(), "1");
}

TEST(Saves, AreInspectedWithNoNativesOrClasses) {
    Host host;
    Actor actor;
    host.vm.function("Work", [](Call& call, Actor& who) { return call.lock(who, "Done"); });
    host.run("$who = [self, \"x\"];\nWork(self);", actor);
    const Result<SaveContents> contents = host.save().inspect();
    ASSERT_TRUE(contents) << contents.error().message;
    EXPECT_EQ(contents->globals.at(0).text, "[<Actor 1>, \"x\"]");
    EXPECT_EQ(contents->objects.at(0).pointer, address(&actor));
    EXPECT_EQ(contents->processes.at(0).lock.value().native, "Work");
    EXPECT_EQ(contents->processes.at(0).stack.at(0).line, 2U);
}

TEST(Saves, AMissingNativeFailsOnlyWhenReached) {
    Host old;
    old.vm.function("Removed", [] {});
    old.run("wait_ticks(1); print(\"before\"); Removed();");
    Host host;
    EXPECT_EQ(host.vm.load(old.save())->missing_natives, std::vector<std::string>{"Removed"});
    EXPECT_EQ(host.tick(), "before|!native");
}

TEST(Saves, AHelperScriptThatWasLoadedLeavesNoMarkOnLaterSaves) {
    Host unbroken;
    Host loaded;
    loaded.scripts["script0"] = "spawn wait_ticks(9); wait_ticks(1); spawn wait_ticks(9);";
    unbroken.run(loaded.scripts["script0"]);
    ASSERT_TRUE(loaded.vm.load(unbroken.save()));
    EXPECT_EQ(*loaded.vm.save(), *unbroken.vm.save());
    EXPECT_EQ(loaded.tick(), unbroken.tick());
    EXPECT_EQ(*loaded.vm.save(), *unbroken.vm.save());
}

TEST(Saves, ASpawnedNativeKeepsThePathOfAScriptThatHasEnded) {
    Host saved;
    Host loaded;
    loaded.scripts["script0"] = "spawn wait_ticks(9);";
    saved.run(loaded.scripts["script0"]);
    ASSERT_TRUE(loaded.vm.load(saved.save()));
    EXPECT_EQ(loaded.vm.find_process(2)->info()->stack.at(0).file, "pack/script0");
    loaded.scripts.clear();
    EXPECT_EQ(loaded.vm.find_process(2)->info()->stack.at(0).file, "script0.bide");
}

TEST(Saves, HandlersWorkAfterALoadAndTheNativeIsNotCalledAgain) {
    Host host;
    host.vm
        .function("Work",
                  [&](Call& call, int) {
                      host.note("called");
                      return call.lock("Done");
                  })
        .on_cancel([&](int job) { host.note("stopped " + std::to_string(job)); });
    const std::uint64_t number = host.start("Work(7);")->number();
    ASSERT_TRUE(host.vm.load(host.save()));
    host.vm.cancel(*host.vm.find_process(number));
    EXPECT_EQ(host.take(), "called|stopped 7");
}

TEST(Saves, EveryCutAndEveryFlippedBitIsRefused) {
    Host host;
    host.run("$x = {a: [1]}; wait(1);");
    const std::vector<std::uint8_t> bytes = *host.vm.save({.label = "label"});
    ASSERT_TRUE(Save::open(bytes));
    for (std::size_t index = 0; index < bytes.size(); ++index) {
        ASSERT_TRUE(fails(Save::open(std::span(bytes).first(index)), "save")) << "cut at " << index;
        for (unsigned bit = 0; bit < 8; ++bit) {
            std::vector<std::uint8_t> damaged = bytes;
            damaged[index] ^= 1U << bit;
            ASSERT_TRUE(fails(Save::open(damaged), "save")) << "flip at " << index;
        }
    }
    std::vector<std::uint8_t> longer = bytes;
    longer.push_back(0);
    EXPECT_TRUE(fails(Save::open(longer), "save"));
}

TEST(Saves, HaveASizeLimitAtBothEnds) {
    Host host({.save_size = 5000});
    host.vm.set_global("text", std::string(4000, 'x'));
    const auto bytes = host.vm.save();
    EXPECT_TRUE(Save::open(*bytes, 5000));
    EXPECT_TRUE(fails(Save::open(*bytes, 4000), "save"));
    host.vm.set_global("text", std::string(5001, 'x'));
    EXPECT_TRUE(fails(host.vm.save(), "save"));
}

TEST(Saves, EmptyOnesAreRefused) {
    EXPECT_TRUE(fails(Snapshot().pack(), "usage"));
    EXPECT_TRUE(fails(Save().inspect(), "usage"));
    EXPECT_TRUE(fails(Vm().load(Save()), "usage"));
}

}  // namespace
}  // namespace bide::tests
