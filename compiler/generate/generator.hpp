#pragma once

#include <optional>

#include "compiler/generate/emitter.hpp"
#include "compiler/resolve/evaluator.hpp"
#include "vm/tally.hpp"

namespace bide::compiler {

// Turns resolved syntax into register code and resume maps.
//
// Whatever the optimiser does, each resume point must hold the same variables, operands and loop state, since saves
// name those. An operand may share the register of a variable that is not captured: no expression can change one.
class Generator {
public:
    explicit Generator(Unit& unit)
        : unit_{unit}, code_{unit}, waiting_{&unit.machine.memory}, shown_{&unit.machine.memory} {}

    void file(FunctionScope& scope);

private:
    struct Loop {
        Loop* outer;
        uint32_t cleanup;
        Label exit;
        Label next_round;
    };

    // A value that an instruction can take: from a register, or else from the code.
    struct Source {
        Register place = 0;
        std::optional<vm::Value> constant;
    };

    // The container and key of `a[b]` or `a.b`, evaluated once for reading and writing.
    struct Target {
        Register container = 0;
        Register key = 0;
    };

    // An operand of an `assert`, and the register for its copy.
    struct Shown {
        const Node* operand;
        Register place;
    };

    // The `choose` whose options are being gathered.
    struct Menu {
        Register offers = 0;
        Register texts = 0;
        Node* option = nullptr;
        uint32_t position = 0;
    };

    static constexpr uint32_t no_register = UINT32_MAX;

    // generate_statements.cpp
    void function(FunctionScope& scope);
    void parameters(Node& function);
    void tally(vm::Tally::Kind kind, uint32_t offset);
    void statement(Node& node);
    void uncounted_statement(Node& node);
    void end_statement(uint32_t start, const Node& node);
    void block(Node& node);
    void statements(Node& block, bool stops_at_end);
    void hoist(Node& block);
    void declare(Symbol& symbol, Register place, bool is_cursor = false);
    void variable(Node& node);
    void assignment(Node& node);
    void assign_register(Node& node, Register place);
    void assign_target(Node& node, Target parts);
    Target prepare_target(Node& target);
    void read_target(Node& target, Target parts, Register destination);
    void write_target(Node& target, Target parts, Register value);
    void if_chain(Node& node);
    void loop(Node& node);
    void count_quickly(Node& condition, Node& step, uint32_t target);
    bool repeat_while(Node& condition, uint32_t target);
    void range_loop(Node& node);
    void each_loop(Node& node);
    Label loop_body(Node& node);
    void run_defers(uint32_t down_to);
    void return_value(Node& node);
    void try_catch(Node& node);
    void defer(Node& node);

    // generate_members.cpp
    void assign_member(Node& node);
    void assign_part(Node& node);

    // generate_expressions.cpp
    void into(Node& node, Register destination);
    // In a variable's own register, or else in a new one.
    Register anywhere(Node& node);
    // The same, but preferring `destination` if it may be overwritten early.
    Register near(Node& node, Register destination);
    Register scratch(Register destination);
    // In a new register, and held.
    Register push(Node& node);
    void hold(Node& node, Register place);
    Source left_operand(Node& node, const Node& right, uint32_t destination);
    Source right_operand(Node& node);
    Register in_register(Source source);
    void add_operand(const Source& source);
    std::optional<Register> own_register(const Node& node) const;
    void load(vm::Value value, Register destination);
    void move(Register destination, Register source);
    void name(Node& node, Register destination);
    void closure(FunctionScope& scope, Register destination);
    void arithmetic(Node& node, Register destination);
    void operate(TokenKind operation, uint32_t offset, Register destination, Source left, Source right);
    void coalesce(Node& node, Register destination);
    void conditional(Node& node, Register destination);
    void truth(Node& node, Register destination);
    void select_bool(Label& is_false, Register destination);
    void branch(Node& node, bool when, Label& target);
    void comparison(Node& node, bool when, Label& target);
    void compare(TokenKind operation, Source left, Source right, bool when, Label& target);
    void sequence(Node& node, Register destination);
    void map(Node& node, Register destination);
    vm::Shape* shape_of(const Node& map);

    // generate_calls.cpp
    void call(Node& node, Register destination);
    bool call_in_line(Node& node, vm::Native& native, Register destination);
    Register open_window(uint32_t destination);
    void push_all(Nodes arguments);
    void call_native(vm::Native& native, Register window, uint32_t count, Register destination);
    void spawn(Node& node, Register destination);
    void branches(Node& node);
    void imports(Node& file);

    // generate_structs.cpp
    void constructor(vm::Structure& structure);
    void construction(Node& call, vm::Structure& structure, Register destination);
    void member_callee(Node& callee, Register window);

    // generate_control.cpp
    void match(Node& node);
    void dispatch(Node& node, std::span<Label> arms);
    void goto_call(Node& node);
    void depart(const Node& call, Register window, uint32_t count, const vm::Native* native, bool is_of_function);
    void optional_chain(Node& node, Register destination);
    void nil_guard(Node& node, Register destination);
    void membership(Node& node, Register destination);

    // generate_texts.cpp
    void text(Node& node, Register destination);
    // Counts the Text or the id in that register, for `seen`.
    void count_seen(Register place);

    // generate_choices.cpp
    void variation(Node& node);
    void choose(Node& node);
    void offer();
    void chosen_arm(Node& option, Register entry);
    void push_memory_key(const Node& node);
    void count_reached(const Node& node);

    // generate_asserts.cpp
    void assertion(Node& node, vm::Native& native, Register destination);
    // Copies a value that has just been evaluated, if an `assert` around it would show it.
    void show(const Node& node, const Source& value);

    Unit& unit_;
    Emitter code_;
    vm::Vector<FunctionScope*> waiting_;
    vm::Vector<Shown> shown_;
    FunctionScope* scope_ = nullptr;
    Menu menu_;
    Loop* loop_ = nullptr;
    Label* chain_end_ = nullptr;       // Where the innermost optional chain goes when it meets nil.
    const Node* departure_ = nullptr;  // The call of the last `goto`.
    vm::Tally::File* tally_ = nullptr;
    // The register of the variable being assigned. It is written last, as the expression may read it or fail.
    uint32_t assigned_ = no_register;
};

}  // namespace bide::compiler
