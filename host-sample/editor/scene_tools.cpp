#include "editor/scene_tools.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "scene/fields.hpp"

namespace sample {

namespace {

constexpr int closest_zoom = 4;
constexpr double snap_step = 0.5;
constexpr double pixel_step = 1.0 / Art::tile_size;
/// In pixels. A hand that shakes less than this has only clicked.
constexpr double drag_threshold = 4;

double rounded_to(double value, double step) { return std::round(value / step) * step; }

int tile_of(double position) { return static_cast<int>(std::floor(position)); }

bool can_be_seen(const Entity& entity) {
    return entity.sprite && entity.sprite->visible && entity.sprite->opacity > 0 && !entity.sprite->image.empty();
}

}  // namespace

void SceneTools::fit() {
    const Scene& scene = document_.scene;
    viewport_.x = scene.width() / 2.0;
    viewport_.y = scene.height() / 2.0;
    const int pixels =
        std::min(theme::scene.width / std::max(scene.width(), 1), theme::scene.height / std::max(scene.height(), 1));
    viewport_.scale = std::clamp(pixels / Art::tile_size, 1, closest_zoom);
}

void SceneTools::reveal(double x, double y) {
    if (theme::scene.contains(viewport_.pixel_x(x), viewport_.pixel_y(y))) return;
    viewport_.x = x;
    viewport_.y = y;
}

std::string SceneTools::describe_view() const {
    const std::string place = std::to_string(tile_of(mouse_.x)) + ", " + std::to_string(tile_of(mouse_.y)) + "   ";
    return (is_mouse_inside_ ? place : "") + std::to_string(viewport_.scale * 100) + "%";
}

void SceneTools::update(const Widgets& widgets) {
    const Input& input = widgets.input();
    const Point before = mouse_;
    mouse_ = {viewport_.scene_x(input.mouse_x), viewport_.scene_y(input.mouse_y)};
    is_mouse_inside_ = widgets.is_over(theme::scene);
    if (!is_dragging()) {
        press_keys(widgets);
        if (is_mouse_inside_ && input.wheel != 0) zoom(input.wheel > 0 ? 1 : -1);
        if (is_mouse_inside_) begin_drag(input);
    } else if (input.was_pressed("escape")) {
        document_.revert();
        drag_ = Drag::none;
    } else {
        continue_drag(before);
        if (!input.is_held("mouse") && (drag_ != Drag::pan || !input.is_held("mouse2"))) end_drag();
    }
    viewport_.x = std::clamp(viewport_.x, -farthest_position, farthest_position);
    viewport_.y = std::clamp(viewport_.y, -farthest_position, farthest_position);
}

void SceneTools::press_keys(const Widgets& widgets) {
    if (widgets.plain_key("f")) fit();
    if (widgets.plain_key("=")) zoom(1);
    if (widgets.plain_key("-")) zoom(-1);
    if (widgets.plain_key("escape")) {
        if (tool == Tool::select) document_.select({});
        tool = Tool::select;
    }
    if (widgets.shortcut("a")) {
        std::set<Uuid> all;
        for (const auto& entity : document_.scene.entities) all.insert(entity->id);
        document_.select(std::move(all));
    }
    const int right = int{widgets.plain_key("right")} - int{widgets.plain_key("left")};
    const int down = int{widgets.plain_key("down")} - int{widgets.plain_key("up")};
    if (right == 0 && down == 0) return;
    if (document_.selection().empty()) {
        viewport_.x += 2 * right;
        viewport_.y += 2 * down;
        return;
    }
    const double step = widgets.input().is_held("shift") ? 2 : snaps ? snap_step : pixel_step;
    document_.offset_selection(right * step, down * step);
    document_.commit("Nudged " + document_.describe_selection());
}

// The point under the mouse stays where it is.
void SceneTools::zoom(int steps) {
    const int scale = std::clamp(viewport_.scale + steps, 1, closest_zoom);
    if (is_mouse_inside_) {
        const double share = 1.0 * viewport_.scale / scale;
        viewport_.x = mouse_.x + (viewport_.x - mouse_.x) * share;
        viewport_.y = mouse_.y + (viewport_.y - mouse_.y) * share;
    }
    viewport_.scale = scale;
}

void SceneTools::begin_drag(const Input& input) {
    if (!input.was_pressed("mouse") && !input.was_pressed("mouse2")) return;
    drag_start_ = mouse_;
    has_left_start_ = false;
    adds_to_selection_ = input.is_held("shift");
    if (input.was_pressed("mouse2") || input.is_held("space")) {
        drag_ = Drag::pan;
    } else if (tool == Tool::paint) {
        drag_ = input.is_held("shift") ? Drag::paint_block : Drag::paint;
        paint_tile(mouse_.x, mouse_.y);
    } else if (tool == Tool::place) {
        document_.create(template_name, placement().x, placement().y);
    } else if (const Entity* entity = entity_at(mouse_); entity == nullptr) {
        drag_ = Drag::box;
    } else if (adds_to_selection_) {
        document_.toggle(entity->id);
    } else {
        if (!document_.selection().contains(entity->id)) document_.select({entity->id});
        grabbed_ = {entity->transform.x, entity->transform.y};
        drag_ = Drag::move;
    }
}

void SceneTools::continue_drag(Point before) {
    const Point moved{mouse_.x - drag_start_.x, mouse_.y - drag_start_.y};
    if (std::hypot(moved.x, moved.y) * Art::tile_size * viewport_.scale >= drag_threshold) has_left_start_ = true;
    if (drag_ == Drag::pan) {
        viewport_.x -= moved.x;
        viewport_.y -= moved.y;
    } else if (drag_ == Drag::paint) {
        // A fast mouse passes many tiles in a frame.
        const int steps = 1 + tile_of(4 * std::hypot(mouse_.x - before.x, mouse_.y - before.y));
        for (int step = 1; step <= steps; ++step) {
            const double share = 1.0 * step / steps;
            paint_tile(std::lerp(before.x, mouse_.x, share), std::lerp(before.y, mouse_.y, share));
        }
    } else if (drag_ == Drag::paint_block) {
        document_.scene.tiles = document_.committed().tiles;
        const auto [left, right] = std::minmax({tile_of(drag_start_.x), tile_of(mouse_.x)});
        const auto [top, bottom] = std::minmax({tile_of(drag_start_.y), tile_of(mouse_.y)});
        for (int row = std::max(top, 0); row <= std::min(bottom, document_.scene.height()); ++row) {
            for (int column = std::max(left, 0); column <= std::min(right, document_.scene.width()); ++column)
                paint_tile(column, row);
        }
    } else if (drag_ == Drag::move && has_left_start_) {
        const double step = snaps ? snap_step : pixel_step;
        document_.offset_selection(rounded_to(grabbed_.x + moved.x, step) - grabbed_.x,
                                   rounded_to(grabbed_.y + moved.y, step) - grabbed_.y);
    }
}

void SceneTools::end_drag() {
    if (drag_ == Drag::paint || drag_ == Drag::paint_block) {
        document_.commit("Painted " + std::string(find_tile(tile)->name));
    } else if (drag_ == Drag::move && has_left_start_) {
        document_.commit("Moved " + document_.describe_selection());
    } else if (drag_ == Drag::move) {
        if (const Entity* entity = entity_at(drag_start_)) document_.select({entity->id});
    } else if (drag_ == Drag::box) {
        std::set<Uuid> ids = adds_to_selection_ ? document_.selection() : std::set<Uuid>();
        const auto [left, right] = std::minmax(drag_start_.x, mouse_.x);
        const auto [top, bottom] = std::minmax(drag_start_.y, mouse_.y);
        for (const auto& entity : document_.scene.entities) {
            const Transform& at = entity->transform;
            if (at.x >= left && at.x <= right && at.y >= top && at.y <= bottom) ids.insert(entity->id);
        }
        document_.select(std::move(ids));
    }
    drag_ = Drag::none;
}

void SceneTools::paint_tile(double x, double y) {
    if (!document_.scene.contains(tile_of(x), tile_of(y))) return;
    document_.scene.tiles[static_cast<std::size_t>(y)][static_cast<std::size_t>(x)] = tile;
}

// Of entities on one spot, a selected one wins, so that one chosen in the list can be dragged out.
const Entity* SceneTools::entity_at(Point point) const {
    const Entity* best = nullptr;
    std::tuple<double, bool, double> best_rank;
    for (const auto& entity : document_.scene.entities) {
        const double across = std::abs(entity->transform.x - point.x);
        const double down = std::abs(entity->transform.y - point.y);
        const Collider collider = entity->collider.value_or(Collider());
        if (2 * across > std::max(collider.width, 1.0) || 2 * down > std::max(collider.height, 1.0)) continue;
        const std::tuple rank{-std::hypot(across, down), document_.selection().contains(entity->id),
                              entity->sprite ? entity->sprite->layer : 0};
        if (best != nullptr && rank < best_rank) continue;
        best = entity.get();
        best_rank = rank;
    }
    return best;
}

SceneTools::Point SceneTools::placement() const {
    if (snaps) return {std::floor(mouse_.x) + 0.5, std::floor(mouse_.y) + 0.5};
    return {rounded_to(mouse_.x, pixel_step), rounded_to(mouse_.y, pixel_step)};
}

Rectangle SceneTools::box_around(Point centre, double width, double height) const {
    const int left = viewport_.pixel_x(centre.x - width / 2);
    const int top = viewport_.pixel_y(centre.y - height / 2);
    return {left, top, viewport_.pixel_x(centre.x + width / 2) - left, viewport_.pixel_y(centre.y + height / 2) - top};
}

void SceneTools::draw(Canvas& canvas, const Art& art) const {
    canvas.clip = theme::scene;
    canvas.fill(theme::scene, theme::backdrop);
    draw_scene(canvas, art, document_.scene, viewport_, 0);
    canvas.clip = theme::scene;
    draw_grid(canvas);
    for (const auto& entity : document_.scene.entities) {
        if (can_be_seen(*entity)) continue;
        draw_marker(canvas, viewport_.pixel_x(entity->transform.x), viewport_.pixel_y(entity->transform.y),
                    2 + 3 * viewport_.scale);
    }
    for (const Entity* entity : document_.selected()) draw_handles(canvas, art, *entity);
    draw_cursor(canvas, art);
    canvas.clip = Canvas::whole;
}

void SceneTools::draw_grid(Canvas& canvas) const {
    constexpr Colour line = 0x12FFFFFF;
    const int width = document_.scene.width();
    const int height = document_.scene.height();
    const Rectangle room = box_around({width / 2.0, height / 2.0}, width, height);
    for (int column = 1; column < width; ++column)
        canvas.fill({viewport_.pixel_x(column), room.y, 1, room.height}, line);
    for (int row = 1; row < height; ++row) canvas.fill({room.x, viewport_.pixel_y(row), room.width, 1}, line);
    canvas.outline({room.x - 1, room.y - 1, room.width + 2, room.height + 2}, theme::disabled);
}

void SceneTools::draw_handles(Canvas& canvas, const Art& art, const Entity& entity) const {
    const Point centre{entity.transform.x, entity.transform.y};
    if (entity.collider)
        canvas.outline(box_around(centre, entity.collider->width, entity.collider->height), 0x9086D993);
    const Rectangle box = box_around(centre, 1.125, 1.125);
    canvas.outline(box, theme::gold);
    for (const int x : {box.x, box.x + box.width - 1}) {
        for (const int y : {box.y, box.y + box.height - 1}) canvas.fill({x - 1, y - 1, 3, 3}, theme::text);
    }
    if (document_.selection().size() > 1) return;
    const int width = width_of(entity.name) + 6;
    const Rectangle tag{box.x + (box.width - width) / 2, box.y - 16, width, 12};
    canvas.fill(tag, 0xD0101117);
    art.write(canvas, entity.name, tag.x + 3, tag.y + 1, theme::gold);
}

void SceneTools::draw_cursor(Canvas& canvas, const Art& art) const {
    if (drag_ == Drag::box) {
        const Rectangle box =
            box_around({std::midpoint(drag_start_.x, mouse_.x), std::midpoint(drag_start_.y, mouse_.y)},
                       std::abs(mouse_.x - drag_start_.x), std::abs(mouse_.y - drag_start_.y));
        canvas.fill(box, 0x307DB2FF);
        canvas.outline(box, theme::accent);
    }
    if (!is_mouse_inside_ || is_dragging()) return;
    if (tool == Tool::paint && document_.scene.contains(tile_of(mouse_.x), tile_of(mouse_.y))) {
        const Rectangle box = box_around({std::floor(mouse_.x) + 0.5, std::floor(mouse_.y) + 0.5}, 1, 1);
        draw_tile(canvas, art, tile, box.x, box.y, viewport_.scale);
        canvas.outline(box, theme::accent);
    } else if (tool == Tool::place) {
        const Rectangle box = box_around(placement(), 1, 1);
        const auto found = document_.templates.find(template_name);
        if (found != document_.templates.end() && found->second.components.sprite) {
            const Image& image = art.image(found->second.components.sprite->image);
            canvas.draw(image, box.x + (box.width - image.width * viewport_.scale) / 2,
                        box.y + box.height - image.height * viewport_.scale,
                        {.scale = viewport_.scale, .opacity = 0.6});
        }
        canvas.outline(box, theme::accent);
    } else if (const Entity* entity = tool == Tool::select ? entity_at(mouse_) : nullptr) {
        canvas.outline(box_around({entity->transform.x, entity->transform.y}, 1.125, 1.125), 0x80FFFFFF);
    }
}

}  // namespace sample
