#pragma once

#include <fmt/format.h>

#include <functional>
#include <set>

#include "runtime/to_cpp/forms.hpp"
#include "runtime/to_cpp/program.hpp"

namespace bide::to_cpp {

// Numbers the links of one script.
class Links {
public:
    int add_cache() { return count_++; }
    // For a shape or a struct, and perhaps a method of that.
    int link_of(uint64_t identity, const vm::String* method) {
        const auto [found, is_new] = known_.try_emplace({identity, method}, count_);
        count_ += is_new ? 1 : 0;
        return found->second;
    }
    int count() const { return count_; }

private:
    int count_ = 0;
    std::map<std::pair<uint64_t, const vm::String*>, int> known_;
};

// A function that is to be compiled, with its callees inlined.
struct Work {
    Graph graph;
    Guesses guesses;
    std::vector<bool> is_reached;  // For each node: from an entry.
};

// The name of a function's code in the output.
std::string symbol_of(const Program& program, const vm::Function& function);

// Writes one function as C++. Each node becomes a block, which does all of its instruction or else exits with nothing
// done, and each variable becomes a local.
class FunctionWriter {
public:
    FunctionWriter(Program& program, const Work& work, Links& links);

    std::string write();

private:
    struct Expression {
        Form form;
        std::string text;
        Range range{};
    };
    // Gives a statement that does not come back. It is asked for only if it is needed.
    using Failure = std::function<std::string()>;
    // How to tell that a value is a certain kind of cell, and then the pointer to it.
    struct Narrowed {
        std::string test;
        std::string pointer;
    };

    template <class... Arguments>
    void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        add_line(fmt::format(format, std::forward<Arguments>(arguments)...));
    }

    // In write_function.cpp.
    void add_line(std::string_view text);
    void find_unwritten_registers();
    void write_entry(int index);
    void write_node(int index);
    static std::string go_to(int index);
    std::string word_at(const vm::Word* word, int frame) const;
    std::string word() const { return word_at(node_->word, node_->frame); }
    std::string environment(int frame) const;
    std::string frame_base() const;

    // In write_exits.cpp.
    std::string leave();
    // For a node that is done, and whose outputs are in the frame.
    std::string leave_after(int successor);
    std::string exit_at(const Node& place, const Registers& registers);
    std::string write_out(const Registers& registers);
    void leave_if(std::string_view condition) { fail_if(condition, leaving_); }
    void fail_if(std::string_view condition, const Failure& failure);
    void spill(int place, int number);
    void spill_inputs();
    // Gives the name of the result of a service that may run the host's code.
    std::string call_openly(std::string_view service);

    // In write_values.cpp.
    static std::string_view type_of(Form form);
    Expression variable(int number) const;
    Expression read(const Operand& operand) const;
    Expression input(size_t index) const { return read(node_->inputs[index]); }
    Guess guess(size_t index) { return program_.guesser.guess_of(work_.guesses, node_->inputs[index]); }
    Holding output(size_t index = 0) const { return holdings_[node_->outputs[index].variable]; }
    std::string temporary(std::string_view type, std::string_view text);
    std::string named(const Expression& expression);
    std::string convert(const Expression& expression, Holding wanted, const Failure& failure);
    std::string as(Form form, const Expression& expression);
    std::string input_as(Form form, size_t index) { return as(form, input(index)); }
    Narrowed narrow(const Expression& expression, Form form);
    void give(const Expression& expression, size_t index = 0);
    // For a node that has had its effects, and so cannot be left to the interpreter.
    void give_result(const std::string& value);
    // Gives the name of its result.
    std::string serve(std::string_view service, std::string_view arguments);
    std::string perform();

    // In write_arithmetic.cpp.
    void arithmetic();
    bool whole_arithmetic();
    bool vec_arithmetic(Form form);
    void any_arithmetic(uint32_t kinds);
    void negation();

    // In write_control.cpp.
    void jump_if(std::string_view condition);
    std::string truth();
    std::string order();
    std::string equality();
    void match_number(const vm::MatchTable& table, const std::string& subject);
    void match();
    void range_next();
    void each_enter();
    void each_next();

    // In write_containers.cpp.
    void store(std::string_view holder, std::string_view slot, const std::string& value, const Guess& guess);
    std::string make(std::string_view type, std::string_view kind, std::string_view more);
    std::vector<std::string> inputs_as_values();
    void variables();
    void construction();
    void new_instance();
    std::string position_in(const Narrowed& list);
    void get_index();
    void set_index();

    // In write_fields.cpp.
    using FieldUse = std::function<void(const std::string& holder, const std::string& slot)>;
    std::vector<const Site*> layouts_of(const Guess& container) const;
    uint64_t identity_of(const Site& layout) const;
    bool use_known_field(const FieldUse& use);
    FieldUse load_into(const std::string& value);
    void use_any_field(const FieldUse& use, const std::function<std::string(const std::string& cache)>& otherwise,
                       const std::string& result);
    void ask_for_links(std::span<const Site* const> layouts, bool are_for_method);
    void get_field();
    void set_field();
    void get_callee();
    std::string find_method(const std::string& instance);

    // In write_built_ins.cpp.
    void call_native();
    std::optional<Expression> number_built_in(std::string_view name);
    std::optional<Expression> vec_built_in(std::string_view name);
    bool list_built_in(std::string_view name);
    void finish_built_in(const Expression& result);

    // In write_calls.cpp.
    struct Callee {
        std::string function;
        std::string environment;
        bool is_method = false;
    };
    void call();
    Callee find_callee(bool is_method);
    void enter_inlined();
    void call_compiled(const Callee& callee);

    Program& program_;
    const Work& work_;
    const Graph& graph_;
    Links& links_;
    std::vector<Holding> holdings_;
    std::vector<Registers> unwritten_;  // For each node: those whose slots may lack their values.

    const Node* node_ = nullptr;
    int index_ = 0;
    const Failure leaving_ = [this] { return leave(); };
    std::string text_;
    int indentation_ = 1;
    int temporaries_ = 0;

    std::string exits_;
    // An exit writes one slot out and goes on to another exit, so those that begin alike share their code.
    std::map<std::tuple<int, int, int>, int> exit_numbers_;  // By the next exit, the slot, and the variable or frame.
    std::map<std::pair<const Node*, std::string>, int> exit_places_;
};

}  // namespace bide::to_cpp
