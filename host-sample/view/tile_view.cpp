// Draws tiles. How one looks depends on its place and its neighbours, so a scene file holds only its kind.
#include <algorithm>
#include <cmath>

#include "view/layers.hpp"

namespace sample {
namespace {

bool is_masonry(char symbol) { return symbol == '#' || symbol == '%'; }
bool is_open(char symbol) { return !is_masonry(symbol) && symbol != void_tile; }

/// A tile, and the eight around it.
struct Neighbourhood {
    char symbol = '.';
    char left = '.';
    char right = '.';
    char above = '.';
    char below = '.';
    char above_left = '.';
    char above_right = '.';
    char below_left = '.';
    char below_right = '.';
};

/// The same for a place in every frame, with no pattern that the eye finds.
std::size_t variety_at(int column, int row) {
    std::uint32_t bits =
        static_cast<std::uint32_t>(column) * 0x9E3779B1U + static_cast<std::uint32_t>(row) * 0x85EBCA6BU;
    bits = (bits ^ (bits >> 15)) * 0x2C1B3C6DU;
    return bits >> 16;
}

struct TilePainter {
    Canvas& canvas;
    const Art& art;
    int x;
    int y;
    int scale;
    std::size_t variety = 0;
    std::uint64_t frame = 0;

    void paint(const Neighbourhood& tile) const {
        if (is_masonry(tile.symbol)) {
            paint_wall(tile);
            return;
        }
        switch (tile.symbol) {
            case '_': paint_carpet(tile); break;
            case '~': paint_water(tile); break;
            case '.':
            case ',':
            case '=': lay("tile_floor", variety); break;
            default: fill({0, 0, 16, 16}, void_colour); return;
        }
        if (tile.symbol == ',') lay("tile_rubble", variety / 16);
        if (is_masonry(tile.above)) {
            for (const int depth : {2, 4, 6}) fill({0, 0, 16, depth}, 0x38080614);
        }
        if (is_masonry(tile.left)) {
            for (const int depth : {2, 4}) fill({0, 0, depth, 16}, 0x34080614);
        }
        if (is_masonry(tile.right)) fill({15, 0, 1, 16}, 0x40080614);
        if (tile.symbol == '=') {
            const bool runs_down = tile.left != '=' && tile.right != '=' &&
                                   (tile.above == '=' || tile.below == '=' || is_masonry(tile.below));
            lay(runs_down ? "tile_bars_down" : "tile_bars", 0);
        }
    }

    /// Solid rock is dark. It has a pale coping where it meets a room, and a face where the room is in front of it.
    void paint_wall(const Neighbourhood& tile) const {
        const bool shows_face = is_open(tile.below);
        lay("tile_rock", variety);
        if (is_open(tile.left) || is_open(tile.below_left)) lay_coping({0, 0, 5, 16});
        if (is_open(tile.right) || is_open(tile.below_right)) lay_coping({11, 0, 5, 16});
        if (is_open(tile.above_left)) lay_coping({0, 0, 5, 5});
        if (is_open(tile.above_right)) lay_coping({11, 0, 5, 5});
        if (is_open(tile.above)) lay_coping({0, 0, 16, 5});
        if (shows_face) {
            lay_coping({0, 0, 16, 4});
            lay("tile_wall_face", variety);
        }
        constexpr Colour edge = 0xFF14101F;
        if (is_open(tile.above)) fill({0, 0, 16, 1}, edge);
        if (is_open(tile.left)) fill({0, 0, 1, 16}, edge);
        if (is_open(tile.right)) fill({15, 0, 1, 16}, edge);
        if (tile.symbol == '%') {
            const double pulse = std::sin(static_cast<double>((frame + variety) % 6283) / 25);
            canvas.draw(art.image("tile_rune", variety / 16), x, y + (shows_face ? 2 * scale : 0),
                        {.scale = scale, .opacity = 0.7 + 0.3 * pulse});
        }
    }

    void lay_coping(Rectangle part) const {
        const ClipScope scope(canvas, on_canvas(part));
        lay("tile_coping", variety);
    }

    void paint_carpet(const Neighbourhood& tile) const {
        lay("tile_carpet", variety);
        const int left = tile.left == '_' ? 0 : 2;
        const int top = tile.above == '_' ? 0 : 2;
        const int width = (tile.right == '_' ? 16 : 14) - left;
        const int height = (tile.below == '_' ? 16 : 14) - top;
        const auto edge = [&](char beside, Rectangle hem, Rectangle braid) {
            if (beside == '_') return;
            fill(hem, 0xFF35152B);
            fill(braid, 0xFF8E6838);
        };
        edge(tile.left, {0, 0, 2, 16}, {2, top, 1, height});
        edge(tile.right, {14, 0, 2, 16}, {13, top, 1, height});
        edge(tile.above, {0, 0, 16, 2}, {left, 2, width, 1});
        edge(tile.below, {0, 14, 16, 2}, {left, 13, width, 1});
    }

    void paint_water(const Neighbourhood& tile) const {
        constexpr Colour kerb = 0xFF625F84;
        lay("tile_water", frame / 14 + variety % 2 * 4);
        if (tile.above != '~') lay("tile_bank", 0);
        if (tile.left != '~') fill({0, 0, 1, 16}, kerb);
        if (tile.left != '~') fill({1, 0, 2, 16}, 0x50080614);
        if (tile.right != '~') fill({15, 0, 1, 16}, kerb);
        if (tile.below != '~') fill({0, 15, 16, 1}, kerb);
    }

    void lay(std::string_view name, std::size_t which) const {
        canvas.draw(art.image(name, which), x, y, {.scale = scale});
    }

    void fill(Rectangle part, Colour colour) const { canvas.fill(on_canvas(part), colour); }

    /// `part` is in the tile's own pixels.
    [[nodiscard]] Rectangle on_canvas(Rectangle part) const {
        return {x + part.x * scale, y + part.y * scale, part.width * scale, part.height * scale};
    }
};

}  // namespace

void draw_tile(Canvas& canvas, const Art& art, char symbol, int x, int y, int scale) {
    TilePainter{canvas, art, x, y, scale}.paint({.symbol = symbol});
}

void draw_tiles(Canvas& canvas, const Art& art, const Scene& scene, const Viewport& viewport, std::uint64_t frame) {
    const Rectangle area = canvas.clip;
    canvas.fill(area, void_colour);
    const auto within = [](double tiles, int count) {
        return tiles > 0 ? static_cast<int>(std::min<double>(tiles, count)) : 0;
    };
    const int first_column = within(viewport.scene_x(area.x) - 1, scene.width());
    const int end_column = within(viewport.scene_x(area.x + area.width) + 1, scene.width());
    const int end_row = within(viewport.scene_y(area.y + area.height) + 1, scene.height());
    for (int row = within(viewport.scene_y(area.y) - 1, scene.height()); row < end_row; ++row) {
        for (int column = first_column; column < end_column; ++column) {
            const TilePainter painter{
                canvas, art, viewport.pixel_x(column), viewport.pixel_y(row), viewport.scale, variety_at(column, row),
                frame};
            const auto at = [&](int across, int down) { return scene.tile_at(column + across, row + down); };
            painter.paint(
                {at(0, 0), at(-1, 0), at(1, 0), at(0, -1), at(0, 1), at(-1, -1), at(1, -1), at(-1, 1), at(1, 1)});
        }
    }
}

}  // namespace sample
