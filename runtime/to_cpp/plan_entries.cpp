#include "runtime/to_cpp/natives.hpp"
#include "runtime/to_cpp/program.hpp"

// Work is counted in instructions that compiled code does much faster than the interpreter.
namespace bide::to_cpp {

namespace {

// Going into compiled code and out again costs about as much as this gains.
constexpr int least_work = 8;
constexpr int least_work_for_each_host_call = 3;
// A loop, or recursion.
constexpr int endless_work = 16;
// A chain of calls that is longer than this may be left to the interpreter.
constexpr int most_planning_rounds = 32;

// Visits the nodes that can be reached from `start`, for as long as `visit` says to go on past each.
template <class Visit>
void walk_from(const Graph& graph, int start, Visit visit) {
    std::vector<bool> is_seen(graph.nodes.size());
    std::vector<int> waiting{start};
    is_seen[start] = true;
    while (!waiting.empty()) {
        const int index = waiting.back();
        waiting.pop_back();
        if (!visit(index)) continue;
        for (const int successor : graph.nodes[index].successors()) {
            if (!is_seen[successor]) waiting.push_back(successor);
            is_seen[successor] = true;
        }
    }
}

class Planner {
public:
    Planner(Program& program, bool is_everything)
        : program_{program}, is_everything_{is_everything}, summaries_(program.graphs.size()) {}

    void plan() {
        plan_until_settled();
        // A recursive function seemed to leave until it was known to return.
        for (Summary& summary : summaries_) summary.may_leave = false;
        plan_until_settled();
    }

private:
    void plan_until_settled() {
        bool has_changed = true;
        for (int round = 0; round < most_planning_rounds && std::exchange(has_changed, false); ++round) {
            for (size_t number = 0; number < summaries_.size(); ++number) {
                const Summary summary = plan_function(static_cast<int>(number));
                has_changed |= std::exchange(summaries_[number], summary) != summary;
            }
        }
    }

    struct Summary {
        bool can_return = false;  // With only quiet nodes on the way.
        bool may_leave = false;
        int work = 0;

        bool operator==(const Summary&) const = default;
    };
    struct Cost {
        int work = 0;
        bool may_leave = false;
        bool is_in_hot_loop = false;
    };

    Summary plan_function(int number) {
        Graph& graph = program_.graphs[number];
        costs_.assign(graph.nodes.size(), {});
        Summary summary;
        for (size_t index = 0; index < graph.nodes.size(); ++index) {
            costs_[index] = assess(graph, program_.guesses[number], graph.nodes[index]);
            summary.may_leave |= costs_[index].may_leave;
        }
        for (size_t index = 0; index < graph.nodes.size(); ++index) plan_loop(graph, static_cast<int>(index));
        for (size_t index = 0; index < graph.nodes.size(); ++index) {
            Node& node = graph.nodes[index];
            if (node.passage == Passage::open && !costs_[index].is_in_hot_loop && !is_everything_)
                node.passage = Passage::leaves;
        }
        walk_from(graph, 0, [&](int index) {
            summary.can_return |= graph.nodes[index].op == Op::Return;
            return graph.nodes[index].passage == Passage::quiet;
        });
        summary.work = work_from(graph, 0);
        offer_entry(graph, 0);
        for (size_t index = 0; index < graph.nodes.size(); ++index) {
            const Node& node = graph.nodes[index];
            if (is_call(node.op) && costs_[index].may_leave) offer_entry(graph, node.next);
        }
        return summary;
    }

    Cost assess(const Graph& graph, const Guesses& guesses, Node& node) {
        node.is_entry = node.is_marked = false;
        node.passage = Passage::quiet;
        switch (node.op) {
            case Op::Move:
            case Op::Jump:
            case Op::LoopEnter:
            case Op::Return:
            case Op::Instantiate:
            case Op::GetSelf:
            case Op::NewMap:
            case Op::NewText:
            case Op::TextPart:
            case Op::Interpolate: return {};
            case Op::Throw: node.passage = Passage::leaves; return {};
            case Op::RunDefer:
            case Op::EndDefer:
            case Op::Goto: node.passage = Passage::leaves; return {.may_leave = true};
            case Op::CallNative:
                node.passage = passage_of_native(node, *graph.function().script);
                return node.passage == Passage::quiet ? Cost{1} : Cost{.may_leave = true};
            case Op::GetField:
            case Op::SetField: return {1, program_.guesser.guess_of(guesses, node.inputs[0]).may_be(Guess::unknown)};
            default: return node.calls_a_script() ? assess_call(guesses, node) : Cost{1};
        }
    }

    Cost assess_call(const Guesses& guesses, Node& node) {
        const std::vector<const vm::Function*> callees = program_.guesser.callees_of(guesses, node);
        if (callees.empty()) {
            node.passage = node.op == Op::CallMethod ? Passage::open : Passage::quiet;
            return {.may_leave = true};
        }
        Cost cost;
        bool can_return = false;
        for (const vm::Function* callee : callees) {
            const int number = program_.number_of(*callee);
            const Summary summary = number != none ? summaries_[number] : Summary{.may_leave = true};
            can_return |= summary.can_return || (is_everything_ && number != none);
            cost = {std::max(cost.work, summary.work + 2), cost.may_leave || summary.may_leave};
        }
        if (can_return) return cost;
        node.passage = Passage::leaves;
        return {.may_leave = true};
    }

    // A loop is hot if it can go round with no lock, and does more than call the host.
    void plan_loop(Graph& graph, int foot) {
        const Node& node = graph.nodes[foot];
        if (!node.is_loop_foot()) return;
        const int head = node.targets[0];
        std::vector<int> round;
        int balance = 0;
        walk_from(graph, head, [&](int index) {
            const Passage passage = graph.nodes[index].passage;
            if (index < head || index > foot || passage == Passage::leaves) return false;
            round.push_back(index);
            balance += costs_[index].work - (passage == Passage::open ? least_work_for_each_host_call : 0);
            return true;
        });
        if (!is_everything_ && (balance <= 0 || std::ranges::find(round, foot) == round.end())) return;
        for (const int index : round) costs_[index].is_in_hot_loop = true;
        graph.nodes[head].is_entry = graph.nodes[head].is_marked = true;
    }

    int work_from(const Graph& graph, int start) const {
        int work = 0;
        walk_from(graph, start, [&](int index) {
            work += costs_[index].is_in_hot_loop && graph.nodes[index].is_entry ? endless_work : costs_[index].work;
            return work < endless_work && graph.nodes[index].passage != Passage::leaves;
        });
        return std::min(work, endless_work);
    }

    void offer_entry(Graph& graph, int index) const {
        const bool runs_once = graph.function().role == vm::Function::Role::file && !is_in_loop(graph, index);
        if (is_everything_ || (!runs_once && work_from(graph, index) >= least_work))
            graph.nodes[index].is_entry = graph.nodes[index].is_marked = true;
    }

    static bool is_in_loop(const Graph& graph, int index) {
        return std::any_of(graph.nodes.begin() + index, graph.nodes.end(),
                           [index](const Node& node) { return node.is_loop_foot() && node.targets[0] <= index; });
    }

    Program& program_;
    bool is_everything_;
    std::vector<Summary> summaries_;
    std::vector<Cost> costs_;  // For each node of the function that is being planned.
};

}  // namespace

void plan_entries(Program& program, bool is_everything) { Planner{program, is_everything}.plan(); }

}  // namespace bide::to_cpp
