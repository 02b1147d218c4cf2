#include "runtime/to_cpp/graph.hpp"

#include <algorithm>
#include <map>

#include "runtime/to_cpp/decode.hpp"

namespace bide::to_cpp {

namespace {

Registers places_of(const std::vector<Operand>& operands) {
    Registers places;
    for (const Operand& operand : operands) {
        if (!operand.is_constant()) places.set(operand.place);
    }
    return places;
}

Registers registers_below(int count) { return ~Registers{} >> (most_registers - count); }

// Those that a save, a catch or defer block, or a failed assert would read.
Registers kept_at(const vm::Script& script, const vm::Word* word) {
    Registers kept;
    if (const uint32_t index = script.cleanup_at(word); index != vm::no_index) {
        const vm::Cleanup& cleanup = script.cleanups[index];
        kept = registers_below(cleanup.place + (cleanup.role == vm::Cleanup::Role::try_block ? 0 : 2));
    }
    const vm::ResumePoint* point = is_call(word->narrow.op) ? script.call_point_at(word) : nullptr;
    for (uint32_t index = point != nullptr ? point->live : vm::no_index; index != vm::no_index;
         index = script.lives[index].parent) {
        const vm::Live& live = script.lives[index];
        if (live.role < vm::Live::Role::defer) kept.set(live.place);
    }
    const auto parts = std::ranges::equal_range(script.asserted_parts, script.pc_of(word), {}, &vm::AssertedPart::pc);
    for (const vm::AssertedPart& part : std::span{parts}.subspan(parts.empty() ? 0 : 1)) kept.set(part.place);
    return kept;
}

// No instruction writes the state of a defer block until that runs, so the jump that arms it is said to.
void define_defer_state(const vm::Script& script, Node& node) {
    if (node.op != Op::Jump || node.counts_step) return;
    const uint32_t index = script.cleanup_at(node.word + 1);
    if (index == vm::no_index || index == script.cleanup_at(node.word)) return;
    const vm::Cleanup& body = script.cleanups[index];
    if (body.role == vm::Cleanup::Role::defer_body && body.parent == script.cleanup_at(node.word))
        node.outputs = {{body.place}, {body.place + 1}};
}

void find_live_registers(Graph& graph) {
    for (Node& node : graph.nodes) {
        node.waiting = kept_at(*graph.function().script, node.word);
        node.live = node.waiting | places_of(node.inputs);
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t index = graph.nodes.size(); index-- > 0;) {
            Node& node = graph.nodes[index];
            for (const int successor : node.successors())
                node.waiting |= graph.nodes[successor].live & ~places_of(node.outputs);
            has_changed |= (node.waiting & ~node.live).any();
            node.live |= node.waiting;
        }
    }
}

// A local with no value of its own could be written out as a pointer to a cell that has been freed.
bool reads_unwritten_register(const Graph& graph) {
    const auto outlasts_call = [](const Node& node) {
        return is_call(node.word->narrow.op) && (node.waiting >> node.word->narrow.a).any();
    };
    return (graph.nodes.front().live >> graph.function().parameters).any() ||
           std::ranges::any_of(graph.nodes, outlasts_call);
}

class Unions {
public:
    int add() { return parents_.emplace_back(static_cast<int>(parents_.size())); }
    int find(int item) {
        while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
        return item;
    }
    void join(int first, int second) { parents_[find(first)] = find(second); }
    size_t size() const { return parents_.size(); }

private:
    std::vector<int> parents_;
};

}  // namespace

std::vector<int> Node::successors() const {
    std::vector<int> all = targets;
    if (next != none) all.push_back(next);
    return all;
}

void Graph::find_variables() {
    Unions unions;
    for (Node& node : nodes) {
        node.variables.assign(register_count, none);
        for_each(node.live, register_count, [&](int place) { node.variables[place] = unions.add(); });
        for (Operand& output : node.outputs) output.variable = unions.add();
        if (node.op == Op::SetField && !node.outputs.empty())
            unions.join(node.outputs[0].variable, node.variables[node.outputs[0].place]);
    }
    for (const Node& node : nodes) {
        std::vector<int> after = node.variables;
        for (const Operand& output : node.outputs) after[output.place] = output.variable;
        for (const int successor : node.successors()) {
            for_each(nodes[successor].live, register_count,
                     [&](int place) { unions.join(after[place], nodes[successor].variables[place]); });
        }
    }
    std::vector<int> numbers(unions.size(), none);
    variable_count = 0;
    const auto renumber = [&](int& variable) {
        int& number = numbers[unions.find(variable)];
        variable = number = number == none ? variable_count++ : number;
    };
    for (Node& node : nodes) {
        for_each(node.live, register_count, [&](int place) { renumber(node.variables[place]); });
        for (Operand& output : node.outputs) renumber(output.variable);
        for (Operand& input : node.inputs) input.variable = input.is_constant() ? none : node.variables[input.place];
    }
}

std::optional<Graph> graph_of(const vm::Function& function) {
    if (function.frame_size > most_registers) return std::nullopt;
    const vm::Script& script = *function.script;
    Graph graph{.frames = {{&function}}, .register_count = static_cast<int>(function.frame_size)};
    // Code that nothing leads to is left out, as the `return` that ends each function would spoil its guess.
    std::map<const vm::Word*, Node> reached;
    std::vector<const vm::Word*> waiting{function.entry};
    while (!waiting.empty()) {
        const vm::Word* word = waiting.back();
        waiting.pop_back();
        if (reached.contains(word)) continue;
        if (reached.size() == most_nodes) return std::nullopt;
        Node& node = reached[word] = decode(word);
        define_defer_state(script, node);
        for (const int distance : node.successors()) waiting.push_back(word + distance);
        const uint32_t cleanup = script.cleanup_at(word);
        if (cleanup != vm::no_index && script.cleanups[cleanup].role != vm::Cleanup::Role::defer_body)
            waiting.push_back(&script.code[script.cleanups[cleanup].target]);
    }
    for (auto& [word, node] : reached) graph.nodes.push_back(std::move(node));
    for (Node& node : graph.nodes) {
        const auto resolve = [&](int& distance) {
            const auto found = std::ranges::lower_bound(graph.nodes, node.word + distance, {}, &Node::word);
            distance = static_cast<int>(found - graph.nodes.begin());
        };
        if (node.next != none) resolve(node.next);
        std::ranges::for_each(node.targets, resolve);
    }
    find_live_registers(graph);
    if (reads_unwritten_register(graph)) return std::nullopt;
    graph.find_variables();
    return graph;
}

}  // namespace bide::to_cpp
