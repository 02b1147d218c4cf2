#include <gtest/gtest.h>

#include <fstream>
#include <random>
#include <sstream>

#include "editor/document.hpp"
#include "engine/template_reader.hpp"
#include "scene/scene_file.hpp"

namespace sample {
namespace {

const std::string first_id = "00000000-0000-4000-8000-000000000001";
const std::string second_id = "00000000-0000-4000-8000-000000000002";

const Templates urn_templates{{"urn", {"", Components{.sprite = Sprite{.image = "urn"}}}}};

void open_in(Document& document, const std::string& text, const Templates& templates = urn_templates) {
    Comments comments;
    bide::Result<Scene> scene = parse_scene(text, "room.yaml", templates, &comments);
    ASSERT_TRUE(scene) << scene.error().message << "\n" << text;
    document.templates = templates;
    document.reset(std::move(*scene), "room.yaml", std::move(comments));
}

Document quiet_document() {
    return Document([](const std::string&, Tone) {});
}

/// What saving gives, which must be the same scene, and be saved the same again.
std::string saved_text(const Document& document) {
    std::string text = write_scene(document.scene, document.templates, document.comments());
    Document again = quiet_document();
    open_in(again, text, document.templates);
    EXPECT_TRUE(again.scene == document.scene) << text;
    EXPECT_EQ(write_scene(again.scene, again.templates, again.comments()), text);
    return text;
}

std::string resaved(const std::string& text, const Templates& templates = urn_templates) {
    Document document = quiet_document();
    open_in(document, text, templates);
    return saved_text(document);
}

const std::string commented_top = R"(# Header

version: 1  # one
title: "a # b \" # c" # title
tiles: | # map
  ####
  #..#
# After the map.
entities:
)";
const std::string commented_first = "  # First.\n  - id: " + first_id + R"( # id
    name: it's  # name
    template: urn
    health:
      # Above.
      current: 2 # two
    script:
      arguments:
        a: "b#c" # a
        "y": 1
    # collider: null
)";
const std::string commented_second = "\n  # Second.\n  - id: " + second_id + "\n    transform: {x: 1, y: 2}\t# é\n";
const std::string commented_room = commented_top + commented_first + commented_second + "# End\n";

TEST(SceneComments, SurviveEveryEncodingAndOrder) {
    EXPECT_EQ(resaved(commented_room), commented_room);
    EXPECT_EQ(resaved(commented_top + commented_second + commented_first + "# End"), commented_room);
    std::string windows = "\xEF\xBB\xBF";
    for (const char letter : commented_room) windows += letter == '\n' ? "\r\n" : std::string(1, letter);
    EXPECT_EQ(resaved(windows), commented_room);
    std::string wide = "\xFF\xFE";
    for (const char letter : std::string("# caf\xE9\r\nversion: 1 # v\r\n")) wide += {letter, '\0'};
    EXPECT_EQ(resaved(wide), "# café\nversion: 1 # v\nentities: []\n");
}

TEST(SceneComments, StayByTheirThingInAnotherLayout) {
    EXPECT_EQ(resaved("--- # top\nentities: [ # list\n # urn\n {template: urn, id: " + first_id + R"(, # id
  transform: {x: 0, # as ever
     # down
     y: 2}, sprite: {image: urn}, # same
  name: 'o'' # k'}, {name: a#b, id: )" +
                      second_id + R"(},# tight
]
tiles: |
      ##
   # no row
title: &t # anchor
  "#"
version: 1
)"),
              R"(# top
version: 1
   # no row
title: "#" # anchor
tiles: |
  ##
entities: # list
  # urn
  - id: )" + first_id +
                  R"( # id
    name: "o' # k"
    template: urn
    transform:
      x: 0 # as ever
      # down
      y: 2
    sprite: {} # same
  - id: )" + second_id +
                  R"( # tight
    name: "a#b"
)");
    EXPECT_EQ(resaved("version: 1\n    # no row\nentities: []\ntiles: '#'\n"),
              "version: 1\ntiles: |\n  #\n# no row\nentities: []\n");
}

TEST(SceneComments, StayByWhatTheirBracketCloses) {
    EXPECT_EQ(resaved("version: 1\nentities: [\n  {\n    id: " + first_id +
                      ",\n    transform: {\n      x: 1\n    } # place\n  }, # entity\n] # list\n"),
              "version: 1\nentities: # list\n  - id: " + first_id + " # entity\n    transform: {x: 1} # place\n");
}

TEST(SceneComments, OutliveWhatIsDeletedAndReturnWithIt) {
    Document document = quiet_document();
    open_in(document, commented_room);
    Entity& first = *document.scene.entities.front();
    first.health.reset();
    first.script->arguments.erase("a");
    document.commit("Edited");
    EXPECT_NE(saved_text(document).find(R"(    # On the deleted "current":
    # Above.
    # two
    health: null
    script:
      # On the deleted "a":
      # a
      arguments: {"y": 1}
)"),
              std::string::npos);
    document.select({first.id});
    document.delete_selection();
    const std::string without = commented_top + commented_second +
                                "# End\n# On the deleted \"it's\":\n# First.\n# id\n# Above.\n# two\n# name\n# a\n"
                                "# collider: null\n";
    EXPECT_EQ(saved_text(document), without);
    document.undo();
    document.undo();
    EXPECT_EQ(saved_text(document), commented_room);
    document.redo();
    document.redo();
    EXPECT_EQ(saved_text(document), without);
}

TEST(SceneComments, StayWithTheOriginalOfACopy) {
    Document document = quiet_document();
    open_in(document, commented_room);
    document.select({document.scene.entities.front()->id});
    document.duplicate_selection();
    const std::string text = saved_text(document);
    EXPECT_NE(text.find(commented_first), std::string::npos);
    EXPECT_EQ(text.find("# First."), text.rfind("# First."));
}

TEST(SceneComments, SurviveOnEveryLineOfTheGamesScenes) {
    const bide::Result<Templates> templates = read_templates(CRYPT_DATA "/scripts");
    ASSERT_TRUE(templates) << templates.error().message;
    for (const std::string room : {"belfry", "cistern", "cloister", "tomb"}) {
        for (unsigned seed = 0; seed < 4; ++seed) {
            std::mt19937 random(seed);
            std::ifstream file(CRYPT_DATA "/scenes/" + room + ".yaml");
            std::string own_layout;
            std::string broken_up;
            int count = 0;
            const auto comment = [&] { return "# <" + std::to_string(count++) + "> \"it's: {é # |\n"; };
            const auto spaces = [&](unsigned least) { return std::string(least + random() % 9, ' '); };
            bool is_in_map = false;
            for (std::string line; std::getline(file, line); is_in_map = is_in_map || line == "tiles: |") {
                if (is_in_map && line.starts_with(' ')) {
                    own_layout += line + "\n";
                    broken_up += line + "\n";
                    continue;
                }
                std::string above = is_in_map ? comment() : "";
                is_in_map = false;
                for (auto more = 1 + random() % 2; more > 0; --more)
                    above += (random() % 4 == 0 ? "\n" : "") + spaces(0) + comment();
                const std::string beside = spaces(1) + comment();
                own_layout.append(above).append(line).append(beside);
                broken_up += above;
                const bool can_break = line.find('"') == std::string::npos && line.find('{') != std::string::npos;
                for (const char letter : line) {
                    broken_up += letter;
                    if (can_break && (letter == '{' || letter == ',')) broken_up += " " + comment() + spaces(8);
                }
                broken_up += beside;
            }
            own_layout += spaces(0) + comment();
            broken_up += "# <" + std::to_string(count - 1) + ">\n";
            EXPECT_EQ(resaved(own_layout, *templates), own_layout);
            const std::string text = resaved(broken_up, *templates);
            EXPECT_EQ(std::ranges::count(text, '<'), count);
            for (int index = 0; index < count; ++index)
                ASSERT_NE(text.find("# <" + std::to_string(index) + ">"), std::string::npos) << room << index;
        }
    }
}

}  // namespace
}  // namespace sample
