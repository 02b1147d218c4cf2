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

bool is_sound(const Dialogue& dialogue, std::size_t most_options) {
    return dialogue.shown <= dialogue.text.size() && is_utf8(dialogue.text.substr(0, dialogue.shown)) &&
           dialogue.options.size() <= most_options &&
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

std::string fault_of_room(const Scene& scene, const std::vector<std::unique_ptr<Entity>>& arrivals,
                          const Camera& camera) {
    if (!has_sound_tiles(scene)) return "the tiles are ragged, unknown or too many";
    // Rounding may take it just past an entity at the very edge.
    if (std::max(std::abs(camera.x), std::abs(camera.y)) > farthest_position + 1) return "the camera is out of range";

    Components scratch;
    for (const ComponentKind& kind : component_kinds()) kind.add(scratch);
    std::vector<Uuid> ids;
    for (const auto* entities : {&scene.entities, &arrivals}) {
        for (const auto& entity : *entities) {
            if (std::string fault = fault_of_entity(*entity, scratch); !fault.empty()) return fault;
            ids.push_back(entity->id);
        }
    }
    std::ranges::sort(ids);
    const auto repeated = std::ranges::adjacent_find(ids);
    return repeated == ids.end() ? "" : "two entities have the UUID " + to_text(*repeated);
}

}  // namespace

std::string fault_of(const World& world) {
    if (world.dialogue && !is_sound(*world.dialogue, Dialogue::most_options)) return "the dialogue is out of range";
    if (world.menu && (world.menu->options.empty() || !is_sound(*world.menu, World::most_menu_options)))
        return "the menu is out of range";
    if (!is_sound(world.hud)) return "the HUD is out of range";
    for (const auto& kept : world.kept_rooms) {
        if (kept->pointers.size() != kept->scene.entities.size()) return "a kept room lacks a pointer for each entity";
        if (std::string fault = fault_of_room(kept->scene, {}, kept->camera); !fault.empty()) return fault;
    }
    return fault_of_room(world.scene, world.arrivals, world.camera);
}

}  // namespace sample
