#include "view/font.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <vector>

#include "view/art.hpp"
#include "view/text.hpp"

namespace sample {
namespace {

// Rows, from the top of a capital.
constexpr int small_letter_top = 2;
constexpr int descender_top = 7;

/// A letter's whole room, in which it is put together.
class LetterGrid {
public:
    void draw(const Image& image, int top) {
        auto pixel = image.pixels.begin();
        for (int y = top; y < top + image.height; ++y) {
            for (int x = 0; x < image.width; ++x, ++pixel) {
                if (*pixel != 0 && y >= first && y < end) row(y)[static_cast<std::size_t>(x)] = *pixel;
            }
        }
    }

    void clear_above(int limit) {
        for (int y = first; y < limit; ++y) row(y) = {};
    }

    [[nodiscard]] int top_of_ink() {
        int y = first;
        while (y < small_letter_top && row(y) == Row()) ++y;
        return y;
    }

    /// A capital or an ascender, and not a small letter under an accent.
    [[nodiscard]] bool is_tall() { return top_of_ink() == 0 && row(1) != Row(); }

    /// Lowers the top by taking out the row that is least missed: one that is like the next, in the longest such run.
    void shorten() {
        int dropped = small_letter_top;
        int longest = 0;
        for (int y = 0, run = 0; y + 1 < descender_top; ++y) {
            run = row(y) == row(y + 1) ? run + 1 : 0;
            if (run > longest) std::tie(longest, dropped) = std::pair(run, y);
        }
        for (int y = dropped; y > first; --y) row(y) = row(y - 1);
        row(first) = {};
    }

    [[nodiscard]] Image image() const {
        Image image{Art::letter_width, end - first, {}};
        for (const Row& each : rows_) image.pixels.insert(image.pixels.end(), each.begin(), each.end());
        return image;
    }

private:
    using Row = std::array<Colour, Art::letter_width>;
    static constexpr int first = -Font::headroom;
    static constexpr int end = first + Art::line_height;

    Row& row(int y) { return rows_[static_cast<std::size_t>(y - first)]; }

    std::array<Row, Art::line_height> rows_{};
};

Letter box_letter() { return {make_box(Art::letter_width - 1, descender_top, 0xFFFFFFFF, 0)}; }

}  // namespace

Letter with_accent(const Letter& letter, const Accent& accent) {
    LetterGrid grid;
    grid.draw(letter.image, letter.top);
    int top = descender_top;
    if (accent.is_above) {
        if (letter.is_dotted) grid.clear_above(small_letter_top);
        if (grid.is_tall()) grid.shorten();
        // A row stays empty between the two, where there is room.
        top = std::max(grid.top_of_ink() - 1 - accent.image.height, -Font::headroom);
    }
    grid.draw(accent.image, top);
    return {grid.image(), -Font::headroom, letter.is_dotted && !accent.is_above};
}

Letter Font::letter_for(std::string_view column) const {
    char32_t character = take_character(column);
    std::vector<const Accent*> loose;
    while (!column.empty()) {
        const char32_t mark = take_character(column);
        if (const auto composed = compositions.find({character, mark}); composed != compositions.end()) {
            character = composed->second;
        } else if (const auto accent = accents.find(mark); accent != accents.end()) {
            loose.push_back(&accent->second);
        }
    }
    const auto found = letters.find(character);
    Letter letter = found != letters.end() ? found->second : is_blank(character) ? Letter() : box_letter();
    for (const Accent* accent : loose) letter = with_accent(letter, *accent);
    return letter;
}

}  // namespace sample
