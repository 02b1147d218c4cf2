#pragma once

#include <bitset>
#include <optional>
#include <vector>

#include "vm/code.hpp"

// A function's instructions in the form that the translator works on. docs/internals/compiled.md tells how.
namespace bide::to_cpp {

using vm::Op;

// A function with more is left to the interpreter, as a C++ compiler's time grows faster than the function.
constexpr int most_registers = 256;
constexpr int most_nodes = 4000;
constexpr int none = -1;

using Registers = std::bitset<most_registers>;

// A register, or else a constant.
struct Operand {
    int place = none;
    int variable = none;
    vm::Value constant{};
    const vm::Word* word = nullptr;  // That holds the constant, if one does.

    bool is_constant() const { return place == none; }
};

// What compiled code does about an instruction.
enum class Passage : uint8_t {
    quiet,   // It does it, and no other code can see the frames meanwhile.
    open,    // It writes its frame out, and calls the host.
    leaves,  // It leaves it to the interpreter.
};

// One instruction. Its `op` is the plainest of its family, whose operands may be constants: Move stands for Load, Add
// for AddK, CallNative for Length, and LoopEnter for all that do nothing.
struct Node {
    Op op = Op::LoopEnter;
    const vm::Word* word = nullptr;
    int frame = 0;
    std::vector<Operand> inputs;  // Of a call of a value, the first is that.
    std::vector<Operand> outputs;
    int next = none;
    std::vector<int> targets;
    bool is_negated = false;  // It jumps if its test fails.
    bool counts_step = false;

    Registers live;              // Those that the interpreter, or a save, would need from here on.
    Registers waiting;           // Of a call: those that it would need while the callee runs.
    std::vector<int> variables;  // For each live register.

    Passage passage = Passage::quiet;
    bool is_entry = false;
    bool is_marked = false;
    int inlined = none;  // Of a call: the frame of its callee, whose first node is `next`.

    const vm::Native& native() const { return *word[1].as<vm::Native>(); }
    vm::String* field_name() const { return word[1].field.name(); }
    std::span<const Operand> arguments() const { return std::span{inputs}.subspan(vm::calls_a_value(op) ? 1 : 0); }
    bool calls_a_script() const { return vm::is_call(op) && op != Op::CallNative; }
    bool is_loop_foot() const { return counts_step && !targets.empty(); }
    std::vector<int> successors() const;
};

// The function itself, or one that has been inlined in it.
struct Frame {
    const vm::Function* function;
    int offset = 0;  // Of its first register.
    int parent = none;
    int call = none;
};

// A variable is one register, over all the nodes that a value in it can pass between.
struct Graph {
    std::vector<Frame> frames;
    std::vector<Node> nodes;  // The first is where a call begins.
    int register_count = 0;
    int variable_count = 0;

    const vm::Function& function() const { return *frames.front().function; }
    const vm::Function& function_of(const Node& node) const { return *frames[node.frame].function; }
    void find_variables();
};

// Nothing if the function is too large.
std::optional<Graph> graph_of(const vm::Function& function);

template <class Visit>
void for_each(const Registers& registers, int count, Visit visit) {
    for (int place = 0; place < count; ++place) {
        if (registers[place]) visit(place);
    }
}

}  // namespace bide::to_cpp
