#include "tools/explore/state_graph.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

namespace bide::tools::explore {

std::uint32_t StateGraph::add_node(bool is_exit) {
    is_exit_.push_back(is_exit);
    return static_cast<std::uint32_t>(is_exit_.size() - 1);
}

void StateGraph::add_edge(std::uint32_t from, std::uint32_t to, std::span<const std::uint32_t> answers, bool is_exact) {
    edges_.push_back(
        {from, to, static_cast<std::uint32_t>(answers_.size()), static_cast<std::uint32_t>(answers.size()), is_exact});
    answers_.insert(answers_.end(), answers.begin(), answers.end());
}

StateGraph::Lists StateGraph::list_by(std::uint32_t Edge::* end) const {
    Lists lists{std::vector<std::uint32_t>(is_exit_.size(), none), std::vector<std::uint32_t>(edges_.size())};
    for (auto edge = static_cast<std::uint32_t>(edges_.size()); edge-- > 0;)
        lists.next[edge] = std::exchange(lists.first[edges_[edge].*end], edge);
    return lists;
}

std::vector<bool> StateGraph::find_trapped() const {
    const Lists arriving = list_by(&Edge::to);
    std::vector<bool> is_trapped = is_exit_;
    is_trapped.flip();
    std::vector<std::uint32_t> freed;
    for (std::uint32_t node = 0; node < is_exit_.size(); ++node) {
        if (is_exit_[node]) freed.push_back(node);
    }
    while (!freed.empty()) {
        const std::uint32_t node = freed.back();
        freed.pop_back();
        for (std::uint32_t edge = arriving.first[node]; edge != none; edge = arriving.next[edge]) {
            const std::uint32_t from = edges_[edge].from;
            if (is_trapped[from]) freed.push_back(from);
            is_trapped[from] = false;
        }
    }
    return is_trapped;
}

std::vector<std::uint32_t> StateGraph::first_successors(const std::vector<bool>& among) const {
    std::vector<std::uint32_t> successors(is_exit_.size(), none);
    for (const Edge& edge : edges_) {
        if (among[edge.to] && successors[edge.from] == none) successors[edge.from] = edge.to;
    }
    return successors;
}

// An edge may take any number of answers, and a search past its bound is not breadth first, so this is Dijkstra's.
void StateGraph::find_shortest_paths() {
    const Lists leaving = list_by(&Edge::from);
    distances_.assign(is_exit_.size(), none);
    arrivals_.assign(is_exit_.size(), none);
    using Entry = std::pair<std::uint32_t, std::uint32_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> nearest;
    distances_[0] = 0;
    nearest.emplace(0, 0);
    while (!nearest.empty()) {
        const auto [reached, node] = nearest.top();
        nearest.pop();
        if (reached > distances_[node]) continue;
        for (std::uint32_t index = leaving.first[node]; index != none; index = leaving.next[index]) {
            const Edge& edge = edges_[index];
            if (!edge.is_exact || reached + edge.answer_count >= distances_[edge.to]) continue;
            distances_[edge.to] = reached + edge.answer_count;
            arrivals_[edge.to] = index;
            nearest.emplace(distances_[edge.to], edge.to);
        }
    }
}

std::vector<std::uint32_t> StateGraph::path_to(std::uint32_t node) const {
    std::vector<std::uint32_t> path(distances_[node]);
    for (; node != 0; node = parent(node)) {
        const Edge& edge = edges_[arrivals_[node]];
        std::copy_n(answers_.begin() + edge.first_answer, edge.answer_count, path.begin() + distances_[edge.from]);
    }
    return path;
}

}  // namespace bide::tools::explore
