// The landmarks that the searches of all seeds have met, and the shortest way to each.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

#include "tools/explore/exploration.hpp"

namespace bide::tools::explore {

class Atlas {
public:
    Atlas() { found.landmarks.emplace_back(); }

    Exploration found;

    // Each gives the position of the landmark, which it adds if need be.
    std::uint32_t menu(std::uint64_t site, const std::string& last_line, std::vector<StackFrame> stack);
    std::uint32_t ending(const std::string& last_line);
    /// Errors of one kind on one line are one finding.
    std::uint32_t finding(Landmark::Kind kind, const Error& error);
    std::uint32_t cut();

    /// Whether a path of that many answers would be the shortest to the landmark so far.
    [[nodiscard]] bool is_shortest(std::uint32_t landmark, std::size_t answers) const;
    /// Lists the findings and the endings.
    void finish();

private:
    using Key = std::tuple<Landmark::Kind, std::uint64_t, std::string, std::string>;

    std::uint32_t add(Key key, Landmark landmark);

    std::map<Key, std::uint32_t> positions_;
};

}  // namespace bide::tools::explore
