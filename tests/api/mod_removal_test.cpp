// Taking a mod out of a running game, and out of a save.
#include <array>

#include "tests/api/modded_game.hpp"

namespace bide::tests {
namespace {

// Every name of the mod's that a save could hold has `secret` in it.
void play_with_a_mod(ModdedGame& game) {
    game.confine({.natives = {"Ask", "Errand"}, .scripts = {"lib"}, .events = {"gift"}});
    game.confine({}, "mods/ab");
    game.scripts["lib"] = R"(on("ping", fn() { print("lib"); }); fn idle() { lock("never"); })";
    game.scripts["mods/a/secret_parts"] = R"(
        fn secret_use(x) { return x; }
        const SECRET = [secret_use, 2];
        struct SecretRod { length = 3; spare; fn secret_cast() { return 1; } }
        var secret_count = 0;)";
    EXPECT_EQ(game.run_as("mods/ab", R"($own = 5; on("ping", fn() { print("ab", $own); });)"), "");
    EXPECT_EQ(game.run(R"(
        $gift = lock("gift");
        $by_function = {[$gift.first]: 1, [$gift.second]: 2};
        spawn { defer { print("left"); } $gift.slow(); }
        on("ping", $gift.first);
        lock("ping");
        print("game");)"),
              "");
    EXPECT_EQ(game.run_as("mods/a/secret_main", R"(
        import "lib" as lib;
        import "mods/a/secret_parts" as parts;
        renamed $secret_old to $secret;
        $secret ??= "secret";
        fn secret_slow() { together { lock("never"); wait(100); } }
        once { rod = 1; }
        var secret_rod = parts.SecretRod(spare: fn() => 1);
        on("ping", fn() { print("secret"); });
        spawn lib.idle();
        spawn Ask();
        pause(spawn { defer { spawn lib.idle(); } wait(5); });
        raise("gift", {first: fn() => secret_rod, second: parts.secret_use, slow: secret_slow, rod: secret_rod,
                       cast: secret_rod.secret_cast, table: parts.SECRET, main: current()});)"),
              "");
    EXPECT_EQ(game.tick(), "");
    EXPECT_TRUE(mentions(game.saved_text(), "secret"));
}

void expect_no_trace(ModdedGame& game) {
    for (int round = 0; round < 2; ++round) {
        const std::string text = game.saved_text();
        for (const char* word : {"secret", "Secret", "SECRET"}) EXPECT_EQ(text.find(word), std::string::npos) << word;
        EXPECT_EQ(game.vm.processes()->size(), 3U);
        EXPECT_EQ(game.run(R"(
            for (f in [$gift.first, $gift.second, $gift.cast, $gift.table[0], $gift.rod.spare]) {
                try { f(1, 2); } catch (e) { assert(e.kind == "gone"); continue; }
                print("it ran");
            }
            print($gift.rod.length, type($gift.rod), $gift.table[1], $by_function[$gift.second], len($by_function));)"),
                  "3 Removed 2 2 2");
        EXPECT_TRUE(game.vm.collect());
        EXPECT_TRUE(game.vm.reload());
        game.save_and_load();
    }
    EXPECT_TRUE(game.vm.raise("ping"));
    EXPECT_EQ(game.tick(), "ab 5|lib|game");
}

TEST(ModRemoval, FromARunningGame) {
    for (const bool is_stressed : {false, true}) {
        ModdedGame game({.collector_stress = is_stressed});
        play_with_a_mod(game);
        EXPECT_TRUE(game.vm.remove_mod("mods/a"));
        EXPECT_EQ(game.take(), "unasked|!budget|left");
        EXPECT_TRUE(game.vm.pending_locks()->empty());
        expect_no_trace(game);
    }
}

TEST(ModRemoval, OnALoadIntoAGameThatLacksIt) {
    ModdedGame before;
    play_with_a_mod(before);
    ModdedGame game;
    game.confine({}, "mods/ab");
    game.scripts = before.scripts;
    std::erase_if(game.scripts, [](const auto& entry) { return entry.first.starts_with("mods/a/"); });
    for (const char* name : {"x", "y", "z"}) game.scripts[name] = "";
    const Result<LoadReport> report = game.vm.load(before.save(), {}, {.removed_mods = {"mods/a"}});
    ASSERT_TRUE(report) << report.error().message;
    EXPECT_EQ(std::ranges::count(report->processes, ProcessFate::dropped, &ProcessReport::fate), 6);
    EXPECT_TRUE(report->missing_scripts.empty());
    EXPECT_EQ(game.take(), "");
    expect_no_trace(game);
}

TEST(ModRemoval, OnALoadIntoTheSameGameButNotOnADryRun) {
    ModdedGame game;
    play_with_a_mod(game);
    const std::string before = game.saved_text();
    EXPECT_TRUE(game.vm.load(game.save(), {}, {.dry_run = true, .removed_mods = {"mods/a"}}));
    EXPECT_EQ(game.saved_text(), before);
    EXPECT_TRUE(game.vm.load(game.save(), {}, {.removed_mods = {"mods/a/"}}));
    expect_no_trace(game);
}

TEST(ModRemoval, ReachesAParcelWhenItIsRestored) {
    for (const bool is_saved_meanwhile : {false, true}) {
        ModdedGame game;
        play_with_a_mod(game);
        Actor npc;
        game.scripts["mods/a/secret_npc"] = R"(
            struct SecretHat { size = 7; fn secret_tip() {} }
            var secret_count = 0;
            var secret_hat = SecretHat();
            args.hat = secret_hat; args.tip = secret_hat.secret_tip; args.count = fn() => secret_count;
            $kept = args.count;
            on("ping", fn() { print("secret"); });
            lock("never");)";
        EXPECT_EQ(game.run(R"(
            var mine = {cast: $gift.rod.secret_cast, use: $gift.second};
            start("mods/a/secret_npc", self, mine);
            spawn { $gift.slow(); }
            on("ping", $gift.first);
            lock("back");
            for (f in [mine.cast, mine.use, mine.tip, mine.count]) { try { f(); } catch (e) { print(e.kind); } }
            print(mine.hat.size); )",
                           npc),
                  "");
        const auto parcel = game.vm.stow({npc});
        ASSERT_TRUE(parcel);
        EXPECT_TRUE(game.vm.remove_mod("mods/a"));
        game.take();
        if (is_saved_meanwhile) game.save_and_load();
        ObjectStore store;
        store.add(address(&npc), npc);
        const Result<LoadReport> report = game.vm.restore(*parcel, store);
        ASSERT_TRUE(report) << report.error().message;
        EXPECT_TRUE(game.vm.raise("back"));
        EXPECT_EQ(game.tick(), "gone|gone|gone|gone|7");
        EXPECT_EQ(game.vm.processes()->size(), 3U);
        EXPECT_EQ(game.saved_text().find("Secret"), std::string::npos);
    }
}

TEST(ModRemoval, IsRefusedWhileAnotherScriptImportsIt) {
    ModdedGame game;
    game.scripts["mods/a"] = "fn f() { return 1; }";
    EXPECT_EQ(game.run_as("mods/b", "import \"mods/a\" as a; wait_ticks(1); print(a.f());"), "");
    const Save save = game.save();
    EXPECT_TRUE(fails(game.vm.remove_mod("mods/a"), "script", "\"mods/b\" imports it"));
    EXPECT_TRUE(mentions(game.vm.load(save, {}, {.removed_mods = {"mods/a"}}).error().message, "imports it"));
    EXPECT_EQ(game.tick(), "1");
    EXPECT_TRUE(game.vm.load(save, {}, {.removed_mods = {"mods/a", "mods/b"}}));
    EXPECT_EQ(game.tick(), "");
    EXPECT_TRUE(fails(game.vm.remove_mod(""), "usage"));
}

TEST(ModRemoval, LetsItBeStartedAfresh) {
    ModdedGame game;
    game.confine({.processes = 2});
    const std::string source = "$n = ($n ?? 0) + 1; once { print($n); } on(\"x\", print);";
    for (int round = 0; round < 3; ++round) {
        EXPECT_EQ(game.run_as("mods/a", source), "1");
        EXPECT_TRUE(game.vm.remove_mod("mods/a"));
    }
}

TEST(ModRemoval, CanBeFinishedAfterMemoryHasRunOut) {
    // Allocations succeed while it is not zero.
    int countdown = -1;
    const Allocator allocator{
        .allocate = [](void* context, std::size_t size, std::size_t alignment) -> void* {
            int& left = *static_cast<int*>(context);
            if (left == 0) return nullptr;
            if (left > 0) --left;
            return ::operator new(size, std::align_val_t{alignment});
        },
        .deallocate = [](void*, void* block, std::size_t,
                         std::size_t alignment) { ::operator delete(block, std::align_val_t{alignment}); },
        .context = &countdown,
    };
    for (int allowed = 0;; allowed += 7) {
        ModdedGame game({.allocator = allocator});
        play_with_a_mod(game);
        countdown = allowed;
        const Status status = game.vm.remove_mod("mods/a");
        countdown = -1;
        if (status) break;
        EXPECT_EQ(status.error().kind, "memory");
        EXPECT_TRUE(game.vm.save());
        EXPECT_TRUE(game.vm.remove_mod("mods/a"));
        game.take();
        expect_no_trace(game);
    }
}

TEST(ModRemoval, ReachesTwoParcelsThatShareItsVariables) {
    for (const std::size_t stowed_first : {0U, 1U}) {
        for (const std::size_t restored_first : {0U, 1U}) {
            ModdedGame game;
            game.confine({.events = {"gift"}});
            std::array<Actor, 2> npcs;
            game.scripts["mods/a"] = R"(
                var secret = 1;
                fn secret_top() { return secret; }
                const SECRET = [secret_top];
                on("ping", print);
                spawn_for(args, fn() { lock("never"); secret++; });
                raise("gift", [secret_top, fn() => secret, SECRET]);
                lock("never");)";
            EXPECT_EQ(game.run(R"(
                var gift = lock("gift");
                lock("back");
                for (f in [gift[0], gift[1], gift[2][0]]) { try { f(); } catch (e) { print(e.kind); } })",
                               npcs[1]),
                      "");
            ASSERT_TRUE(game.vm.start("mods/a", npcs[0], npcs[1]));
            EXPECT_EQ(game.tick(), "");
            std::array<std::vector<std::uint8_t>, 2> parcels;
            for (const std::size_t side : {stowed_first, 1 - stowed_first})
                parcels.at(side) = *game.vm.stow({npcs.at(side)});
            ASSERT_TRUE(game.vm.remove_mod("mods/a"));
            for (const std::size_t side : {restored_first, 1 - restored_first}) {
                ObjectStore store;
                store.add(address(&npcs.at(side)), npcs.at(side));
                const Result<LoadReport> report = game.vm.restore(parcels.at(side), store);
                ASSERT_TRUE(report) << report.error().message;
            }
            EXPECT_TRUE(game.vm.raise("back"));
            EXPECT_EQ(game.tick(), "gone|gone|gone");
            EXPECT_TRUE(game.vm.processes()->empty());
            EXPECT_EQ(game.saved_text().find("secret"), std::string::npos);
        }
    }
}

}  // namespace
}  // namespace bide::tests
