// A generated program, as a tree whose parts can be taken away.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bide::properties {

/// SplitMix64. The standard's distributions differ between libraries, and a seed must mean the same everywhere.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : state_(seed) {}

    std::size_t below(std::size_t bound) {
        std::uint64_t bits = state_ += 0x9E3779B97F4A7C15U;
        bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
        bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
        return static_cast<std::size_t>((bits ^ (bits >> 31U)) % bound);
    }

private:
    std::uint64_t state_;
};

/// It reads as its text, and then its parts.
struct Phrase {
    std::string text{};
    std::vector<Phrase> parts{};
    std::optional<std::string_view> simplest{};  ///< What may stand in its place, if anything.
};

/// The scripts `main`, `child` and the modules that they import, each after a line `// file NAME`.
Phrase generate(std::uint64_t seed);

std::string text_of(const Phrase& phrase);

/// One script of a program's text.
std::optional<std::string> find_script(std::string_view program, std::string_view name);

/// Takes away all that it can while the program still fails.
void shrink(Phrase& program, const std::function<bool(const std::string& text)>& still_fails);

}  // namespace bide::properties
