#pragma once

#include "compiler/patch/flow/program.hpp"

namespace bide::compiler::flow {

// Walks one script in the order in which it runs, and adds it to a Program.
class Survey {
public:
    Survey(Program& program, Outline& outline)
        : program_{program}, graph_{program.graph}, changes_{program.changes}, outline_{outline} {}

    void file() { function(*outline_.file); }

private:
    using Edge = Graph::Edge;
    using Touch = Location::Touch;
    using Arguments = vm::Vector<std::pair<const Node*, Vertex>>;

    static constexpr Step no_step = vm::no_index;

    // Where in a function the walk is.
    struct Position {
        Body* body = nullptr;
        Step step = no_step;
        Step on_break = no_step;
        Step on_continue = no_step;
        Step on_error = no_step;  // The innermost `catch` or armed `defer`, to which any step may lead.
        const Program::Arm* arm = nullptr;
        uint32_t operands = vm::no_index;
        bool is_replaced = false;
        const Node* callee = nullptr;  // Of the call that was met last.
    };

    // survey_statements.cpp
    Body& function(const Node& node);
    void statement(const Node& node);
    void structure(const Node& node);
    void block(const Node& node);
    void assignment(const Node& node);
    void define(const Node& name, const Node* source, Vertex value, bool replaces);
    void if_chain(const Node& node);
    void choose(const Node& node);
    void gather(const Node& option);
    void variation(const Node& node);
    void plain_loop(const Node& node);
    void counted_loop(const Node& node);
    void loop_body(const Node& node, Step next_round, Step end);
    void try_catch(const Node& node);
    void branching(const Node& node);
    Vertex selector(const Node& choice);
    Step advance();
    Step join(Step other);
    void jump(Step target);
    void point(const Node& node);

    // survey_expressions.cpp
    Vertex value(const Node& node);
    Vertex operand(const Node& node);
    void hold(Vertex vertex);
    void compute(const Node& node, Vertex result);
    void note_type(const Node& node, Vertex result, size_t earlier_tables, size_t earlier_typed_values);
    void rely_on_type(Vertex vertex, Doubts unfit = doubt::former_table);
    void name(const Node& node, Vertex result);
    void constant(vm::Value known, Vertex result);
    void operators(const Node& node, Vertex result);
    Vertex patterns(const Node& node, Vertex subject);
    bool is_table(const Node& operand) const;
    void look_up(const Node& key_node, Vertex container, Vertex key);
    Location* variable(const Node& name);
    Location& shared(Location::Kind kind, std::string_view name) { return program_.location({kind, nullptr, name}); }
    void touch(Location& location, Touch::Kind kind, Vertex vertex, const Node& node);
    void change(const Node& container, Vertex put);

    // survey_calls.cpp
    void call(const Node& node, Vertex result);
    void call_function(Body& callee, std::span<const Arguments::value_type> arguments, Vertex result);
    void call_built_in(std::string_view name, const Node& node, const Arguments& arguments, Vertex result);
    void call_native(const Arguments& arguments, Vertex result);
    Body* function_named_by(const Node& node);
    Body& constant_body(vm::Value constant);
    void mention(Body& body) { body.mentions.push_back({at_.body, advance()}); }
    void take_value(Body& body, Vertex result);

    Program& program_;
    Graph& graph_;
    const Changes& changes_;
    Outline& outline_;
    Position at_;
};

}  // namespace bide::compiler::flow
