// Natives, classes, conversions and handles.
#include <bit>
#include <memory>
#include <optional>
#include <stdexcept>

#include "tests/api/host.hpp"

namespace {

struct Point {
    double x = 0;
    double y = 0;
};

enum class Facing : std::uint8_t { up, down, unnamed };

}  // namespace

template <>
struct bide::Converter<Point> {
    static Result<Point> from_script(const Value& value) {
        const auto pair = value.as<std::vector<double>>();
        if (!pair) return pair.error();
        if (pair->size() != 2) return Error{"argument", "a point has two numbers"};
        return Point{(*pair)[0], (*pair)[1]};
    }
    static Result<Value> to_script(Vm& vm, const Point& point) { return vm.list({point.x, point.y}); }
};

template <>
struct bide::EnumNames<Facing> {
    static constexpr std::pair<Facing, std::string_view> names[] = {{Facing::up, "up"}, {Facing::down, "down"}};
};

namespace bide::tests {
namespace {

template <class T>
T echo(T value) {
    return value;
}

TEST(Binding, AWrongArgumentNamesTheNativeThePlaceTheTypesAndTheLine) {
    Host host;
    host.vm.function("Add", [](double left, double right) { return left + right; });
    EXPECT_EQ(host.run("print(Add(1, 2));\nAdd(1, \"two\");"), "3|!type");
    EXPECT_EQ(host.last_error.message, "argument 2 of Add: expected a Number, got a String");
    ASSERT_EQ(host.last_error.trace.size(), 1U);
    EXPECT_EQ(host.last_error.trace[0].file, "pack/script0");
    EXPECT_EQ(host.last_error.trace[0].line, 2U);
}

TEST(Binding, AWrongCountFailsWhenCompiledOrWhenCalled) {
    Host host;
    host.vm.function("One", echo<int>);
    EXPECT_TRUE(fails(host.start("One();"), "compile"));
    EXPECT_EQ(host.run("$f = One; $f();"), "!argument");
    EXPECT_EQ(host.run("$f(1, 2);"), "!argument");
}

TEST(Binding, NumbersAreCheckedOnBothSidesOfTheirRange) {
    Host host;
    host.vm.function("Byte", echo<std::uint8_t>);
    host.vm.function("Short", echo<std::int16_t>);
    host.vm.function("Wide", [](std::int64_t value) { return value < 0; });
    host.vm.function("Float", echo<float>);
    EXPECT_EQ(host.run("print(Byte(0), Byte(255), Short(-32768), Short(32767), Wide(-pow(2, 63)), Float(1 / 0));"),
              "0 255 -32768 32767 true inf");
    for (const char* call : {"Byte(-1);", "Byte(256);", "Byte(0.5);", "Byte(0 / 0);", "Short(32768);",
                             "Wide(pow(2, 63));", "Float(1e39);"}) {
        EXPECT_EQ(host.run(call), "!argument") << call;
    }
}

TEST(Binding, AnIntegerThatWouldBeRoundedIsRefused) {
    Host host;
    host.vm.function("Big", [](int sign, int extra) { return sign * ((std::int64_t{1} << 53) + extra); });
    EXPECT_EQ(host.run("print(Big(1, 0) == pow(2, 53), Big(-1, 0) == -pow(2, 53)); Big(-1, 1);"),
              "true true|!argument");
}

TEST(Binding, NoNanBecomesAPointer) {
    Host host;
    host.vm.function("Nan", [] { return std::bit_cast<double>(0xFFFA'0000'0000'1234); });
    host.vm.set_global("nan", std::bit_cast<double>(0xFFFB'0000'0000'1234));
    EXPECT_EQ(host.run("print(Nan(), $nan);"), "nan nan");
}

TEST(Binding, StringsKeepNulAndMustBeUtf8) {
    Host host;
    host.vm.function("Size", [](std::string_view text) { return text.size(); });
    host.vm.function("Echo", echo<std::string>);
    host.vm.function("Broken", [] { return "\xff"; });
    EXPECT_EQ(host.run(R"(print(Size("é\u{0}"), len(Echo("a\u{0}b"))); Broken();)"), "3 3|!argument");
    EXPECT_TRUE(fails(host.vm.raise("\xff"), "argument", "UTF-8"));
}

TEST(Binding, ContainersEnumsAndConverters) {
    Host host;
    host.vm.function("Route", echo<std::vector<Point>>);
    host.vm.function("Facings", echo<std::map<std::string, std::optional<Facing>>>);
    host.vm.function("Unnamed", [] { return Facing::unnamed; });
    EXPECT_EQ(host.run(R"(print(Route([[1, 2], [3, 4]]), Facings({b: "up", a: nil}));)"),
              R"([[1, 2], [3, 4]] {a: nil, b: "up"})");
    EXPECT_EQ(host.run("Route([[1, 2], [3]]);"), "!argument");
    EXPECT_EQ(host.last_error.message, "argument 1 of Route: at [1]: a point has two numbers");
    EXPECT_EQ(host.run(R"(Facings({a: "left"});)"), "!argument");
    EXPECT_TRUE(mentions(host.last_error.message, R"(at ["a"]: expected "up" or "down", got "left")"));
    EXPECT_EQ(host.run("Unnamed();"), "!argument");
}

TEST(Binding, OptionalDefaultAndFurtherArguments) {
    Host host;
    host.vm.function("Maybe", [](std::optional<std::string_view> text) { return text.value_or("none"); });
    host.vm
        .function("Greet", [](const std::string& who, const std::string& how,
                              int times) { return how + who + std::to_string(times); })
        .defaults("hi ", 2);
    host.vm.function("Last", [](int, Rest rest) { return rest[rest.size() - 1]; });
    const char* script =
        R"(print(Maybe(), Maybe(nil), Maybe("x"), Greet("a"), Greet("b", "yo "), Last(1), Last(1, 2, "c"));)";
    EXPECT_EQ(host.run(script), "none none x hi a2 yo b2 nil c");
    ASSERT_TRUE(host.vm.load(host.save()));
    EXPECT_EQ(host.run(script), "none none x hi a2 yo b2 nil c");
}

TEST(Binding, PropertiesAndMethods) {
    Host host;
    Actor actor;
    Prop prop;
    EXPECT_EQ(host.run("self.health = 7; print(self.Hurt(2), args.weight, self, args);", actor, prop),
              "5 1 <Actor 1> <Prop 2>");
    EXPECT_EQ(actor.health, 5);
    EXPECT_EQ(host.run("self.weight = 2;", prop), "!type");
    EXPECT_EQ(host.run("self.health = \"full\";", actor), "!type");
    EXPECT_EQ(host.last_error.message, "Actor.health: expected a Number, got a String");
    EXPECT_EQ(host.run("self.Hurt(nil);", actor), "!type");
    EXPECT_EQ(host.last_error.message, "argument 1 of Actor.Hurt: expected a Number, got nil");
}

TEST(Binding, ObjectArgumentsAreCheckedForClassAndLife) {
    Host host;
    Actor actor;
    Prop prop;
    host.vm.function("Need", [](const Actor& who) { return who.health; });
    host.vm.function("May", echo<Actor*>);
    host.vm.set_global("actor", actor);
    EXPECT_EQ(host.run("Need(self);", prop), "!type");
    EXPECT_TRUE(mentions(host.last_error.message, "expected an Actor, got a Prop"));
    EXPECT_EQ(host.run("print(Need($actor), May($actor) == $actor, May(nil));"), "10 true <gone>");
    host.vm.destroy(actor);
    EXPECT_EQ(host.run("print(May($actor)); Need($actor);"), "<gone>|!gone");
    EXPECT_EQ(host.run("print(self, self == $actor);", actor), "<Actor 3> false");
}

TEST(Binding, ADerivedClassPassesForItsBaseAtAnyOffset) {
    struct Hero : Prop, Actor {
        int fame = 3;
    };
    Host host;
    Hero hero;
    Actor plain;
    host.vm.type<Hero, Actor>("Hero").property("fame", &Hero::fame).property("weight", &Hero::weight);
    host.vm.function("Fame", [](Hero& who) { return who.fame; });
    host.vm.set_global("first", static_cast<Actor&>(hero));
    EXPECT_EQ(host.run("print(self == $first, self, self.Hurt(1), self.weight, Fame($first));", hero),
              "true <Hero 1> 9 1 3");
    EXPECT_EQ(host.vm.object(hero)->pointer(), address(static_cast<Actor*>(&hero)));
    EXPECT_EQ(host.run("Fame(self);", plain), "!type");
}

TEST(Binding, MistakesInBindingAreReportedAndChangeNothing) {
    struct Unbound {};
    struct Child : Unbound {};
    Host host;
    host.vm.function("Twice", [] { return 1; });
    EXPECT_TRUE(host.vm.status());
    host.vm.function("Twice", [] { return 2; }).on_cancel([] {});
    EXPECT_TRUE(fails(host.vm.status(), "usage", "Twice"));
    host.vm.function("two words", [] {});
    host.vm.function("while", [] {});
    host.vm.type<Actor>("Again").property("health", &Actor::health);
    host.vm.type<Unbound>("Actor");
    host.vm.type<Child, Unbound>("Child");
    host.vm.function("Few", [](int) {}).defaults(1, 2).on_cancel([](int, int) {});
    EXPECT_EQ(host.take(), "!usage|!usage|!usage|!usage|!usage|!usage|!usage|!usage");
    Unbound unbound;
    EXPECT_TRUE(fails(host.vm.set_global("x", unbound), "usage", "not bound"));
    EXPECT_EQ(host.run("print(Twice());"), "!usage|1");
}

TEST(Binding, ANativeCanFailOrThrow) {
    Host host;
    host.vm.function("Fail", [](Call& call) { return call.fail("index", "too far"); });
    host.vm.function("Refuse", []() -> Result<int> { return Error{"file", "no disk"}; });
    host.vm.function("Throw", [] { throw std::runtime_error("boom"); });
    host.vm.function("ThrowInt", [] { throw 7; });
    EXPECT_EQ(host.run("for (f in [Fail, Refuse, Throw, ThrowInt]) try { f(); } catch (e) { print(e.kind); }"),
              "index|native|native|native");
    EXPECT_EQ(host.run("Throw();"), "!native");
    EXPECT_TRUE(mentions(host.last_error.message, "boom"));
}

TEST(Values, ListsMapsAndGlobals) {
    Host host;
    const Value map = *host.vm.map({{"hp", 3}, {7, host.vm.list({true, nullptr})}});
    EXPECT_TRUE(host.vm.set_global("map", map));
    EXPECT_TRUE(map.get(7)->push("end"));
    EXPECT_TRUE(map.get(7)->set(0, 1.5));
    EXPECT_EQ(host.run("print($map); $map.name = \"é\";"), R"({hp: 3, [7]: [1.5, nil, "end"]})");
    EXPECT_TRUE(map.remove("hp"));
    EXPECT_EQ(*map.size(), 2U);
    EXPECT_EQ(*map.keys()->at(1).as<std::string>(), "name");
    EXPECT_EQ(*map.get("name")->size(), 1U);
    EXPECT_EQ(map.get("missing")->type(), Type::null);
    EXPECT_EQ(host.vm.global("map")->type(), Type::map);
    EXPECT_EQ(host.vm.global("unset")->type(), Type::null);
    EXPECT_EQ(*host.vm.value(0.1)->text(), "0.1");
}

TEST(Values, AnItemIsReadAsATypeAndAnErrorNamesItsKey) {
    Host host;
    const Value stats = *host.vm.map({{"hp", 3}, {"bag", host.vm.list({"rope"})}});
    EXPECT_EQ(*stats.get<int>("hp"), 3);
    EXPECT_EQ(*stats.get("bag")->get<std::string>(0), "rope");
    EXPECT_EQ(*stats.get<std::optional<int>>("mana"), std::nullopt);
    EXPECT_TRUE(fails(stats.get<int>("mana"), "type", R"(at ["mana"]: expected a Number)"));
    EXPECT_TRUE(fails(stats.get("bag")->get<int>(1), "index"));
    EXPECT_TRUE(fails(Value().get<int>("hp"), "type", "a List or a Map"));
}

TEST(Values, WrongUsesFail) {
    Host host;
    host.run("const FIXED = [1]; $fixed = FIXED;");
    EXPECT_TRUE(fails(host.vm.global("fixed")->push(2), "type"));
    EXPECT_TRUE(fails(host.vm.list()->get(0), "index"));
    EXPECT_TRUE(fails(host.vm.map({{nullptr, 1}}), "index"));
    EXPECT_TRUE(fails(host.vm.map()->push(1), "type"));
    EXPECT_TRUE(fails(Value().get(0), "type"));
    EXPECT_TRUE(fails(Value().size(), "type"));
    EXPECT_TRUE(fails(Value().as<bool>(), "type"));
    EXPECT_TRUE(fails(host.vm.global("$gold"), "usage"));
}

TEST(Values, AHandleKeepsItsValueAlive) {
    Host host({.collector_stress = true});
    const Value list = *host.vm.list({std::string(100, 'x')});
    host.vm.function("Make", [](Call& call, const Value& churn) {
        const Outcome outcome = call.give(call.vm().list({"kept"}));
        call.vm().call(churn);
        return outcome;
    });
    EXPECT_EQ(host.run("print(Make(fn () { for (i in 0..100) $junk = [\"{i}\"]; }));"), R"(["kept"])");
    EXPECT_TRUE(host.vm.collect());
    EXPECT_EQ(*list.get(0)->as<std::string>(), std::string(100, 'x'));
}

TEST(Values, StaleAndForeignHandlesAreRefused) {
    auto first = std::make_unique<Host>();
    Host second;
    const Value loaded_over = *second.vm.list();
    Value outliving = *first->vm.list();
    const Value number = *first->vm.value(4);
    second.vm.function("Foreign", [&] { return outliving; });
    EXPECT_TRUE(fails(second.vm.set_global("x", outliving), "usage", "another VM"));
    second.take();
    EXPECT_EQ(second.run("Foreign();"), "!usage|!native");
    ASSERT_TRUE(second.vm.load(second.save()));
    first.reset();
    for (const Value& stale : {loaded_over, outliving}) {
        EXPECT_TRUE(stale.stale());
        EXPECT_TRUE(fails(stale.push(1), "usage", "stale"));
        EXPECT_TRUE(fails(stale.as<int>(), "usage", "stale"));
        EXPECT_TRUE(fails(stale.as<std::optional<int>>(), "usage", "stale"));
        EXPECT_TRUE(fails(second.vm.set_global("x", stale), "usage", "stale"));
    }
    EXPECT_TRUE(second.vm.set_global("x", number));
}

}  // namespace
}  // namespace bide::tests
