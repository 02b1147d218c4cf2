#include "base/nearest_name.hpp"

#include <algorithm>
#include <array>

#include "base/letter_case.hpp"

namespace bide::base {

namespace {

constexpr size_t longest_compared = 64;

// Insertions, deletions, changes and swaps of neighbours, with letter case free.
size_t edit_distance(std::string_view first, std::string_view second) {
    std::array<std::array<uint8_t, longest_compared + 1>, longest_compared + 1> cost{};
    for (size_t row = 0; row <= first.size(); ++row) {
        for (size_t column = 0; column <= second.size(); ++column) {
            int best = static_cast<int>(row + column);
            if (row > 0 && column > 0) {
                const int change = lower_ascii(first[row - 1]) == lower_ascii(second[column - 1]) ? 0 : 1;
                best = std::min(
                    {cost[row - 1][column] + 1, cost[row][column - 1] + 1, cost[row - 1][column - 1] + change});
            }
            if (row > 1 && column > 1 && first[row - 1] == second[column - 2] && first[row - 2] == second[column - 1]) {
                best = std::min(best, cost[row - 2][column - 2] + 1);
            }
            cost[row][column] = static_cast<uint8_t>(best);
        }
    }
    return cost[first.size()][second.size()];
}

}  // namespace

void NearestName::offer(std::string_view name) {
    const size_t allowed = (wanted_.size() + 1) / 3;
    const size_t longer = std::max(name.size(), wanted_.size());
    if (name == wanted_ || longer > longest_compared || longer - std::min(name.size(), wanted_.size()) > allowed)
        return;
    const size_t distance = edit_distance(wanted_, name);
    // Ties go by spelling, as names are offered in no fixed order.
    if (distance <= allowed && (distance < best_distance_ || (distance == best_distance_ && name < best_))) {
        best_distance_ = distance;
        best_ = name;
    }
}

std::string NearestName::hint() const { return best_.empty() ? "" : "did you mean `" + best_ + "`?"; }

}  // namespace bide::base
