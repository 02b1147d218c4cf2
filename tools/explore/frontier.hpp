// The states that are yet to be played from, and which goes next.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <queue>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

namespace bide::tools::explore {

/// It is breadth first until it is told to steer. From then on a state that came by a new line goes first, and the
/// others take turns by their trail, so that a part of the story with many states cannot starve one with few.
class Frontier {
public:
    /// The menu before, the answer to it, and the menu that is up.
    using Trail = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>;

    struct Lead {
        std::uint32_t state = 0;
        Trail trail{};
        /// How often that answer was given in a row. Long runs go first, as lines hide behind counters.
        std::uint32_t streak = 0;
    };

    void add(const Lead& lead, bool came_by_new_line);
    /// It must not be empty.
    Lead take();
    void steer();

    [[nodiscard]] bool is_steering() const { return is_steering_; }
    [[nodiscard]] bool empty() const { return in_order_.empty() && by_turns_.empty(); }

private:
    struct Queue {
        std::uint64_t turns = 0;
        std::priority_queue<std::pair<std::uint32_t, std::uint32_t>> states;  ///< By streak, and then the newest.
    };

    bool is_steering_ = false;
    std::deque<Lead> in_order_;
    std::map<Trail, Queue> queues_;
    std::set<std::pair<std::uint64_t, Trail>> by_turns_;  ///< The queues that are not empty.
};

}  // namespace bide::tools::explore
