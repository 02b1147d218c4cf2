// Long Strings that share memory, in saves and after loads.
#include <variant>

#include "runtime/save/long_strings.hpp"
#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

constexpr std::size_t megabyte = std::size_t{1} << 20U;

// 1.5 GB of text, in under 2 MB.
constexpr const char* history_script = R"(
    var log = "";
    $history = [];
    for (i in 0..10000) { log += "a line of the quest lög {i}\n"; push($history, log); }
)";

runtime::Bytes state_of(Host& host) { return runtime::unpack_save(*host.vm.save(), default_save_size).state; }

TEST(LongStrings, AHistoryIsSavedLoadedAndInspectedInTheMemoryThatItRunsIn) {
    const Options options{.memory_cap = 8 * megabyte, .save_size = megabyte};
    Host first(options);
    ASSERT_EQ(first.run(history_script), "");
    const Save save = first.save();
    EXPECT_TRUE(mentions(save.inspect()->globals.at(0).text, "quest lög 1"));
    History history;
    ASSERT_TRUE(history.record(first.vm));
    EXPECT_LT(history.bytes(), megabyte / 8);

    Host second(options);
    ASSERT_TRUE(second.vm.load(*history.at(0)));
    EXPECT_TRUE(state_of(second) == state_of(first));
    EXPECT_EQ(second.run(R"(
        var last = $history[9999];
        var branch = $history[9998] + "!";
        last += "more";
        print(len($history[99]), len(last), last[len(last) - 6], $history[9999][len(branch) - 1], branch[len(branch) - 1]);
    )"),
              "2690 288894 9 a !");
}

// Hashing or comparing each in full would go through 80 GB, and so past what is free.
TEST(LongStrings, KeysThatShareAreFoundInTheSameStepsAfterALoad) {
    const auto play = [](bool loads, std::uint64_t budget) {
        Host host({.memory_cap = 64 * megabyte, .step_budget = budget});
        host.start(R"(
            fn history() {
                var log = join(filled(1000, join(filled(400, "0123456789"), "")), "");
                var all = [];
                for (i in 0..10000) { log += "é"; push(all, log); }
                return all;
            }
            var ours = history();
            var theirs = history();
            wait_ticks(1);
            var places = {};
            for (i, text in ours) places[text] = i;
            wait_ticks(1);
            var found = 0;
            for (i, text in theirs) if (places[text] == i && text == ours[i]) found++;
            print(found);
        )");
        std::string output;
        for (int tick = 0; tick < 2; ++tick) {
            EXPECT_TRUE(!loads || host.vm.load(host.save()));
            output += host.tick();
        }
        return output;
    };
    EXPECT_EQ(play(false, 1'000'000), "10000");
    EXPECT_EQ(play(true, 1'000'000), "10000");
}

TEST(LongStrings, AShortOneKeepsNoLongBufferAliveAfterALoad) {
    Host host;
    host.run(R"($short = join(filled(300, "a"), ""); $long = join(filled(4000, join(filled(1000, "a"), "")), "");)");
    Host loaded;
    ASSERT_TRUE(loaded.vm.load(host.save()));
    loaded.run("$long = nil;");
    ASSERT_TRUE(loaded.vm.collect());
    EXPECT_LT(loaded.vm.memory_used(), 2 * megabyte);
    EXPECT_EQ(loaded.run("print(len($short));"), "300");
}

TEST(LongStrings, ASaveHoldsNothingOfTheLongerOnesThatAreGone) {
    const char* script = R"(
        var log = join(filled(300, "a"), "");
        for (i in 0..3) log += "b";
        $kept = log;
        log += "secret";
    )";
    Host host;
    host.run(script);
    Host fresh;
    fresh.run(script);
    ASSERT_TRUE(fresh.vm.set_global("kept", std::string(300, 'a') + "bbb"));
    EXPECT_EQ(state_of(host), state_of(fresh));
}

// Random branches from common beginnings, made once by appending and once each in a buffer of its own.
TEST(LongStrings, TheSaveFollowsFromTheTextsAlone) {
    for (int seed = 0; seed < 20; ++seed) {
        SCOPED_TRACE(seed);
        Host shared({.seed = static_cast<std::uint64_t>(seed)});
        shared.run(R"(
            $texts = [join(filled(250, "a"), "")];
            var tails = ["a", "é", "è", join(filled(700, "a"), "")];
            for (i in 0..60) {
                var from = random() < 0.7 ? len($texts) - 1 : random(0, len($texts) - 1);
                push($texts, $texts[from] + tails[random(0, 3)]);
                if (random() < 0.3) remove_at($texts, random(0, len($texts) - 1));
            }
        )");
        const auto texts = *shared.vm.global("texts")->as<std::vector<std::string>>();
        const runtime::Bytes state = state_of(shared);
        Host loaded;
        ASSERT_TRUE(loaded.vm.load(shared.save()));
        EXPECT_EQ(*loaded.vm.global("texts")->as<std::vector<std::string>>(), texts);
        EXPECT_EQ(state_of(loaded), state);
        ASSERT_TRUE(shared.vm.set_global("texts", texts));
        EXPECT_EQ(state_of(shared), state);
    }
}

using TableEntry = std::variant<std::string, std::uint64_t>;

/// Loads an empty game's save with this table in place of its own.
Status load_with_table(const std::vector<TableEntry>& entries) {
    Host host;
    runtime::SaveImage image = runtime::unpack_save(*host.vm.save(), default_save_size);
    runtime::Unpacker input(image.state);
    EXPECT_EQ(input.count() + input.count() + input.count() + input.count() + input.count(), 0U);
    runtime::Packer output;
    output.count(0);
    output.count(entries.size());
    for (const TableEntry& entry : entries) {
        if (const auto* text = std::get_if<std::string>(&entry)) output.text(*text);
        if (const auto* cut = std::get_if<std::uint64_t>(&entry)) output.count(*cut);
    }
    // No known scripts, no renames and no sandboxed scripts.
    output.count(0);
    output.count(0);
    output.count(0);
    runtime::Bytes state = output.finish();
    std::ranges::copy(input.rest(), std::back_inserter(state));
    image.state = state;
    return host.vm.load(*Save::open(runtime::pack_save(image)));
}

TEST(LongStrings, AForgedTableIsRefused) {
    const std::string start(300, 'a');
    EXPECT_TRUE(load_with_table({start + "é", 2U, 44U, start + "ëb", 1U}));
    EXPECT_TRUE(fails(load_with_table({start + "é", 1U}), "save", "ends inside a character"));
    EXPECT_TRUE(fails(load_with_table({"short"}), "save", "is short"));
    for (const std::vector<TableEntry>& table :
         {std::vector<TableEntry>{1U}, {start, 0U}, {start, 45U}, {start, 301U}, {start, UINT64_MAX}}) {
        EXPECT_TRUE(fails(load_with_table(table), "save", "size is out of range"));
    }
    for (const std::vector<TableEntry>& table : {std::vector<TableEntry>{start, start},
                                                 {start + "b", start},
                                                 {start + "c", start + "b"},
                                                 {start + "b", start + "c", 1U}}) {
        EXPECT_TRUE(fails(load_with_table(table), "save", "out of order"));
    }
}

}  // namespace
}  // namespace bide::tests
