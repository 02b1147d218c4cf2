#include "tools/commands/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "tools/console/console.hpp"

namespace bide::tools {
namespace {

using vm::Tally;

constexpr std::size_t most_profile_rows = 15;

struct Cost {
    std::uint64_t self = 0;
    std::uint64_t count = 0;
};

/// By file, line and function.
using Costs = std::map<std::tuple<std::string, std::uint32_t, std::string>, Cost>;

std::string title_of(const Tally::Body& body) {
    switch (body.role) {
        case vm::Function::Role::file: return "top level";
        case vm::Function::Role::spawn_block: return "spawn";
        case vm::Function::Role::branch: return "branch";
        default: return body.name.empty() ? "fn" : body.name;
    }
}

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

std::string profile_of(const Tally& tally) {
    Costs functions;
    Costs lines;
    std::uint64_t total = 0;
    for (const auto& [version, file] : tally.files) {
        for (const auto& [place, body] : file.bodies) {
            Cost& function = functions[{version.first, body.line, title_of(body)}];
            for (const auto& [key, site] : body.sites) {
                if (key.second == Tally::Kind::call) {
                    function.count += site.count;
                    continue;
                }
                Cost& line = lines[{version.first, site.line, title_of(body)}];
                line.self += site.count;
                line.count = std::max(line.count, site.count);
                function.self += site.count;
                total += site.count;
            }
        }
    }
    return fmt::format("Profile: {} in all. The unit is one statement run, or one round of a loop.\n{}{}", total,
                       table_of(functions, total, "calls", "function"), table_of(lines, total, "runs", "line"));
}

}  // namespace bide::tools
