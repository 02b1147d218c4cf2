// Keys, recordings, and what the play screen does when a script is edited under it.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <set>

#include "play/play_screen.hpp"
#include "play/recording.hpp"

namespace sample {
namespace {

std::vector<Input> frames_of_recording(std::string_view text) {
    bide::Result<Recording> recording = Recording::parse(text, "steps.txt");
    EXPECT_TRUE(recording) << recording.error().message;
    std::vector<Input> frames;
    while (const std::optional<Input> input = recording->next()) frames.push_back(*input);
    return frames;
}

TEST(Recording, AKeyIsPressedOnlyInTheFirstFrameThatHoldsIt) {
    const std::vector<Input> expected{{.held = {"right"}, .pressed = {"right"}},         {.held = {"right"}},
                                      {.held = {"right", "up"}, .pressed = {"up"}},      {},
                                      {.held = {"ctrl", "d"}, .pressed = {"ctrl", "d"}}, {}};
    EXPECT_EQ(frames_of_recording("2 right\n1 right up\n1\ntap ctrl+d"), expected);
    EXPECT_EQ(frames_of_recording("\xEF\xBB\xBF 2\tright # east\r\n\r\n1 right  up\r\n1\r\ntap ctrl+d \r\n"), expected);
}

TEST(Recording, TheMouseStaysWhereItWasPut) {
    const std::vector<Input> expected{
        {.held = {"shift", "mouse"}, .pressed = {"shift", "mouse"}, .mouse_x = 1, .mouse_y = 2},
        {.held = {"shift", "mouse"}, .mouse_x = 3, .mouse_y = 4},
        {.held = {"shift"}, .mouse_x = 3, .mouse_y = 4},
        {.mouse_x = 3, .mouse_y = 4},
        {.typed = "room #2", .mouse_x = 3, .mouse_y = 4},
        {.mouse_x = 5, .mouse_y = 6, .wheel = -1}};
    EXPECT_EQ(frames_of_recording("drag 1 2 3 4 shift\ntype room \\x232\nat 5 6\nwheel -1"), expected);
}

TEST(Recording, WhatIsWrittenReadsBackTheSame) {
    const std::vector<Input> frames{{},
                                    {},
                                    {.held = {"a"}, .pressed = {"a"}, .typed = " a#\\x41é "},
                                    {.held = {"a"}, .typed = "\xFF"},
                                    {.held = {"a"}, .pressed = {"a"}, .mouse_x = -4, .wheel = 2},
                                    {.mouse_x = -4, .wants_to_quit = true}};
    Recording recording;
    for (const Input& input : frames) recording.add(input);
    EXPECT_EQ(frames_of_recording(recording.to_text()), frames);
    EXPECT_TRUE(recording.to_text().starts_with("2\nwith type "));
}

TEST(Recording, AMistakeIsNamedWithItsLine) {
    const auto mistake = [](const std::string& line) {
        return Recording::parse("1\n" + line, "a.txt").error().message;
    };
    EXPECT_EQ(mistake("3 rihgt"), "a.txt:2: there is no key 'rihgt'");
    EXPECT_EQ(mistake("0 up"), "a.txt:2: expected a whole number from 1 to 1000000, but got '0'");
    EXPECT_EQ(mistake("click 4"), "a.txt:2: expected a whole number from -1000000 to 1000000, but got ''");
    EXPECT_EQ(mistake("quit now"), "a.txt:2: 'now' is left over");
    EXPECT_EQ(mistake("tap"), "a.txt:2: `tap` needs a key");
    EXPECT_EQ(mistake("with"), "a.txt:2: `with` needs type, wheel, repeat or quit");
}

TEST(KeyState, CtrlCountsWithAKeyThoughBothAreUpBeforeTheFrameEnds) {
    KeyState keys;
    Input first;
    keys.change(first, "ctrl", true, {.number = 1});
    Input second;
    keys.change(second, "d", true, {.number = 2});
    keys.change(second, "ctrl", false, {.number = 1});
    keys.change(second, "d", false, {.number = 2});
    keys.note_held(second);
    EXPECT_EQ(second, (Input{.held = {"ctrl", "d"}, .pressed = {"d"}}));
    Input third;
    keys.note_held(third);
    EXPECT_EQ(third, Input{});
}

TEST(Walkthrough, LeavesNoWordOnTheScreenUntranslated) {
    bide::Result<Recording> recording = Recording::read(CRYPT_DATA "/walkthrough.txt");
    PlayScreen screen({.game = {.data = CRYPT_DATA, .rewind_frames = 0}, .language = "pseudo"});
    ASSERT_TRUE(screen.start("tomb"));
    std::set<std::string> seen;
    while (const std::optional<Input> input = recording->next()) {
        ASSERT_TRUE(screen.update(*input));
        const Captions captions = screen.game().captions();
        seen.insert({captions.hud.hint, captions.hud.goal, captions.hud.banner, captions.boss});
    }
    EXPECT_GT(seen.size(), 30U);
    for (const std::string& words : seen)
        EXPECT_TRUE(std::ranges::none_of(words, [](char byte) { return byte >= 'a' && byte <= 'z'; })) << words;
}

class EditedWhilePlaying : public testing::Test {
protected:
    void SetUp() override {
        std::filesystem::create_directories(folder + "/scripts/templates");
        write_main("Story(\"old\");");
        Scene scene;
        scene.tiles = {".."};
        ASSERT_TRUE(screen.start("cell", scene));
    }
    void TearDown() override { std::filesystem::remove_all(folder); }

    void write_main(const std::string& statement) const {
        std::ofstream(folder + "/scripts/main.bide") << "while (true) {\n  wait_ticks(1);\n  " << statement << "\n}\n";
    }
    void play_a_second() {
        for (int frame = 0; frame < frames_in_a_second; ++frame) ASSERT_TRUE(screen.update({}));
    }

    std::string folder = testing::TempDir() + "crypt-play-" + std::to_string(std::random_device()());
    std::string last_line;
    PlayScreen screen{{.game = {.data = folder, .on_story = [this](std::string_view line) { last_line = line; }}}};
};

TEST_F(EditedWhilePlaying, AMistakeShowsUntilItIsFixedAndTheOldScriptPlaysMeanwhile) {
    write_main("Story(\"newer\";");
    play_a_second();
    ASSERT_EQ(screen.errors().size(), 1);
    EXPECT_TRUE(screen.errors()[0].starts_with("scripts/main.bide:3:")) << screen.errors()[0];
    last_line.clear();
    play_a_second();
    EXPECT_EQ(screen.errors().size(), 1);
    EXPECT_EQ(last_line, "old");

    write_main("Story(\"newer\");");
    play_a_second();
    EXPECT_TRUE(screen.errors().empty());
    EXPECT_EQ(last_line, "newer");
}

TEST_F(EditedWhilePlaying, AnErrorShowsOnceHoweverOftenItHappensAndCanBeDismissed) {
    write_main("spawn { Tile(\"x\", 0); }");
    play_a_second();
    EXPECT_EQ(screen.errors().size(), 1);
    ASSERT_TRUE(screen.update({.held = {"backspace", "r"}, .pressed = {"backspace", "r"}}));
    EXPECT_TRUE(screen.errors().empty());
}

}  // namespace
}  // namespace sample
