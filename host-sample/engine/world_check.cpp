#include "engine/world_check.hpp"

#include <algorithm>
#include <cmath>

#include "scene/fields.hpp"
#include "scene/text.hpp"

namespace sample {

namespace {

bool is_up_to(double number, double highest) { return number >= 0 && number <= highest; }

bool has_sound_tiles(const Scene& scene) {
    return scene.tiles.size() <= Scene::longest_side && std::ranges::all_of(scene.tiles, [&](const std::string& row) {
               return row.size() == scene.tiles.front().size() && !row.empty() && row.size() <= Scene::longest_side &&
                      std::ranges::all_of(row, [](char symbol) { return find_tile(symbol) != nullptr; });
           });
}

bool is_sound(const Dialogue& dialogue) {
    return dialogue.shown <= dialogue.text.size() && is_utf8(dialogue.text.substr(0, dialogue.shown)) &&
           dialogue.options.size() <= Dialogue::most_options &&
           dialogue.selected < std::max<std::size_t>(dialogue.options.size(), 1);
}

bool is_sound(const Hud& hud) {
    return is_up_to(hud.most_hearts, UINT8_MAX) && is_up_to(hud.hearts, hud.most_hearts) && is_up_to(hud.darkness, 1) &&
           is_up_to(hud.fade_target, 1) && is_up_to(hud.fade_step, 1);
}

/// `scratch` has every component, to try each value on.
std::string fault_of_entity(const Entity& entity, Components& scratch) {
    for (const ComponentKind& kind : component_kinds()) {
        if (!kind.is_in(entity)) continue;
        for (const Field& field : kind.fields) {
            if (const bide::Status set = field.set(scratch, field.get(entity)); !set)
                return std::string(kind.name) + "." + std::string(field.name) + ": " + set.error().message;
        }
    }
    return std::ranges::is_sorted(entity.touching) ? "" : "what an entity touches is out of order";
}

}  // namespace

std::string fault_of(const World& world) {
    if (!has_sound_tiles(world.scene)) return "the tiles are ragged, unknown or too many";
    if (world.dialogue && !is_sound(*world.dialogue)) return "the dialogue is out of range";
    if (!is_sound(world.hud)) return "the HUD is out of range";
    // Rounding may take it just past an entity at the very edge.
    if (std::max(std::abs(world.camera.x), std::abs(world.camera.y)) > farthest_position + 1)
        return "the camera is out of range";

    Components scratch;
    for (const ComponentKind& kind : component_kinds()) kind.add(scratch);
    std::vector<Uuid> ids;
    for (const auto* entities : {&world.scene.entities, &world.arrivals}) {
        for (const auto& entity : *entities) {
            if (std::string fault = fault_of_entity(*entity, scratch); !fault.empty()) return fault;
            ids.push_back(entity->id);
        }
    }
    std::ranges::sort(ids);
    const auto repeated = std::ranges::adjacent_find(ids);
    return repeated == ids.end() ? "" : "two entities have the UUID " + to_text(*repeated);
}

}  // namespace sample
