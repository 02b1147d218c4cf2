#include "editor/document.hpp"

#include <algorithm>
#include <filesystem>
#include <random>

#include "scene/fields.hpp"

namespace sample {

namespace {

/// Each step holds a whole scene.
constexpr std::size_t most_undo_steps = 256;

double reachable(double position) { return std::clamp(position, -farthest_position, farthest_position); }

}  // namespace

// Two people who add to the same scene must not make the same UUIDs.
Document::Document(Report on_report) : report(std::move(on_report)) {
    std::random_device device;
    uuids_.state = std::uniform_int_distribution<std::uint64_t>()(device);
}

void Document::reset(Scene opened, std::string file, Comments comments) {
    comments_ = std::move(comments);
    scene = std::move(opened);
    selection_.clear();
    steps_.assign(1, {"", scene, {}, {}});
    current_ = 0;
    mark_saved(std::move(file));
}

void Document::mark_saved(std::string file) {
    path_ = std::move(file);
    saved_ = scene;
    is_dirty_ = false;
}

std::string Document::file_name() const {
    return path_.empty() ? "untitled" : std::filesystem::path(path_).filename().string();
}

void Document::commit(const std::string& what) { commit(what, selection_); }

void Document::commit(const std::string& what, std::set<Uuid> selection_after) {
    // This is the order that a file gives, so Play runs the scene as the game will.
    std::ranges::sort(scene.entities, {}, [](const auto& entity) { return entity->id; });
    if (scene == committed()) return;
    steps_.resize(current_ + 1);
    steps_.push_back({what, scene, selection_, selection_after});
    if (steps_.size() > most_undo_steps + 1) steps_.erase(steps_.begin());
    current_ = steps_.size() - 1;
    selection_ = std::move(selection_after);
    is_dirty_ = scene != saved_;
    report(what, Tone::plain);
}

void Document::restore(std::size_t step, const std::set<Uuid>& ids) {
    current_ = step;
    selection_ = ids;
    revert();
    is_dirty_ = scene != saved_;
}

void Document::undo() {
    if (!can_undo()) return report("Nothing to undo", Tone::plain);
    const Step& step = steps_[current_];
    restore(current_ - 1, step.selection_before);
    report("Undo: " + step.what, Tone::plain);
}

void Document::redo() {
    if (!can_redo()) return report("Nothing to redo", Tone::plain);
    const Step& step = steps_[current_ + 1];
    restore(current_ + 1, step.selection_after);
    report("Redo: " + step.what, Tone::plain);
}

void Document::select(std::set<Uuid> ids) {
    if (ids == selection_) return;
    selection_ = std::move(ids);
    report("Selected " + describe_selection(), Tone::plain);
}

void Document::toggle(Uuid id) {
    std::set<Uuid> ids = selection_;
    if (ids.erase(id) == 0) ids.insert(id);
    select(std::move(ids));
}

std::vector<Entity*> Document::selected() const {
    std::vector<Entity*> entities;
    for (const auto& entity : scene.entities) {
        if (selection_.contains(entity->id)) entities.push_back(entity.get());
    }
    return entities;
}

std::string Document::describe_selection() const {
    const std::vector<Entity*> entities = selected();
    if (entities.empty()) return "nothing";
    return entities.size() == 1 ? entities.front()->name : std::to_string(entities.size()) + " entities";
}

void Document::create(const std::string& template_name, double x, double y) {
    Entity entity;
    if (const auto found = templates.find(template_name); found != templates.end())
        static_cast<Components&>(entity) = found->second.components;
    entity.id = uuids_.next();
    entity.name = template_name.empty() ? "marker" : template_name;
    entity.template_name = template_name;
    entity.transform.x = reachable(x);
    entity.transform.y = reachable(y);
    const Entity& added = scene.add(std::move(entity));
    commit("Created " + added.name + " at " + to_text(added.transform.x) + ", " + to_text(added.transform.y),
           {added.id});
}

void Document::duplicate_selection() {
    const std::string what = "Duplicated " + describe_selection();
    std::set<Uuid> copies;
    for (const Entity* original : selected()) {
        Entity copy = *original;
        copy.id = uuids_.next();
        copy.transform.x = reachable(copy.transform.x + 1);
        copies.insert(scene.add(std::move(copy)).id);
    }
    commit(what, std::move(copies));
}

void Document::delete_selection() {
    std::string what = "Deleted " + describe_selection();
    const auto is_commented = [this](Uuid id) { return comments_.of("entities").of(to_text(id)).has_any(); };
    if (std::ranges::any_of(selection_, is_commented)) what += ", whose comments go to the end of the file";
    std::erase_if(scene.entities, [this](const auto& entity) { return selection_.contains(entity->id); });
    commit(what, {});
}

void Document::resize(int width, int height) {
    scene.tiles.resize(static_cast<std::size_t>(height));
    for (std::string& row : scene.tiles) row.resize(static_cast<std::size_t>(width), '.');
    commit("Resized to " + std::to_string(width) + " by " + std::to_string(height));
}

void Document::offset_selection(double x, double y) {
    for (Entity* entity : selected()) {
        const Transform& before = committed().find(entity->id)->transform;
        entity->transform.x = reachable(before.x + x);
        entity->transform.y = reachable(before.y + y);
    }
}

}  // namespace sample
