// A room and what is in it. It knows nothing of files, scripts or drawing.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "scene/components.hpp"
#include "scene/tiles.hpp"
#include "scene/uuid.hpp"

namespace sample {

struct Entity : Components {
    Uuid id;
    std::string name;           ///< It need not be unique.
    std::string template_name;  ///< Empty if it has none.

    // These last only while a game runs, and are in no scene file.
    std::vector<Uuid> touching;  ///< Sorted.
    bool is_moving = false;      ///< In the last frame.
    bool is_leaving = false;     ///< Its removal is queued.

    bool operator==(const Entity&) const = default;
};

/// What a template's script gives, with what it inherits.
struct Template {
    std::string base;  ///< Empty if it has none.
    Components components;
};

using Templates = std::map<std::string, Template, std::less<>>;

class Scene {
public:
    static constexpr int longest_side = 1024;

    Scene() = default;
    /// A copy has the same UUIDs, at new addresses.
    Scene(const Scene& other);
    Scene& operator=(const Scene& other);
    Scene(Scene&&) = default;
    Scene& operator=(Scene&&) = default;
    ~Scene() = default;

    std::string title;
    std::string script;              ///< Whose `presented` and `left` functions run for it. It may be empty.
    std::vector<std::string> tiles;  ///< Rows of one length, of the symbols in tiles.hpp.
    /// An entity never moves in memory, as scripts refer to it by its address.
    std::vector<std::unique_ptr<Entity>> entities;

    [[nodiscard]] int width() const { return tiles.empty() ? 0 : static_cast<int>(tiles.front().size()); }
    [[nodiscard]] int height() const { return static_cast<int>(tiles.size()); }
    [[nodiscard]] bool contains(int column, int row) const {
        return column >= 0 && row >= 0 && column < width() && row < height();
    }
    [[nodiscard]] char tile_at(int column, int row) const {
        return contains(column, row) ? tiles[static_cast<std::size_t>(row)][static_cast<std::size_t>(column)]
                                     : void_tile;
    }

    Entity& add(Entity entity);
    /// Null if there is none.
    [[nodiscard]] Entity* find(Uuid id) const;

    /// The same contents, with the entities in the same order.
    bool operator==(const Scene& other) const;
};

}  // namespace sample
