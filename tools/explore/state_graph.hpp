// Which answers lead from which state to which, and what follows from that alone.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace bide::tools::explore {

/// Nodes are numbered from 0, which is the start.
class StateGraph {
public:
    static constexpr std::uint32_t none = UINT32_MAX;

    struct Edge {
        std::uint32_t from;
        std::uint32_t to;
        std::uint32_t first_answer;
        std::uint32_t answer_count;
        bool is_exact;  ///< If not, it really leads to the same state with other dice, and no path may use it.
    };

    /// An exit is where the story ends, or where it is not known how it goes on.
    std::uint32_t add_node(bool is_exit);
    void set_exit(std::uint32_t node, bool is_exit) { is_exit_[node] = is_exit; }
    void add_edge(std::uint32_t from, std::uint32_t to, std::span<const std::uint32_t> answers, bool is_exact = true);

    /// For each node, whether no exit can be reached from it.
    [[nodiscard]] std::vector<bool> find_trapped() const;
    /// For each node, the end of the first edge from it that leads to one of `among`, or none.
    [[nodiscard]] std::vector<std::uint32_t> first_successors(const std::vector<bool>& among) const;

    /// Finds the fewest answers that lead to each node, for the next two.
    void find_shortest_paths();
    [[nodiscard]] std::uint32_t distance(std::uint32_t node) const { return distances_[node]; }
    [[nodiscard]] std::uint32_t parent(std::uint32_t node) const {
        return node == 0 ? none : edges_[arrivals_[node]].from;
    }
    [[nodiscard]] std::vector<std::uint32_t> path_to(std::uint32_t node) const;

private:
    /// The edges at each node, as linked lists.
    struct Lists {
        std::vector<std::uint32_t> first;
        std::vector<std::uint32_t> next;
    };

    [[nodiscard]] Lists list_by(std::uint32_t Edge::* end) const;

    std::vector<bool> is_exit_;
    std::vector<Edge> edges_;
    std::vector<std::uint32_t> answers_;
    std::vector<std::uint32_t> distances_;
    std::vector<std::uint32_t> arrivals_;  ///< The last edge of each node's shortest path.
};

}  // namespace bide::tools::explore
