#include "compiler/patch/flow/graph.hpp"

namespace bide::compiler::flow {

namespace {

using Edge = Graph::Edge;

Doubts answer_to(Doubts asked) {
    return (asked & doubt::reworded) | ((asked & (doubt::question | doubt::answer)) != 0 ? doubt::answer : 0);
}

// What comes out of an edge.
Doubts carried(Edge edge, Doubts doubts) {
    using namespace doubt;
    const Doubts types = doubts & (former_table | newly_typed);
    const Doubts kept = (doubts & (relaid | position | rebound)) | types;
    const Doubts fields = doubts & in_a_field(own);
    switch (edge) {
        case Edge::copy: break;
        case Edge::into_parameter: return passed_in(flattened(doubts)) | fields | kept;
        case Edge::out_of_result: return (doubts & own) | fields | kept;
        case Edge::into_shared: return flattened(doubts) | fields | kept;
        case Edge::into_container: return flattened(doubts) | fields | types;
        case Edge::into_field: return in_a_field(flattened(doubts)) | fields;
        case Edge::out_of_field: return doubts & ~(fields | types);
        case Edge::out_of_any_field: return doubts | fields >> 8;
        case Edge::through_native:
            return answer_to((doubts | fields >> 8) & own) | passed_in(answer_to(doubts >> 4 & own)) |
                   ((doubts & (from_parameter | asked_with_parameter)) != 0 ? asked_with_parameter : 0);
    }
    return doubts;
}

// What must not go into an edge, if `refused` must not come out.
Doubts refused_before(Edge edge, Doubts refused) {
    if (edge == Edge::copy) return refused;
    Doubts before = 0;
    for (int bit = 0; bit < doubt::count; ++bit) {
        if ((carried(edge, Doubts{1} << bit) & refused) != 0) before |= Doubts{1} << bit;
    }
    return before;
}

}  // namespace

Graph::Vertex Graph::add(Doubts doubts) {
    vertices_.push_back({.doubts = doubts | doubt::position, .origin = statement});
    return static_cast<Vertex>(vertices_.size() - 1);
}

void Graph::link(Vertex from, Vertex to, Edge edge, Vertex gate, Doubts needed) {
    const auto index = static_cast<uint32_t>(links_.size());
    links_.push_back(
        {from, to, gate, needed, edge, vertices_[from].first_out, vertices_[to].first_in, vertices_[gate].first_gated});
    vertices_[from].first_out = vertices_[to].first_in = index;
    if (needed != 0) vertices_[gate].first_gated = index;
}

// A vertex is taken up again only when it gains a bit, so the work is linear. So it is for the other two.
void Graph::spread_doubts() {
    vm::Vector<Vertex> waiting{links_.get_allocator()};
    for (Vertex vertex = 0; vertex < vertices_.size(); ++vertex) {
        if (doubts(vertex) != doubt::position) waiting.push_back(vertex);
    }
    const auto follow = [&](const Link& link) {
        const Doubts gained = holds(link) ? carried(link.edge, doubts(link.from)) & ~doubts(link.to) : 0;
        if (gained == 0) return;
        // An answer keeps the most back, so the blame follows that before any other doubt.
        for (const Doubts telling :
             {doubt::in_every_plane(doubt::answer), doubt::in_every_plane(doubt::own) | doubt::relaid}) {
            if ((gained & telling) != 0 && (doubts(link.to) & telling) == 0)
                vertices_[link.to].origin = origin(link.from);
        }
        suspect(link.to, gained);
        waiting.push_back(link.to);
    };
    while (!waiting.empty()) {
        const State state = vertices_[waiting.back()];
        waiting.pop_back();
        for (uint32_t index = state.first_out; index != vm::no_index; index = links_[index].next_out)
            follow(links_[index]);
        for (uint32_t index = state.first_gated; index != vm::no_index; index = links_[index].next_gated)
            follow(links_[index]);
    }
}

void Graph::spread_refusals() {
    for (const Condition& condition : conditions_) {
        if ((doubts(condition.other) & condition.needed) == 0) continue;
        refuse(condition.vertex, condition.doubts);
        if ((condition.doubts & doubt::position) != 0) vertices_[condition.vertex].table = origin(condition.other);
    }
    vm::Vector<Vertex> waiting{links_.get_allocator()};
    for (Vertex vertex = 0; vertex < vertices_.size(); ++vertex) {
        if (refused(vertex) != 0) waiting.push_back(vertex);
    }
    while (!waiting.empty()) {
        const State state = vertices_[waiting.back()];
        waiting.pop_back();
        for (uint32_t index = state.first_in; index != vm::no_index; index = links_[index].next_in) {
            const Link& link = links_[index];
            const Doubts gained = holds(link) ? refused_before(link.edge, state.refused) & ~refused(link.from) : 0;
            if (gained == 0) continue;
            refuse(link.from, gained);
            if ((gained & doubt::position) != 0) vertices_[link.from].table = state.table;
            waiting.push_back(link.from);
        }
    }
}

vm::Vector<bool> Graph::sources_of(std::span<const Vertex> ends, Doubts doubts, bool is_whole) const {
    vm::Vector<bool> reached(vertices_.size(), false, links_.get_allocator());
    vm::Vector<Vertex> waiting{ends.begin(), ends.end(), links_.get_allocator()};
    while (!waiting.empty()) {
        const Vertex vertex = waiting.back();
        waiting.pop_back();
        if (reached[vertex] || (vertices_[vertex].doubts & doubts & (is_whole ? doubts : refused(vertex))) == 0)
            continue;
        reached[vertex] = true;
        for (uint32_t index = vertices_[vertex].first_in; index != vm::no_index; index = links_[index].next_in) {
            if (holds(links_[index]) && (is_whole || links_[index].edge != Edge::through_native))
                waiting.push_back(links_[index].from);
        }
    }
    return reached;
}

}  // namespace bide::compiler::flow
