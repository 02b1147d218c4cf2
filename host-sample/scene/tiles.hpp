// The kinds of tile, each one character in a scene file.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace sample {

enum class Gait : std::uint8_t { walk, fly, phase };

inline Gait gait_named(std::string_view name) {
    return name == "phase" ? Gait::phase : name == "fly" ? Gait::fly : Gait::walk;
}

struct TileKind {
    char symbol;
    std::string_view name;
    std::array<bool, 3> stops;  ///< By Gait.
};

/// What lies outside a room.
inline constexpr char void_tile = 'x';

inline constexpr std::array tile_kinds{
    TileKind{'.', "floor", {false, false, false}},  TileKind{',', "rubble", {false, false, false}},
    TileKind{'_', "carpet", {false, false, false}}, TileKind{'#', "wall", {true, true, false}},
    TileKind{'%', "ward", {true, true, true}},      TileKind{'~', "water", {true, false, false}},
    TileKind{'=', "bars", {true, false, true}},     TileKind{void_tile, "void", {true, true, true}},
};

/// Null if there is none.
constexpr const TileKind* find_tile(char symbol) {
    for (const TileKind& kind : tile_kinds) {
        if (kind.symbol == symbol) return &kind;
    }
    return nullptr;
}

}  // namespace sample
