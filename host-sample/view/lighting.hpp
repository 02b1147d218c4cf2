// The dark of the crypt, and the lights in it.
#pragma once

#include <array>
#include <vector>

#include "view/scene_view.hpp"

namespace sample {

class Lighting {
public:
    /// Works out how bright each part of that area of the canvas is.
    Lighting(const Art& art, const Scene& scene, const Viewport& viewport, Rectangle area, std::uint64_t frame);

    /// Lights what has been drawn in the area.
    void apply(Canvas& canvas) const;

    /// The tint for a sprite at that pixel. Sprites are only ever dimmed, as a light would wash out the one that holds
    /// it.
    [[nodiscard]] Colour shade_at(int x, int y) const;

private:
    /// What red, green and blue are multiplied by.
    using Brightness = std::array<float, 3>;

    void fill_with_gloom();
    /// Gives false if the light is out of sight.
    bool add(int x, int y, double radius, Colour colour, double strength);

    Rectangle area_;
    int columns_;
    int rows_;
    std::vector<Brightness> cells_;
};

}  // namespace sample
