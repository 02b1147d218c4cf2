#pragma once

#include <deque>
#include <map>
#include <tuple>

#include "compiler/patch/outline.hpp"

namespace bide::compiler {

// Something that must have held for a statement to run.
struct ListenerGuard {
    const ListenerGuard* outer;
    const Node* condition;  // Null if it is not one of an `if`.
    bool wanted;
    bool is_in_loop;
    bool is_known;  // It and those round it can be worked out at any time.
    uint64_t print;
};

// A call of `on` in the code of a file's top level, at any depth of blocks.
struct ListenerSite {
    const Node* call;
    const Node* statement;  // Null unless it does nothing but make the listener and perhaps keep it in `handle`.
    const Node* handle;     // A top-level variable or a global, or null.
    const Node* object;     // Null for a global event.
    const Node* event;
    const Node* function;
    const ListenerGuard* guard;
    uint32_t returns_before;
    uint32_t calls_before;  // Of anything but `on`.

    uint32_t offset() const { return call->at; }
    bool is_in_loop() const { return guard != nullptr && guard->is_in_loop; }
    uint64_t guard_print() const { return guard != nullptr ? guard->print : 0; }
};

// The top-level listeners of one version of a script.
class ListenerSites {
public:
    ListenerSites(vm::Memory& memory, Outline& source);

    Outline& outline;
    vm::Vector<ListenerSite> all;  // By offset.
    // How many `on`s inside functions name each event, by its fingerprint.
    vm::HashMap<uint64_t, uint32_t> inner_events;

    const ListenerSite* at(uint32_t offset) const;
    // Whether a part of a site has no side effect, and means at any later time what it meant there.
    bool can_work_out(const ListenerSite& site, const Node& part) const;
    // Whether a run that is past it can be given its listener, if its guard held.
    bool can_make(const ListenerSite& site) const;
    // The first statement after it that gives its handle to a call, which may cancel it, or null.
    const Node* next_use_of_handle(const ListenerSite& site) const;
    // The top-level variables that it names, and that the functions which it names do.
    vm::Vector<const Symbol*> variables_of(const ListenerSite& site) const;
    // The constant that a top-level variable has until some function assigns it.
    std::optional<vm::Value> first_value(const Symbol& variable) const;

    static bool names_built_in(const vm::Script& script, std::string_view name);
    static bool calls_built_in(const Node& node, std::string_view name);

private:
    enum class Reach : uint8_t { condition, round_of_loop, anywhere };

    void visit(const Node& node, const Node* statement, const ListenerGuard* guard);
    void visit_arms(const Node& chain, const ListenerGuard* guard);
    void note_arguments(const Node& statement);
    void count_inner(const Node& node);
    void add(const Node& call, const Node* statement, const ListenerGuard* guard);
    const ListenerGuard* within(const ListenerGuard* outer, const Node& node, bool is_condition, bool wanted);
    bool is_pure(const Node& node, Reach reach) const;

    vm::Memory& memory_;
    std::pmr::deque<ListenerGuard> guards_;
    // The top-level statements that are a call, by the kind and name of each variable given to it, then by offset.
    std::pmr::map<std::tuple<NodeKind, uint64_t, uint32_t>, const Node*> given_;
    uint32_t returns_ = 0;
    uint32_t calls_ = 0;
};

}  // namespace bide::compiler
