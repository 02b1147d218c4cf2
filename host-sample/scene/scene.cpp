#include "scene/scene.hpp"

#include <algorithm>

namespace sample {

Scene::Scene(const Scene& other) : title(other.title), script(other.script), tiles(other.tiles) {
    entities.reserve(other.entities.size());
    for (const auto& entity : other.entities) add(*entity);
}

Scene& Scene::operator=(const Scene& other) {
    if (this != &other) *this = Scene(other);
    return *this;
}

Entity& Scene::add(Entity entity) { return *entities.emplace_back(std::make_unique<Entity>(std::move(entity))); }

Entity* Scene::find(Uuid id) const {
    const auto found = std::ranges::find(entities, id, [](const auto& entity) { return entity->id; });
    return found == entities.end() ? nullptr : found->get();
}

bool Scene::operator==(const Scene& other) const {
    return title == other.title && script == other.script && tiles == other.tiles &&
           std::ranges::equal(entities, other.entities,
                              [](const auto& first, const auto& second) { return *first == *second; });
}

}  // namespace sample
