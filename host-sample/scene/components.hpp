// What an entity is made of: plain data, which systems work on. Lengths are in tiles, and y grows downwards.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>

namespace sample {

using Scalar = std::variant<bool, double, std::string>;

/// The entity's centre. The centre of the tile in column 3 is at 3.5.
struct Transform {
    double x = 0;
    double y = 0;
    double facing_x = 1;  ///< The way that it last moved.
    double facing_y = 0;

    bool operator==(const Transform&) const = default;
};

struct Sprite {
    std::string image;
    double layer = 0;  ///< Lower ones are drawn first: -1 lies on the floor, 0 stands, 1 floats.
    bool visible = true;
    double opacity = 1;
    double light = 0;  ///< How far it lights the room.

    bool operator==(const Sprite&) const = default;
};

struct Movement {
    double speed = 4;  ///< Tiles a second.
    double steer_x = 0;
    double steer_y = 0;
    /// While it has a target it goes straight there, through anything, so a cutscene cannot get stuck.
    bool has_target = false;
    double target_x = 0;
    double target_y = 0;

    bool operator==(const Movement&) const = default;
};

struct Collider {
    double width = 0.75;
    double height = 0.75;
    std::string gait = "walk";  ///< `walk`, `fly` or `phase`: see `stops` in tiles.hpp. Only walkers meet solids.
    bool solid = false;
    bool senses = false;  ///< Whether it is told of what it touches, and of walls.

    bool operator==(const Collider&) const = default;
};

struct Health {
    double current = 1;
    double maximum = 1;
    double hurt = 0;  ///< Frames left of flashing, which count down by themselves.

    bool operator==(const Health&) const = default;
};

struct Script {
    std::string name;  ///< Whose `added`, `behave` and `removed` functions run for the entity.
    std::map<std::string, Scalar> arguments;

    bool operator==(const Script&) const = default;
};

struct Components {
    Transform transform;
    std::optional<Sprite> sprite;
    std::optional<Movement> movement;
    std::optional<Collider> collider;
    std::optional<Health> health;
    std::optional<Script> script;

    bool operator==(const Components&) const = default;
};

}  // namespace sample
