// Reads the files in `art/`, whose form is described at the top of palette.txt.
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
            const bide::Status status = words[0] == "colour"    ? read_colour(words)
                                        : words[0] == "image"   ? read_image(file, words)
                                        : words[0] == "letters" ? read_letters(file, words)
                                                                : mistake("expected `colour`, `image` or `letters`");
            if (!status) return status.error();
        }
        return {};
    }

private:
    static constexpr int longest_side = 64;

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
            std::string_view name = words[index + 1];
            Image& grid = (*grids)[index];
            const char32_t character = take_character(name);
            if (!name.empty() || grid.width > letter_width || grid.height > line_height) {
                return mistake("a letter is one character, of at most 6 by 10 pixels", heading);
            }
            art.letters_[character] = std::move(grid);
        }
        return {};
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
