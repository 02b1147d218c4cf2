// Rewinding through a History.
#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

constexpr const char* counts_ticks = "for (n in 1..100) { wait_ticks(1); print(n); }";
constexpr std::size_t padding_size = 100'000;

// A long comment, so that a History's size tells how many copies of the source it holds.
std::string padded(const std::string& source) { return source + "\n// " + std::string(padding_size, 'x'); }

void record_ticks(Host& host, History& history, int count) {
    for (int tick = 0; tick < count; ++tick) {
        ASSERT_TRUE(history.record(host.vm));
        host.tick();
    }
}

void go_back(Host& host, const History& history, std::size_t index) {
    const Result<Save> save = history.at(index);
    ASSERT_TRUE(save) << save.error().message;
    const Result<LoadReport> report = host.vm.load(*save, {});
    ASSERT_TRUE(report) << report.error().message;
}

TEST(History, GoesBackToAnyEntryInAnyOrder) {
    Host host;
    host.run(counts_ticks);
    History history;
    record_ticks(host, history, 5);
    for (const std::size_t index : {2U, 4U, 0U, 2U}) {
        go_back(host, history, index);
        EXPECT_EQ(host.vm.ticks(), index);
        EXPECT_EQ(host.tick(), std::to_string(index + 1));
    }
    EXPECT_EQ(history.size(), 5U);
    EXPECT_TRUE(fails(history.at(5), "index", "no entry 5 in a History of size 5"));
}

TEST(History, CarriesTheHostsDataAndRebindsObjects) {
    Host host;
    Actor before;
    host.run("lock(args, \"Poked\"); print(args.health);", {}, before);
    History history;
    std::vector<std::uint8_t> world{7, 8};
    ASSERT_TRUE(history.record(host.vm, {.label = "the gate", .host_data = world}));
    world[0] = 0;
    ASSERT_TRUE(host.vm.destroy(before));
    host.tick();

    const Save save = *history.at(0);
    EXPECT_EQ(save.header().label, "the gate");
    EXPECT_EQ(save.inspect()->objects.at(0).pointer, address(&before));
    ASSERT_EQ(save.host_data().size(), 2U);
    EXPECT_EQ(save.host_data().data(), history.at(0)->host_data().data());
    Actor after{save.host_data()[0]};
    ObjectStore store;
    store.add(address(&before), after);
    ASSERT_TRUE(host.vm.load(save, store));
    ASSERT_TRUE(host.vm.raise(after, "Poked"));
    EXPECT_EQ(host.tick(), "7");
}

TEST(History, DropsTheOldestPastItsCount) {
    Host host;
    host.run(counts_ticks);
    History history({.entries = 3, .bytes = 0});
    record_ticks(host, history, 10);
    ASSERT_EQ(history.size(), 3U);
    EXPECT_EQ(history.at(0)->header().ticks, 7U);
    EXPECT_EQ(history.at(2)->header().ticks, 9U);
}

TEST(History, DropsTheOldestPastItsBytesAndRefusesWhatCannotFit) {
    Host host;
    host.run(counts_ticks);
    History history({.entries = 0, .bytes = 35'000});
    const auto record = [&](std::size_t size) {
        host.tick();
        return history.record(host.vm, {.host_data = std::vector<std::uint8_t>(size)});
    };
    for (int round = 0; round < 5; ++round) ASSERT_TRUE(record(10'000));
    EXPECT_EQ(history.size(), 3U);
    const std::size_t held = history.bytes();
    EXPECT_TRUE(fails(record(35'000), "save", "limit is 35000"));
    EXPECT_EQ(history.bytes(), held);
    EXPECT_EQ(history.at(0)->header().ticks, 3U);
    ASSERT_TRUE(record(20'000));
    EXPECT_EQ(history.size(), 2U);
    EXPECT_EQ(history.at(0)->header().ticks, 5U);
}

TEST(History, TruncatesButASaveOutlivesItsEntry) {
    Host host;
    host.run(counts_ticks);
    History history;
    record_ticks(host, history, 2);
    const std::size_t two_entries = history.bytes();
    record_ticks(host, history, 3);
    const Save newest = *history.at(4);
    history.truncate(9);
    EXPECT_EQ(history.size(), 5U);
    history.truncate(2);
    EXPECT_EQ(history.bytes(), two_entries);
    EXPECT_EQ(history.at(1)->header().ticks, 1U);
    history.truncate(0);
    EXPECT_EQ(history.bytes(), 0U);
    ASSERT_TRUE(host.vm.load(newest, {}));
    EXPECT_EQ(host.tick(), "5");
}

TEST(History, HoldsSourceOnceAndNoSpareRoom) {
    Host host;
    host.run(padded(counts_ticks));
    History history;
    record_ticks(host, history, 50);
    EXPECT_GT(history.bytes(), padding_size);
    EXPECT_LT(history.bytes(), padding_size + (history.size() * 400));
}

TEST(History, HoldsSourceOnceAcrossVms) {
    History history;
    for (std::size_t round = 0; round < 6; ++round) {
        // Each VM compiles its own copy. They take turns to rewind and to start afresh.
        Host host;
        host.run(padded(counts_ticks));
        if (round % 2 == 1) go_back(host, history, round);
        record_ticks(host, history, 3);
    }
    EXPECT_EQ(history.size(), 18U);
    EXPECT_LT(history.bytes(), 2 * padding_size);
    Host without_scripts;
    go_back(without_scripts, history, 2);
    EXPECT_EQ(without_scripts.tick(), "3");
}

TEST(History, RewindsIntoTheSourceOfAHotReload) {
    Host host;
    host.run(padded("while (true) { wait_ticks(1); print(\"old\", ticks()); }"));
    History history({.entries = 4});
    record_ticks(host, history, 2);
    // The same length, so only the text tells the versions apart.
    host.scripts["script0"] = padded("while (true) { wait_ticks(1); print(\"new\", ticks()); }");
    ASSERT_TRUE(host.vm.reload());
    record_ticks(host, history, 2);
    EXPECT_EQ(history.bytes() / padding_size, 2U);

    go_back(host, history, 1);
    EXPECT_EQ(host.tick(), "new 2");
    record_ticks(host, history, 2);
    EXPECT_EQ(history.bytes() / padding_size, 1U);
}

TEST(History, KeepsTheOldSourceOfAProcessThatCannotMove) {
    Host host;
    host.run("wait_ticks(1);\nprint(\"old\");");
    History history;
    record_ticks(host, history, 1);
    host.scripts["script0"] = "print(\"new\");";
    ASSERT_TRUE(host.vm.reload());
    ASSERT_TRUE(host.vm.collect());
    go_back(host, history, 0);
    EXPECT_EQ(host.tick(), "old");
}

TEST(History, AFailedRecordChangesNothing) {
    Host host;
    History history({.entries = 1});
    ASSERT_TRUE(history.record(host.vm, {.label = "kept"}));
    EXPECT_TRUE(fails(history.record(host.vm, {.label = "\xff"}), "argument", "UTF-8"));
    Status inside;
    host.vm.function("Record", [&] { inside = history.record(host.vm); });
    host.run("Record();");
    EXPECT_TRUE(fails(inside, "usage"));
    ASSERT_EQ(history.size(), 1U);
    EXPECT_EQ(history.at(0)->header().label, "kept");
}

TEST(History, MovesWithItsEntriesAndLimits) {
    Host host;
    host.run(counts_ticks);
    History first({.entries = 2});
    record_ticks(host, first, 2);
    History second = std::exchange(first, {});
    EXPECT_EQ(first.bytes(), 0U);
    EXPECT_TRUE(fails(first.at(0), "index"));
    record_ticks(host, second, 1);
    ASSERT_EQ(second.size(), 2U);
    EXPECT_EQ(second.at(0)->header().ticks, 1U);
}

}  // namespace
}  // namespace bide::tests
