#include "view/lighting.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstring>

namespace sample {
namespace {

/// Light is worked out for squares of this many pixels each way.
constexpr int light_cell = 4;
// These two bound the cost of a frame.
constexpr std::size_t most_lights = 48;
constexpr double farthest_light = 12;

/// A factor for each byte of one row of a cell, in 128ths, so that the compiler can work on them all at once.
using Factors = std::array<std::uint8_t, light_cell * sizeof(Colour)>;

Factors factors_of(float red, float green, float blue) {
    const auto part = [](float level, float most) {
        return static_cast<Colour>(static_cast<int>(std::min(level, most) * 128));
    };
    std::array<Colour, light_cell> colours{};
    colours.fill(0x80000000 | part(red, 1.75F) << 16 | part(green, 1.35F) << 8 | part(blue, 1.4F));
    return std::bit_cast<Factors>(colours);
}

inline void multiply(Colour* pixels, int count, const Factors& factors) {
    const std::size_t size = static_cast<std::size_t>(count) * sizeof(Colour);
    Factors bytes{};
    std::memcpy(bytes.data(), pixels, size);
    for (std::size_t index = 0; index < bytes.size(); ++index) {
        const auto product = static_cast<std::uint16_t>(bytes[index] * factors[index]);
        bytes[index] = static_cast<std::uint8_t>(std::min<std::int16_t>(static_cast<std::int16_t>(product >> 7), 255));
    }
    std::memcpy(pixels, bytes.data(), size);
}

}  // namespace

Lighting::Lighting(const Art& art, const Scene& scene, const Viewport& viewport, Rectangle area, std::uint64_t frame)
    : area_(overlap(area, Canvas::whole)),
      columns_(area_.width / light_cell + 1),
      rows_(area_.height / light_cell + 1),
      cells_(static_cast<std::size_t>(columns_) * static_cast<std::size_t>(rows_)) {
    fill_with_gloom();
    std::size_t lights = 0;
    for (const auto& entity : scene.entities) {
        const auto& sprite = entity->sprite;
        const bool shines = sprite && sprite->visible && sprite->light > 0.01 && sprite->opacity > 0;
        if (!shines) continue;
        const ImageTraits traits = art.traits(sprite->image);
        const auto time = static_cast<double>((frame + entity->id.low) % 100000);
        const double flicker = traits.flickers ? 0.03 * std::sin(time / 7) + 0.02 * std::sin(time / 3.1) : 0;
        const double tiles = std::min(sprite->light, farthest_light) * (1.0 + flicker);
        const bool is_seen = add(viewport.pixel_x(entity->transform.x), viewport.pixel_y(entity->transform.y),
                                 tiles * Art::tile_size * viewport.scale, traits.glow,
                                 (1.15 + 2 * flicker) * std::min(sprite->opacity, 1.0));
        if (is_seen && ++lights == most_lights) break;
    }
}

// It is cold, and darker towards the corners.
void Lighting::fill_with_gloom() {
    Brightness* cell = cells_.data();
    const float step = 1 / static_cast<float>(columns_);
    for (int row = 0; row < rows_; ++row) {
        const float down = static_cast<float>(row) / static_cast<float>(rows_) - 0.5F;
        for (int column = 0; column < columns_; ++column) {
            const float across = static_cast<float>(column) * step - 0.5F;
            const float level = 1 - 0.55F * (across * across + down * down);
            *cell++ = {0.64F * level, 0.71F * level, 0.84F * level};
        }
    }
}

bool Lighting::add(int x, int y, double radius, Colour colour, double strength) {
    const int reach = static_cast<int>(radius) / light_cell + 2;
    const Rectangle lit =
        overlap({(x - area_.x) / light_cell - reach, (y - area_.y) / light_cell - reach, 2 * reach, 2 * reach},
                {0, 0, columns_, rows_});
    const auto share = [&](int shift) { return static_cast<float>(((colour >> shift) & 0xFF) * strength / 255); };
    const Brightness glow{share(16), share(8), share(0)};
    const auto inverse = static_cast<float>(1 / (radius * radius));
    for (int row = lit.y; row < lit.y + lit.height; ++row) {
        const auto down = static_cast<float>(area_.y + row * light_cell - y);
        Brightness* cell = cells_.data() + std::ptrdiff_t{row} * columns_ + lit.x;
        for (int column = lit.x; column < lit.x + lit.width; ++column, ++cell) {
            const auto across = static_cast<float>(area_.x + column * light_cell - x);
            const float nearness = std::max(1 - (across * across + down * down) * inverse, 0.0F);
            for (std::size_t part = 0; part < glow.size(); ++part)
                (*cell)[part] += glow[part] * (nearness * nearness * nearness);
        }
    }
    return lit.width > 0;
}

void Lighting::apply(Canvas& canvas) const {
    std::vector<Factors> factors(static_cast<std::size_t>(columns_));
    const Brightness* cell = cells_.data();
    for (int y = 0; y < area_.height; ++y) {
        if (y % light_cell == 0) {
            for (Factors& each : factors) {
                const auto [red, green, blue] = *cell++;
                each = factors_of(red, green, blue);
            }
        }
        Colour* pixels = canvas.pixels.data() + std::ptrdiff_t{area_.y + y} * Canvas::width + area_.x;
        const Factors* next = factors.data();
        for (int left = area_.width / light_cell; left > 0; --left, pixels += light_cell)
            multiply(pixels, light_cell, *next++);
        multiply(pixels, area_.width % light_cell, *next);
    }
}

Colour Lighting::shade_at(int x, int y) const {
    const int index = std::clamp((y - area_.y) / light_cell, 0, rows_ - 1) * columns_ +
                      std::clamp((x - area_.x) / light_cell, 0, columns_ - 1);
    const auto [red, green, blue] = cells_[static_cast<std::size_t>(index)];
    return faded(0xFF12122E, 0.8 * (1 - (red + green + blue) / 3));
}

}  // namespace sample
