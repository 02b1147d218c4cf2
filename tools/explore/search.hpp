// Plays every path of a story. docs/writing/exploring.md tells what is promised.
#pragma once

#include <cstdint>
#include <functional>

#include "tools/explore/exploration.hpp"
#include "tools/explore/walker.hpp"

namespace bide::tools::explore {

struct SearchOptions {
    Bounds bounds;
    bool wants_links = false;
    /// Is told the number of states, a few times a second.
    std::function<void(std::uint64_t states)> on_progress{};
    std::size_t most_snapshot_bytes = std::size_t{2} << 30U;
};

/// Errors: those of starting the script; `save` or `memory` if a state cannot be kept.
Result<Exploration> search(const Story& story, const SearchOptions& options);

}  // namespace bide::tools::explore
