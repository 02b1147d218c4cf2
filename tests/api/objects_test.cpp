// The host's objects: const ones, members, entity ids, and members of classes that are bound late.
#include <memory>
#include <set>

#include "tests/api/host.hpp"

namespace {

struct Unit {
    std::uint32_t id = 0;
};

}  // namespace

template <>
struct bide::EntityId<Unit> {
    static std::uint64_t to_id(const Unit& unit) { return unit.id; }
    static Unit from_id(std::uint64_t id) { return {static_cast<std::uint32_t>(id)}; }
};

namespace bide::tests {
namespace {

struct Blade {
    int damage = 3;

    void sharpen() { ++damage; }
    [[nodiscard]] int twice() const { return 2 * damage; }
};

struct Fighter {
    Blade left;
    std::array<char, 300> padding{};
    Blade right;
    Fighter* rival = nullptr;
};

struct Scabbard {
    Blade blade;
};

// In read-only storage, so a write would be a crash.
constexpr Blade wooden_blade;
constexpr Fighter statue;

struct Armoury : Host {
    Armoury() {
        vm.type<Blade>("Blade")
            .property("damage", &Blade::damage)
            .method("Sharpen", &Blade::sharpen)
            .method("Twice", &Blade::twice);
        vm.type<Fighter>("Fighter")
            .read_only("left", &Fighter::left)
            .read_only("right", [](Fighter& fighter) -> Blade& { return fighter.right; })
            .read_only("rival", &Fighter::rival);
        vm.type<Scabbard>("Scabbard").read_only("blade", &Scabbard::blade);
        vm.function("Blunt", [](Blade& blade) { blade.damage = 0; });
        vm.function("BluntAll", [](const std::vector<Blade*>& blades) { blades.front()->damage = 0; });
        vm.function("Weigh", [](const Blade& blade, const Blade* other) { return blade.damage + other->damage; });
    }
};

TEST(ConstObjects, CanBeReadButNotWrittenHoweverTheyArrive) {
    Armoury host;
    host.vm.function("ByReference", []() -> const Blade& { return wooden_blade; });
    host.vm.function("ByPointer", [] { return &wooden_blade; });
    host.vm.function("InList", [] { return std::vector{&wooden_blade}; });
    host.vm.function("Given", [](Call& call) { return call.give(wooden_blade); });
    host.vm.set_global("blade", wooden_blade);
    host.vm.set_global("statue", statue);
    for (const std::string way :
         {"ByReference()", "ByPointer()", "InList()[0]", "Given()", "$blade", "$statue.left", "$statue.right"}) {
        const std::string begin = "b = " + way + "; ";
        EXPECT_EQ(host.run(begin + "print(b.damage, b.Twice(), Weigh(b, b));"), "3 6 6") << way;
        for (const char* write : {"b.damage = 9;", "b[\"damage\"]++;", "b.Sharpen();", "Blunt(b);", "BluntAll([b]);"}) {
            EXPECT_EQ(host.run(begin + write), "!type") << way << write;
            EXPECT_TRUE(mentions(host.last_error.message, "this Blade is read-only"));
        }
    }
    EXPECT_TRUE(fails(host.vm.global("blade")->as<Blade*>(), "type"));
    EXPECT_EQ(*host.vm.global("blade")->as<const Blade*>(), &wooden_blade);
}

TEST(ConstObjects, AreWritableOnceTheHostHasAlsoGivenThemWithoutConst) {
    Armoury host;
    Blade blade;
    host.vm.function("Peek", [&]() -> const Blade& { return blade; });
    host.vm.function("Take", [&]() -> Blade& { return blade; });
    EXPECT_EQ(host.run("Peek().damage = 9;"), "!type");
    EXPECT_EQ(host.run("b = Take(); print(b == Peek()); b.damage = 7;"), "true");
    EXPECT_EQ(blade.damage, 7);
}

TEST(ConstObjects, DoNotMakeWhatTheyPointToReadOnly) {
    Armoury host;
    Fighter rival;
    const Fighter fighter{.rival = &rival};
    EXPECT_EQ(host.run("self.rival.left.damage = 8;", fighter), "");
    EXPECT_EQ(rival.left.damage, 8);
}

TEST(ConstObjects, StayAsTheyWereAcrossALoadHoweverTheStoreHasThem) {
    Armoury host;
    Blade lent;
    Blade given;
    host.vm.set_global("lent", std::as_const(lent));
    host.vm.set_global("given", given);
    ObjectStore store;
    store.add(address(&lent), lent);
    store.add(address(&given), std::as_const(given));
    ASSERT_TRUE(host.vm.load(host.save(), store));
    EXPECT_EQ(host.run("$given.damage = 5; $lent.damage = 5;"), "!type");
    EXPECT_EQ(given.damage, 5);
    EXPECT_EQ(lent.damage, 3);
}

TEST(Members, GoWithTheirOwnerAndItsNeighboursDoNot) {
    Armoury host;
    std::array<Fighter, 3> row;
    row[1].rival = &row[2];
    host.vm.set_global("before", row[0].right);
    host.run(R"($all = [$before, self, self.left, self.right, self.rival, self.rival.left];
                spawn_for(self.right, fn () { defer { print("cancelled"); } wait(9); });)",
             row[1]);
    ASSERT_TRUE(host.vm.destroy(row[1]));
    EXPECT_EQ(host.tick(), "cancelled");
    EXPECT_EQ(host.run("print($all);"), "[<Blade 1>, <gone>, <gone>, <gone>, <Fighter 5>, <Blade 6>]");
}

TEST(Members, GoWithAnOwnerThatNoScriptHasSeenAndAfterALoad) {
    Armoury host;
    Fighter old;
    Fighter loaded;
    host.vm.set_global("blade", old.right);
    ObjectStore store;
    store.add(address(&old.right), loaded.right);
    ASSERT_TRUE(host.vm.load(host.save(), store));
    ASSERT_TRUE(host.vm.destroy(old));
    EXPECT_EQ(host.run("print($blade);"), "<Blade 1>");
    ASSERT_TRUE(host.vm.destroy(loaded));
    EXPECT_EQ(host.run("print($blade);"), "<gone>");
}

TEST(Members, DoNotTakeTheirOwnerWithThemThoughTheyShareItsAddress) {
    Armoury host;
    Fighter fighter;
    Scabbard scabbard;
    host.run("$fighter = self; $left = self.left;", fighter);
    host.run("$scabbard = self; $blade = self.blade;", scabbard);
    ASSERT_TRUE(host.vm.destroy(fighter.left) && host.vm.destroy(scabbard.blade));
    EXPECT_EQ(host.run("print($fighter, $left, $scabbard, $blade); $blade = $scabbard.blade;"),
              "<Fighter 1> <gone> <Scabbard 3> <gone>");
    ASSERT_TRUE(host.vm.destroy(scabbard));
    EXPECT_EQ(host.run("print($blade);"), "<gone>");
}

TEST(Members, AreGoneBeforeTheHostHearsOfAnyListenersEnd) {
    Fighter fighter;
    std::string seen;
    Host* current = nullptr;
    Host host({.on_end = [&](const Process&) { seen += *current->vm.global("right")->text(); }});
    current = &host;
    host.vm.type<Blade>("Blade");
    host.vm.type<Fighter>("Fighter").read_only("right", &Fighter::right);
    host.run(R"($right = self.right; spawn_for(nil, on, self, "Hit", print);)", fighter);
    seen.clear();
    ASSERT_TRUE(host.vm.destroy(fighter));
    EXPECT_EQ(seen, "<gone>");
}

TEST(Objects, TheirListenersEndOldestFirst) {
    Actor actor;
    std::vector<std::uint64_t> ends;
    Host host({.on_end = [&](const Process& process) { ends.push_back(process.number()); }});
    host.run(R"(for (event in ["a", "b", "c", "a"]) on(args, event, print);)", {}, actor);
    ends.clear();
    ASSERT_TRUE(host.vm.destroy(actor));
    EXPECT_EQ(ends, (std::vector<std::uint64_t>{2, 3, 4, 5}));
}

TEST(EntityIds, AStaleOneIsGoneWhereTheHostCanTell) {
    Host host;
    std::set<std::uint32_t> living{4};
    host.vm.type<Unit>("Unit").exists([&](Unit unit) { return living.contains(unit.id); });
    host.vm.function("Target", [] { return Unit{4}; });
    host.vm.function("Follow", [](Call& call) { return call.lock(Unit{4}, "Arrived"); });
    EXPECT_EQ(host.run("print(Target());"), "<Unit 1>");
    living.clear();
    ASSERT_TRUE(host.vm.destroy(Unit{4}));
    EXPECT_EQ(host.run("print(Target()); Follow();"), "<gone>|!gone");
    EXPECT_TRUE(fails(host.start("", Unit{4}), "gone"));
    living.insert(4);
    EXPECT_EQ(host.run("print(Target());"), "<Unit 2>");
}

TEST(EntityIds, DiscardingAWorldLeavesThePresentOneAlone) {
    Host host;
    host.vm.type<Unit>("Unit");
    const Object before = *host.vm.object(Unit{1});
    host.run(R"(print(lock(self, "Died"));)", Unit{1});
    ObjectStore store;
    store.add(1, Unit{1});
    ASSERT_TRUE(host.vm.load(host.save(), store));
    ASSERT_TRUE(host.vm.discard_world([&] {
        host.vm.raise(Unit{1}, "Died", "in the old world");
        host.vm.destroy(Unit{1});
        host.vm.destroy(before);
    }));
    EXPECT_EQ(host.tick(), "");
    host.vm.raise(Unit{1}, "Died", "in the new world");
    EXPECT_EQ(host.tick(), "in the new world");
}

TEST(LateMembers, HideThoseOfABaseAtOnceAtEveryDepth) {
    struct Knight : Actor {};
    struct Paladin : Knight {};
    Host host;
    auto knights = host.vm.type<Knight, Actor>("Knight");
    host.vm.type<Paladin, Knight>("Paladin");
    Paladin paladin;
    EXPECT_EQ(host.run("while (true) { print(self.Hurt(0), self.health); wait_ticks(1); }", paladin), "10 10");
    knights.method("Hurt", [](Knight&, int) { return "parried"; });
    EXPECT_EQ(host.tick(), "parried 10");
    knights.read_only("health", [](const Knight&) { return 99; });
    EXPECT_EQ(host.tick(), "parried 99");
}

}  // namespace
}  // namespace bide::tests
