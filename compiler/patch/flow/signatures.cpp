#include <fmt/format.h>

#include <algorithm>

#include "compiler/patch/flow/disputes.hpp"

// The disputes over what a function takes and gives.
namespace bide::compiler::flow {

using doubt::of_a_value;

namespace {

// Where each parameter of a function is in its new version, or no_index for one that is gone or renamed.
vm::Vector<size_t> new_places_of_parameters(vm::Memory& memory, const Body& before, const Body& after) {
    vm::Vector<size_t> places{&memory};
    if (before.arguments.empty() || before.node == nullptr || after.node == nullptr) return places;
    vm::HashMap<std::string_view, size_t> by_name{&memory};
    for (const Node& parameter : FunctionSyntax{*after.node}.parameters())
        by_name.emplace(parameter.text(), by_name.size());
    for (const Node& parameter : FunctionSyntax{*before.node}.parameters()) {
        const auto found = by_name.find(parameter.text());
        places.push_back(found != by_name.end() ? found->second : vm::no_index);
    }
    return places;
}

// Code that only hands its values on to a reordered function is unchanged, while those who give it them have changed.
// Tells whether any has moved.
bool refuse_in_moved_parameters(vm::Memory& memory, Graph& graph, const Body& before, const Body& after) {
    const vm::Vector<size_t> places = new_places_of_parameters(memory, before, after);
    // Nothing says that several which were renamed have kept their places.
    const bool is_unsure = std::ranges::count(places, vm::no_index) > 1;
    bool has_moved = false;
    for (size_t index = 0; index < places.size(); ++index) {
        const bool is_named = places[index] != vm::no_index;
        const size_t place = is_named ? places[index] : index;
        if (place >= after.arguments.size() || (is_named ? place == index : !is_unsure)) continue;
        graph.refuse(after.arguments[place], doubt::when_recoded);
        has_moved = true;
    }
    return has_moved;
}

// The code that called one old version of a function may since have moved on, and now name another.
void lend_callers(vm::Memory& memory, Graph& graph, std::span<const std::pair<const Body*, const Body*>> bodies) {
    std::pmr::unordered_multimap<const Body*, const Body*> uncalled{&memory};
    for (const auto& [before, after] : bodies) {
        if (before->mentions.empty()) uncalled.emplace(after, before);
    }
    for (const auto& [called, after] : bodies) {
        for (auto [each, end] = uncalled.equal_range(after); each != end && !called->mentions.empty(); ++each) {
            for (size_t index = 0; index < std::min(called->arguments.size(), each->second->arguments.size()); ++index)
                graph.link(called->arguments[index], each->second->arguments[index]);
        }
    }
}

}  // namespace

// It comes before any doubt is spread.
void Disputes::compare_parameters(std::span<const Bodies> bodies) {
    lend_callers(machine_.memory, graph_, bodies);
    std::pmr::unordered_set<const Body*> reordered{&machine_.memory};
    for (const auto& [before, after] : bodies) {
        if (refuse_in_moved_parameters(machine_.memory, graph_, *before, *after)) reordered.insert(before);
    }
    // A frame that moved would keep the old function, and a later patch might leave nothing to tell its order by.
    for (const auto& [vertex, function] : before_.held_functions) {
        if (reordered.contains(function)) graph_.suspect(vertex, doubt::retuned);
    }
}

void Disputes::check_function(const Body& before, const Body& after) {
    if (before.node == nullptr || after.node == nullptr || before.function->role == vm::Function::Role::file) return;
    const Doubts made = (graph_.doubts(before.result) | graph_.doubts(after.result)) & ~doubt::passed_in(doubt::own);
    const Doubts of_result = made & (graph_.refused(before.result) | graph_.refused(after.result)) & of_a_value;
    if (of_result != 0 && before.has_result) {
        const Reason reason = make_reason("the result of its function", of_result, before.result, after.result);
        held_functions_.emplace(before.function, reason);
        held_throughout_.emplace(&before, reason);
        in_dispute_.push_back(before.result);
    }
    const vm::Vector<size_t> places = new_places_of_parameters(machine_.memory, before, after);
    size_t index = 0;
    for (const Node& parameter : FunctionSyntax{*before.node}.parameters()) {
        const Doubts doubts =
            index < after.arguments.size() ? disputed(before.arguments[index], after.arguments[index]) : 0;
        if (places[index] != index && places[index] != vm::no_index) {
            held_functions_.emplace(
                before.function,
                make_reason(Obstacle::moved_parameters, "its parameters are in another order", places_of(before.node)));
        } else if (doubts != 0) {
            const Reason reason = make_reason(fmt::format("`{}`", parameter.text()), doubts, before.arguments[index],
                                              after.arguments[index]);
            held_functions_.emplace(before.function, reason);
            if ((doubts & doubt::with_passed_in(doubt::answer)) != 0) note_callers_out_of_sight(before, after, reason);
        }
        ++index;
    }
}

// A process that another script spawned may outlive that script, and then no save tells where its arguments came from.
void Disputes::note_callers_out_of_sight(const Body& before, const Body& after, Reason reason) {
    const auto spawn = std::ranges::find_if(before.mentions, [&](const Body::Mention& mention) {
        return mention.spawned_at != vm::no_index && mention.by->function->script != before.function->script;
    });
    if (spawn == before.mentions.end()) return;
    const vm::Script& old_script = *spawn->by->function->script;
    const vm::Script& new_script = *after.function->script;
    escapes_.push_back({*reason, &old_script, old_script.line_of(spawn->spawned_at), &new_script,
                        new_script.line_of(after.function->offset)});
}

}  // namespace bide::compiler::flow
