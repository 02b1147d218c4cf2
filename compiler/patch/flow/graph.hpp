#pragma once

#include "vm/code.hpp"

namespace bide::compiler {
class Node;
}  // namespace bide::compiler

namespace bide::compiler::flow {

// A set of the ways in which a value that one version makes may differ from what the other would have made there.
using Doubts = uint32_t;

namespace doubt {

constexpr Doubts retuned = 1 << 0;   // It comes from a literal or a constant that has changed.
constexpr Doubts question = 1 << 1;  // A native that is given it is being asked something else.
constexpr Doubts reworded = 1 << 2;  // It is text that reads much the same, or the answer to such text.
constexpr Doubts answer = 1 << 3;    // A native gave it for a question that has changed.

// Those four are kept in three planes. A function does not give back to every caller what one of them passed in, and
// what is written to one field of a Map is not in the others.
constexpr Doubts own = retuned | question | reworded | answer;
constexpr Doubts passed_in(Doubts doubts) { return (doubts & own) << 4; }
constexpr Doubts in_a_field(Doubts doubts) { return (doubts & own) << 8; }
// Those of the first two planes, as the first.
constexpr Doubts flattened(Doubts doubts) { return (doubts | doubts >> 4) & own; }
constexpr Doubts with_passed_in(Doubts doubts) { return doubts | passed_in(doubts); }
constexpr Doubts in_every_plane(Doubts doubts) { return with_passed_in(doubts) | in_a_field(doubts); }

constexpr Doubts relaid = 1 << 12;    // It is a List or a Map whose items are no longer at the same keys.
constexpr Doubts position = 1 << 13;  // It may be such a key. That holds for every value.
constexpr Doubts rebound = 1 << 14;   // It is such a constant, so a load could put the new one in its place.

// These two say what a function does with its arguments.
constexpr Doubts from_parameter = 1 << 15;
constexpr Doubts asked_with_parameter = 1 << 16;

// The old version makes a List or a Map that the new one does not, and the new one a Vec or an instance that the old
// one does not. Where the two meet, the one has taken the place of the other.
constexpr Doubts former_list = 1 << 17;
constexpr Doubts former_map = 1 << 18;
constexpr Doubts newly_typed = 1 << 19;
constexpr Doubts former_table = former_list | former_map;

constexpr int count = 20;

// The others tell of what a function or a load does, and not of a value.
constexpr Doubts of_a_value = ~(from_parameter | asked_with_parameter | rebound);

// What a reader refuses: any reader; one that now does something else; one that tests for, or looks up, another value.
constexpr Doubts when_read = with_passed_in(answer);
constexpr Doubts when_redone = with_passed_in(answer | reworded);
constexpr Doubts when_recoded = with_passed_in(answer | reworded | retuned);

}  // namespace doubt

// Where values go. Doubts travel along the edges, from what changed. What a reader cannot bear travels against them,
// so that each place learns both, and a place that has some of each is in dispute.
class Graph {
public:
    using Vertex = uint32_t;

    enum class Edge : uint8_t {
        copy,
        into_parameter,
        out_of_result,
        into_shared,  // A place that outlives the call.
        into_container,
        into_field,
        out_of_field,  // By its name.
        out_of_any_field,
        through_native,
    };

    explicit Graph(vm::Memory& memory) : vertices_{&memory}, links_{&memory}, conditions_{&memory} {}

    Vertex add(Doubts doubts = 0);
    void suspect(Vertex vertex, Doubts doubts) { vertices_[vertex].doubts |= doubts; }
    void refuse(Vertex vertex, Doubts doubts) { vertices_[vertex].refused |= doubts; }
    // The same, if `other` comes to have one of `needed`.
    void refuse_if(Vertex vertex, Doubts doubts, Vertex other, Doubts needed) {
        conditions_.push_back({vertex, doubts, other, needed});
    }
    // With `needed`, the edge holds only if `gate` comes to have one of those.
    void link(Vertex from, Vertex to, Edge edge = Edge::copy, Vertex gate = 0, Doubts needed = 0);

    void spread_doubts();
    // After `spread_doubts`.
    void spread_refusals();
    // Which vertices give one of these a doubt among `doubts`. With `is_whole` that is any such doubt, by any way;
    // otherwise one that it refuses, and not through a native.
    vm::Vector<bool> sources_of(std::span<const Vertex> ends, Doubts doubts, bool is_whole) const;
    Vertex size() const { return static_cast<Vertex>(vertices_.size()); }

    Doubts doubts(Vertex vertex) const { return vertices_[vertex].doubts; }
    Doubts refused(Vertex vertex) const { return vertices_[vertex].refused; }

    // For reports: the statement that the doubts of a vertex come from, and that of the table for which it refuses a
    // position. A vertex starts with `statement`.
    const Node* origin(Vertex vertex) const { return vertices_[vertex].origin; }
    const Node* table(Vertex vertex) const { return vertices_[vertex].table; }
    void set_origin(Vertex vertex, const Node& node) { vertices_[vertex].origin = &node; }
    const Node* statement = nullptr;

private:
    // Each heads three lists of links.
    struct State {
        Doubts doubts = 0;
        Doubts refused = 0;
        uint32_t first_out = vm::no_index;
        uint32_t first_in = vm::no_index;
        uint32_t first_gated = vm::no_index;
        const Node* origin = nullptr;
        const Node* table = nullptr;
    };
    struct Link {
        Vertex from;
        Vertex to;
        Vertex gate;
        Doubts needed;
        Edge edge;
        uint32_t next_out;
        uint32_t next_in;
        uint32_t next_gated;
    };
    struct Condition {
        Vertex vertex;
        Doubts doubts;
        Vertex other;
        Doubts needed;
    };

    bool holds(const Link& link) const { return link.needed == 0 || (doubts(link.gate) & link.needed) != 0; }

    vm::Vector<State> vertices_;
    vm::Vector<Link> links_;
    vm::Vector<Condition> conditions_;
};

}  // namespace bide::compiler::flow
