// Reads the files in `art/`, whose form is described at the top of palette.txt and font.txt.
#include <algorithm>
#include <bide/files.hpp>
#include <charconv>
#include <filesystem>
#include <iterator>
#include <optional>
#include <span>
#include <sstream>

#include "scene/text.hpp"
#include "view/art.hpp"
#include "view/text.hpp"

namespace sample {
namespace {

using Words = std::vector<std::string>;

Words words_in(const std::string& line) {
    std::istringstream stream(line);
    return {std::istream_iterator<std::string>(stream), {}};
}

/// RRGGBB or RRGGBBAA.
std::optional<Colour> parse_colour(const std::string& text) {
    Colour value = 0;
    const char* end = text.data() + text.size();
    if ((text.size() != 6 && text.size() != 8) || std::from_chars(text.data(), end, value, 16).ptr != end) return {};
    return text.size() == 6 ? 0xFF000000 | value : (value >> 8) | (value << 24);
}

/// One character, or U+ and its number.
std::optional<char32_t> parse_character(std::string_view word) {
    if (word.empty()) return {};
    if (word.starts_with("U+")) {
        std::uint32_t number = 0;
        const auto [stop, problem] = std::from_chars(word.data() + 2, word.data() + word.size(), number, 16);
        return problem == std::errc() && stop == word.data() + word.size() ? std::optional<char32_t>(number)
                                                                           : std::nullopt;
    }
    const char32_t character = take_character(word);
    return word.empty() ? std::optional(character) : std::nullopt;
}

}  // namespace

class Art::Reader {
public:
    Art art;

    bide::Status read_file(const std::filesystem::path& path) {
        path_ = path.string();
        line_ = 0;
        std::error_code ignored;
        if (!std::filesystem::is_regular_file(path, ignored)) return bide::Error{"file", "cannot read " + path_};
        const bide::Result<std::vector<std::uint8_t>> bytes = bide::read_file(path_);
        if (!bytes) return bytes.error();
        const bide::Result<std::string> lines = decode_lines(std::string(bytes->begin(), bytes->end()), path_);
        if (!lines) return bide::Error{"art", lines.error().message};
        std::istringstream file(*lines);
        for (Words words; next_line(file, words);) {
            if (words.empty() || words[0].starts_with('#')) continue;
            if (const bide::Status status = read_entry(file, words); !status) return status.error();
        }
        return {};
    }

private:
    static constexpr int longest_side = 64;
    static constexpr int tallest_letter = 10;

    [[nodiscard]] bide::Error mistake(const std::string& message, int line = 0) const {
        return {"art", path_ + ":" + std::to_string(line == 0 ? line_ : line) + ": " + message};
    }

    bool next_line(std::istream& file, Words& words) {
        std::string line;
        if (!std::getline(file, line)) return false;
        ++line_;
        words = words_in(line);
        return true;
    }

    bide::Status read_entry(std::istream& file, const Words& words) {
        const std::string& kind = words[0];
        if (kind == "colour") return read_colour(words);
        if (kind == "image") return read_image(file, words);
        if (kind == "letters" || kind == "above" || kind == "below") return read_letters(file, words);
        if (kind == "alike") return read_pairs(std::span(words).subspan(1), std::nullopt);
        if (kind == "composed") return read_composed(words);
        if (kind == "dotted") return read_dotted(words);
        return mistake("expected `colour`, `image`, `letters`, `alike`, `dotted`, `above`, `below` or `composed`");
    }

    bide::Status read_colour(const Words& words) {
        const auto colour = words.size() >= 3 && words[1].size() == 1 ? parse_colour(words[2]) : std::nullopt;
        if (!colour) return mistake("expected `colour`, one character, and RRGGBB or RRGGBBAA");
        if (!palette_.emplace(words[1][0], *colour).second) return mistake("`" + words[1] + "` already has a colour");
        return {};
    }

    bide::Status read_image(std::istream& file, const Words& words) {
        if (words.size() < 2) return mistake("the image has no name");
        if (art.has_image(words[1])) return mistake("there is already an image `" + words[1] + "`");
        ImageTraits traits;
        for (const std::string& word : std::span(words).subspan(2)) {
            const auto glow = word.starts_with("glow=") ? parse_colour(word.substr(5)) : std::nullopt;
            if (glow) {
                traits.glow = *glow;
            } else if (word == "flickers") {
                traits.flickers = true;
            } else if (word == "turns" || word == "flat") {
                traits.turns = traits.turns || word == "turns";
                traits.has_shadow = false;
            } else {
                return mistake("expected `flickers`, `turns`, `flat` or `glow=RRGGBB`, but found `" + word + "`");
            }
        }
        auto frames = read_grids(file);
        if (!frames) return frames.error();
        art.images_[words[1]] = {std::move(*frames), traits};
        return {};
    }

    bide::Status read_letters(std::istream& file, const Words& words) {
        const int heading = line_;
        auto grids = read_grids(file);
        if (!grids) return grids.error();
        if (grids->size() != words.size() - 1) return mistake("each letter needs one grid", heading);
        for (std::size_t index = 0; index < grids->size(); ++index) {
            Image& grid = (*grids)[index];
            const std::optional<char32_t> character = parse_character(words[index + 1]);
            if (!character || grid.width > letter_width || grid.height > tallest_letter) {
                return mistake("a letter is one character, of at most 6 by 10 pixels", heading);
            }
            if (words[0] == "letters") {
                art.font_.letters[*character] = {std::move(grid)};
            } else {
                art.font_.accents[*character] = {std::move(grid), words[0] == "above"};
            }
        }
        return {};
    }

    bide::Status read_dotted(const Words& words) {
        for (const std::string& word : std::span(words).subspan(1)) {
            Letter* letter = find_letter(word);
            if (letter == nullptr) return mistake("there is no letter " + excerpt(word) + " yet");
            letter->is_dotted = true;
        }
        return {};
    }

    bide::Status read_composed(const Words& words) {
        const std::optional<char32_t> mark = words.size() > 1 ? parse_character(words[1]) : std::nullopt;
        if (!mark || !art.font_.accents.contains(*mark)) return mistake("expected a mark from `above` or `below`");
        return read_pairs(std::span(words).subspan(2), mark);
    }

    /// Each makes a new letter from an old one, and the mark if there is one.
    bide::Status read_pairs(std::span<const std::string> pairs, std::optional<char32_t> mark) {
        Font& font = art.font_;
        for (const std::string& pair : pairs) {
            const std::size_t sign = pair.find('=', 1);
            const std::optional<char32_t> made = parse_character(pair.substr(0, sign));
            if (!made || sign == std::string::npos) return mistake("expected X=A, but found " + excerpt(pair));
            const std::string name = pair.substr(sign + 1);
            const Letter* base = find_letter(name);
            if (base == nullptr) return mistake("there is no letter " + excerpt(name) + " yet");
            if (mark) {
                font.compositions[{parse_character(name).value_or(0), *mark}] = *made;
                font.letters.emplace(*made, with_accent(*base, font.accents.at(*mark)));
            } else {
                font.letters[*made] = *base;
            }
        }
        return {};
    }

    /// Null if there is none.
    Letter* find_letter(std::string_view name) {
        const std::optional<char32_t> character = parse_character(name);
        const auto found = character ? art.font_.letters.find(*character) : art.font_.letters.end();
        return found == art.font_.letters.end() ? nullptr : &found->second;
    }

    /// Grids that stand side by side, down to an empty line.
    bide::Result<std::vector<Image>> read_grids(std::istream& file) {
        const int heading = line_;
        std::vector<Image> grids;
        for (Words rows; next_line(file, rows) && !rows.empty();) {
            if (grids.empty()) grids.resize(rows.size());
            if (rows.size() != grids.size()) return mistake("this line and the first differ in their number of grids");
            for (std::size_t index = 0; index < rows.size(); ++index) {
                if (const bide::Status status = add_row(grids[index], rows[index]); !status) return status.error();
            }
        }
        if (grids.empty()) return mistake("no grid follows", heading);
        return grids;
    }

    bide::Status add_row(Image& grid, const std::string& row) const {
        if (std::ssize(row) > longest_side || grid.height == longest_side) {
            return mistake("a grid has at most " + std::to_string(longest_side) + " pixels each way");
        }
        if (grid.height++ == 0) grid.width = static_cast<int>(row.size());
        if (std::ssize(row) != grid.width) {
            return mistake("this row has " + std::to_string(row.size()) + " pixels, but the first has " +
                           std::to_string(grid.width));
        }
        for (const char symbol : row) {
            const auto found = palette_.find(symbol);
            if (found == palette_.end()) return mistake("`" + std::string(1, symbol) + "` is not in the palette");
            grid.pixels.push_back(found->second);
        }
        return {};
    }

    std::map<char, Colour> palette_{{'.', 0}};
    std::string path_;
    int line_ = 0;
};

bide::Result<Art> Art::read(const std::string& folder) {
    const std::filesystem::path palette = std::filesystem::path(folder) / "palette.txt";
    std::vector<std::filesystem::path> paths;
    std::error_code failure;
    for (std::filesystem::directory_iterator entry(folder, failure), end; !failure && entry != end;
         entry.increment(failure)) {
        if (entry->path().extension() == ".txt" && entry->path() != palette) paths.push_back(entry->path());
    }
    if (failure) return bide::Error{"file", "cannot read " + folder + ": " + failure.message()};
    std::ranges::sort(paths);
    paths.insert(paths.begin(), palette);

    Reader reader;
    for (const std::filesystem::path& path : paths) {
        if (const bide::Status status = reader.read_file(path); !status) return status.error();
    }
    return std::move(reader.art);
}

}  // namespace sample
