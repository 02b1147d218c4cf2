#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

constexpr const char* quests = R"(
    finished = 0;
    fn count() { return finished; }
    struct Quest { title = ""; kills = []; fn finish() { finished++; return this.title; } })";

TEST(Structs, AHostMakesAndReadsInstances) {
    Host host;
    host.scripts["quests"] = quests;
    const Value quest = *host.vm.instance("quests", "Quest");
    ASSERT_TRUE(quest.set("title", "Rats"));
    EXPECT_EQ(quest.type(), Type::instance);
    EXPECT_EQ(*quest.struct_name(), "Quest");
    EXPECT_EQ(*quest.keys()->back().text(), "kills");
    EXPECT_EQ(*quest.get<std::string>("title"), "Rats");
    EXPECT_EQ(*host.vm.call(quest.get("finish"))->result()->text(), "Rats");
    EXPECT_EQ(host.run(R"(import "quests" as quests; print(args, quests.count());)", {}, quest),
              R"(Quest(title: "Rats", kills: []) 1)");

    EXPECT_TRUE(fails(quest.set("titel", 1), "type", "did you mean `title`?"));
    EXPECT_TRUE(fails(quest.get("kills")->struct_name(), "type", "an instance of a struct"));
    EXPECT_TRUE(fails(host.vm.instance("quests", "count"), "argument", "no struct"));
}

TEST(Structs, EachStartKeepsItsOwnVariables) {
    Host host({.collector_stress = true});
    host.scripts["npc"] = R"(name = args; struct Voice { fn who() { return name; } } $voices[args] = Voice();)";
    host.run(R"($voices = {}; for (i in 0..300) start("npc", nil, "npc{i % 3}");)");
    ASSERT_TRUE(host.vm.collect());
    ASSERT_TRUE(host.vm.load(host.save()));
    EXPECT_EQ(host.run("for (key, voice in $voices) print(voice.who());"), "npc0|npc1|npc2");
}

// The numbers of structs are given out again, so a place that has cached one must not take the next for it.
TEST(Structs, InstancesFollowEveryReload) {
    Host host({.collector_stress = true});
    std::string fields = "last = 0;";
    host.scripts["data"] = "struct Row { " + fields + " } $row ?\?= Row(last: 7);";
    ASSERT_TRUE(host.vm.start("data"));
    host.run("while (true) { print($row.last); $row.last++; wait_ticks(1); }");
    for (int round = 1; round < 6; ++round) {
        for (int more = 0; more < 2; ++more) {
            fields.insert(0, "field" + std::to_string(round * 2 + more) + " = [1]; ");
            host.scripts["data"] = "struct Row { " + fields + " } $row ?\?= Row(last: 7);";
            ASSERT_TRUE(host.vm.reload());
        }
        EXPECT_EQ(host.tick(), std::to_string(7 + round));
    }
    host.scripts["data"] = "struct Row { field3 = 0; } $row ?\?= Row();";
    const Result<LoadReport> report = host.vm.reload();
    ASSERT_EQ(report->lost_fields.size(), 10U);
    EXPECT_EQ(report->lost_fields.back().name, "Row.last");
    EXPECT_EQ(report->lost_fields.back().example, "13");
    EXPECT_EQ(host.run("print($row);"), "Row(field3: [1])");
}

TEST(Structs, ACallOfAMethodTakesNoMemory) {
    Host host;
    Actor actor;
    host.run(R"(struct Tally { sum = 0; fn add(n) { this.sum += n; } }
        tally = Tally();
        while (true) { for (i in 0..5000) { tally.add(abs(i)); args.Hurt(max(0, 0, 0)); } wait_ticks(1); })",
             {}, &actor);
    host.tick();
    const std::size_t before = host.vm.memory_used();
    host.tick();
    EXPECT_EQ(host.vm.memory_used(), before);
}

}  // namespace
}  // namespace bide::tests
