#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

// The new releases lack the function that this frame is in, so it stays on old source.
constexpr const char* first_bank = R"(
    struct Purse { gold = 0; }
    $gold = 10; count = 20; $purse = Purse(30);
    fn earn() { while (true) { wait_ticks(1); $gold++; count++; $purse.gold++; print($gold, count, $purse.gold); } }
    spawn earn();)";

constexpr const char* second_bank = R"(
    renamed $gold to $coins; renamed count to total; renamed Purse.gold to Purse.coins;
    struct Purse { gold = "new"; coins = 0; }
    $coins = 10; total = 20; $purse = Purse(coins: 30);
    $gold ??= "new";)";

TEST(Renames, AReloadAppliesEachOnceAndOldFramesOutliveTheLine) {
    Host host({.collector_stress = true});
    host.scripts["bank"] = first_bank;
    ASSERT_TRUE(host.vm.start("bank"));
    EXPECT_EQ(host.tick(), "11 21 31");
    host.scripts["bank"] = second_bank;
    ASSERT_TRUE(host.vm.reload());
    EXPECT_EQ(host.tick(), "12 22 32");
    host.scripts["bank"] += "\n";
    ASSERT_TRUE(host.vm.reload());
    EXPECT_EQ(host.run("print($gold, $coins, $purse);"), R"(new 12 Purse(gold: "new", coins: 32))");
    host.scripts["bank"] = "renamed $coins to $money; struct Purse { coins = 0; }";
    ASSERT_TRUE(host.vm.reload());
    ASSERT_TRUE(host.vm.load(host.save()));
    EXPECT_EQ(host.tick(), "13 23 33");
    EXPECT_EQ(host.run("print($gold, $coins, $money, $purse);"), "new nil 13 Purse(coins: 33)");
}

TEST(Renames, ADryRunOrAFailedReloadChangesNothing) {
    Host host;
    host.scripts["bank"] = first_bank;
    ASSERT_TRUE(host.vm.start("bank"));
    host.scripts["bank"] = std::string(second_bank) + "(";
    EXPECT_FALSE(host.vm.reload());
    EXPECT_EQ(host.tick(), "11 21 31");
    host.scripts["bank"] = "struct Purse { gold = 0; }";
    ASSERT_TRUE(host.vm.reload());
    const Save before = host.save();

    // This save has the same old version as the running game, with aliases.
    Host other;
    other.scripts["bank"] = second_bank;
    ASSERT_TRUE(other.vm.load(before));
    ASSERT_TRUE(host.vm.load(other.save(), {}, {.dry_run = true}));
    EXPECT_EQ(host.tick(), "12 22 32");
    EXPECT_EQ(host.run("print($gold, $coins, $purse);"), "12 nil Purse(gold: 32)");
}

TEST(Renames, AnEarlierSaveLoadsIntoAGameThatHasHadThem) {
    Host host;
    host.scripts["bank"] = first_bank;
    ASSERT_TRUE(host.vm.start("bank"));
    const Save early = host.save();
    host.scripts["bank"] = second_bank;
    ASSERT_TRUE(host.vm.reload());
    EXPECT_EQ(host.tick(), "11 21 31");
    ASSERT_TRUE(host.vm.load(early));
    EXPECT_EQ(host.tick(), "11 21 31");
    EXPECT_EQ(host.run("print($gold, $coins);"), "new 11");
}

TEST(Renames, AFileHasAtMostAThousand) {
    std::string source;
    for (int line = 0; line < 1000; ++line) source += "renamed $old" + std::to_string(line) + " to $new;\n";
    Host host;
    EXPECT_EQ(host.run(source + "print(1);"), "1");
    EXPECT_TRUE(mentions(host.run(source + "renamed a to b;"), "at most 1000 renames"));
}

}  // namespace
}  // namespace bide::tests
