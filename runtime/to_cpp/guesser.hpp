#pragma once

#include <deque>
#include <map>

#include "runtime/scripts/script_cache.hpp"
#include "runtime/to_cpp/graph.hpp"
#include "runtime/to_cpp/guess.hpp"

namespace bide::to_cpp {

// All the Lists, Maps or boxes that one instruction makes; or all records of one shape, instances of one struct or
// closures of one function.
struct Site {
    uint32_t kind = 0;
    const vm::Shape* shape = nullptr;
    const vm::Structure* structure = nullptr;
    const vm::Function* function = nullptr;
    bool is_frozen = false;
    bool changes_shape = false;
    Guess keys{};
    Guess items{};  // Of a record, those that are stored under keys that are worked out.
    std::map<std::string_view, Guess> fields{};
    Guess any_field{};
};

// A guess for each variable of a graph.
using Guesses = std::vector<Guess>;

// Follows values through all the scripts at once, with no regard to order.
class Guesser {
public:
    Guesser(vm::Machine& machine, runtime::ScriptCache& scripts) : machine_{machine}, scripts_{scripts} {}

    // Goes through the graphs until nothing more is learnt.
    std::vector<Guesses> follow_all(std::span<const Graph> graphs);
    // For a graph that is made from those, by inlining.
    Guesses follow(const Graph& graph);

    const Site& site(int number) const { return sites_[number]; }
    Guess guess_of(const Guesses& guesses, const Operand& operand);
    // Those that a call of a script's function may be of, as far as is known.
    std::vector<const vm::Function*> callees_of(const Guesses& guesses, const Node& call);

private:
    struct Signature {
        std::vector<Guess> parameters;
        std::vector<Guess> captures;
        Guess result;
    };
    using SiteKey = std::tuple<const void*, const void*, const void*>;

    void follow_once(const Graph& graph, Guesses& guesses);
    void follow_node(const Graph& graph, const Node& node, Guesses& guesses);
    Guess follow_variables(const vm::Function& function, const Node& node, std::span<const Guess> inputs);
    Guess follow_containers(const Node& node, std::span<const Guess> inputs);
    Guess follow_call(const Guesses& guesses, const Node& node);
    std::vector<Guess> arguments_for(const Guesses& guesses, const Node& call, const vm::Function& callee);
    Guess call(const vm::Function& function, std::span<const Guess> arguments);
    // In guess_built_ins.cpp.
    Guess follow_native(const Node& node, std::span<const Guess> inputs);

    void learn(Guess& known, const Guess& more) { has_learnt_ |= known.add(more); }
    Signature& signature_of(const vm::Function& function);
    Guess site_of(const SiteKey& key, const Site& fresh);
    Guess closure_of(const vm::Function& function);
    Guess list_made_by(const Node& node, const Guess& items);
    Guess guess_of_constant(vm::Value value, const void* holder, const void* step, int depth);
    Guess guess_of_container(vm::Value value, const void* holder, const void* step, int depth);

    Guess items_of(const Guess& container) const;
    Guess keys_of(const Guess& container) const;
    Guess field_of(const Guess& container, vm::String& name);
    void add_item(const Guess& container, const Guess& key, const Guess& item);
    void add_field(const Guess& container, vm::String* name, const Guess& value);

    vm::Machine& machine_;
    runtime::ScriptCache& scripts_;
    std::deque<Site> sites_;
    std::map<SiteKey, int> site_numbers_;
    std::map<const vm::Function*, Signature> signatures_;
    std::map<std::pair<const vm::Lineage*, int>, Guess> variables_;  // A global has no lineage.
    std::map<const vm::String*, Guess> stray_fields_;                // Stored in containers that are not known.
    std::map<const vm::Cell*, Guess> constants_;
    std::map<const vm::Cell*, Guess> large_constants_;
    size_t values_read_ = 0;
    bool has_learnt_ = false;
    bool is_settling_ = false;  // What is still empty is then taken to come from outside.
};

// The kinds that an operator gives.
uint32_t kinds_of_arithmetic(const Node& node, uint32_t left, uint32_t right);

}  // namespace bide::to_cpp
