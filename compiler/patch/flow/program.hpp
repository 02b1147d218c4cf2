#pragma once

#include <deque>
#include <functional>
#include <map>

#include "compiler/patch/flow/changes.hpp"
#include "compiler/patch/flow/steps.hpp"

namespace bide::compiler::flow {

using Vertex = Graph::Vertex;
using Step = Steps::Step;

// A function; or a constant that holds functions, which counts as one that mentions them.
struct Body {
    struct Mention {
        Body* by;
        Step step;
        uint32_t spawned_at = vm::no_index;
    };

    Body(vm::Memory& memory, Vertex gives) : result{gives}, arguments{&memory}, changes{&memory}, mentions{&memory} {}

    const vm::Function* function = nullptr;
    const Node* node = nullptr;
    Vertex result;
    vm::Vector<Vertex> arguments;
    vm::Vector<Vertex> changes;    // For each parameter, what is put into the container that it is given.
    vm::Vector<Mention> mentions;  // Where it is called, or its value is taken.
    Step entry = 0;
    bool has_result = false;
    bool is_called_by_value = false;
};

// Somewhere that a value can be kept. All the locals of one name in a function are one, and so are all the fields of
// one name.
struct Location {
    enum class Kind : uint8_t { local, top_level, global, field, event, start_arguments, thrown };

    struct Key {
        Kind kind;
        const vm::Function* scope;  // Of a variable.
        std::string_view name;

        auto operator<=>(const Key&) const = default;
    };

    struct Touch {
        enum class Kind : uint8_t {
            read,
            write,   // It does away with what was there.
            change,  // It may or may not.
            fill,    // It puts something in the container that is there.
        };

        Kind kind;
        Body* body;
        Step step;
        Vertex vertex;
        uint32_t offset;
    };

    Key key;
    Vertex value;
    Vertex changes;  // What is put into the container that it holds.
    vm::Vector<Touch> touches;
    Body* owner = nullptr;  // Of a variable.
    bool is_shared = false;
    bool is_filled_otherwise = false;  // A patch has added a statement that puts items in it.
};

// The scripts of one version of a game: where their values go, and in what order things happen.
class Program {
public:
    // An arm of an `if` that a point is inside.
    struct Arm {
        const Node* body;
        Vertex selector;
        const Arm* outer;
    };
    // A value that has been worked out and is yet to be used.
    struct Operand {
        Vertex vertex;
        uint32_t earlier;
    };
    // Where a frame may stop.
    struct Point {
        Body* body;
        Step step;
        uint32_t operands;  // The last, which for a call is its result; or no_index.
        const Arm* arm;
    };

    // A call of the form `a.b(...)`.
    struct FieldCall {
        vm::String* name;
        Vertex callee;
        Vertex arguments;
        Vertex result;
    };

    // With the vertices that its walk made.
    struct Walked {
        vm::Script* script;
        Vertex begin;
        Vertex end;
    };

    Program(vm::Machine& host, Graph& values, const Changes& edits);

    // Tells whether the script is new to it.
    bool add(Outline& outline);
    void add_method(vm::String* name, Body& method);
    // After the last script.
    void finish();

    Body& body_of(const vm::Function& named);
    const Body* find_body(const vm::Function* function) const;
    Location& location(const Location::Key& key);
    const Location* find_location(const Location::Key& key) const;

    vm::Machine& machine;
    Graph& graph;
    const Changes& changes;
    // If it is set, it gives the function that stands in this version for one that a tree names.
    std::function<const vm::Function&(const vm::Function&)> own_version;
    Steps steps;
    Vertex unknown_arguments;  // Of every call whose function is not known.
    std::pmr::map<Location::Key, Location> locations;
    vm::HashMap<const void*, Body> bodies;  // By function or constant.
    vm::HashMap<const Node*, Point> points;
    vm::Vector<Walked> scripts;
    std::pmr::unordered_set<const vm::Script*> modules;
    vm::Vector<Operand> operands;
    std::pmr::deque<Arm> arms;
    vm::Vector<std::pair<Vertex, vm::Value>> relaid_constants;  // Where each is named.
    vm::Vector<Vertex> passed;                                  // The arguments of calls of script functions.
    // Where a variable is given a function, by its name or as a literal.
    vm::Vector<std::pair<Vertex, const Body*>> held_functions{&machine.memory};
    // What it makes in code that the other version lacks: Lists and Maps, each with its doubt; and Vecs and instances.
    vm::Vector<std::pair<Vertex, Doubts>> own_tables{&machine.memory};
    vm::Vector<Vertex> own_typed_values{&machine.memory};
    // A call of any other field is of one of the host's methods.
    std::pmr::unordered_set<const vm::String*> function_fields;
    vm::Vector<FieldCall> field_calls;

private:
    void link_methods();

    // One Body stands for all the methods of a name, since a member of that name may be any of them.
    vm::HashMap<vm::String*, Body> methods_{&machine.memory};
    std::pmr::unordered_set<const Outline*> added_;
};

}  // namespace bide::compiler::flow
