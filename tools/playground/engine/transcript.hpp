// What a run has printed, by tick.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>

#include "tools/playground/engine/replies.hpp"

namespace bide::tools::playground {

struct Output {
    const char* kind = "line";
    std::string text{};
    std::string file{};
    std::uint32_t line = 0;
};

/// Keeps as many of the newest as a scene shows.
void add_output(std::deque<Output>& outputs, Output output);

/// Past a bound on its memory, it forgets the oldest ticks.
class Transcript {
public:
    void add(std::uint64_t tick, std::deque<Output> outputs);
    void erase(std::uint64_t first_tick, std::uint64_t last_tick);
    /// The newest up to that tick, as a Scene has them.
    [[nodiscard]] Json shown_at(std::uint64_t tick) const;

private:
    std::multimap<std::uint64_t, Output> outputs_;
    std::size_t bytes_ = 0;
};

}  // namespace bide::tools::playground
