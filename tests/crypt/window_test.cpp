// The real Window, on SDL's drivers that need no hardware.
#include "app/window.hpp"

#define SDL_MAIN_HANDLED
#include <SDL.h>
#include <gtest/gtest.h>

#include <bide/files.hpp>
#include <cstring>
#include <filesystem>
#include <random>

#include "play/recording.hpp"
#include "sound/sounds.hpp"

namespace sample {
namespace {

using Keys = std::vector<std::string>;

class OpenWindow : public testing::Test {
protected:
    void SetUp() override { open("dummy"); }

    void open(const char* audio_driver) {
        window.reset();
        SDL_setenv("SDL_VIDEODRIVER", "dummy", 1);
        SDL_setenv("SDL_AUDIODRIVER", audio_driver, 1);
        SDL_SetHint(SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, "1");
        ASSERT_TRUE(window.emplace().open("Test"));
    }

    static void push_key(SDL_Scancode place, SDL_Keycode label, bool is_down) {
        SDL_Event event{};
        event.type = is_down ? SDL_KEYDOWN : SDL_KEYUP;
        event.key.keysym.scancode = place;
        event.key.keysym.sym = label;
        SDL_PushEvent(&event);
    }

    /// Also checks that a recording gives the frame back.
    Input tap(SDL_Scancode place, SDL_Keycode label) {
        push_key(place, label, true);
        push_key(place, label, false);
        Input input = window->poll();
        Recording recording;
        recording.add(input);
        bide::Result<Recording> replay = Recording::parse(recording.to_text(), "tap.txt");
        EXPECT_TRUE(replay && replay->next() == input) << recording.to_text();
        return input;
    }

    Buttons buttons(SDL_Scancode place, SDL_Keycode label) { return buttons_of(tap(place, label)); }
    Keys held() { return window->poll().held; }

    std::optional<Window> window;
};

using Keyboard = OpenWindow;

TEST_F(Keyboard, WalksByPlaceOnEveryLayout) {
    // American, French, Dvorak, Colemak, Bépo, Russian and Greek.
    for (const std::u16string_view labels : {u"wasd", u"zqsd", u",aoe", u"wars", u"éaui", u"цфыв", u"ςασδ"}) {
        const auto walks = [&](SDL_Scancode place, std::size_t index) { return buttons(place, labels[index]); };
        EXPECT_EQ(walks(SDL_SCANCODE_W, 0), bit_of(Button::up));
        EXPECT_EQ(walks(SDL_SCANCODE_A, 1), bit_of(Button::left));
        EXPECT_EQ(walks(SDL_SCANCODE_S, 2), bit_of(Button::down));
        EXPECT_EQ(walks(SDL_SCANCODE_D, 3), bit_of(Button::right));
    }
}

TEST_F(Keyboard, FrenchWAndADoNotWalkAndShortcutsKeepTheirLabels) {
    EXPECT_EQ(buttons(SDL_SCANCODE_Z, SDLK_w), 0U);
    EXPECT_EQ(buttons(SDL_SCANCODE_Q, SDLK_a), 0U);
    const Input undo = tap(SDL_SCANCODE_W, SDLK_z);
    EXPECT_EQ(undo.held, Keys{"z@w"});
    EXPECT_TRUE(undo.was_pressed("z"));
    const Input select_all = tap(SDL_SCANCODE_Q, SDLK_a);
    EXPECT_TRUE(select_all.was_pressed("a"));
    EXPECT_FALSE(select_all.was_pressed("q"));
    EXPECT_FALSE(tap(SDL_SCANCODE_Z, SDLK_w).was_pressed("z"));
}

TEST_F(Keyboard, OtherLettersGoByLabelUnlessTheyWalk) {
    EXPECT_EQ(buttons(SDL_SCANCODE_Y, SDLK_z), bit_of(Button::attack));  // German.
    EXPECT_EQ(buttons(SDL_SCANCODE_K, SDLK_e), bit_of(Button::use));     // Colemak, as are the rest.
    EXPECT_EQ(buttons(SDL_SCANCODE_T, SDLK_g), bit_of(Button::ghost));
    EXPECT_EQ(buttons(SDL_SCANCODE_E, SDLK_f), 0U);
    EXPECT_EQ(buttons(SDL_SCANCODE_G, SDLK_d), 0U);
    EXPECT_FALSE(tap(SDL_SCANCODE_S, SDLK_r).is_held("r"));
}

TEST_F(Keyboard, LettersThatAreNotLatinGoByPlace) {
    EXPECT_EQ(tap(SDL_SCANCODE_E, u'у').held, Keys{"e"});
    EXPECT_EQ(tap(SDL_SCANCODE_G, u'γ').held, Keys{"g"});
    EXPECT_EQ(tap(SDL_SCANCODE_R, u'к').held, Keys{"r"});
    EXPECT_EQ(tap(SDL_SCANCODE_Z, u'я').pressed, Keys{"z"});
    // Some people swap these two.
    EXPECT_EQ(tap(SDL_SCANCODE_CAPSLOCK, SDLK_ESCAPE).held, Keys{"escape"});
    EXPECT_EQ(tap(SDL_SCANCODE_ESCAPE, SDLK_CAPSLOCK).held, Keys{});
}

TEST_F(Keyboard, AKeyComesUpThoughTheLayoutHasChanged) {
    push_key(SDL_SCANCODE_W, SDLK_z, true);
    EXPECT_EQ(held(), Keys{"z@w"});
    push_key(SDL_SCANCODE_W, SDLK_w, false);
    EXPECT_EQ(held(), Keys{});
}

TEST(KeyNames, HaveOneLabelAndOnePlaceAtMost) {
    for (const char* name : {"@", "z@", "@w", "z@w@a", "z@nowhere"}) EXPECT_FALSE(is_key_name(name)) << name;
}

class Gamepad : public OpenWindow {
protected:
    /// The window must open it unasked.
    SDL_Joystick* plug_in() {
        const int index = SDL_JoystickAttachVirtual(SDL_JOYSTICK_TYPE_GAMECONTROLLER, SDL_CONTROLLER_AXIS_MAX,
                                                    SDL_CONTROLLER_BUTTON_MAX, 0);
        window->poll();
        SDL_Joystick* pad = SDL_JoystickFromInstanceID(SDL_JoystickGetDeviceInstanceID(index));
        EXPECT_NE(pad, nullptr) << SDL_GetError();
        return pad;
    }

    static void unplug(SDL_Joystick* pad) {
        for (int index = 0; index < SDL_NumJoysticks(); ++index) {
            if (SDL_JoystickGetDeviceInstanceID(index) == SDL_JoystickInstanceID(pad)) SDL_JoystickDetachVirtual(index);
        }
    }

    Input press(SDL_Joystick* pad, SDL_GameControllerButton button, bool is_down) {
        SDL_JoystickSetVirtualButton(pad, button, is_down ? SDL_PRESSED : SDL_RELEASED);
        return window->poll();
    }

    Input tilt(SDL_Joystick* pad, SDL_GameControllerAxis axis, int percent) {
        SDL_JoystickSetVirtualAxis(pad, axis, static_cast<Sint16>(SDL_JOYSTICK_AXIS_MAX * percent / 100));
        return window->poll();
    }
};

TEST_F(Gamepad, ButtonsAreKeys) {
    SDL_Joystick* pad = plug_in();
    // In the order of SDL_GameControllerButton.
    const std::vector<Keys> keys{{"enter"}, {"g"}, {"space"}, {"tab"}, {},       {},       {"escape"}, {},
                                 {},        {"r"}, {"r"},     {"up"},  {"down"}, {"left"}, {"right"}};
    for (std::size_t index = 0; index < keys.size(); ++index) {
        const auto button = static_cast<SDL_GameControllerButton>(index);
        EXPECT_EQ(press(pad, button, true).pressed, keys[index]);
        EXPECT_EQ(held(), keys[index]);
        EXPECT_EQ(press(pad, button, false).held, Keys{});
    }
}

TEST_F(Gamepad, AStickThatTremblesPressesOnce) {
    SDL_Joystick* pad = plug_in();
    EXPECT_EQ(tilt(pad, SDL_CONTROLLER_AXIS_LEFTX, 35).held, Keys{});
    EXPECT_EQ(tilt(pad, SDL_CONTROLLER_AXIS_LEFTX, 45).pressed, Keys{"right"});
    EXPECT_EQ(tilt(pad, SDL_CONTROLLER_AXIS_LEFTX, 35).held, Keys{"right"});
    EXPECT_EQ(tilt(pad, SDL_CONTROLLER_AXIS_LEFTX, 45).pressed, Keys{});
    EXPECT_EQ(tilt(pad, SDL_CONTROLLER_AXIS_LEFTX, 25).held, Keys{});
    EXPECT_EQ(tilt(pad, SDL_CONTROLLER_AXIS_LEFTY, 100).held, Keys{"down"});
    EXPECT_EQ(tilt(pad, SDL_CONTROLLER_AXIS_LEFTY, -70).held, Keys{"up"});
    EXPECT_EQ(tilt(pad, SDL_CONTROLLER_AXIS_LEFTX, -70).held, (Keys{"up", "left"}));
    EXPECT_EQ(tilt(pad, SDL_CONTROLLER_AXIS_RIGHTX, 100).pressed, Keys{});
}

TEST_F(Gamepad, AKeyIsHeldUntilAllLetGo) {
    SDL_Joystick* pad = plug_in();
    push_key(SDL_SCANCODE_LEFT, SDLK_LEFT, true);
    press(pad, SDL_CONTROLLER_BUTTON_DPAD_LEFT, true);
    EXPECT_EQ(press(pad, SDL_CONTROLLER_BUTTON_DPAD_LEFT, false).held, Keys{"left"});
    press(pad, SDL_CONTROLLER_BUTTON_DPAD_LEFT, true);
    tilt(pad, SDL_CONTROLLER_AXIS_LEFTX, -100);
    push_key(SDL_SCANCODE_LEFT, SDLK_LEFT, false);
    EXPECT_EQ(held(), Keys{"left"});
    EXPECT_EQ(tilt(pad, SDL_CONTROLLER_AXIS_LEFTX, 0).held, Keys{"left"});
    EXPECT_EQ(press(pad, SDL_CONTROLLER_BUTTON_DPAD_LEFT, false).held, Keys{});
}

TEST_F(Gamepad, UnpluggingReleasesItsOwnKeysAndItCanComeBack) {
    SDL_Joystick* first = plug_in();
    SDL_Joystick* second = plug_in();
    press(first, SDL_CONTROLLER_BUTTON_A, true);
    tilt(first, SDL_CONTROLLER_AXIS_LEFTY, 100);
    EXPECT_EQ(press(second, SDL_CONTROLLER_BUTTON_B, true).held, (Keys{"enter", "down", "g"}));
    unplug(first);
    EXPECT_EQ(held(), Keys{"g"});
    unplug(second);
    EXPECT_EQ(held(), Keys{});
    EXPECT_EQ(press(plug_in(), SDL_CONTROLLER_BUTTON_X, true).held, Keys{"space"});
}

using Audio = OpenWindow;

TEST_F(Audio, ASoundReachesTheDeviceWhole) {
    const std::string path = testing::TempDir() + "crypt-audio-" + std::to_string(std::random_device()());
    SDL_setenv("SDL_DISKAUDIOFILE", path.c_str(), 1);
    open("disk");
    window->play("hit", 0.5);
    std::vector<float> expected = synthesise("hit");
    for (float& value : expected) value /= 2;
    const std::uintmax_t enough = std::filesystem::file_size(path) + 3 * expected.size() * sizeof(float);
    while (std::filesystem::file_size(path) < enough) SDL_Delay(10);
    window.reset();
    const bide::Result<std::vector<std::uint8_t>> bytes = bide::read_file(path);
    ASSERT_TRUE(bytes);
    std::filesystem::remove(path);
    std::vector<float> heard(bytes->size() / sizeof(float));
    std::memcpy(heard.data(), bytes->data(), heard.size() * sizeof(float));
    std::erase(heard, 0.0F);
    std::erase(expected, 0.0F);
    EXPECT_EQ(heard, expected);
}

TEST_F(Audio, WithNoDeviceTheWindowStillWorks) {
    SDL_setenv("SDL_DISKAUDIOFILE", testing::TempDir().c_str(), 1);  // A folder, which it cannot write to.
    for (const char* driver : {"none", "disk"}) {
        open(driver);
        window->play("bell", 1);
        EXPECT_EQ(tap(SDL_SCANCODE_E, SDLK_e).held, Keys{"e"});
    }
}

}  // namespace
}  // namespace sample
