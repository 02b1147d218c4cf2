#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

#include "view/scene_view.hpp"

namespace sample {
namespace {

const Art& game_art() {
    static const bide::Result<Art> art = Art::read(CRYPT_DATA "/art");
    EXPECT_TRUE(art.ok()) << art.error().message;
    return *art;
}

/// The error from a folder with only this palette.txt, from the file's name on.
std::string art_error_of(const std::string& text) {
    const std::filesystem::path folder = ::testing::TempDir() + "crypt-art-" + std::to_string(std::random_device()());
    std::filesystem::create_directory(folder);
    std::ofstream(folder / "palette.txt") << text;
    const bide::Result<Art> art = Art::read(folder.string());
    std::filesystem::remove_all(folder);
    return art ? "" : art.error().message.substr(folder.string().size() + 1);
}

Colour colour_at(const Canvas& canvas, int x, int y) {
    return *(canvas.pixels.begin() + std::ptrdiff_t{y} * Canvas::width + x);
}

/// How many pixels outside the area are no longer black.
int drawn_outside(const Canvas& canvas, Rectangle area) {
    int count = 0;
    for (int y = 0; y < Canvas::height; ++y) {
        for (int x = 0; x < Canvas::width; ++x)
            count += !area.contains(x, y) && colour_at(canvas, x, y) != 0xFF000000 ? 1 : 0;
    }
    return count;
}

Entity& add_sprite(Scene& scene, const std::string& image, double x, double y) {
    Entity entity;
    entity.transform = {.x = x, .y = y};
    entity.sprite = Sprite{.image = image};
    return scene.add(entity);
}

std::vector<Colour> picture_of(const World& world) {
    Canvas canvas;
    draw_game(canvas, game_art(), world);
    return canvas.pixels;
}

TEST(CryptView, NamesTheLineOfAMistakeInTheArt) {
    EXPECT_EQ(art_error_of("\xEF\xBB\xBF# Fine.\r\ncolour a 102030\r\nimage dot\r\na. .a\r\n"), "");
    EXPECT_EQ(art_error_of("image dot\n..\n.z\n"), "palette.txt:3: `z` is not in the palette");
    EXPECT_EQ(art_error_of("image dot\n..\n...\n"), "palette.txt:3: this row has 3 pixels, but the first has 2");
    EXPECT_EQ(art_error_of("\nimage dot\n\n"), "palette.txt:2: no grid follows");
    EXPECT_EQ(art_error_of("image dot\n.\n\nimage dot\n.\n"), "palette.txt:4: there is already an image `dot`");
    EXPECT_EQ(art_error_of("letters a b\n.\n"), "palette.txt:1: each letter needs one grid");
    EXPECT_EQ(Art::read(CRYPT_DATA "/no such folder").error().kind, "file");
}

TEST(CryptView, HasADifferentLetterForAllOfAscii) {
    std::vector<std::vector<Colour>> seen;
    Canvas canvas;
    // DEL has no letter, so it gives the box that none of the others may be.
    for (int character = ' '; character <= 0x7F; ++character) {
        canvas.fill({0, 0, Art::letter_width, Art::line_height}, 0xFF000000);
        game_art().write(canvas, std::string(1, static_cast<char>(character)), 0, 0, 0xFFFFFFFF);
        std::vector<Colour> rows(canvas.pixels.begin(),
                                 canvas.pixels.begin() + std::ptrdiff_t{Canvas::width} * Art::line_height);
        EXPECT_EQ(std::ranges::count(seen, rows), 0) << character;
        seen.push_back(std::move(rows));
    }
}

TEST(CryptView, WrapsByCharacters) {
    using Lines = std::vector<std::string>;
    EXPECT_EQ(wrap("one two three", 7), (Lines{"one two", "three"}));
    EXPECT_EQ(wrap("a\r\n\n  b", 7), (Lines{"a", "", "  b"}));
    EXPECT_EQ(wrap("ééééé", 2), (Lines{"éé", "éé", "é"}));
    EXPECT_EQ(wrap("ab", 0), (Lines{"a", "b"}));
    EXPECT_EQ(width_of("é\xFF\xE2"), 3 * Art::letter_width);
}

TEST(CryptView, BlendsMirrorsAndClips) {
    Canvas canvas;
    canvas.clip = {0, 0, 2, 1};
    canvas.draw({2, 1, {0x80FFFFFF, 0xFFFF0000}}, -1, 0, {.scale = 2, .is_mirrored = true});
    EXPECT_EQ(colour_at(canvas, 0, 0), 0xFFFF0000);
    EXPECT_EQ(colour_at(canvas, 1, 0), 0xFF808080);
    EXPECT_EQ(drawn_outside(canvas, canvas.clip), 0);
}

TEST(CryptView, DrawsSpritesByLayerAndThenFromTheBack) {
    Scene scene;
    add_sprite(scene, "no such image", 0, 0.1);
    Entity& chest = add_sprite(scene, "chest", 0, 0);
    const auto shows_marker = [&] {
        Canvas canvas;
        draw_scene(canvas, game_art(), scene, {}, 0);
        return colour_at(canvas, Canvas::width / 2, Canvas::height / 2) == 0xFFFF00FF;
    };
    EXPECT_TRUE(shows_marker());
    chest.sprite->layer = 1;
    EXPECT_FALSE(shows_marker());
}

TEST(CryptView, KeepsTheCameraInsideTheRoom) {
    World world;
    world.scene.tiles.assign(5, std::string(60, '.'));
    world.camera = {.x = 15, .y = 2.5};
    const std::vector<Colour> at_the_edge = picture_of(world);
    world.camera = {.x = -100, .y = 100};
    EXPECT_TRUE(picture_of(world) == at_the_edge);
    world.camera.x = 16;
    EXPECT_FALSE(picture_of(world) == at_the_edge);
}

TEST(CryptView, KeepsAnyLineInItsBoxAndShowsItOverBlack) {
    World world;
    world.hud.darkness = 1;
    const std::string endless = std::string(9000, 'W') + "\xFF\n\t\x01" + std::string(300, '\n') + "end";
    world.dialogue = Dialogue{endless, endless, std::vector<std::string>(6, endless), 100000, 0};
    Canvas canvas;
    draw_game(canvas, game_art(), world);
    EXPECT_EQ(drawn_outside(canvas, {70, 4, 820, Canvas::height - 8}), 0);
    EXPECT_GT(std::ranges::count(canvas.pixels, 0xFFECE4D0), 0);
}

TEST(CryptView, DrawsAGameOnlyInItsArea) {
    World world;
    world.scene.tiles.assign(40, "%#.,_~=x%#.,_~=x%#.,_~=x");
    add_sprite(world.scene, "torch", 1, 1).sprite->light = 1e300;
    const std::string endless(500, 'W');
    world.hud = {.hearts = 1e300,
                 .most_hearts = 1e300,
                 .hint = endless,
                 .goal = endless,
                 .banner = endless,
                 .banner_frames = 60,
                 .shake_frames = 9};
    for (const Rectangle area : {Rectangle{101, 53, 431, 277}, Rectangle{900, 500, 200, 200}, Rectangle{5, 5, 3, 3}}) {
        Canvas canvas;
        draw_game(canvas, game_art(), world, area);
        EXPECT_EQ(drawn_outside(canvas, area), 0);
        EXPECT_GT(drawn_outside(canvas, {}), 0);
    }
}

}  // namespace
}  // namespace sample
