// What a search of a story is asked for, and what it finds.
#pragma once

#include <bide/error.hpp>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

namespace bide::tools::explore {

/// The steps that a process may take in one tick. It is what stops a loop that never locks.
inline constexpr std::uint64_t step_budget = 10'000'000;
/// With how many rolls of the dice one state is played, before more are taken for the first.
inline constexpr std::uint32_t rolls_for_a_state = 8;

/// They are for all the seeds together, and 0 is no bound.
struct Bounds {
    std::uint64_t states = 1'000'000;
    double seconds = 60;
    std::uint64_t seeds = 1;
};

/// Why a search was not whole.
enum class Bound : std::uint8_t { ticks, states, seconds, memory };

/// How `bide run` gets somewhere.
struct Path {
    std::uint64_t seed = 0;
    std::vector<std::uint32_t> choices{};
};

/// A point of the story, which many states may share.
struct Landmark {
    enum class Kind : std::uint8_t { start, menu, ending, error, failed_assert, deadlock, loop, cut };

    Kind kind = Kind::start;
    std::string text{};  ///< The last line before a menu or an ending.
    Error error{};       ///< Of a finding. A menu has only the trace.
    std::optional<Path> path{};

    [[nodiscard]] bool is_finding() const { return kind >= Kind::error && kind <= Kind::loop; }
};

struct Unreached {
    enum class Kind : std::uint8_t { line, option, statement };

    Kind kind = Kind::statement;
    std::string file{};
    std::uint32_t line = 0;
    std::string source{};
};

struct Exploration {
    std::vector<Landmark> landmarks;  ///< The start is the first.
    /// From a landmark to another, with the option that leads there.
    std::set<std::tuple<std::uint32_t, std::uint32_t, std::string>> links;
    std::vector<std::uint32_t> findings;  ///< These two are positions of landmarks, nearest first.
    std::vector<std::uint32_t> endings;
    std::vector<Unreached> unreached;

    std::uint64_t states = 0;
    std::uint64_t seeds = 0;  ///< That were tried. One is enough for a story with no dice.
    std::optional<Bound> bound;
    bool has_merged_dice = false;
};

}  // namespace bide::tools::explore
