// A frame that moves takes its values along, and the new code may give one of them another meaning: the answer to a
// menu that has been reordered, a position in a table that has gained a row, a state whose constant was renumbered.
// This finds such values, in all the patched scripts at once, and says which frames must stay behind with them.
//
// Changes compares the two versions, and casts *doubts* on the values of the expressions that differ. Survey turns each
// version into a Program: a Graph of where values go, and the Steps of each function. Doubts spread forwards through
// the graph. Each reader *refuses* some doubts, by what became of it, and refusals spread backwards. A Location that
// the old version fills with a doubt that the new one refuses is in *dispute*. A frame stays while it has such a value
// and may still read it. A function stays if it shares such a place, or takes or gives such a value, and old code then
// calls its old version, so that makers and readers always agree.
#pragma once

#include "compiler/patch/flow/program.hpp"
#include "compiler/patch/reason.hpp"

namespace bide::compiler::flow {

// A value that code which has yet to start may misread, so that no frame can be kept back for it.
struct Escape {
    Reason reason;
    const vm::Script* old_script;
    uint32_t old_line;  // Where it is made.
    const vm::Script* new_script;
    uint32_t new_line;  // Where it is read.
};

// Scripts that nobody has edited, and that have been led to the new versions of their imports. Each is in both
// programs.
struct Bystanders {
    std::span<vm::Script* const> scripts{};
    // What a function that they name took the place of, or else itself.
    std::function<const vm::Function&(const vm::Function&)> earlier{};
};

// The ways by which a script that was left out could meet a doubt, or code that is held back.
struct Reach {
    explicit Reach(vm::Memory& memory) : functions{&memory}, words{&memory} {}

    bool takes_in(vm::Machine& machine, const vm::Script& script) const;

    bool is_everywhere = false;
    std::pmr::unordered_set<const vm::Function*> functions;  // Current ones.
    std::pmr::unordered_set<std::string_view> words;         // A script that uses the place has one in its source.
};

class Disputes {
public:
    // `outline_of` is asked for every script that those of the matches import.
    Disputes(vm::Machine& machine, std::span<const Match* const> matches,
             const std::function<Outline&(vm::Script&)>& outline_of, const Bystanders& bystanders = {});

    bool holds_any() const;
    Reach reach() const;
    // Why a frame at that call, loop or block of the old version stays, or null.
    const compiler::Reason* reason_at(const Node& old_point) const;
    // Why old code must go on calling the old version of a function, or null.
    const compiler::Reason* reason_for(const vm::Function& old_function) const;
    // Whether it shares a disputed place, so that new code must call the old version too.
    bool shares(const vm::Function& old_function) const { return sharing_functions_.contains(&old_function); }
    // Whether frames that stay need variables to go on holding this old List or Map of a constant. It is also true
    // of what that has become, since a variable may hold a still older version of it.
    bool keeps(const vm::Cell& constant) const { return kept_.contains(&constant); }
    bool keeps_any() const { return !kept_.empty(); }
    // Whether new code may give another meaning to what old code put in that top-level variable.
    bool misreads(const vm::Script& old_script, std::string_view variable) const;
    // The old scripts that the disputed values come from or pass through, by name.
    std::span<vm::Script* const> witnesses() const { return witnesses_; }
    const std::vector<Escape>& escapes() const { return escapes_; }

private:
    using Reason = const compiler::Reason*;
    using Bodies = std::pair<const Body*, const Body*>;  // The old and the new version of a function.

    // A place in dispute that several functions use.
    struct Shared {
        const Location* before;
        const Location* after;
        Doubts doubts;
        Reason reason;
    };
    class Sharers;

    void pair_unchanged_modules(const std::function<Outline&(vm::Script&)>& outline_of);
    void add_scripts(Program& program, Outline& outline, const std::function<Outline&(vm::Script&)>& outline_of);
    void add_bystanders(const Bystanders& bystanders, const std::function<Outline&(vm::Script&)>& outline_of);
    void add_reach(const Program& program, Reach& reach) const;
    const Location* twin_of(const Location& old_location) const;
    bool is_unmatched_closure(const Body& before) const;
    bool outlives_runs(const Location::Key& old_key) const;
    Reason make_reason(std::string_view subject, Doubts doubts, Vertex old_vertex, Vertex new_vertex);
    Places places_of(const Node* statement);
    Reason make_reason(Obstacle obstacle, std::string text, const Places& edit);
    void check_renamed_cursors(const Node& old_node, const Node& new_node);
    void check_location(const Location& before, const Location& after);
    bool is_temporary(Program& program, const Location& location, Doubts doubts);
    // Tells whether it followed the value. It does not where all the functions that make it are held throughout.
    bool hold_readers(const Location& before, const Location& after, Doubts doubts, Reason reason);
    // Gives the number of steps that it visited.
    size_t hold_while_live(const Location& before, const Location& after, Doubts doubts, Reason reason);
    void hold_sharers();
    void hold_writers_of_lost_variables();
    void compare_parameters(std::span<const Bodies> bodies);
    void check_function(const Body& before, const Body& after);
    void check_point(const Node& old_node, const Node& new_node);
    void note_callers_out_of_sight(const Body& before, const Body& after, Reason reason);
    void keep_constants();
    void keep(vm::Value constant);
    void find_witnesses();
    bool makes(const Location::Touch& touch, Doubts doubts) const;
    Doubts disputed(Vertex old_vertex, Vertex new_vertex) const;

    vm::Machine& machine_;
    vm::Vector<const Match*> matches_;
    vm::HashMap<const Node*, Places> places_;  // Of the statements of both versions, once a reason needs one.
    Changes changes_;
    Graph graph_;
    Program before_;
    Program after_;
    vm::HashMap<const vm::Function*, const vm::Function*> functions_;
    vm::Vector<std::pair<const Node*, const Node*>> sites_;
    std::pmr::unordered_multimap<Step, const Node*> old_points_;  // By the new point's step.
    // By Program::operands: the doubts of an old one and all before it, and the same of what a new one refuses.
    vm::Vector<Doubts> operand_doubts_;
    vm::Vector<Doubts> operand_refusals_;
    vm::Vector<Shared> shared_;

    std::deque<compiler::Reason> reasons_;
    vm::HashMap<const Node*, Reason> held_points_;
    vm::HashMap<const vm::Function*, Reason> held_functions_;
    std::pmr::unordered_set<const vm::Function*> sharing_functions_;
    vm::HashMap<const Body*, Reason> held_throughout_;
    vm::HashMap<const Body*, size_t> visits_;  // What it has cost to follow the values that each makes.
    std::pmr::unordered_set<const vm::Cell*> kept_;
    std::pmr::unordered_set<const Location*> misread_{&machine_.memory};
    vm::Vector<Vertex> in_dispute_;  // Of the old version.
    vm::Vector<vm::Script*> witnesses_;
    std::vector<Escape> escapes_;
};

}  // namespace bide::compiler::flow
