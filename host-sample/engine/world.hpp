// All of a running game but its scripts. It is plain data, so that a savegame can hold it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scene/scene.hpp"

namespace sample {

inline constexpr int frames_in_a_second = 60;

enum class Button : std::uint8_t { left, right, up, down, attack, use, ghost, skip, menu };

/// One bit for each Button that is held.
using Buttons = std::uint32_t;

constexpr Buttons bit_of(Button button) { return 1U << static_cast<unsigned>(button); }

/// A line, or a menu if it has options.
struct Dialogue {
    static constexpr std::size_t most_options = 6;

    std::string speaker;
    std::string text;
    std::vector<std::string> options;
    std::uint32_t shown = 0;  ///< Bytes of the text typed out so far.
    std::uint32_t selected = 0;
};

struct Hud {
    double hearts = 0;
    double most_hearts = 0;  ///< With none, the hearts are hidden.
    std::string hint;        ///< What the player can do now.
    std::string goal;
    std::string banner;  ///< A title across the screen.
    std::uint32_t banner_frames = 0;
    Uuid boss;  ///< Whose health has a bar, if that entity is in the scene.
    bool letterbox = false;
    std::uint32_t shake_frames = 0;
    double darkness = 0;  ///< From 0 to 1, which is black.
    double fade_target = 0;
    double fade_step = 0;  ///< In each frame. Zero unless a fade is under way.
};

/// The centre of the view, in tiles. Whoever draws keeps the view inside the room.
struct Camera {
    double x = 0;
    double y = 0;
    Uuid follows;
};

struct RoomChange {
    std::string room;
    std::string entrance;
};

/// What Vm::stow gave.
struct Parcel {
    std::vector<std::uint8_t> bytes;
};

/// A room that the player has left. It never changes, so all the frames of a rewind share it.
struct KeptRoom {
    std::string name;
    Scene scene;
    Camera camera;
    Uuid boss;
    std::vector<std::uint64_t> pointers;  ///< By which the parcel knows each entity.
    Parcel parcel;
};

using KeptRooms = std::vector<std::shared_ptr<const KeptRoom>>;

/// Its words are in the source language: see texts.hpp.
struct World {
    static constexpr std::size_t most_menu_options = 100;

    std::string room;  ///< The name of the scene's file, without folder or extension.
    Scene scene;
    std::vector<std::unique_ptr<Entity>> arrivals;  ///< Spawned, and to be added in the next frame.
    std::optional<RoomChange> room_change;          ///< Likewise queued.
    std::optional<Dialogue> dialogue;
    Hud hud;
    Camera camera;
    UuidSource uuids;
    Buttons held = 0;
    std::uint64_t frame = 0;
    bool has_won = false;

    std::uint64_t texts = 0;       ///< The number under which the VM keeps the Texts on the screen.
    std::optional<Dialogue> menu;  ///< A page of the title or the pause menu, whose text is its heading.
    std::string title;             ///< Empty unless the title screen is up.
    bool keeps_room = false;       ///< Whether this room is stowed when it is left.
    KeptRooms kept_rooms;
};

/// The parts of a World that hold words, to be translated and drawn.
struct Captions {
    explicit Captions(const World& world)
        : hud(world.hud), dialogue(world.dialogue), menu(world.menu), title(world.title) {
        if (const Entity* entity = world.scene.find(hud.boss)) boss = entity->name;
    }

    Hud hud;
    std::optional<Dialogue> dialogue;
    std::optional<Dialogue> menu;
    std::string title;
    std::string boss;
    std::string keys;  ///< Those of the program, which go under the hint or the menu.
};

}  // namespace sample
