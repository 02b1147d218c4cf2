#include "view/canvas.hpp"

#include <algorithm>
#include <cstddef>

namespace sample {
namespace {

/// `over` laid on `under` by its alpha. The result is opaque.
Colour blend(Colour under, Colour over) {
    const Colour share = (over >> 24) + (over >> 31);  // Out of 256, so that a shift divides.
    const Colour red_and_blue = ((over & 0xFF00FF) * share + (under & 0xFF00FF) * (256 - share)) >> 8;
    const Colour green = ((over & 0xFF00) * share + (under & 0xFF00) * (256 - share)) >> 8;
    return 0xFF000000 | (red_and_blue & 0xFF00FF) | (green & 0xFF00);
}

/// Tiles are most of a frame, and this spares them the general case's work for each pixel.
void draw_doubled(const Image& image, Colour* corner) {
    const Colour* source = image.pixels.data();
    const std::ptrdiff_t width = image.width;
    for (std::ptrdiff_t row = 0; row < image.height; ++row) {
        Colour* target = corner + row * 2 * Canvas::width;
        for (std::ptrdiff_t column = 0; column < width; ++column, target += 2) {
            const Colour colour = *source++;
            if (colour >= 0xFF000000) {
                target[0] = target[1] = target[Canvas::width] = target[Canvas::width + 1] = colour;
            } else if (colour > 0xFFFFFF) {
                for (const int at : {0, 1, Canvas::width, Canvas::width + 1}) target[at] = blend(target[at], colour);
            }
        }
    }
}

}  // namespace

Rectangle overlap(Rectangle first, Rectangle second) {
    const int x = std::max(first.x, second.x);
    const int y = std::max(first.y, second.y);
    const auto right = std::min(std::int64_t{first.x} + first.width, std::int64_t{second.x} + second.width);
    const auto bottom = std::min(std::int64_t{first.y} + first.height, std::int64_t{second.y} + second.height);
    if (right <= x || bottom <= y) return {};
    return {x, y, static_cast<int>(right - x), static_cast<int>(bottom - y)};
}

Colour faded(Colour colour, double opacity) {
    const double share = opacity > 0 ? std::min(opacity, 1.0) : 0;
    return (static_cast<Colour>((colour >> 24) * share) << 24) | (colour & 0xFFFFFF);
}

void Canvas::fill(Rectangle area, Colour colour) {
    if (colour >> 24 == 0) return;
    area = overlap(overlap(area, clip), whole);
    for (std::ptrdiff_t y = area.y; y < area.y + area.height; ++y) {
        Colour* row = pixels.data() + y * width + area.x;
        if (colour >> 24 == 0xFF) {
            std::fill_n(row, area.width, colour);
        } else {
            for (int x = 0; x < area.width; ++x) row[x] = blend(row[x], colour);
        }
    }
}

void Canvas::outline(Rectangle area, Colour colour, int thickness) {
    const int between = area.height - 2 * thickness;
    if (between <= 0 || area.width <= 2 * thickness) {
        fill(area, colour);
        return;
    }
    fill({area.x, area.y, area.width, thickness}, colour);
    fill({area.x, area.y + area.height - thickness, area.width, thickness}, colour);
    fill({area.x, area.y + thickness, thickness, between}, colour);
    fill({area.x + area.width - thickness, area.y + thickness, thickness, between}, colour);
}

void Canvas::draw(const Image& image, int x, int y, const ImageStyle& style) {
    const int scale = style.scale;
    const Rectangle area = overlap(overlap({x, y, image.width * scale, image.height * scale}, clip), whole);
    if (area.width == 0) return;
    const bool is_whole = area.width == image.width * scale && area.height == image.height * scale;
    if (is_whole && scale == 2 && !style.is_mirrored && style.tint == 0 && style.opacity >= 1) {
        draw_doubled(image, pixels.data() + std::ptrdiff_t{y} * width + x);
        return;
    }
    const Colour opacity = faded(0xFF000000, style.opacity) >> 24;
    const int right = area.x + area.width;
    for (int target_y = area.y; target_y < area.y + area.height; ++target_y) {
        const Colour* source = image.pixels.data() + std::ptrdiff_t{(target_y - y) / scale} * image.width;
        Colour* target = pixels.data() + std::ptrdiff_t{target_y} * width;
        for (int column = (area.x - x) / scale; x + column * scale < right; ++column) {
            const Colour pixel = source[style.is_mirrored ? image.width - 1 - column : column];
            if (pixel >> 24 == 0) continue;
            const Colour colour = (((pixel >> 24) * opacity / 255) << 24) | (blend(pixel, style.tint) & 0xFFFFFF);
            const int end = std::min(right, x + (column + 1) * scale);
            for (int at = std::max(area.x, x + column * scale); at < end; ++at) target[at] = blend(target[at], colour);
        }
    }
}

}  // namespace sample
