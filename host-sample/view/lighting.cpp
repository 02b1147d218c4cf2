// The dark of the crypt, and the lights in it.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstring>

#include "view/layers.hpp"

namespace sample {
namespace {

/// Light is worked out for squares of this many pixels each way.
constexpr int light_cell = 4;
/// These two bound the cost of a frame.
constexpr std::size_t most_lights = 48;
constexpr double farthest_light = 12;

/// What red, green and blue are multiplied by.
using Brightness = std::array<float, 3>;

struct LightMap {
    Rectangle area;
    int columns = (area.width + light_cell - 1) / light_cell;
    int rows = (area.height + light_cell - 1) / light_cell;
    std::vector<Brightness> cells{};

    /// Cold, and darker towards the corners.
    void fill_with_gloom() {
        cells.resize(static_cast<std::size_t>(columns) * static_cast<std::size_t>(rows));
        Brightness* cell = cells.data();
        const float step = 1 / static_cast<float>(columns);
        for (int row = 0; row < rows; ++row) {
            const float down = static_cast<float>(row) / static_cast<float>(rows) - 0.5F;
            for (int column = 0; column < columns; ++column) {
                const float across = static_cast<float>(column) * step - 0.5F;
                const float level = 1 - 0.55F * (across * across + down * down);
                *cell++ = {0.60F * level, 0.63F * level, 0.78F * level};
            }
        }
    }

    /// Gives false if the light is out of sight.
    bool add(int x, int y, double radius, Colour colour, double strength) {
        const int reach = static_cast<int>(radius) / light_cell + 2;
        const Rectangle lit =
            overlap({(x - area.x) / light_cell - reach, (y - area.y) / light_cell - reach, 2 * reach, 2 * reach},
                    {0, 0, columns, rows});
        const auto share = [&](int shift) { return static_cast<float>(((colour >> shift) & 0xFF) * strength / 255); };
        const Brightness glow{share(16), share(8), share(0)};
        const auto inverse = static_cast<float>(1 / (radius * radius));
        for (int row = lit.y; row < lit.y + lit.height; ++row) {
            const auto down = static_cast<float>(area.y + row * light_cell - y);
            for (int column = lit.x; column < lit.x + lit.width; ++column) {
                const auto across = static_cast<float>(area.x + column * light_cell - x);
                const float nearness = 1 - (across * across + down * down) * inverse;
                if (nearness <= 0) continue;
                Brightness& cell = cells.data()[row * columns + column];
                for (std::size_t part = 0; part < 3; ++part) cell[part] += glow[part] * nearness * nearness * nearness;
            }
        }
        return lit.width > 0;
    }

    void apply(Canvas& canvas) const {
        // A factor for each byte of a row, in 128ths, lets the compiler work on many bytes at once.
        constexpr std::size_t cell_bytes = light_cell * sizeof(Colour);
        std::vector<std::array<std::uint8_t, cell_bytes>> factors(static_cast<std::size_t>(columns));
        const Brightness* cell = cells.data();
        for (int y = 0; y < area.height; ++y) {
            if (y % light_cell == 0) {
                for (auto& bytes : factors) {
                    std::array<Colour, light_cell> colours{};
                    colours.fill(factors_of(*cell++));
                    std::memcpy(bytes.data(), colours.data(), cell_bytes);
                }
            }
            Colour* row = canvas.pixels.data() + std::ptrdiff_t{area.y + y} * Canvas::width + area.x;
            const auto light = [&](int x, std::size_t size) {
                const auto factor = factors[static_cast<std::size_t>(x / light_cell)];
                std::array<std::uint8_t, cell_bytes> bytes{};
                std::memcpy(bytes.data(), row + x, size);
                for (std::size_t index = 0; index < cell_bytes; ++index) {
                    const auto product = static_cast<std::uint16_t>(bytes[index] * factor[index]);
                    bytes[index] =
                        static_cast<std::uint8_t>(std::min<std::int16_t>(static_cast<std::int16_t>(product >> 7), 255));
                }
                std::memcpy(row + x, bytes.data(), size);
            };
            int x = 0;
            for (; x + light_cell <= area.width; x += light_cell) light(x, cell_bytes);
            if (x < area.width) light(x, static_cast<std::size_t>(area.width - x) * sizeof(Colour));
        }
    }

    static Colour factors_of(const Brightness& cell) {
        const auto part = [&](std::size_t index, float most) {
            return static_cast<Colour>(static_cast<int>(std::min(cell[index], most) * 128));
        };
        return 0x80000000 | part(0, 1.9F) << 16 | part(1, 1.5F) << 8 | part(2, 1.4F);
    }
};

}  // namespace

void draw_lighting(Canvas& canvas, const Art& art, const Scene& scene, const Viewport& viewport, std::uint64_t frame) {
    LightMap map{overlap(canvas.clip, Canvas::whole)};
    if (map.area.width == 0) return;
    map.fill_with_gloom();
    std::size_t lights = 0;
    for (const auto& entity : scene.entities) {
        const auto& sprite = entity->sprite;
        if (!sprite || !sprite->visible || !(sprite->light > 0.01) || !(sprite->opacity > 0)) continue;
        const ImageTraits traits = art.traits(sprite->image);
        const auto time = static_cast<double>((frame + entity->id.low) % 100000);
        const double flicker = traits.flickers ? 0.03 * std::sin(time / 7) + 0.02 * std::sin(time / 3.1) : 0;
        const double tiles = std::min(sprite->light, farthest_light) * (1.15 + flicker);
        const bool is_seen = map.add(viewport.pixel_x(entity->transform.x), viewport.pixel_y(entity->transform.y),
                                     tiles * Art::tile_size * viewport.scale, traits.glow,
                                     (1.2 + 2 * flicker) * std::min(sprite->opacity, 1.0));
        if (is_seen && ++lights == most_lights) break;
    }
    map.apply(canvas);
}

}  // namespace sample
