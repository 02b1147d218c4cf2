// The sprites, tiles and letters, read from the text files in `art/`.
#pragma once

#include <bide/error.hpp>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "view/canvas.hpp"
#include "view/font.hpp"

namespace sample {

/// How an image behaves, from the words after its name.
struct ImageTraits {
    bool flickers = false;     ///< Its frames run even while it stands still.
    bool turns = false;        ///< It points the way that its entity faces.
    bool has_shadow = true;    ///< Unless it is `flat`, or turns.
    Colour glow = 0xFFFF9420;  ///< The colour of any light that it gives.
};

class Art {
public:
    static constexpr int tile_size = 16;
    // Every letter has the same room, with its spacing and its accents.
    static constexpr int letter_width = 6;
    static constexpr int line_height = 11;

    /// Errors: `file`; `art`, with a message that begins `PATH:LINE: `.
    static bide::Result<Art> read(const std::string& folder);

    /// One of an image's frames, counting round. An unknown name gives a marker that is hard to miss.
    [[nodiscard]] const Image& image(std::string_view name, std::size_t frame = 0) const;
    [[nodiscard]] bool has_image(std::string_view name) const { return images_.contains(name); }
    [[nodiscard]] ImageTraits traits(std::string_view name) const;

    /// One line of UTF-8, with the top left corner of a capital at x, y. Accents rise `Font::headroom` over that.
    /// A character with no letter is drawn as a box.
    void write(Canvas& canvas, std::string_view text, int x, int y, Colour colour, int scale = 1) const;

private:
    class Reader;

    struct Animation {
        std::vector<Image> frames;
        ImageTraits traits;
    };

    std::map<std::string, Animation, std::less<>> images_;
    Font font_;
};

Image make_box(int width, int height, Colour edge, Colour inside);

/// In pixels, at a scale of 1.
int width_of(std::string_view text);

/// Breaks UTF-8 at line ends, at spaces where it can, and else inside a word.
std::vector<std::string> wrap(std::string_view text, int columns);

}  // namespace sample
