#include "compiler/patch/flow/program.hpp"

#include "compiler/patch/flow/survey.hpp"

namespace bide::compiler::flow {

Program::Program(vm::Machine& host, Graph& values, const Changes& edits)
    : machine{host},
      graph{values},
      changes{edits},
      steps{host.memory},
      unknown_arguments{values.add()},
      locations{&host.memory},
      bodies{&host.memory},
      points{&host.memory},
      scripts{&host.memory},
      modules{&host.memory},
      operands{&host.memory},
      arms{&host.memory},
      relaid_constants{&host.memory},
      passed{&host.memory},
      function_fields{&host.memory},
      field_calls{&host.memory},
      added_{&host.memory} {}

bool Program::add(Outline& outline) {
    if (!added_.insert(&outline).second) return false;
    for (const vm::Import& import : outline.script.imports) modules.insert(import.script);
    const Vertex begin = graph.size();
    Survey{*this, outline}.file();
    scripts.push_back({&outline.script, begin, graph.size()});
    return true;
}

void Program::finish() {
    for (auto& [key, location] : locations) {
        for (const Location::Touch& touch : location.touches) location.is_shared |= touch.body != location.owner;
        // The game may read it, or a script that is not here.
        if (key.kind == Location::Kind::global) graph.refuse(location.value, doubt::answer);
        const Graph::Edge inwards = location.is_shared ? Graph::Edge::into_shared : Graph::Edge::copy;
        for (const Location::Touch& touch : location.touches) {
            if (touch.kind == Location::Touch::Kind::read) {
                graph.link(location.value, touch.vertex);
            } else {
                graph.link(touch.vertex, location.value, inwards);
            }
        }
    }
    for (const FieldCall& call : field_calls) {
        if (function_fields.contains(call.name))
            graph.link(call.arguments, unknown_arguments, Graph::Edge::into_parameter);
    }
    if (!methods_.empty()) link_methods();
}

void Program::add_method(vm::String* name, Body& method) {
    Body& all = methods_.try_emplace(name, machine.memory, graph.add()).first->second;
    if (all.arguments.empty()) all.arguments.push_back(graph.add());
    graph.link(method.result, all.result, Graph::Edge::out_of_result);
    for (const Vertex argument : method.arguments)
        graph.link(all.arguments.front(), argument, Graph::Edge::into_parameter);
    method.mentions.push_back({&all, steps.add()});
}

void Program::link_methods() {
    std::pmr::unordered_set<Vertex> callees{&machine.memory};
    for (const FieldCall& call : field_calls) {
        const auto found = methods_.find(call.name);
        if (found == methods_.end()) continue;
        callees.insert(call.callee);
        for (const Vertex given : {call.callee, call.arguments}) graph.link(given, found->second.arguments.front());
        graph.link(found->second.result, call.result);
    }
    for (auto& [name, all] : methods_) {
        const Location* field = find_location({Location::Kind::field, nullptr, name->view()});
        for (const Location::Touch& touch :
             field != nullptr ? std::span{field->touches} : std::span<const Location::Touch>{}) {
            if (touch.kind != Location::Touch::Kind::read) continue;
            all.mentions.push_back({touch.body, touch.step});
            if (callees.contains(touch.vertex)) continue;
            // It is taken as a value.
            graph.link(all.result, touch.vertex);
            if (!std::exchange(all.is_called_by_value, true)) graph.link(unknown_arguments, all.arguments.front());
        }
    }
}

Body& Program::body_of(const vm::Function& named) {
    const vm::Function& function = own_version ? own_version(named) : named;
    if (const auto found = bodies.find(&function); found != bodies.end()) return found->second;
    Body& body = bodies.try_emplace(&function, machine.memory, graph.add()).first->second;
    body.function = &function;
    while (body.arguments.size() < function.parameters) {
        body.arguments.push_back(graph.add(doubt::from_parameter));
        body.changes.push_back(graph.add());
    }
    return body;
}

const Body* Program::find_body(const vm::Function* function) const {
    const auto found = bodies.find(function);
    return found != bodies.end() ? &found->second : nullptr;
}

Location& Program::location(const Location::Key& key) {
    if (const auto found = locations.find(key); found != locations.end()) return found->second;
    Location made{key, graph.add(), graph.add(), vm::Vector<Location::Touch>{&machine.memory}};
    return locations.emplace(key, std::move(made)).first->second;
}

const Location* Program::find_location(const Location::Key& key) const {
    const auto found = locations.find(key);
    return found != locations.end() ? &found->second : nullptr;
}

}  // namespace bide::compiler::flow
