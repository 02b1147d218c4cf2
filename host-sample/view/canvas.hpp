// The pixels of one frame. All drawing is done here in software, so a screenshot needs no display.
#pragma once

#include <cstdint>
#include <vector>

namespace sample {

/// 0xAARRGGBB.
using Colour = std::uint32_t;

struct Rectangle {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;

    [[nodiscard]] bool contains(int point_x, int point_y) const {
        return point_x >= x && point_y >= y && point_x < x + width && point_y < y + height;
    }
};

/// What lies in both, which may have no width or height.
Rectangle overlap(Rectangle first, Rectangle second);

/// The colour with its alpha multiplied by `opacity`, which is kept between 0 and 1.
Colour faded(Colour colour, double opacity);

struct Image {
    int width = 0;
    int height = 0;
    std::vector<Colour> pixels;
};

struct ImageStyle {
    int scale = 1;
    bool is_mirrored = false;
    double opacity = 1;
    Colour tint = 0;  ///< Laid over its pixels, by the tint's own alpha.
};

/// Drawing blends by alpha, and stays inside `clip`.
class Canvas {
public:
    static constexpr int width = 960;
    static constexpr int height = 540;
    static constexpr Rectangle whole{0, 0, width, height};

    std::vector<Colour> pixels = std::vector<Colour>(std::size_t{width} * height, 0xFF000000);
    Rectangle clip = whole;

    void fill(Rectangle area, Colour colour);
    /// Inside the area.
    void outline(Rectangle area, Colour colour, int thickness = 1);
    /// With its top left corner at x, y.
    void draw(const Image& image, int x, int y, const ImageStyle& style = {});
};

/// Narrows a canvas's clip for as long as it lives.
class ClipScope {
public:
    ClipScope(Canvas& canvas, Rectangle area) : canvas_(canvas), before_(canvas.clip) {
        canvas.clip = overlap(overlap(before_, area), Canvas::whole);
    }
    ClipScope(const ClipScope&) = delete;
    ClipScope& operator=(const ClipScope&) = delete;
    ~ClipScope() { canvas_.clip = before_; }

private:
    Canvas& canvas_;
    Rectangle before_;
};

}  // namespace sample
