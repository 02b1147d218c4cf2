#include "view/art.hpp"

#include "view/text.hpp"

namespace sample {

Image make_box(int width, int height, Colour edge, Colour inside) {
    Image image{width, height, {}};
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x) {
            image.pixels.push_back(x == 0 || y == 0 || x == width - 1 || y == height - 1 ? edge : inside);
        }
    }
    return image;
}

const Image& Art::image(std::string_view name, std::size_t frame) const {
    static const Image marker = make_box(tile_size, tile_size, 0xFFFFFF00, 0xFFFF00FF);
    const auto found = images_.find(name);
    return found == images_.end() ? marker : found->second.frames[frame % found->second.frames.size()];
}

ImageTraits Art::traits(std::string_view name) const {
    const auto found = images_.find(name);
    return found == images_.end() ? ImageTraits{} : found->second.traits;
}

void Art::write(Canvas& canvas, std::string_view text, int x, int y, Colour colour, int scale) const {
    const ImageStyle style{.scale = scale, .opacity = (colour >> 24) / 255.0, .tint = colour | 0xFF000000};
    for (; !text.empty() && x < Canvas::width; x += letter_width * scale) {
        const Letter letter = font_.letter_for(take_column(text));
        canvas.draw(letter.image, x, y + letter.top * scale, style);
    }
}

}  // namespace sample
