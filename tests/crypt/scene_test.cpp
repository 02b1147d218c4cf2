#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "engine/template_reader.hpp"
#include "engine/world_data.hpp"
#include "scene/scene_file.hpp"

namespace sample {

namespace {

const std::string hall_text = R"(version: 1
title: "The Café"
script: rooms/hall
tiles: |
  ####
  %.~=
entities:
  - id: 00000000-0000-4000-8000-000000000001
    name: north door
    template: door
    transform: {x: 3.5, y: -0}
    collider: null
    health: {}
    script:
      arguments: {code: "12", locked: null, opens: gate}
  - id: 00000000-0000-4000-8000-000000000002
    template: door
)";

Templates door_templates() {
    Components door;
    door.sprite = Sprite{.image = "door"};
    door.collider = Collider{.solid = true};
    door.script = Script{"templates/door", {{"locked", true}, {"weight", 2.0}}};
    return {{"door", {"", door}}};
}

bide::Result<Scene> parse_hall(std::string_view text) { return parse_scene(text, "hall.yaml", door_templates()); }

std::string hall_with(const std::string& old_text, const std::string& new_text) {
    std::string text = hall_text;
    for (std::size_t at = text.find(old_text); at != std::string::npos; at = text.find(old_text, at + new_text.size()))
        text.replace(at, old_text.size(), new_text);
    return text;
}

/// For letters below U+0100, given as one byte each.
std::string widened(const std::string& latin, bool is_big_endian) {
    std::string bytes = is_big_endian ? "\xFE\xFF" : "\xFF\xFE";
    for (const char letter : latin) bytes += is_big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
    return bytes;
}

TEST(SceneFile, LaysAnEntityOverItsTemplate) {
    const bide::Result<Scene> scene = parse_hall(hall_text);
    ASSERT_TRUE(scene) << scene.error().message;
    EXPECT_EQ(scene->title, "The Café");
    EXPECT_EQ(scene->tiles, (std::vector<std::string>{"####", "%.~="}));
    const Entity& north = *scene->entities.at(0);
    EXPECT_EQ(north.transform.x, 3.5);
    EXPECT_TRUE(std::signbit(north.transform.y));
    EXPECT_EQ(north.sprite, Sprite{.image = "door"});
    EXPECT_FALSE(north.collider);
    EXPECT_EQ(north.health, Health());
    EXPECT_EQ(north.script, (Script{"templates/door", {{"code", "12"}, {"opens", "gate"}, {"weight", 2.0}}}));
    EXPECT_EQ(scene->entities.at(1)->name, "door");
}

TEST(SceneFile, WritesTheSameTextWhateverTheOrderOfEntities) {
    Scene scene = *parse_hall(hall_text);
    std::ranges::reverse(scene.entities);
    EXPECT_EQ(write_scene(scene, door_templates()), hall_text);
    EXPECT_EQ(*parse_hall(write_scene({}, {})), Scene());
}

TEST(SceneFile, TheGamesRoomsSurviveBeingSaved) {
    const bide::Result<Templates> templates = read_templates(CRYPT_DATA "/scripts");
    ASSERT_TRUE(templates) << bide::to_text(templates.error());
    int rooms = 0;
    for (const auto& file : std::filesystem::directory_iterator(CRYPT_DATA "/scenes")) {
        const bide::Result<Scene> scene = load_scene(file.path(), *templates);
        ASSERT_TRUE(scene) << scene.error().message;
        EXPECT_EQ(*parse_scene(write_scene(*scene, *templates), "copy", *templates), *scene) << file;
        ++rooms;
    }
    EXPECT_GE(rooms, 3);
}

TEST(SceneFile, TextStaysTextAndNumbersStayExact) {
    std::vector<std::string> texts{"",
                                   "true",
                                   "True",
                                   "12",
                                   "-0",
                                   "1e3",
                                   "null",
                                   "~",
                                   "no",
                                   "a: b",
                                   "a #b",
                                   "a, b",
                                   "a - b",
                                   "---",
                                   "a\r\n b \n",
                                   "\u00A0\u0085\u2028\uFEFF\uFFFF",
                                   "骨💀",
                                   "it's",
                                   std::string(2000, 'k')};
    for (int code = 0; code < 128; ++code) {
        const std::string letter(1, static_cast<char>(code));
        texts.insert(texts.end(), {letter, "a" + letter, letter + "a"});
    }
    for (const std::string& text : texts) {
        Scene scene;
        scene.title = text;
        Entity& entity = scene.add({});
        entity.id = {1, 2};
        entity.name = text;
        entity.transform = {0.1 + 0.2, 5e-324, -4096, 1.0 / 3};
        entity.sprite = Sprite{.image = text};
        entity.script = Script{text, {{text, text}, {"large", 1.7976931348623157e308}, {"flag", false}}};
        const bide::Result<Scene> again = parse_hall(write_scene(scene, {}));
        EXPECT_EQ(*again, scene) << write_scene(scene, {}) << again.error().message;
    }
}

TEST(SceneFile, LoadsTheSameAsPeopleSaveIt) {
    const std::string latin = hall_with("é", "\xE9");
    const std::string reordered = hall_with("version: 1\n", "") + "version: 1\n";
    for (const std::string& text :
         {"\xEF\xBB\xBF" + hall_text, widened(latin, false), widened(latin, true), hall_with("\n", "\r\n"),
          hall_with("\n", "\r"), hall_with("\n", " \t \n"), hall_with("\n", "\n\n"),
          hall_with("}\n", "} # why\n# more\n"), hall_text.substr(0, hall_text.size() - 1),
          "---\n" + hall_text + "...\n", reordered, hall_with("x: 3.5, y: -0", "y: -0.0, x: +35e-1"),
          hall_with("    template: door\n    transform: {x: 3.5, y: -0}\n",
                    "    transform:\n      x: 3.5\n      y: -0\n    template: 'door'\n")}) {
        const bide::Result<Scene> scene = parse_hall(text);
        EXPECT_EQ(write_scene(*scene, door_templates()), hall_text) << text << scene.error().message;
    }
}

TEST(SceneFile, NamesTheLineAndTheCauseOfEachFault) {
    const std::vector<std::pair<std::string, std::string>> faults{
        {"", "1: a scene file needs `version: 1`"},
        {hall_with("version: 1", "version: 2\nmusic: x"), "1: this scene is of version 2, which needs a newer program"},
        {hall_with("version: 1", "version: one"), "1: expected `version: 1`"},
        {hall_with("title", "titel"), R"(2: there is no key "titel"; did you mean "title"?)"},
        {hall_with("é", "\xE9"), "2: this is not UTF-8"},
        {widened(hall_text, false).substr(2), "1: there is a zero byte (it may be UTF-16"},
        {widened("a\nb", false) + "x", "2: this file's UTF-16 is damaged"},
        {std::string("\xFF\xFE\0\0", 4), "1: this file is UTF-32"},
        {hall_with("north", "\x1B"), R"(9: there is a control character, "\u001B")"},
        {hall_with("%.~=", "%.~"), "6: this row has 3 tiles, but the first has 4"},
        {hall_with("%.~=", "%.é="), R"(6: there is no tile "é")"},
        {hall_with("####", std::string(1025, '#')), "5: a room is at most 1024 tiles each way"},
        {hall_with("template: door", "template: dor"), R"(10: there is no template "dor"; did you mean "door"?)"},
        {hall_with("0002", "0001"), "16: the UUID 00000000-0000-4000-8000-000000000001 is already used on line 8"},
        {hall_with("0002", "000g"), "16: id: expected a UUID"},
        {hall_text + "  - name: lost\n", "18: an entity needs an `id`"},
        {hall_with("health", "helth"), R"(13: there is no component "helth"; did you mean "health"?)"},
        {hall_with("{}", "{curent: 1}"), R"(13: there is no health field "curent"; did you mean "current"?)"},
        {hall_with("health: {}", "name: again"), R"(13: "name" was already given on line 9)"},
        {hall_with("3.5", "5000"), "11: transform.x: expected a number from -4096 to 4096, got 5000"},
        {hall_with("3.5", ".nan"), R"(11: transform.x: expected a number, got ".nan")"},
        {hall_with("3.5", "3,5"), R"(11: there is no transform field "5"; write a number as 3.5)"},
        {hall_with("collider: null", "collider: {gait: swim}"), "12: collider.gait: expected walk, fly or phase"},
        {hall_with("{x: 3.5, y: -0}", "null"), "11: transform: expected its fields"},
        {hall_with("gate", "[a]"), R"(15: the argument "opens" must be)"},
        {hall_with("gate", "Well, well"), R"(15: the argument "well" has no value)"},
        {hall_with("-0}", "-0"), "11: broken YAML: a { is not closed"},
        {hall_with("north", "'north"), "9: broken YAML: a quote is never closed"},
        {hall_with("north door", "a: b"), "9: broken YAML"},
        {hall_with("    health", "<<<<<<< ours\n    health"), "13: a merge conflict is not resolved"},
        {hall_with("north", "!north"), "9: a scene file has no tags"},
        {hall_text + "---\ntitle: more\n", "19: this is outside the scene"},
        {hall_with("template: door", "template: DOOR"), R"(10: there is no template "DOOR"; did you mean "door"?)"},
        {hall_with("  - id", "\t- id"), "8: broken YAML: illegal block entry; indent with spaces, not tabs"},
        {hall_with("version: ", "version:\u00A0"),
         "2: broken YAML: illegal map value; line 1 has a no-break space after a colon"},
        {std::string(600'000, '{'), "1: there are too many brackets"},
        {",", "1: broken YAML"},
        {"version: 1\na: &a [x, x]\nb: &b [*a, *a]\n", "3: a scene file has no aliases"},
        {"version: 1\ntitle: " + std::string(50'000, '['), "2: this is nested too deeply"},
        {hall_text + std::string(largest_scene_file, '\n'), "1: a scene file is at most 4 MiB"},
    };
    for (const auto& [text, start] : faults) {
        const std::string expected = "hall.yaml:" + start;
        EXPECT_EQ(parse_hall(text).error().message.substr(0, expected.size()), expected);
    }
}

TEST(SceneFile, SaysWhenItCannotReachAFile) {
    EXPECT_EQ(load_scene(CRYPT_DATA "/scenes/missing.yaml", {}).error().kind, "file");
    EXPECT_EQ(save_scene({}, CRYPT_DATA "/missing/room.yaml", {}).error().kind, "file");
}

TEST(Scene, ACopyIsEqualAndApart) {
    const Scene scene = *parse_hall(hall_text);
    Scene copy;
    copy = scene;
    EXPECT_EQ(copy, scene);
    copy.find(scene.entities.at(1)->id)->name = "changed";
    EXPECT_NE(copy, scene);
}

TEST(Uuid, ReadsEitherCaseAndMakesVersionFour) {
    const Uuid id{0x0B6F'3C1E'5A0D'4C57, 0x9E55'2F6A'1D7C'9B10};
    EXPECT_EQ(to_text(id), "0b6f3c1e-5a0d-4c57-9e55-2f6a1d7c9b10");
    EXPECT_EQ(parse_uuid("0B6F3C1E-5a0d-4C57-9E55-2F6A1D7C9B10"), id);
    EXPECT_FALSE(parse_uuid("0b6f3c1e05a0d-4c57-9e55-2f6a1d7c9b10"));
    EXPECT_EQ(to_text(UuidSource().next()), "e220a839-7b1d-4daf-9b9e-279aa86e597d");
}

World busy_world() {
    World world{.room = "hall", .scene = *parse_hall(hall_text)};
    Entity& arrival = *world.arrivals.emplace_back(std::make_unique<Entity>());
    arrival.id = {UINT64_MAX, 7};
    arrival.movement = Movement{0.1, -1, 1, true, 200, -3};
    arrival.touching = {{1, 1}, {1, 2}};
    arrival.is_leaving = true;
    world.room_change = {"tomb", "north"};
    world.dialogue = {"Widow", "é?", {"yes", "no"}, 2, 1};
    world.hud = {.hearts = 1.5, .most_hearts = 3, .hint = "hint", .darkness = 0.25};
    world.uuids.state = UINT64_MAX;
    world.frame = 1234;
    return world;
}

bide::Result<World> unpacked(std::span<const std::uint8_t> bytes) {
    bide::ObjectStore store;
    return unpack_world(bytes, store);
}

TEST(WorldData, ComesBackExactly) {
    const World world = busy_world();
    const bide::Result<World> again = unpacked(pack_world(world));
    ASSERT_TRUE(again) << again.error().message;
    EXPECT_EQ(again->scene, world.scene);
    EXPECT_TRUE(std::signbit(again->scene.entities.at(0)->transform.y));
    EXPECT_EQ(*again->arrivals.at(0), *world.arrivals.at(0));
    EXPECT_EQ(again->dialogue->options, world.dialogue->options);
    EXPECT_EQ(again->uuids.state, UINT64_MAX);
    EXPECT_NE(pack_world(*again), pack_world(world));
    EXPECT_EQ(pack_world(*again, Pointers::zero), pack_world(world, Pointers::zero));
}

TEST(WorldData, RefusesWhatTheSystemsCouldNotTake) {
    const std::vector<std::pair<void (*)(World&), std::string>> faults{
        {[](World& world) { world.scene.tiles[1] = "..."; }, "tiles"},
        {[](World& world) { world.scene.tiles[1] = "...?"; }, "tiles"},
        {[](World& world) { world.arrivals[0]->movement->speed = 31; }, "movement.speed"},
        {[](World& world) { world.arrivals[0]->id = world.scene.entities[0]->id; }, "two entities"},
        {[](World& world) { std::ranges::reverse(world.arrivals[0]->touching); }, "out of order"},
        {[](World& world) { world.dialogue->shown = 1; }, "dialogue"},
        {[](World& world) { world.dialogue->shown = 4; }, "dialogue"},
        {[](World& world) { world.dialogue->selected = 2; }, "dialogue"},
        {[](World& world) { world.hud.most_hearts = 1e9; }, "HUD"},
        {[](World& world) { world.camera.x = 1e9; }, "camera"},
        {[](World& world) { world.camera.x = std::nan(""); }, "near item"},
        {[](World& world) { world.hud.goal = "\xED\xA0\x80"; }, "near item"},
    };
    for (const auto& [damage, word] : faults) {
        World world = busy_world();
        damage(world);
        EXPECT_NE(unpacked(pack_world(world)).error().message.find(word), std::string::npos) << word;
    }
}

TEST(WorldData, RefusesDamagedBytes) {
    std::vector<std::uint8_t> bytes = pack_world(busy_world());
    for (std::size_t size = 0; size < bytes.size(); ++size)
        EXPECT_EQ(unpacked(std::span(bytes).first(size)).error().kind, "save") << size;
    EXPECT_EQ(unpacked(std::vector<std::uint8_t>{0xDD, 0xFF, 0xFF, 0xFF, 0xFF}).error().kind, "save");
    EXPECT_EQ(unpacked(std::vector<std::uint8_t>(100'000, 0x91)).error().kind, "save");
    constexpr std::size_t place_of_version = 13;
    bytes.at(place_of_version) = 3;
    EXPECT_EQ(unpacked(bytes).error().message,
              "this save's world is of version 3, and this program reads versions 1 to 2");
}

}  // namespace

}  // namespace sample
