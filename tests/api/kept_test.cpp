// Values and tickets that the host names by a number.
#include "runtime/api/core.hpp"
#include "runtime/save/identity.hpp"
#include "runtime/save/save.hpp"
#include "runtime/verify/verifiers.hpp"
#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

struct KeepingHost : Host {
    explicit KeepingHost(Options options = {}) : Host(std::move(options)) {
        vm.function("Keep", [this](const Value& value) { numbers.push_back(*vm.keep(value)); });
        vm.function("Ask", [this](Call& call) { numbers.push_back(*call.ticket().number()); });
        vm.function("Hang", [](Call& call) { (void)call.ticket(); });
    }

    std::string text_of(std::uint64_t number) {
        const Result<Value> value = vm.kept(number);
        return value ? *value->text() : "!" + value.error().kind;
    }
    runtime::Runtime& machine() { return detail::Access::core(vm)->runtime(); }

    std::vector<std::uint64_t> numbers;
};

TEST(KeptValues, ComeBackInAnotherVmAndStayShared) {
    KeepingHost host({.collector_stress = true});
    host.run(R"($bag = [1]; Keep($bag); Keep(nil); Keep("text {len($bag)}"); Keep([{a: 2}]);)");
    ASSERT_EQ(host.numbers, (std::vector<std::uint64_t>{1, 2, 3, 4}));
    ASSERT_TRUE(host.vm.collect());
    KeepingHost other({.collector_stress = true});
    ASSERT_TRUE(other.vm.load(host.save()));
    EXPECT_EQ(*other.vm.save(), *host.vm.save());
    other.run("push($bag, 2);");
    EXPECT_EQ(other.text_of(1), "[1, 2]");
    EXPECT_EQ(other.text_of(2), "nil");
    EXPECT_EQ(other.text_of(3), "text 1");
    EXPECT_EQ(other.text_of(4), host.text_of(4));
}

TEST(KeptValues, AReleasedNumberIsNeverGivenAgain) {
    KeepingHost host;
    const std::uint64_t number = *host.vm.keep("first");
    ASSERT_TRUE(host.vm.release(number));
    EXPECT_TRUE(fails(host.vm.release(number), "argument", "no kept value has the number 1"));
    KeepingHost other;
    ASSERT_TRUE(other.vm.load(host.save()));
    EXPECT_EQ(*other.vm.keep("second"), *host.vm.keep("second"));
    for (const std::uint64_t wrong : {number, std::uint64_t{0}, std::uint64_t{3}, UINT64_MAX})
        EXPECT_EQ(other.text_of(wrong), "!argument");
}

TEST(KeptValues, ReleasingFreesTheValue) {
    KeepingHost host;
    host.run("var list = []; for (i in 0..100000) push(list, i); Keep(list); list = nil;");
    ASSERT_TRUE(host.vm.collect());
    const std::size_t before = host.vm.memory_used();
    ASSERT_TRUE(host.vm.release(1) && host.vm.collect());
    EXPECT_LT(host.vm.memory_used() + 700'000, before);
}

TEST(KeptValues, ANumberFromBeforeARewindIsNobodyElses) {
    KeepingHost host;
    const std::uint64_t old = *host.vm.keep("old");
    History history;
    ASSERT_TRUE(history.record(host.vm) && host.vm.release(old));
    host.run(R"(Keep("lost"); Ask();)");
    ASSERT_TRUE(host.vm.load(*history.at(0)) && host.vm.load(*history.at(0)));
    host.run(R"(Keep("new"); Ask();)");
    EXPECT_EQ(host.numbers, (std::vector<std::uint64_t>{2, 3, 4, 5}));
    EXPECT_EQ(host.text_of(old), "old");
    EXPECT_EQ(host.text_of(2), "!argument");
    EXPECT_TRUE(fails(host.vm.find_ticket(3), "argument"));
}

TEST(KeptValues, APatchMovesAFunctionAndAConstant) {
    KeepingHost host;
    const auto script = [](const std::string& word) {
        return "const WORDS = [\"" + word + "\"]; var count = 0; Keep(fn () { count++; print(\"" + word +
               "\", count); }); Keep(WORDS);";
    };
    host.scripts["main"] = script("old");
    ASSERT_TRUE(host.vm.start("main") && host.vm.call(host.vm.kept(1)));
    KeepingHost other;
    other.scripts["main"] = host.scripts["main"] = script("new");
    ASSERT_TRUE(other.vm.load(host.save()) && host.vm.reload());
    host.take();
    for (KeepingHost* each : {&host, &other}) {
        ASSERT_TRUE(each->vm.call(each->vm.kept(1)));
        EXPECT_EQ(each->take(), "new 2");
        EXPECT_EQ(each->text_of(2), "[\"new\"]");
    }
}

TEST(NumberedTickets, ComeBackInAnotherVm) {
    KeepingHost host;
    host.run(R"(together { Hang(); print("a", Ask()); print("b", Ask()); })");
    KeepingHost other;
    other.scripts = host.scripts;
    ASSERT_TRUE(other.vm.load(host.save()));
    EXPECT_EQ(*other.vm.save(), *host.vm.save());
    const Ticket ticket = *other.vm.find_ticket(2);
    EXPECT_EQ(*ticket.number(), 2U);
    EXPECT_EQ(*other.vm.pending_locks()->at(1).ticket.number(), 1U);
    EXPECT_EQ(*other.vm.pending_locks()->at(0).ticket.number(), 3U);
    EXPECT_EQ(other.text_of(2), "!argument");
    ASSERT_TRUE(other.vm.complete(ticket, 7));
    EXPECT_EQ(other.tick(), "b 7");
    EXPECT_TRUE(fails(other.vm.find_ticket(2), "argument", "no pending ticket has the number 2"));
    EXPECT_TRUE(fails(ticket.number(), "usage", "pending"));
    EXPECT_TRUE(fails(Ticket().number(), "usage", "pending"));
}

TEST(NumberedTickets, EndWithTheirLocks) {
    KeepingHost host;
    const Process cancelled = *host.start("Ask();");
    const std::uint64_t dropped = host.start("Ask();")->number();
    host.run("race { Ask(); wait_ticks(1); }");
    host.run("Ask();");
    const Ticket stale = *host.vm.find_ticket(4);
    ASSERT_TRUE(host.vm.cancel(cancelled));
    host.tick();
    ASSERT_TRUE(host.vm.load(host.save(), {}, {.drop = {dropped}}));
    for (const std::uint64_t number : {1U, 2U, 3U}) EXPECT_TRUE(fails(host.vm.find_ticket(number), "argument"));
    EXPECT_TRUE(host.vm.find_ticket(4)->pending());
    EXPECT_TRUE(fails(stale.number(), "usage", "stale"));
}

TEST(KeptValues, CountInAStatesIdentityButTheirNumbersDoNot) {
    KeepingHost host;
    const auto identity_with = [&](std::string_view text) {
        const std::uint64_t number = *host.vm.keep(text);
        const std::uint64_t identity = runtime::identity_of(host.machine(), {});
        host.vm.release(number);
        return identity;
    };
    EXPECT_EQ(identity_with("one"), identity_with("one"));
    EXPECT_NE(identity_with("one"), identity_with("two"));
}

TEST(KeptValues, ANumberThatWasNeverGivenIsFoundAndRefused) {
    KeepingHost host;
    host.run("Ask();");
    host.machine().scheduler().kept.last_number = 0;
    EXPECT_TRUE(mentions(runtime::find_damage(host.machine()), "only a pending ticket has a number"));
    EXPECT_TRUE(fails(KeepingHost().vm.load(host.save()), "save", "the numbers of tickets are out of order"));
    host.machine().scheduler().kept.last_number = 1;
    ASSERT_TRUE(host.vm.keep(true));
    host.machine().scheduler().kept.last_number = 1;
    EXPECT_TRUE(fails(KeepingHost().vm.load(host.save()), "save", "a number that was never given"));
}

}  // namespace
}  // namespace bide::tests
