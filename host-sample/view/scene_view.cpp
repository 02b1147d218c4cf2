#include "view/scene_view.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "view/layers.hpp"

namespace sample {
namespace {

/// Rounded, and near enough to the canvas that sums of them fit an int.
int to_pixels(double tiles, int scale) {
    constexpr double farthest = 1e8;
    const double pixels = std::floor(tiles * Art::tile_size * scale + 0.5);
    return static_cast<int>(pixels > -farthest ? std::min(pixels, farthest) : -farthest);
}

/// An image that points right, turned about its centre to point that way.
Image turned(const Image& image, double facing_x, double facing_y) {
    const double length = std::hypot(facing_x, facing_y);
    if (!std::isnormal(length)) return image;
    const double cosine = facing_x / length;
    const double sine = facing_y / length;
    Image result{image.width, image.height, {}};
    for (int y = 0; y < image.height; ++y) {
        for (int x = 0; x < image.width; ++x) {
            const double across = x + 0.5 - image.width / 2.0;
            const double down = y + 0.5 - image.height / 2.0;
            const auto column = static_cast<int>(std::floor(across * cosine + down * sine + image.width / 2.0));
            const auto row = static_cast<int>(std::floor(down * cosine - across * sine + image.height / 2.0));
            const bool is_inside = Rectangle{0, 0, image.width, image.height}.contains(column, row);
            const int index = row * image.width + column;
            result.pixels.push_back(is_inside ? image.pixels[static_cast<std::size_t>(index)] : 0);
        }
    }
    return result;
}

void draw_shadow(Canvas& canvas, int centre, int ground, int half_width, int scale, double opacity) {
    const Colour colour = faded(0x60060410, opacity);
    const int inner = (half_width - 2) * scale;
    canvas.fill({centre - inner, ground - 3 * scale, 2 * inner, scale}, colour);
    canvas.fill({centre - half_width * scale, ground - 2 * scale, 2 * half_width * scale, 2 * scale}, colour);
    canvas.fill({centre - inner, ground, 2 * inner, scale}, colour);
}

void draw_sprite(Canvas& canvas, const Art& art, const Entity& entity, const Viewport& viewport, std::uint64_t frame,
                 const Lighting* lighting) {
    const Sprite& sprite = *entity.sprite;
    const Transform& transform = entity.transform;
    const ImageTraits traits = art.traits(sprite.image);
    // The UUID keeps a row of torches from flickering in step.
    const std::size_t step = traits.flickers || entity.is_moving ? (frame + entity.id.low % 64) / 8 : 0;
    const Image& image = art.image(sprite.image, step);

    const int scale = viewport.scale;
    const int centre = viewport.pixel_x(transform.x);
    const int ground = viewport.pixel_y(transform.y) + Art::tile_size / 2 * scale;
    if (traits.has_shadow && sprite.layer >= 0) {
        draw_shadow(canvas, centre, ground, image.width * 3 / 8, scale, sprite.opacity);
    }

    ImageStyle style{.scale = scale, .opacity = sprite.opacity};
    if (entity.health && entity.health->hurt > 0) {
        style.tint = std::fmod(entity.health->hurt, 8) >= 4 ? 0xB0FFFFFF : 0x90FF3040;
    } else if (lighting != nullptr) {
        style.tint = lighting->shade_at(centre, viewport.pixel_y(transform.y));
    }
    const int x = centre - image.width * scale / 2;
    const int y = ground - image.height * scale;
    if (traits.turns) {
        canvas.draw(turned(image, transform.facing_x, transform.facing_y), x, y, style);
    } else {
        style.is_mirrored = transform.facing_x < 0;
        canvas.draw(image, x, y, style);
    }
}

}  // namespace

// The two terms are rounded apart, so that tiles and sprites move together as the view glides.
int Viewport::pixel_x(double tiles) const {
    return area.x + area.width / 2 + to_pixels(tiles, scale) - to_pixels(x, scale);
}
int Viewport::pixel_y(double tiles) const {
    return area.y + area.height / 2 + to_pixels(tiles, scale) - to_pixels(y, scale);
}
double Viewport::scene_x(int pixel) const { return static_cast<double>(pixel - pixel_x(0)) / (Art::tile_size * scale); }
double Viewport::scene_y(int pixel) const { return static_cast<double>(pixel - pixel_y(0)) / (Art::tile_size * scale); }

void draw_scene(Canvas& canvas, const Art& art, const Scene& scene, const Viewport& viewport, std::uint64_t frame) {
    const ClipScope scope(canvas, viewport.area);
    draw_tiles(canvas, art, scene, viewport, frame);
    draw_sprites(canvas, art, scene, viewport, frame, nullptr);
}

void draw_sprites(Canvas& canvas, const Art& art, const Scene& scene, const Viewport& viewport, std::uint64_t frame,
                  const Lighting* lighting) {
    // The margins are for the largest image, which is four tiles each way.
    const Rectangle area = canvas.clip;
    const double left = viewport.scene_x(area.x) - 2;
    const double right = viewport.scene_x(area.x + area.width) + 2;
    const double top = viewport.scene_y(area.y) - 1;
    const double bottom = viewport.scene_y(area.y + area.height) + 4;
    std::vector<std::tuple<double, double, std::size_t>> order;
    for (std::size_t index = 0; index < scene.entities.size(); ++index) {
        const Entity& entity = *scene.entities[index];
        const Transform& at = entity.transform;
        const bool is_near = at.x > left && at.x < right && at.y > top && at.y < bottom;
        if (is_near && entity.sprite && entity.sprite->visible) order.emplace_back(entity.sprite->layer, at.y, index);
    }
    std::ranges::sort(order);
    for (const auto& [layer, y, index] : order)
        draw_sprite(canvas, art, *scene.entities[index], viewport, frame, lighting);
}

}  // namespace sample
