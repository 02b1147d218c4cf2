#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <utility>

#include "engine/game.hpp"
#include "engine/template_reader.hpp"

namespace sample {

namespace {

/// A game of small scripts in a folder of its own. It starts with `hall`, and a template `walker`.
class Engine : public testing::Test {
protected:
    using Lines = std::vector<std::string>;

    void SetUp() override {
        ASSERT_NE(mkdtemp(folder.data()), nullptr);
        write("scripts/main.bide", "");
        write_template("walker", "{movement: {speed: 6}, collider: {senses: true}}");
        write_hall("");
    }

    void TearDown() override {
        EXPECT_EQ(errors, "");
        std::filesystem::remove_all(folder);
    }

    void write(const std::string& name, const std::string& text) const {
        const std::filesystem::path path = folder + "/" + name;
        std::filesystem::create_directories(path.parent_path());
        std::ofstream(path) << text;
    }

    void write_template(const std::string& name, const std::string& components, const std::string& hooks = "") const {
        write("scripts/templates/" + name + ".bide", "fn components() {\nreturn " + components + ";\n}\n" + hooks);
    }

    /// Each entity is the inside of a YAML map, and they are numbered in this order.
    void write_room(const std::string& name, const std::string& script, const Lines& entities = {}) const {
        std::string text = "version: 1\nscript: " + name + "\ntiles: |\n";
        for (int row = 0; row < 12; ++row) text += "  %............~.#.%\n";
        text += "entities:\n";
        Uuid id;
        for (const std::string& entity : entities) {
            ++id.low;
            text.append("  - {id: ").append(to_text(id)).append(", ").append(entity).append("}\n");
        }
        write("scenes/" + name + ".yaml", text);
        write("scripts/" + name + ".bide", script);
    }

    void write_hall(const std::string& presented) const {
        write_room("hall", "fn presented() { var hero = Find(\"walker\");\n" + presented + "\n}",
                   {"template: walker, transform: {x: 2, y: 2}"});
    }

    void start(unsigned threads = 1, bool stress = false) {
        game = std::make_unique<Game>(
            GameOptions{.data = folder,
                        .threads = threads,
                        .stress = stress,
                        .on_story = [this](std::string_view line) { story.emplace_back(line); },
                        .on_error = [this](const bide::Error& error) { errors += bide::to_text(error); },
                        .on_sound = [this](std::string_view sound) { sounds.emplace_back(sound); }});
        const bide::Status started = game->start("hall");
        if (!started) throw std::runtime_error(bide::to_text(started.error()));
    }

    void run(int frames, Buttons held = 0) {
        for (int frame = 0; frame < frames; ++frame) {
            const bide::Status status = game->frame(held);
            ASSERT_TRUE(status) << status.error().message;
        }
    }

    void tap(Button button) {
        run(1, bit_of(button));
        run(1);
    }

    Lines told() { return std::exchange(story, {}); }
    [[nodiscard]] const World& world() const { return game->world(); }
    [[nodiscard]] double x_of(std::size_t index) const { return world().scene.entities.at(index)->transform.x; }
    [[nodiscard]] bide::Result<Templates> templates() const { return read_templates(folder + "/scripts"); }

    std::uint64_t hash() {
        const bide::Result<std::uint64_t> value = game->hash();
        EXPECT_TRUE(value) << value.error().message;
        return *value;
    }

    std::string folder = std::filesystem::temp_directory_path() / "crypt-engine-XXXXXX";
    Lines story;
    Lines sounds;
    std::string errors;
    std::unique_ptr<Game> game;
};

TEST_F(Engine, ATemplateOverridesAddsAndRemoves) {
    write_template("enemy", "{base: \"walker\", health: {maximum: 3}, script: {arguments: {range: 1, sight: 5}}}",
                   "fn behave() {}");
    write_template(
        "archer",
        "{base: \"enemy\", health: {current: 2}, sprite: {}, collider: nil, script: {arguments: {range: 6}}}");
    const bide::Result<Templates> read = templates();
    ASSERT_TRUE(read) << bide::to_text(read.error());
    const Components expected{.sprite = Sprite(),
                              .movement = Movement{.speed = 6},
                              .health = Health{2, 3},
                              .script = Script{"templates/enemy", {{"range", 6.0}, {"sight", 5.0}}}};
    EXPECT_EQ(read->at("archer").components, expected);
    EXPECT_TRUE(read->at("enemy").components.collider);
}

TEST_F(Engine, ATemplateIsReadOnce) {
    write_template("counted", "{health: {current: count()}}",
                   "var reads = 0; fn count() { reads += 1; return reads; }");
    write_template("before", "{base: \"counted\"}");
    write_template("later", "{base: \"counted\"}");
    write_hall(R"(for (name in ["before", "counted", "later", "counted"]) print(Spawn(name, 1, 1).health);)");
    start();
    EXPECT_EQ(told(), (Lines{"1", "1", "1", "1"}));
}

TEST_F(Engine, AFaultyTemplateIsNamedWithItsLine) {
    const std::string place = folder + "/scripts/templates/";
    write_template("egg", "{\nbase: \"hen\"}");
    EXPECT_EQ(templates().error().message, place + "egg.bide:3: there is no template \"hen\" to inherit from");
    write_template("hen", "{base: \"egg\"}");
    EXPECT_EQ(templates().error().message,
              place + "hen.bide:2: these templates inherit from each other: egg -> hen -> egg");
    write_template("hen", "{movement: {\n\nspeed: 99}}");
    EXPECT_EQ(templates().error().message,
              place + "hen.bide:4: movement.speed: expected a number from 0 to 30, got 99");
}

TEST_F(Engine, HooksRunInOrderAndAreInherited) {
    write_template("base", "{}",
                   R"(fn added() { print("added", self.name); } fn removed() { print("removed", self.name); })");
    write_template("child", "{base: \"base\"}", R"(fn behave() { print("behave", self.name); })");
    write_room(
        "hall",
        R"(fn presented(entrance) { print("hall[{entrance}]"); GoTo("yard", "gate"); } fn left() { print("left"); })",
        {"template: child, name: a", "template: child, name: b"});
    write_room("yard", R"(fn presented(entrance) { print("yard[{entrance}]"); })", {"template: base, name: c"});
    write("scripts/main.bide", R"(print("main");)");
    start();
    EXPECT_EQ(told(), (Lines{"main", "added a", "added b", "behave a", "behave b", "hall[]"}));
    run(1);
    EXPECT_EQ(told(), (Lines{"left", "removed a", "removed b", "added c", "yard[gate]"}));
}

TEST_F(Engine, TwoEntitiesShareANameAndAScript) {
    write_template("twin", "{base: \"walker\"}",
                   "fn behave(given) { Move(self, given.goal, 0); print(self.name, self.x); }");
    write_room("hall", "",
               {"template: twin, script: {arguments: {goal: 2}}", "template: twin, script: {arguments: {goal: 1}}"});
    start(1, true);
    run(20);
    EXPECT_EQ(told(), (Lines{"twin 1", "twin 2"}));
}

TEST_F(Engine, AdditionsAndRemovalsWaitForTheNextFrame) {
    write_template(
        "moth", "{}",
        R"(fn behave() { defer { print("cancelled"); } print("here"); wait(9); } fn removed() { print("removed"); })");
    write_hall(
        R"(var moth = Spawn("moth", 1, 1); print(len(FindAll("moth"))); wait_ticks(2); Remove(moth); print(len(FindAll("moth")));)");
    start();
    EXPECT_EQ(told(), Lines{"1"});
    EXPECT_EQ(world().scene.entities.size(), 1U);
    run(1);
    EXPECT_EQ(told(), Lines{"here"});
    run(1);
    EXPECT_EQ(told(), Lines{"0"});
    EXPECT_EQ(world().scene.entities.size(), 2U);
    run(1);
    EXPECT_EQ(told(), (Lines{"removed", "cancelled"}));
    EXPECT_EQ(world().scene.entities.size(), 1U);
}

TEST_F(Engine, EventsKeepTheirOrderOnAnyNumberOfThreads) {
    write_template("mote", "{base: \"walker\", collider: {width: 0.2, height: 0.2}}", R"(fn behave(given) {
        self.Steer(given.number % 7 - 3, given.number % 5 - 2);
        var touches = inbox(self, "Touch");
        while (true) print(given.number, take(touches).arguments.number);
    })");
    write_room("hall", R"(fn presented() {
        var number = 0;
        while (number < 600) { Spawn("mote", 2 + number % 25 * 0.4, 1 + number / 60, {number: number}); number += 1; }
    })");
    start(1);
    run(12);
    const Lines alone = told();
    const std::uint64_t alone_hash = hash();
    EXPECT_GT(alone.size(), 600U);
    start(8);
    run(12);
    EXPECT_EQ(told(), alone);
    EXPECT_EQ(hash(), alone_hash);
}

TEST_F(Engine, EachGaitIsStoppedByItsOwnTiles) {
    write_template("runner", "{base: \"walker\"}",
                   R"(fn behave() { self.Steer(1, 0); lock(self, "Bump"); print(self.gait); })");
    write_room("hall", "",
               {"template: runner, transform: {x: 11, y: 2}",
                "template: runner, transform: {x: 11, y: 4}, collider: {gait: fly}",
                "template: runner, transform: {x: 11, y: 6}, collider: {gait: phase}"});
    start();
    run(70);
    EXPECT_EQ(told(), (Lines{"walk", "fly", "phase"}));
    EXPECT_NEAR(x_of(0), 12.625, 0.01);
    EXPECT_NEAR(x_of(1), 14.625, 0.01);
    EXPECT_NEAR(x_of(2), 16.625, 0.01);
}

TEST_F(Engine, ASolidStopsOnlyWalkersAndIsTouchedOnce) {
    write_template("runner", "{base: \"walker\"}",
                   R"(fn behave() { self.Steer(1, 0); while (true) print(self.gait, lock(self, "Touch").name); })");
    write_room("hall", "",
               {"template: runner, transform: {x: 2, y: 2}",
                "template: runner, transform: {x: 2, y: 4}, collider: {gait: fly}",
                "name: urn, transform: {x: 4, y: 3}, collider: {height: 4, solid: true}"});
    start(1, true);
    run(40);
    EXPECT_EQ(told(), (Lines{"walk urn", "fly urn"}));
    EXPECT_NEAR(x_of(0), 3.25, 0.01);
    EXPECT_NEAR(x_of(1), 6, 1e-9);
}

TEST_F(Engine, APausedMoveStandsStill) {
    write_hall(R"(var walk = spawn { Move(hero, 4, 2); print("there", ticks()); };
                  wait_ticks(10); pause(walk); wait_ticks(30); resume(walk);)");
    for (const bool stress : {false, true}) {
        start(1, stress);
        run(40);
        EXPECT_NEAR(x_of(0), 3, 1e-9);
        run(10);
        EXPECT_EQ(told(), Lines{"there 50"});
    }
}

TEST_F(Engine, ALaterMoveTakesThePlaceOfTheFirst) {
    write_hall("spawn { print(Move(hero, 9, 2)); }; wait_ticks(5); print(Move(hero, 1, 2), hero.x);");
    start(1, true);
    run(30);
    EXPECT_EQ(told(), (Lines{"false", "true 1"}));
}

TEST_F(Engine, ASkipFinishesEverythingUpToAMenu) {
    write_hall(
        R"(var scene = spawn { Say("A", "One."); Move(hero, 9, 2); Fade(1, 5); wait(60); Choose("Well?", ["yes"]); };
                  while (lock("Press") != "skip") {} skip(scene);)");
    start(1, true);
    run(2);
    EXPECT_EQ(world().dialogue.value().text, "One.");
    tap(Button::skip);
    EXPECT_EQ(x_of(0), 9);
    EXPECT_EQ(world().hud.darkness, 1);
    EXPECT_EQ(world().dialogue.value().text, "Well?");
}

TEST_F(Engine, ASaveHoldsHalfALineAndAnOpenMenu) {
    write_hall(R"(Say("Widow", "Déjà vu."); print(Choose("Well?", ["yes", "no", "later"]));)");
    start();
    run(1);
    const std::vector<std::uint8_t> in_line = *game->save();
    start();
    ASSERT_TRUE(game->load(in_line));
    EXPECT_EQ(world().dialogue.value().text.substr(0, world().dialogue.value().shown), "Dé");
    for (const Button button : {Button::use, Button::use, Button::up}) tap(button);
    const std::vector<std::uint8_t> in_menu = *game->save();
    tap(Button::up);
    tap(Button::use);
    ASSERT_TRUE(game->load(in_menu));
    tap(Button::use);
    EXPECT_EQ(told(), (Lines{"1", "2"}));
    EXPECT_FALSE(world().dialogue);
}

TEST_F(Engine, ADamagedSaveLeavesTheGameAsItWas) {
    write_hall(R"(Move(hero, 4, 2); print("there");)");
    start();
    const std::vector<std::uint8_t> good = *game->save();
    run(10);
    const std::uint64_t before = hash();
    std::vector<std::uint8_t> flipped = good;
    flipped.at(good.size() / 2) ^= 1U;
    const std::vector<std::uint8_t> cut(good.begin(), good.end() - 1);
    const std::vector<std::uint8_t> without_world = *game->vm().save();
    for (const auto& bytes : {flipped, cut, without_world, std::vector<std::uint8_t>()}) {
        EXPECT_EQ(game->load(bytes).error().kind, "save");
        EXPECT_EQ(hash(), before);
    }
    run(10);
    EXPECT_EQ(told(), Lines{"there"});
}

TEST_F(Engine, TheFarthestStatesCanBeSaved) {
    write_hall(
        R"(hero.x = 4096; hero.y = -4096; hero.width = 0; hero.speed = 30; hero.Steer(0.00001, -99); Follow(hero);
                  Hearts(999, 255); Shake(65535); Banner("", 3600); Remove(Spawn("walker", -4096, 4096, {a: -0.0}));
                  Fade(1, 0); Fade(0, 0.05); Say("", ""); )");
    start(1, true);
    run(10);
    EXPECT_EQ(x_of(0), 4096);
    EXPECT_TRUE(world().dialogue);
}

TEST_F(Engine, RewindingGoesBackToAnEarlierFrame) {
    write_hall(R"(Move(hero, 3, 2); Remove(hero); Spawn("walker", 7, 7);)");
    start();
    EXPECT_EQ(game->rewind(1).error().kind, "index");
    run(5);
    const std::uint64_t early = hash();
    run(15);
    const std::uint64_t late = hash();
    EXPECT_EQ(x_of(0), 7);
    ASSERT_TRUE(game->rewind(15));
    EXPECT_EQ(hash(), early);
    run(15);
    EXPECT_EQ(hash(), late);
    ASSERT_TRUE(game->rewind(1000));
    EXPECT_EQ(world().frame, 0U);
    EXPECT_EQ(x_of(0), 2);
}

TEST_F(Engine, AReloadTakesGoodScriptsAndRefusesBrokenOnes) {
    const std::string loop = R"(fn presented() { while (true) { wait_ticks(1); tell(); } })";
    write_room("hall", loop + R"( fn tell() { print("old", Spawn("walker", 1, 1).speed); })");
    start();
    run(1);
    EXPECT_FALSE(game->have_scripts_changed());
    write_template("walker", "{movement: {speed: 9}}");
    write_room("hall", loop + " fn tell() { print(; }");
    EXPECT_TRUE(game->have_scripts_changed());
    EXPECT_EQ(game->reload().error().kind, "compile");
    run(1);
    write_room("hall", loop + R"( fn tell() { print("new", Spawn("walker", 1, 1).speed); })");
    ASSERT_TRUE(game->reload());
    run(1);
    EXPECT_EQ(told(), (Lines{"old 6", "old 6", "new 9"}));
}

TEST_F(Engine, AKeptRoomComesBackAsItWasLeft) {
    write_room("hall", R"(fn presented() {
        KeepRoom();
        Goal("Cross");
        SetTile(1, 1, "~");
        spawn_for(Find("walker"), fn () { print(Move(self, vec(4, 2)), self.position); });
        wait_ticks(9);
        GoTo("yard");
    }
    fn returned(entrance) { print("back by", entrance, Tile(1, 1)); })",
               {"template: walker, transform: {x: 2, y: 2}"});
    write_room("yard", R"(fn presented() { wait_ticks(30); GoTo("hall", "gate"); })");
    for (const bool stress : {false, true}) {
        start(1, stress);
        run(20);
        EXPECT_EQ(world().room, "yard");
        EXPECT_EQ(world().hud.goal, "");
        const std::uint64_t away = hash();
        // The second time round, the room comes out of the rewind's history.
        for (int round = 0; round < 2; ++round) {
            run(20);
            EXPECT_NEAR(x_of(0), 3, 1e-9);
            EXPECT_EQ(world().hud.goal, "Cross");
            run(10);
            EXPECT_EQ(told(), (Lines{"back by gate ~", "true vec(4, 2)"}));
            ASSERT_TRUE(game->rewind(30));
            EXPECT_EQ(hash(), away);
        }
    }
}

TEST_F(Engine, ALineThatIsStowedCountsAsRead) {
    write_hall(R"(KeepRoom(); spawn_for(hero, fn () { : "Wait!"; print("said"); }); GoTo("yard");)");
    write_room("yard", R"(fn presented() { wait_ticks(3); GoTo("hall"); })");
    start(1, true);
    run(2);
    EXPECT_FALSE(world().dialogue);
    EXPECT_EQ(told(), Lines{});
    run(3);
    EXPECT_EQ(told(), Lines{"said"});
}

TEST_F(Engine, WhatIsOnTheScreenFollowsTheLanguageThroughALoadAndARewind) {
    write("scripts/locale/fr.po",
          "msgctxt \"go\"\nmsgid \"Go\"\nmsgstr \"Allez\"\n\n"
          "msgctxt \"line\"\nmsgid \"Summer\"\nmsgstr \"Été, été, été\"\n");
    write_hall(R"(var go = "Go" @go; Hint(go); Goal(go); Banner(go, 9); BossBar(hero, go); go: "Summer" @line;)");
    start();
    run(1);
    const std::uint64_t in_english = hash();
    const std::vector<std::uint8_t> saved = *game->save();
    const auto shown = [this] {
        const Captions captions = game->captions();
        const Dialogue& line = captions.dialogue.value();
        return Lines{captions.hud.hint, captions.hud.goal, captions.hud.banner,
                     captions.boss,     line.speaker,      line.text.substr(0, line.shown)};
    };
    const Lines french{"Allez", "Allez", "Allez", "Allez", "Allez", "Été,"};
    ASSERT_TRUE(game->set_language("fr"));
    EXPECT_EQ(shown(), french);
    EXPECT_EQ(hash(), in_english);
    ASSERT_TRUE(game->load(saved));
    EXPECT_EQ(shown(), french);
    run(3);
    ASSERT_TRUE(game->rewind(3));
    EXPECT_EQ(shown(), french);
    ASSERT_TRUE(game->set_language("en"));
    EXPECT_EQ(shown(), (Lines{"Go", "Go", "Go", "Go", "Go", "Su"}));
}

TEST_F(Engine, ASaveInSlicesIsOfItsBeginningThoughItsVmIsReplaced) {
    write_hall("Move(hero, 9, 2);");
    for (const bool stress : {false, true}) {
        start(1, stress);
        run(5);
        const std::uint64_t begun = hash();
        ASSERT_TRUE(game->begin_snapshot());
        run(5);
        ASSERT_TRUE(game->load(*game->snapshot_while([] { return true; })->value().pack()));
        EXPECT_EQ(hash(), begun);
    }
}

TEST_F(Engine, ASkippedSceneAndARewindAreSilent) {
    write_hall(R"(skip(spawn { Sound("bell"); wait(1); Sound("gate"); }); wait_ticks(2); Sound("door");
                  try { Sound("kazoo"); } catch (e) { print(e.kind); })");
    start();
    run(4);
    ASSERT_TRUE(game->rewind(4));
    EXPECT_EQ(sounds, (Lines{"bell", "door"}));
    EXPECT_EQ(told(), Lines{"argument"});
}

TEST_F(Engine, APositionThatIsRefusedChangesNeitherPart) {
    write_hall("try { hero.position = vec(3, 1e9); } catch (e) { print(hero.position); }");
    start();
    EXPECT_EQ(told(), Lines{"vec(2, 2)"});
}

TEST_F(Engine, AMissingRoomIsReportedAndTheOldOneStays) {
    write_hall(R"(GoTo("nowhere");)");
    start();
    run(1);
    EXPECT_NE(std::exchange(errors, "").find("nowhere.yaml"), std::string::npos);
    EXPECT_EQ(world().room, "hall");
    EXPECT_EQ(x_of(0), 2);
}

}  // namespace

}  // namespace sample
