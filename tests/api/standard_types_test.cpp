// Arrays, tuples, variants, the other containers and std::function, as parameters and results.
#include <deque>
#include <list>
#include <memory>
#include <set>

#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

template <class T>
void bind_copying(Host& host, const std::string& name) {
    host.vm.function(name, [](const T& value) { return value; });
    host.vm.function(name + "ByValue", [](T value) { return value; });
}

TEST(StandardTypes, ThoseOfAFixedLengthAreListsOfJustThatLength) {
    Host host;
    bind_copying<std::array<int, 2>>(host, "Two");
    bind_copying<std::pair<std::string, bool>>(host, "Pair");
    bind_copying<std::tuple<int, std::optional<std::string>, std::array<bool, 1>>>(host, "Mixed");
    EXPECT_EQ(host.run(R"(print(Two([1, 2]), TwoByValue([3, 4]), Pair(["a", true]), Mixed([1, nil, [false]]));)"),
              R"([1, 2] [3, 4] ["a", true] [1, nil, [false]])");
    EXPECT_EQ(host.run("Two([1, 2, 3]);"), "!argument");
    EXPECT_EQ(host.last_error.message, "argument 1 of Two: expected a List of length 2, got one of length 3");
    EXPECT_EQ(host.run(R"(Pair(["a", 1]);)"), "!type");
    EXPECT_EQ(host.last_error.message, "argument 1 of Pair: at [1]: expected a Bool, got a Number");
}

TEST(StandardTypes, TheOtherContainersAreLists) {
    Host host;
    bind_copying<std::deque<int>>(host, "Deque");
    bind_copying<std::list<std::pair<int, int>>>(host, "Pairs");
    bind_copying<std::set<std::string>>(host, "Set");
    EXPECT_EQ(host.run(R"(print(Deque([2, 1]), Pairs([[1, 2]]), SetByValue(["b", "a", "b"]));)"),
              R"([2, 1] [[1, 2]] ["a", "b"])");
}

TEST(StandardTypes, AVariantIsTheFirstOfItsTypesThatFits) {
    using Choice = std::variant<std::monostate, int, double, std::string, Actor*>;
    Host host;
    Actor actor;
    bind_copying<Choice>(host, "Same");
    host.vm.function("Which", [](const Choice& choice) { return choice.index(); });
    host.vm.function("Small", [](const std::variant<std::string, std::uint8_t>&) {});
    EXPECT_EQ(host.run(R"(for (x in [nil, 1, 1.5, "a", self]) print(Which(x), Same(x));)", actor),
              "0 nil|1 1|2 1.5|3 a|4 <Actor 1>");
    EXPECT_EQ(host.run("Small(300);"), "!argument");
    EXPECT_EQ(host.run("Small([]);"), "!type");
    EXPECT_TRUE(mentions(host.last_error.message, "expected a String, got a List; expected a Number, got a List"));
}

TEST(StandardTypes, OneThatIsBoundAsAClassIsAnObject) {
    using Triple = std::array<int, 3>;
    using Locked = std::deque<std::unique_ptr<int>>;
    Host host;
    Triple triple{1, 2, 3};
    Locked locked;
    host.vm.function("Get", [&]() -> Triple& { return triple; });
    host.vm.function("Last", [](const Triple& of) { return of[2]; });
    host.vm.function("Count", [](const Locked& of) { return of.size(); });
    host.vm.type<Triple>("Triple").method("Clear", [](Triple& of) { of = {}; });
    host.vm.type<Locked>("Locked");
    EXPECT_EQ(host.run("print(Get(), Last(Get()), Count(self)); Get().Clear();", locked), "<Triple 2> 3 0");
    EXPECT_EQ(triple[0], 0);
    EXPECT_TRUE(mentions(*host.vm.describe(), R"({"type": {"type": "Object", "class": "Triple"}})"));
}

TEST(StandardTypes, AreDescribed) {
    Host host;
    host.vm.function("Take", [](std::array<bool, 2>, const std::pair<bool, std::string>&, std::variant<bool, double>,
                                const std::function<void(int)>&) {});
    const std::string description = *host.vm.describe();
    EXPECT_TRUE(mentions(description, R"({"type": "List", "item": "Bool", "length": 2})"));
    EXPECT_TRUE(mentions(description, R"({"type": "List", "length": 2, "items": ["Bool", "String"]})"));
    EXPECT_TRUE(mentions(description, R"({"type": "Any", "one_of": ["Bool", "Number"]})"));
    EXPECT_TRUE(mentions(description, R"({"type": "Function", "arguments": 1})"));
}

TEST(StdFunction, CallsTheScriptAtOnceOrLaterAndMayLockIfItGivesNothing) {
    Host host;
    Actor actor;
    std::function<void(Actor&, std::string)> kept;
    host.vm.function("Keep", [&](const std::function<void(Actor&, std::string)>& function) { kept = function; });
    host.vm.function("Apply", [](const std::function<int(int)>& function, int to) { return function(function(to)); });
    EXPECT_EQ(host.run("print(Apply(fn (x) { return x * 3; }, 2), Apply(abs, -4));"), "18 4");
    host.run("Keep(fn (who, text) { who.health = 1; wait_ticks(1); print(text); });");
    ASSERT_TRUE(host.vm.collect());
    kept(actor, "later");
    EXPECT_EQ(actor.health, 1);
    EXPECT_EQ(host.tick(), "later");
    EXPECT_EQ(host.run("Keep(nil);"), "!type");
    EXPECT_EQ(host.run("Keep(fn (one) {});"), "!argument");
}

TEST(StdFunction, ReportsEachFailureOnceAndGivesItAsAResult) {
    Host host;
    host.run(R"($throws = fn () { throw {kind: "poor", message: "no gold"}; };
                $locks = fn () { wait(1); return 1; };
                $lies = fn () { return "one"; };)");
    for (const auto& [name, kind] : {std::pair{"throws", "poor"}, {"locks", "lock"}, {"lies", "type"}}) {
        EXPECT_TRUE(fails((*host.vm.global(name)->as<std::function<Result<int>()>>())(), kind));
        EXPECT_EQ((*host.vm.global(name)->as<std::function<int()>>())(), 0);
        EXPECT_EQ(host.take(), std::string("!") + kind + "|!" + kind);
    }
    EXPECT_TRUE(fails((*host.vm.global("throws")->as<std::function<Status()>>())(), "poor", "no gold"));
    EXPECT_TRUE((*host.vm.global("locks")->as<std::function<Status()>>())());
}

TEST(StdFunction, IsHarmlessOnceItsVmHasLoadedOrIsDestroyed) {
    std::function<Status()> kept;
    {
        Host host;
        host.run(R"($f = fn () { print("ran"); };)");
        kept = *host.vm.global("f")->as<std::function<Status()>>();
        ASSERT_TRUE(host.vm.load(host.save()));
        EXPECT_TRUE(fails(kept(), "usage", "stale"));
        EXPECT_EQ(host.take(), "");
    }
    EXPECT_TRUE(fails(kept(), "usage", "stale"));
}

}  // namespace
}  // namespace bide::tests
