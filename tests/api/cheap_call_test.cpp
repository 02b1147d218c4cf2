// A call uses the process of the last one again if it can, which nothing must be able to tell.
#include <random>

#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

constexpr const char* callees = R"(
fn twice(x) { return x * 2; }
fn heal(actor, amount) { actor.health += amount; }
fn remember() { $me = current(); return 1; }
fn slowly(x) { wait_ticks(1); return x; }
fn fails() { throw "no"; }
fn deep(n) { var junk = [n, "{n}"]; return n == 0 ? 0 : deep(n - 1) + len(junk) - 1; }
fn keep(process) { $kept = process; }
fn ask() { return Ask(); }
fn big() { var all = []; for (i in 0..100000) push(all, i); return all; }
fn owner() { return self; }
fn sum(a, b, c, d, e, f, g, h, i, j) { return a + b + c + d + e + f + g + h + i + j; }
)";

struct Caller : Host {
    explicit Caller(Options options = {}) : Host(std::move(options)) {
        scripts["callees"] = callees;
        vm.function("Ask", [this](Call& call) {
            asked = *call.process();
            return *vm.call(function("twice"), {4})->result();
        });
    }

    Value function(std::string_view name) { return *vm.find_function("callees", name); }

    void churn() {
        const Value twice = function("twice");
        for (int count = 0; count < 3; ++count) EXPECT_EQ(*vm.call(twice, {50})->result()->as<int>(), 100);
    }

    Process asked;
};

TEST(CheapCalls, TakeNoScriptMemory) {
    std::size_t ends = 0;
    Caller host({.on_end = [&ends](const Process& /*process*/) { ++ends; }});
    Actor actor;
    const Value heal = host.function("heal");
    ASSERT_TRUE(host.vm.call(heal, {actor, 1}));
    const std::size_t before = host.vm.memory_used();
    const std::uint64_t number = host.vm.call(heal, {actor, 0})->number();
    ends = 0;
    for (std::uint64_t count = 1; count <= 1000; ++count) {
        ASSERT_EQ(host.vm.call_for(actor, heal, {actor, 1})->number(), number + count);
        ASSERT_EQ(host.vm.memory_used(), before);
    }
    EXPECT_EQ(actor.health, 1011);
    EXPECT_EQ(ends, 1000U);
}

TEST(CheapCalls, LeaveAloneAProcessThatTheHostHolds) {
    Caller host;
    host.churn();
    const Process held = *host.vm.call(host.function("twice"), {1});
    const std::uint64_t number = held.number();
    host.churn();
    EXPECT_EQ(held.number(), number);
    EXPECT_EQ(*held.result()->as<int>(), 2);

    EXPECT_EQ(*host.vm.call(host.function("ask"))->result()->as<int>(), 8);
    host.churn();
    EXPECT_EQ(*host.asked.result()->as<int>(), 8);
}

TEST(CheapCalls, LeaveAloneAProcessThatOnEndHasKept) {
    std::vector<Process> ended;
    Caller host({.on_end = [&ended](const Process& process) { ended.push_back(process); }});
    const Value twice = host.function("twice");
    ended.clear();
    for (int count = 0; count < 3; ++count) ASSERT_TRUE(host.vm.call(twice, {count}));
    for (std::size_t count = 0; count < 3; ++count) EXPECT_EQ(*ended.at(count).result()->as<std::size_t>(), count * 2);
}

TEST(CheapCalls, LeaveAloneAProcessThatAScriptHolds) {
    Caller host;
    host.churn();
    ASSERT_TRUE(host.vm.call(host.function("remember")));
    host.churn();
    EXPECT_EQ(*host.vm.global("me")->as<Process>()->result()->as<int>(), 1);

    ASSERT_TRUE(host.vm.set_global("given", host.vm.call(host.function("twice"), {2})));
    host.churn();
    EXPECT_EQ(*host.vm.global("given")->as<Process>()->result()->as<int>(), 4);

    const Value keep = host.function("keep");
    ASSERT_TRUE(host.vm.call(keep, {*host.vm.call(host.function("twice"), {3})}));
    host.churn();
    EXPECT_EQ(*host.vm.global("kept")->as<Process>()->result()->as<int>(), 6);
}

TEST(CheapCalls, MayLockFailOrGoDeep) {
    for (const bool stress : {false, true}) {
        Caller host({.collector_stress = stress});
        host.churn();
        const std::uint64_t locked = host.vm.call(host.function("slowly"), {7})->number();
        host.churn();
        const Process slow = *host.vm.find_process(locked);
        EXPECT_EQ(host.vm.call(host.function("fails"))->state(), ProcessState::failed);
        host.churn();
        for (const int depth : {40, 3, 40})
            EXPECT_EQ(*host.vm.call(host.function("deep"), {depth})->result()->as<int>(), depth);
        EXPECT_EQ(host.tick(), "!thrown");
        EXPECT_EQ(*slow.result()->as<int>(), 7);

        ASSERT_TRUE(host.vm.call(host.function("slowly"), {8}));
        host.tick();
        host.churn();
        EXPECT_TRUE(host.vm.processes()->empty());
    }
}

// Holding every handle stops any process from being used again.
std::string play_calls(unsigned seed, bool holds_handles) {
    Host host;
    host.scripts["any"] = R"(
        fn f0(n) { return n; }
        fn f1(n) { spawn { wait_ticks(n % 3 + 1); print("spawned", n); } }
        fn f2(n) { wait_ticks(n % 2 + 1); print("woke", n, current()); }
        fn f3(n) { together { { print("a", n); } { if (n % 2 == 0) wait_ticks(1); } } }
        fn f4(n) { $held = current(); }
        fn f5(n) { print($held, $held != nil ? alive($held) : nil); }
        fn f6(n) { defer { print("deferred", n); } throw n; }
        fn f7(n) { enter(group("g{n % 2}")); if (n % 5 == 0) time_scale(group("g0"), n % 3); }
        fn f8(n) { wait(0.02); print(ticks(), time()); }
        fn f9(n) { var junk = filled(2000, n); once { print("once"); } return junk; }
    )";
    std::mt19937 random{seed};
    Actor actor;
    std::vector<Process> held;
    for (unsigned step = 0; step < 300; ++step) {
        const Value function = *host.vm.find_function("any", "f" + std::to_string(random() % 10));
        const Process process = *host.vm.call_for(random() % 2 == 0 ? &actor : nullptr, function, {step});
        host.note(*process.text());
        if (holds_handles) held.push_back(process);
        const auto then = random() % 16;
        if (then == 0) host.note(std::to_string(host.vm.processes()->size()));
        if (then == 1) host.vm.destroy(actor);
        if (then == 2) host.vm.cancel(process);
        if (then > 12) host.vm.tick(1.0 / 60);
    }
    return host.take();
}

TEST(CheapCalls, DoAsCallsInNewProcessesDo) {
    for (unsigned seed = 0; seed < 10; ++seed) {
        const std::string expected = play_calls(seed, true);
        EXPECT_TRUE(mentions(expected, "spawned"));
        EXPECT_EQ(play_calls(seed, false), expected) << "seed " << seed;
    }
}

TEST(CheapCalls, ReachPlainMembersOfABaseAndStillCheckThem) {
    struct Padding {
        double unused = 0;
    };
    struct Hero : Padding, Actor {
        bool is_brave = true;
        float speed = 1.5F;
    };
    Host host;
    host.vm.type<Hero, Actor>("Hero").property("brave", &Hero::is_brave).property("speed", &Hero::speed);
    Hero hero;
    EXPECT_EQ(host.run("self.health += 5; self.speed *= 2; self.brave = !self.brave; print(self.brave);", hero),
              "false");
    EXPECT_EQ(hero.health, 15);
    EXPECT_EQ(hero.speed, 3);
    EXPECT_EQ(host.run("self.health = 0.5;", hero), "!argument");
    EXPECT_EQ(host.run("self.speed = nil;", hero), "!type");
    const Hero statue;
    EXPECT_EQ(host.run("print(self.health); self.health = 1;", statue), "10|!type");
    EXPECT_EQ(hero.health, 15);
}

TEST(CheapCalls, KeepNoResultFromTheCollector) {
    Caller host;
    const Value big = host.function("big");
    ASSERT_TRUE(host.vm.collect());
    const std::size_t before = host.vm.memory_used();
    ASSERT_TRUE(host.vm.call(big));
    EXPECT_GT(host.vm.memory_used(), before + 500'000);
    ASSERT_TRUE(host.vm.collect());
    EXPECT_LT(host.vm.memory_used(), before + 100'000);
}

TEST(CheapCalls, CheckAllThatAFirstCallDoes) {
    Caller host;
    Actor actor;
    const Value twice = host.function("twice");
    const Value heal = host.function("heal");
    host.churn();
    EXPECT_TRUE(fails(host.vm.call(twice, {1, 2}), "argument"));
    EXPECT_TRUE(fails(host.vm.call_for(1, twice, {1}), "type"));
    EXPECT_TRUE(fails(Caller().vm.call(twice, {1}), "usage", "another VM"));
    EXPECT_EQ(*host.vm.call(host.function("sum"), {1, 2, 3, 4, 5, 6, 7, 8, 9, 10})->result()->as<int>(), 55);

    EXPECT_EQ(host.vm.call(heal, {std::as_const(actor), 1})->error().kind, "type");
    EXPECT_EQ(host.vm.call(heal, {actor, 1})->state(), ProcessState::finished);
    EXPECT_EQ(*host.vm.call_for(actor, host.function("owner"))->result()->as<Actor*>(), &actor);
    EXPECT_EQ(host.vm.call(host.function("owner"))->result()->type(), Type::null);

    ASSERT_TRUE(host.vm.load(host.save()));
    EXPECT_TRUE(fails(host.vm.call(twice, {1}), "usage", "stale"));
    host.churn();
}

TEST(CheapCallsThatSpawn, LeaveTheListOfProcessesWhole) {
    Host host;
    host.scripts["rules"] = "fn update(spawns) { if (spawns) spawn wait(1); else wait(1); }";
    const Value update = *host.vm.find_function("rules", "update");
    for (const bool spawns : {true, false}) ASSERT_TRUE(host.vm.call(update, {spawns}));
    const Result<Save> save = Save::open(*host.vm.save());
    EXPECT_EQ(save->inspect()->processes.size(), 2U);
}

}  // namespace
}  // namespace bide::tests
