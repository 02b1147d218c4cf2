// Restoring a parcel onto scripts that were patched while it was out.
#include "tests/api/streamer.hpp"

namespace bide::tests {
namespace {

class PatchedParcels : public WhileStowed {
protected:
    void start(const std::string& name, std::string source, const Input& owner, const Input& args = {}) {
        host.scripts[name] = std::move(source);
        const Result<Process> started = host.vm.start(name, owner, args);
        ASSERT_TRUE(started) << to_text(started.error());
    }

    /// By a reload, or by a load into a VM that has never seen the old source.
    void patch(const std::string& name, std::string source) {
        host.scripts[name] = std::move(source);
        const Save save = host.save();
        if (GetParam() != Meanwhile::load) {
            const Result<LoadReport> reloaded = host.vm.reload();
            ASSERT_TRUE(reloaded) << to_text(reloaded.error());
            return;
        }
        const auto scripts = host.scripts;
        std::destroy_at(&host);
        std::construct_at(&host);
        host.scripts = scripts;
        const Result<LoadReport> loaded = host.vm.load(save);
        ASSERT_TRUE(loaded) << to_text(loaded.error());
    }
};
INSTANTIATE_TEST_SUITE_P(, PatchedParcels, testing::Values(Meanwhile::nothing, Meanwhile::load));

TEST_P(PatchedParcels, FramesInstancesConstantsAndVariationsMove) {
    start("npc", R"(const WARES = {bread: [1]}; struct Purse { gold = 3; }
        var purse = Purse(); var ware = WARES.bread; var steps = 4;
        while (true) { once { print("hello"); } lock("Go"); print("old"); })",
          npc);
    host.take();
    const Stowed stowed = host.stow({&npc});
    patch("npc", R"(const WARES = {bread: [2]}; struct Purse { coins = 0; luck = 9; } renamed Purse.gold to Purse.coins;
        var purse = Purse(); var ware = WARES.bread; var paces = 0; renamed steps to paces;
        while (true) { once { print("hello"); } lock("Go"); print("new", purse, ware, paces); })");
    restore(stowed);
    ASSERT_EQ(report.processes.size(), 1U);
    EXPECT_EQ(report.processes[0].fate, ProcessFate::moved) << report.processes[0].reason;
    EXPECT_EQ(report.changed_scripts, std::vector<std::string>{"npc"});
    host.vm.raise("Go");
    EXPECT_EQ(host.tick(), "new Purse(coins: 3, luck: 9) [2] 4");
}

TEST_P(PatchedParcels, ListenersFollowAndDefaultsRunOnce) {
    start("npc", R"(on("A", fn () { print("old a"); }); on("B", fn () { print("b"); });)", npc);
    start("idle", "var name = \"idle\";", npc);
    const Stowed stowed = host.stow({&npc});
    host.scripts["idle"] = R"(var name = "idle"; on("C", fn () { print(name, self); });)";
    patch("npc", R"($gift ??= 1; on("A", fn () { print("new a", $gift); });)");
    host.tick();
    EXPECT_EQ(host.run("print($gift); $gift = nil;"), "1");
    restore(stowed);
    for (const char* event : {"A", "B", "C"}) host.vm.raise(event);
    EXPECT_EQ(host.tick(), "new a nil|idle <Actor 1>");
    EXPECT_TRUE(host.save_and_load());
}

TEST_P(PatchedParcels, WhatTheWorldHasMovedIsNotMovedAgain) {
    start("town", R"(var a = 1; var b = 2; $old = 5;
        { var n = 0; $f = fn () { n++; lock("Go"); print("old"); }; }
        spawn_for(args, $f); lock("Never");)",
          {}, npc);
    const Stowed stowed = host.stow({&npc});
    patch("town", R"(var b = 0; var c = 0; renamed b to c; renamed a to b; renamed $old to $new; $new = 5;
        { var n = 0; $f = fn () { n++; lock("Go"); print("new", n, b, c, $new); }; }
        spawn_for(args, $f); lock("Never");)");
    restore(stowed);
    host.vm.raise("Go");
    EXPECT_EQ(host.tick(), "new 1 1 2 5");
}

TEST_P(PatchedParcels, TheWorldKeepsATableThatAHeldFrameReads) {
    start("npc", R"(const WARES = [{name: "axe"}, {name: "bow"}]; $stock = WARES; lock("Go"); print($stock[1].name);)",
          npc);
    const Stowed stowed = host.stow({&npc});
    patch(
        "npc",
        R"(const WARES = [{name: "axe"}, {name: "new"}, {name: "bow"}]; $stock = WARES; lock("Go"); print($stock[2].name);)");
    restore(stowed);
    host.vm.raise("Go");
    EXPECT_EQ(host.tick(), "bow");
}

constexpr const char* town_with_an_errand = R"(var unused; var count = 1; $old = 5;
    fn errand() { defer { print("done"); } lock("Go"); unused = 2; print("old", count, unused, $old); }
    spawn_for(args, errand); lock("Never");)";
constexpr const char* town_without = R"(var total = 1; renamed count to total; renamed $old to $new; lock("Never");)";

TEST_P(PatchedParcels, AFrameThatStaysUsesTheWorldsVariables) {
    start("town", town_with_an_errand, {}, npc);
    const Stowed stowed = host.stow({&npc});
    patch("town", town_without);
    restore(stowed);
    EXPECT_EQ(report.processes.at(0).fate, ProcessFate::on_old_source);
    host.vm.raise("Go");
    EXPECT_EQ(host.tick(), "old 1 2 5|done");
}

TEST_P(PatchedParcels, SavedSourceMayBeRefused) {
    start("town", town_with_an_errand, {}, npc);
    const Stowed stowed = host.stow({&npc});
    patch("town", town_without);
    EXPECT_EQ(host.restore(stowed, {.refuse_saved_source = true})->processes.at(0).fate, ProcessFate::dropped);
    host.vm.raise("Go");
    EXPECT_TRUE(host.save_and_load());
    EXPECT_EQ(host.tick(), "");
    EXPECT_EQ(host.vm.processes()->size(), 1U);
}

}  // namespace
}  // namespace bide::tests
