// The steps that scripts take, and that a save and a load leave them as they were.
#include "runtime/api/core.hpp"
#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

struct StepCounter : Host {
    StepCounter() : Host({.step_budget = 0}) {
        vm.fiber("Errand", {.version = 1}, [](Fiber& fiber, const Value& parcel) -> Result<Value> {
            if (const auto copied = fiber.call("copy", parcel); !copied) return copied;
            return fiber.call("wait_ticks", 1);
        });
    }

    std::uint64_t steps_of_a_tick() {
        const std::uint64_t& steps = detail::Access::core(vm)->runtime().scheduler().budgets.unbudgeted_steps;
        const std::uint64_t before = steps;
        EXPECT_EQ(tick(), "");
        return steps - before;
    }
};

/// The steps of the first tick, which must be the same after a load. `$text` has 64,000 bytes.
std::uint64_t steps_after(const std::string& before, const std::string& work) {
    StepCounter unbroken;
    EXPECT_EQ(unbroken.run("$text = join(filled(64000, \"x\"), \"\"); " + before + " wait_ticks(1); " + work), "");
    StepCounter loaded;
    loaded.scripts = unbroken.scripts;
    StepCounter saved;
    EXPECT_EQ(saved.run(unbroken.scripts.at("script0")), "");
    EXPECT_TRUE(loaded.vm.load(saved.save(), {}));
    const std::uint64_t steps = unbroken.steps_of_a_tick();
    EXPECT_EQ(loaded.steps_of_a_tick(), steps) << work;
    EXPECT_EQ(saved.steps_of_a_tick(), steps) << work;
    return steps;
}

TEST(Steps, ComparingAndLookingUpLongStringsIsFree) {
    const std::string twins = R"(a = $text + "y"; b = $text + "y"; c = $text + "z"; m = {[a]: 1};)";
    EXPECT_EQ(steps_after(twins, "for (i in 0..100) if (a != b || a == c || m[b] != 1 || m[c]) throw 1;"), 100);
    EXPECT_EQ(steps_after(twins, "raise(b); raise(c);"), 2);
}

TEST(Steps, AStringThatGrowsPaysForEachHashOnce) {
    EXPECT_EQ(steps_after("m = {};", R"(s = $text + "y"; m[s] = 1; m[s] = m[s];)"), 500);
    EXPECT_EQ(steps_after("m = {};", R"(s = $text; for (i in 0..10) { s += "y"; m[s] = 1; })"), 10 + 5000);
}

TEST(Steps, AKeyIsTheSameWhetherOrNotItsTextWasKnown) {
    EXPECT_EQ(steps_after(R"(m = {[$text + "y"]: 1}; m = {};)",
                          R"(m[$text + "y"] = 1; for (key in m) { $a = key + "1"; $b = key + "2"; })"),
              502);
}

TEST(Steps, AddingToALogIsFree) {
    EXPECT_EQ(steps_after(R"(log = $text + "a" + "b";)", R"(for (i in 0..100) log += "c";)"), 100);
}

TEST(Steps, CopyingOneStringOverAndOverIsNot) {
    // The first 16 MiB are 262 copies.
    EXPECT_EQ(steps_after("", R"(for (i in 0..300) $copy = $text + "y";)"), 300 + (38 * 1000));
    EXPECT_EQ(steps_after("", R"(s = $text + "y"; for (i in 0..10) $copy = s + "z";)"), 10 + (9 * 1000));
}

TEST(Steps, IndexingTextThatIsNotAsciiIsFree) {
    EXPECT_EQ(steps_after(R"(s = $text + "é"; $x = s[30000];)", "$x = s[30001]; $x = s[10000]; $x = s[50000];"), 0);
}

TEST(Steps, RemovedKeysCostNothing) {
    EXPECT_EQ(steps_after("m = {}; for (i in 0..10) m[i] = i; for (i in 0..9) remove(m, i);", "$x = str(m);"), 4);
}

TEST(Steps, StartingAScriptCostsTheSameWhicheverFunctionsWereValues) {
    std::string functions;
    std::string names;
    for (int number = 0; number < 70; ++number) {
        functions += "fn f" + std::to_string(number) + "() {} ";
        names += "f" + std::to_string(number) + ", ";
    }
    const std::string before = functions + "if (args) return; $x = [" + names + "];";
    // The call and the process, and the new start's `$text`.
    EXPECT_EQ(steps_after(before, R"(start("script0", nil, true);)"), 5 + 9002);
}

TEST(Steps, ReplayingAFiberNativeIsFree) {
    const std::uint64_t with_little = steps_after("spawn Errand([1]);", "");
    EXPECT_EQ(steps_after("spawn Errand(filled(6400, 1));", ""), with_little);
}

TEST(Steps, ATakerPaysNothingForItsPlaceInTheLine) {
    const std::string crowd = R"(jobs = inbox("Job"); for (i in 0..1000) spawn { while (true) take(jobs); })";
    // Three for each raise, and two for each take.
    EXPECT_EQ(steps_after(crowd, R"(for (i in 0..1000) raise("Job", i);)"), 5000);
}

}  // namespace
}  // namespace bide::tests
