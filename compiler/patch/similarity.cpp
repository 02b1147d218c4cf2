#include "compiler/patch/similarity.hpp"

#include <array>
#include <cstdint>

#include "base/letter_case.hpp"

namespace bide::compiler {

namespace {

constexpr size_t pair_kinds = 2048;

// Visits a number below `pair_kinds` for each pair. A word's ends pair with a space.
template <class Visit>
size_t for_each_letter_pair(std::string_view text, Visit visit) {
    size_t count = 0;
    uint32_t previous = ' ';
    const auto add = [&](uint32_t letter) {
        if (letter == ' ' && previous == ' ') return;
        visit((((previous << 8) | letter) * 40503U >> 5) % pair_kinds);
        previous = letter;
        ++count;
    };
    for (const char byte : text) {
        const uint32_t letter = static_cast<uint8_t>(base::lower_ascii(byte));
        const bool is_in_word = letter >= 0x80 || (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
        add(is_in_word ? letter : ' ');
    }
    add(' ');
    return count;
}

}  // namespace

double similarity(std::string_view first, std::string_view second) {
    if (first == second) return 1;
    std::array<uint32_t, pair_kinds> unpaired{};
    size_t shared = 0;
    size_t total = for_each_letter_pair(first, [&](size_t pair) { ++unpaired[pair]; });
    total += for_each_letter_pair(second, [&](size_t pair) {
        if (unpaired[pair] == 0) return;
        --unpaired[pair];
        ++shared;
    });
    return total == 0 ? 0 : 2 * static_cast<double>(shared) / static_cast<double>(total);
}

}  // namespace bide::compiler
