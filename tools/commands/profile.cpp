#include "tools/commands/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "tools/console/console.hpp"

namespace bide::tools {
namespace {

using tooling::Costs;

constexpr std::size_t most_profile_rows = 15;

std::string table_of(const Costs& costs, std::uint64_t total, std::string_view counted, std::string_view what) {
    std::vector<const Costs::value_type*> rows;
    for (const auto& row : costs) {
        if (row.second.self > 0) rows.push_back(&row);
    }
    std::ranges::sort(rows, [](const auto* left, const auto* right) {
        return std::tie(right->second.self, left->first) < std::tie(left->second.self, right->first);
    });
    rows.resize(std::min(rows.size(), most_profile_rows));
    std::string table =
        paint(Stream::error, Tone::strong, fmt::format("{:>12} {:>6} {:>12}  {}", "self", "share", counted, what)) +
        '\n';
    for (const auto* row : rows) {
        const auto& [path, line, function] = row->first;
        const double share = 100 * static_cast<double>(row->second.self) / static_cast<double>(total);
        table += fmt::format("{:>12} {:>5.1f}% {:>12}  {}:{} ({})\n", row->second.self, share, row->second.count,
                             printable(path), line, function);
    }
    return table;
}

}  // namespace

std::string profile_of(const tooling::Tally& tally) {
    const auto [functions, lines, total] = tooling::add_up(tally);
    return fmt::format("Profile: {} in all. The unit is one statement run, or one round of a loop.\n{}{}", total,
                       table_of(functions, total, "calls", "function"), table_of(lines, total, "runs", "line"));
}

}  // namespace bide::tools
