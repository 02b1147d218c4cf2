#include "runtime/to_cpp/program.hpp"
#include "vm/frame.hpp"

namespace bide::to_cpp {

namespace {

// In nodes.
constexpr size_t largest_inlined = 16;
constexpr size_t largest_inlined_in_a_loop = 48;
constexpr size_t most_growth = 300;
constexpr int deepest_inlining = 3;

class Inliner {
public:
    Inliner(Program& program, int number) : program_{program}, graph_{program.graphs[number]} {
        note_origins(number, false);
    }

    Graph inline_all() {
        const size_t largest = graph_.nodes.size() + most_growth;
        // The nodes of a callee are added at the end, so they have their turn too.
        for (size_t index = 0; index < graph_.nodes.size(); ++index) {
            const int callee = callee_to_inline(static_cast<int>(index));
            if (callee != none && graph_.nodes.size() + program_.graphs[callee].nodes.size() <= largest)
                inline_call(static_cast<int>(index), callee);
        }
        graph_.find_variables();
        return std::move(graph_);
    }

private:
    struct Origin {
        int graph;
        int node;
        bool is_in_loop;
    };

    void note_origins(int number, bool is_in_loop) {
        const std::vector<Node>& nodes = program_.graphs[number].nodes;
        const size_t first = origins_.size();
        for (int index = 0; index < std::ssize(nodes); ++index) {
            origins_.push_back({number, index, is_in_loop});
            if (!nodes[index].is_loop_foot()) continue;
            for (int inner = nodes[index].targets[0]; inner <= index; ++inner)
                origins_[first + inner].is_in_loop = true;
        }
    }

    int callee_to_inline(int index) {
        const Node& call = graph_.nodes[index];
        if (!call.calls_a_script() || call.passage != Passage::quiet) return none;
        const Origin origin = origins_[index];
        const Node& original = program_.graphs[origin.graph].nodes[origin.node];
        const Guesses& guesses = program_.guesses[origin.graph];
        const std::vector<const vm::Function*> callees = program_.guesser.callees_of(guesses, original);
        const int number = callees.size() == 1 ? program_.number_of(*callees[0]) : none;
        if (number == none) return none;
        const vm::Function& function = *callees[0];
        const size_t count = call.arguments().size() + (function.is_method() ? 1 : 0);
        if (count < function.required || count > function.parameters) return none;
        if (calls_a_value(call.op)) {
            const uint32_t expected = function.is_method() ? Guess::instance : Guess::closure;
            if (!program_.guesser.guess_of(guesses, original.inputs[0]).is_only(expected | Guess::nil)) return none;
        }
        const std::vector<Node>& body = program_.graphs[number].nodes;
        const auto is_quiet = [](const Node& node) { return node.passage == Passage::quiet || node.op == Op::Throw; };
        const bool is_small = body.size() <= (origin.is_in_loop ? largest_inlined_in_a_loop : largest_inlined);
        const bool has_registers = offset_of_callee(call) + function.frame_size <= most_registers;
        return is_small && has_registers && may_nest(call, function) && std::ranges::all_of(body, is_quiet) ? number
                                                                                                            : none;
    }

    // A function may be inlined in itself, but only once.
    bool may_nest(const Node& call, const vm::Function& function) const {
        int depth = 0;
        for (int frame = call.frame; frame != 0; frame = graph_.frames[frame].parent, ++depth) {
            if (graph_.frames[frame].function == &function) return false;
        }
        return depth < deepest_inlining;
    }

    int offset_of_callee(const Node& call) const {
        return graph_.frames[call.frame].offset + static_cast<int>(vm::callee_offset(call.word));
    }

    void inline_call(int index, int number) {
        const Graph& callee = program_.graphs[number];
        const Node call = graph_.nodes[index];
        const int offset = offset_of_callee(call);
        const int first = static_cast<int>(graph_.nodes.size());
        const int frame = static_cast<int>(graph_.frames.size());
        graph_.frames.push_back({&callee.function(), offset, call.frame, index});
        graph_.register_count = std::max(graph_.register_count, offset + callee.register_count);
        note_origins(number, origins_[index].is_in_loop);
        for (Node node : callee.nodes) {
            node.frame = frame;
            node.is_entry = node.is_marked = false;
            node.live = node.live << offset | call.waiting;
            node.waiting = node.waiting << offset | call.waiting;
            for (Operand& input : node.inputs) input.place += input.is_constant() ? 0 : offset;
            for (Operand& output : node.outputs) output.place += offset;
            for (int& target : node.targets) target += first;
            if (node.next != none) node.next += first;
            if (node.op == Op::Return) {
                node.op = Op::Move;
                node.outputs = call.outputs;
                node.next = call.next;
            }
            graph_.nodes.push_back(std::move(node));
        }
        Node& entering = graph_.nodes[index];
        entering.inlined = frame;
        entering.next = first;
        entering.outputs.clear();
        for (int place = 0; place < callee.function().parameters; ++place) entering.outputs.push_back({offset + place});
    }

    Program& program_;
    Graph graph_;
    std::vector<Origin> origins_;  // For each node.
};

}  // namespace

Graph with_callees_inlined(Program& program, int number) { return Inliner{program, number}.inline_all(); }

}  // namespace bide::to_cpp
