#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

struct MenuHost : Host {
    explicit MenuHost(Options options = {.collector_stress = true}) : Host(std::move(options)) {
        vm.function("Choose", [this](Call& call, const Value& options_shown) {
            note(*options_shown.text());
            return call.lock("Answer");
        });
    }

    std::string answer(int position) {
        vm.raise("Answer", position);
        return tick();
    }
};

TEST(Choose, AHostCanBeToldOfOptionsThatAreNotOnOffer) {
    Host host({.list_every_option = true});
    int answer = 1;
    host.vm.function("Choose", [&](const std::vector<std::pair<std::string, bool>>& options) {
        for (const auto& [text, is_on_offer] : options) host.note((is_on_offer ? "+" : "-") + text);
        return answer;
    });
    host.scripts["menu"] = R"(choose { "Kill" if (false) {} once "Ask" { print("asked"); } "Go" { print("gone"); } })";
    host.vm.start("menu");
    EXPECT_EQ(host.take(), "-Kill|+Ask|+Go|asked");
    host.vm.start("menu");
    EXPECT_EQ(host.take(), "-Kill|-Ask|+Go|!index");
    EXPECT_TRUE(mentions(host.last_error.message, "not on offer"));
    answer = 2;
    host.vm.start("menu");
    EXPECT_EQ(host.take(), "-Kill|-Ask|+Go|gone");
    EXPECT_EQ(host.run(R"(choose { "Kill" if (false) {} else { print("none"); } })"), "none");
}

TEST(Choose, TheAnswerFollowsItsOptionThroughTwoReloads) {
    MenuHost host;
    host.scripts["shop"] = R"(choose { "Go" {} for (item in ["ale", "pie"]) "Buy {item}" { print("old", item); } })";
    host.vm.start("shop");
    host.take();
    host.scripts["shop"] = R"(choose { for (item in ["pie"]) "Buy {item}" { print("newer", item); } "Go" {} })";
    ASSERT_TRUE(host.vm.reload());
    host.scripts["shop"] = R"(choose { "Rob" {} "Go" {} for (item in []) "Buy {item}" { print("newest", item); } })";
    const Result<LoadReport> report = host.vm.reload();
    ASSERT_TRUE(report);
    EXPECT_EQ(report->processes.at(0).fate, ProcessFate::moved);
    EXPECT_EQ(host.answer(1), "newest ale");
}

TEST(Variation, OldCodeAndNewShareOneMemory) {
    Host host({.collector_stress = true});
    const std::string bark = R"(cycle { print("a"); print("b"); print("c"); })";
    host.scripts["dog"] = "fn bark() { if (args) lock(\"Bell\"); " + bark + " } bark();";
    host.vm.start("dog", {}, true);
    host.vm.start("dog");
    EXPECT_EQ(host.take(), "a");
    host.scripts["dog"] = "fn bark() { " + bark + " } bark();";
    const Result<LoadReport> report = host.vm.reload();
    ASSERT_TRUE(report);
    EXPECT_EQ(report->processes.at(0).fate, ProcessFate::on_old_source);
    host.vm.raise("Bell");
    EXPECT_EQ(host.tick(), "b");
    host.vm.start("dog");
    EXPECT_EQ(host.take(), "c");
}

TEST(Variation, IsForgottenWithItsObject) {
    Host host;
    host.scripts["greet"] = R"(once { print("hello"); } else print("again");)";
    Actor actor;
    host.vm.start("greet", actor);
    host.vm.start("greet", actor);
    host.vm.destroy(actor);
    host.vm.start("greet", actor);
    EXPECT_EQ(host.take(), "hello|again|hello");
}

TEST(Variation, OnlyABlockWithNoIdKeepsItsSourceInASave) {
    std::string noise = " const NOISE = \"";
    for (std::uint32_t state = 1; noise.size() < 4000; state = state * 1'664'525 + 1'013'904'223)
        noise += static_cast<char>('a' + (state >> 24U) % 26);
    noise += "\";";
    Host host;
    host.run("once @met {}" + noise);
    EXPECT_LT(host.vm.save()->size(), 1000U);
    host.scripts["talk"] = "once {}" + noise;
    host.vm.start("talk");
    EXPECT_GT(host.vm.save()->size(), 2000U);
    host.scripts["talk"] = "print(1);";
    ASSERT_TRUE(host.vm.reload());
    EXPECT_LT(host.vm.save()->size(), 1000U);
}

TEST(Choose, TheOrderInWhichItemsWereChosenDoesNotShowInASave) {
    const auto save_after = [](std::initializer_list<int> answers) {
        MenuHost host;
        host.run(R"(while (true) choose { once for (item in ["b", 2, "a"]) "{item}" {} "Wait" {} })");
        for (const int position : answers) host.answer(position);
        return *host.vm.save();
    };
    EXPECT_EQ(save_after({0, 0, 0}), save_after({2, 1, 0}));
}

}  // namespace
}  // namespace bide::tests
