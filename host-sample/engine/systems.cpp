#include "engine/systems.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/world.hpp"
#include "scene/fields.hpp"

namespace sample {

namespace {

constexpr std::uint32_t no_step = UINT32_MAX;
/// A solid stops a walker just short of itself, and that must still count as touching.
constexpr double touch_margin = 0.05;
/// Rounding must not make a walk of a whole number of steps take one frame more, or a flush edge overlap.
constexpr double rounding_slack = 1e-9;

double length_of(double across, double down) { return std::sqrt((across * across) + (down * down)); }

bool overlap(const Collider& first, const Collider& second, double across, double down, double margin) {
    return std::abs(across) < ((first.width + second.width) / 2) + margin &&
           std::abs(down) < ((first.height + second.height) / 2) + margin;
}

struct TileSpan {
    int first;
    int last;

    TileSpan(double centre, double size)
        : first(static_cast<int>(std::floor(centre - (size / 2) + rounding_slack))),
          last(static_cast<int>(std::floor(centre + (size / 2) - rounding_slack))) {}
    [[nodiscard]] bool contains(int index) const { return index >= first && index <= last; }
};

/// Only tiles that it would newly enter count, so one that a script has put in a wall can walk out.
bool is_stopped_by_tile(const Scene& scene, const Systems::Step& step, double x, double y) {
    const Collider& collider = *step.entity->collider;
    const auto gait = static_cast<std::size_t>(gait_named(collider.gait));
    const TileSpan old_columns(step.x, collider.width);
    const TileSpan old_rows(step.y, collider.height);
    const TileSpan columns(x, collider.width);
    const TileSpan rows(y, collider.height);
    for (int row = rows.first; row <= rows.last; ++row) {
        for (int column = columns.first; column <= columns.last; ++column) {
            if (old_columns.contains(column) && old_rows.contains(row)) continue;
            if (find_tile(scene.tile_at(column, row))->stops[gait]) return true;
        }
    }
    return false;
}

}  // namespace

void Systems::run(Scene& scene, ThreadPool& pool, const std::function<bool(const Entity&)>& is_paused) {
    steps_.clear();
    for (const auto& entity : scene.entities) {
        if (entity->is_leaving) continue;
        const bool is_walking = entity->movement && entity->movement->has_target;
        steps_.push_back({entity.get(), entity->transform.x, entity->transform.y, is_walking && is_paused(*entity)});
    }
    index_colliders(scene);
    pool.for_each(steps_.size(), [&](std::size_t index) { pre_update(scene, steps_[index]); });
    pool.for_each(steps_.size(), [&](std::size_t index) { update(steps_[index]); });
}

int Systems::cell_at(double position, int cells) const {
    return std::clamp(static_cast<int>(position / cell_size_), 0, cells - 1);
}

// A cell is so large that any two which may meet in this frame are in neighbouring ones.
void Systems::index_colliders(const Scene& scene) {
    double largest = 1;
    double fastest = 0;
    for (const Step& step : steps_) {
        const Entity& entity = *step.entity;
        if (entity.collider) largest = std::max({largest, entity.collider->width, entity.collider->height});
        if (entity.movement) fastest = std::max(fastest, entity.movement->speed);
    }
    cell_size_ = largest + (2 * fastest / frames_in_a_second) + touch_margin;
    columns_ = static_cast<int>(scene.width() / cell_size_) + 1;
    rows_ = static_cast<int>(scene.height() / cell_size_) + 1;
    first_in_cell_.assign(static_cast<std::size_t>(columns_) * static_cast<std::size_t>(rows_), no_step);
    next_in_cell_.resize(steps_.size());
    for (std::uint32_t index = 0; index < steps_.size(); ++index) {
        const Step& step = steps_[index];
        if (!step.entity->collider) continue;
        const int cell = (cell_at(step.y, rows_) * columns_) + cell_at(step.x, columns_);
        next_in_cell_[index] = std::exchange(first_in_cell_[static_cast<std::size_t>(cell)], index);
    }
}

/// By where `step`'s entity stood when the frame began.
template <class Visit>
void Systems::for_each_near(const Step& step, Visit visit) const {
    const int own_column = cell_at(step.entity->transform.x, columns_);
    const int own_row = cell_at(step.entity->transform.y, rows_);
    for (int row = std::max(own_row - 1, 0); row <= std::min(own_row + 1, rows_ - 1); ++row) {
        for (int column = std::max(own_column - 1, 0); column <= std::min(own_column + 1, columns_ - 1); ++column) {
            const int cell = (row * columns_) + column;
            std::uint32_t index = first_in_cell_[static_cast<std::size_t>(cell)];
            for (; index != no_step; index = next_in_cell_[index]) {
                if (&steps_[index] != &step) visit(steps_[index]);
            }
        }
    }
}

void Systems::pre_update(const Scene& scene, Step& step) const {
    if (!step.entity->movement || step.is_paused) return;
    const Movement& movement = *step.entity->movement;
    const double reach = movement.speed / frames_in_a_second;
    if (movement.has_target) {
        const double across = movement.target_x - step.x;
        const double down = movement.target_y - step.y;
        const double distance = length_of(across, down);
        step.has_arrived = distance <= reach + rounding_slack;
        step.x = step.has_arrived ? movement.target_x : step.x + (across / distance * reach);
        step.y = step.has_arrived ? movement.target_y : step.y + (down / distance * reach);
        return;
    }
    const double scale = reach / std::max(1.0, length_of(movement.steer_x, movement.steer_y));
    if (movement.steer_x != 0) slide(scene, step, movement.steer_x * scale, 0);
    if (movement.steer_y != 0) slide(scene, step, 0, movement.steer_y * scale);
}

// What is in the way is closed in on by halves.
void Systems::slide(const Scene& scene, Step& step, double across, double down) const {
    constexpr int halvings = 5;
    for (int round = 0; round <= halvings; ++round, across /= 2, down /= 2) {
        const double x = std::clamp(step.x + across, -farthest_position, farthest_position);
        const double y = std::clamp(step.y + down, -farthest_position, farthest_position);
        const bool has_collider = step.entity->collider.has_value();
        const bool meets_tile = has_collider && is_stopped_by_tile(scene, step, x, y);
        step.has_bumped |= meets_tile;
        if (meets_tile || (has_collider && is_stopped_by_solid(step, x, y))) continue;
        step.x = x;
        step.y = y;
        if (round == 0) return;
    }
}

// Two that overlap already may part, but not close in.
bool Systems::is_stopped_by_solid(const Step& step, double x, double y) const {
    const Collider& collider = *step.entity->collider;
    if (gait_named(collider.gait) != Gait::walk) return false;
    bool is_stopped = false;
    for_each_near(step, [&](const Step& near) {
        const Entity& other = *near.entity;
        const Transform& place = other.transform;
        is_stopped |= other.collider->solid &&
                      overlap(collider, *other.collider, place.x - x, place.y - y, -rounding_slack) &&
                      length_of(place.x - x, place.y - y) < length_of(place.x - step.x, place.y - step.y);
    });
    return is_stopped;
}

void Systems::update(Step& step) const {
    Entity& entity = *step.entity;
    if (entity.collider && entity.collider->senses) {
        sense(step);
    } else {
        entity.touching.clear();
        step.has_bumped = false;
    }
    if (entity.health) entity.health->hurt = std::max(entity.health->hurt - 1, 0.0);

    Transform& transform = entity.transform;
    entity.is_moving = step.x != transform.x || step.y != transform.y;
    if (!entity.movement) return;
    // One that is steered faces that way even against a wall.
    Movement& movement = *entity.movement;
    const double across = movement.has_target ? step.x - transform.x : movement.steer_x;
    const double down = movement.has_target ? step.y - transform.y : movement.steer_y;
    if (const double length = length_of(across, down); length > rounding_slack) {
        transform.facing_x = across / length;
        transform.facing_y = down / length;
    }
    transform.x = step.x;
    transform.y = step.y;
    if (step.has_arrived) movement.has_target = false;
}

void Systems::sense(Step& step) const {
    Entity& entity = *step.entity;
    std::vector<Uuid> touching;
    for_each_near(step, [&](const Step& near) {
        if (!overlap(*entity.collider, *near.entity->collider, near.x - step.x, near.y - step.y, touch_margin)) return;
        touching.push_back(near.entity->id);
        if (!std::ranges::binary_search(entity.touching, near.entity->id)) step.touched.push_back(near.entity);
    });
    std::ranges::sort(touching);
    entity.touching = std::move(touching);
}

}  // namespace sample
