#include "tests/edits/damage.hpp"

#include <sstream>

#include "tests/edits/game.hpp"
#include "tests/properties/program.hpp"

namespace bide::edits {
namespace {

constexpr std::size_t lines_for_each_edit = 16;
constexpr std::uint64_t most_attempts = 8;

// Its fate goes by its text, so that it stays the same while the story is shrunk round it.
std::string damaged_line(const std::string& line, std::uint64_t seed) {
    for (const char letter : line) seed = letter == ' ' ? seed : seed * 31 + static_cast<std::uint64_t>(letter);
    properties::Dice dice(seed);
    if (dice.below(line.ends_with("fn () {\n") ? 3 : lines_for_each_edit) > 0) return line;
    if (line.ends_with("{\n")) {
        constexpr std::array openings{"Do(late);\n", "Do(early);\n", "defer { Do(\"end\"); }\nDo(\"begin\");\n",
                                      "var fresh = ticks();\ndefer { Do(fresh); }\nDo(\"begin\");\n"};
        return line + openings.at(dice.below(openings.size()));
    }
    std::string edited = line;
    const std::size_t letter = line.find_first_of("\"0123456789");
    switch (dice.below(7)) {
        case 0: return "";
        case 1: return line + line;
        case 2: return "for (twice in 0..2) " + line;
        case 3: return "spawn { " + line + "}\n";
        case 4: return "var local = ticks();\n" + line + "on(\"Bell\", fn () { Do(local); });\n";
        case 5: return "var late = ticks();\n" + line;
        default: return letter == std::string::npos ? line : edited.insert(letter + 1, "7");
    }
}

}  // namespace

Scripts damaged(const Scripts& scripts, std::uint64_t seed) {
    for (std::uint64_t attempt = 0; attempt < most_attempts; ++attempt) {
        Scripts result;
        for (const auto& [name, source] : scripts) {
            std::string& text = result[name];
            std::istringstream lines(source);
            for (std::string line; std::getline(lines, line);)
                text += damaged_line(line + '\n', seed * most_attempts + attempt);
            // A new variable that can be given a value, and one that cannot.
            if (text.find("Do(early)") != std::string::npos) text.insert(0, "var early = 1;\n");
            if (text.find("Do(late)") != std::string::npos && text.find("var late") == std::string::npos)
                text.insert(0, "var late = ticks();\n");
        }
        if (Game(result, seed).compiles()) return result;
    }
    return scripts;
}

}  // namespace bide::edits
