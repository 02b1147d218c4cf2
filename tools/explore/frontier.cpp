#include "tools/explore/frontier.hpp"

namespace bide::tools::explore {

void Frontier::add(const Lead& lead, bool came_by_new_line) {
    if (!is_steering_ || came_by_new_line) return in_order_.push_back(lead);
    Queue& queue = queues_[lead.trail];
    queue.states.emplace(lead.streak, lead.state);
    by_turns_.emplace(queue.turns, lead.trail);
}

Frontier::Lead Frontier::take() {
    if (!in_order_.empty()) {
        const Lead lead = in_order_.front();
        in_order_.pop_front();
        return lead;
    }
    const Trail trail = by_turns_.extract(by_turns_.begin()).value().second;
    Queue& queue = queues_.at(trail);
    const auto [streak, state] = queue.states.top();
    queue.states.pop();
    ++queue.turns;
    if (!queue.states.empty()) by_turns_.emplace(queue.turns, trail);
    return {state, trail, streak};
}

void Frontier::steer() {
    is_steering_ = true;
    for (const Lead& lead : std::exchange(in_order_, {})) add(lead, false);
}

}  // namespace bide::tools::explore
