#include <algorithm>

#include "compiler/patch/flow/survey.hpp"
#include "compiler/resolve/evaluator.hpp"
#include "compiler/resolve/structures.hpp"
#include "vm/constants.hpp"

namespace bide::compiler::flow {

namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
}

bool tells_types_apart(std::string_view built_in) {
    return is_one_of(built_in,
                     {"type", "sum", "lerp", "length", "distance", "normalized", "dot", "cross", "angle", "rotated"});
}

}  // namespace

Body* Survey::function_named_by(const Node& node) {
    if (node.kind != NodeKind::name) return nullptr;
    const vm::Function* function = node.symbol->named_function();
    return function != nullptr ? &program_.body_of(*function) : nullptr;
}

// The compiler bounds how deep constants nest.
Body& Survey::constant_body(vm::Value constant) {
    if (constant.is<vm::Closure>()) return program_.body_of(*constant.as<vm::Closure>()->function);
    const auto [place, is_new] = program_.bodies.try_emplace(constant.as_cell(), program_.machine.memory, graph_.add());
    Body& body = place->second;
    if (!is_new) return body;
    const Position outer = std::exchange(at_, {&body});
    const auto add = [&](vm::Value item) {
        if (vm::owner_of_pattern(program_.machine, item) != nullptr) take_value(constant_body(item), body.result);
    };
    if (constant.is<vm::List>()) {
        std::ranges::for_each(constant.as<vm::List>()->span(), add);
    } else {
        program_.machine.maps.for_each(*constant.as<vm::Map>(), [&](vm::Value key, vm::Value item) {
            if (key.is<vm::String>()) program_.function_fields.insert(key.as<vm::String>());
            add(item);
        });
    }
    at_ = outer;
    return body;
}

// The value of a function carries the doubts of its result, and any call of a value may be of it.
void Survey::take_value(Body& body, Vertex result) {
    mention(body);
    graph_.link(body.result, result, Edge::out_of_result);
    if (std::exchange(body.is_called_by_value, true)) return;
    for (const Vertex argument : body.arguments) graph_.link(program_.unknown_arguments, argument);
}

void Survey::call(const Node& node, Vertex result) {
    if (structure_made_by(node) != nullptr) {
        for (const Node& argument : Call{node}.arguments()) graph_.link(operand(argument), result);
        return;
    }
    const Node& callee = Call{node}.callee();
    const vm::Native* native = native_called(node);
    const bool is_built_in = native != nullptr && native->origin == vm::Native::Origin::built_in;
    Body* known = function_named_by(callee);
    const uint32_t operands = at_.operands;
    Arguments arguments{&program_.machine.memory};
    at_.callee = &callee;
    const Vertex unknown = known == nullptr && native == nullptr ? operand(callee) : 0;
    Body* handler = nullptr;
    for (const Node& argument : Call{node}.arguments()) {
        if (!is_built_in || native->name->view() != "on" || !argument.is_last()) {
            arguments.emplace_back(&argument, operand(argument));
            continue;
        }
        handler = argument.kind == NodeKind::function ? &function(argument) : function_named_by(argument);
        if (handler != nullptr) {
            mention(*handler);
        } else {
            value(argument);
        }
    }

    if (native != nullptr && (!is_built_in || tells_types_apart(native->name->view()))) {
        for (const auto& [argument, vertex] : arguments) rely_on_type(vertex);
    }
    if (native == nullptr) {
        for (const auto& [argument, vertex] : arguments) program_.passed.push_back(vertex);
    }
    if (known != nullptr) {
        call_function(*known, arguments, result);
    } else if (is_built_in) {
        const Vertex given = handler != nullptr ? graph_.add() : result;
        call_built_in(native->name->view(), node, arguments, given);
        if (handler != nullptr && !handler->arguments.empty())
            graph_.link(given, handler->arguments.front(), Edge::into_parameter);
    } else if (native != nullptr) {
        call_native(arguments, native->gives_object ? graph_.add() : result);
    } else {
        const Vertex all = graph_.add();
        for (const auto& [argument, vertex] : arguments) graph_.link(vertex, all);
        // Other arguments may be meant for another function than the one that old code took.
        const Doubts another = doubt::with_passed_in(doubt::retuned);
        if (at_.is_replaced && !arguments.empty()) graph_.refuse(unknown, another);
        graph_.refuse_if(unknown, another, all, doubt::when_recoded);
        if (callee.kind == NodeKind::field) {
            program_.field_calls.push_back({string_of(callee), unknown, all, result});
        } else {
            graph_.link(all, program_.unknown_arguments, Edge::into_parameter);
        }
        graph_.link(unknown, result);
        call_native(arguments, result);
    }
    at_.operands = operands;
    hold(result);
    point(node);
}

void Survey::call_function(Body& callee, std::span<const Arguments::value_type> arguments, Vertex result) {
    mention(callee);
    graph_.link(callee.result, result, Edge::out_of_result);
    // Nothing says what the other version asks through the function, any more than for a native.
    if (at_.is_replaced && !arguments.empty())
        graph_.link(graph_.add(doubt::question), result, Edge::through_native, callee.result,
                    doubt::asked_with_parameter);
    for (size_t index = 0; index < std::min(arguments.size(), callee.arguments.size()); ++index) {
        const auto [argument, vertex] = arguments[index];
        graph_.link(vertex, callee.arguments[index], Edge::into_parameter);
        graph_.link(vertex, result, Edge::copy, callee.result, doubt::from_parameter);
        graph_.link(vertex, result, Edge::through_native, callee.result, doubt::asked_with_parameter);
        change(*argument, callee.changes[index]);
    }
}

// The native may also answer through a function that it is given.
void Survey::call_native(const Arguments& arguments, Vertex result) {
    const Vertex question = graph_.add(at_.is_replaced ? doubt::question : graph_.doubts(result) & doubt::question);
    graph_.link(question, result, Edge::through_native);
    for (const auto& [argument, vertex] : arguments) {
        graph_.link(vertex, question);
        graph_.refuse(vertex, doubt::when_read | doubt::in_a_field(doubt::answer));
        const Body* callback = argument->kind == NodeKind::function ? &program_.body_of(*argument->scope->function)
                                                                    : function_named_by(*argument);
        for (const Vertex parameter : callback != nullptr ? std::span{callback->arguments} : std::span<const Vertex>{})
            graph_.link(result, parameter, Edge::into_parameter);
    }
}

void Survey::call_built_in(std::string_view name, const Node& node, const Arguments& arguments, Vertex result) {
    if (arguments.empty()) return;
    // The event or the script is the first argument, or else the one after the Object.
    std::string_view title;
    size_t after_title = arguments.size() - 1;
    for (size_t index = std::min<size_t>(arguments.size(), 2); index-- > 0;) {
        const std::optional<vm::Value> text = plain_constant(outline_.unit(), *arguments[index].first);
        if (!text || !text->is<vm::String>()) continue;
        title = text->as<vm::String>()->view();
        after_title = index + 1;
    }
    if (name == "raise" || name == "start") {
        Location& location = shared(name == "raise" ? Location::Kind::event : Location::Kind::start_arguments, title);
        if (after_title < arguments.size()) touch(location, Touch::Kind::change, arguments.back().second, node);
        return;
    }
    if (is_one_of(name, {"lock", "on", "inbox"}))
        touch(shared(Location::Kind::event, title), Touch::Kind::read, result, node);
    if (is_one_of(name, {"on", "inbox"})) return;
    if (is_one_of(name, {"lock", "random"})) return call_native(arguments, result);
    if (Body* body = name == "spawn_for" && arguments.size() > 1 ? function_named_by(*arguments[1].first) : nullptr)
        return call_function(*body, std::span{arguments}.subspan(2), result);

    const auto [container, contents] = arguments.front();
    if (is_one_of(name, {"push", "insert", "remove"})) {
        const Vertex put = graph_.add(at_.is_replaced ? doubt::retuned | doubt::question : 0);
        for (const auto& [argument, vertex] : std::span{arguments}.subspan(1)) graph_.link(vertex, put);
        if (at_.is_replaced && container->kind == NodeKind::name) {
            if (Location* location = variable(*container)) location->is_filled_otherwise = true;
        }
        change(*container, put);
        if (name == "push") return;
    }
    if (is_one_of(name, {"remove", "has", "slice"}) && arguments.size() > 1)
        look_up(*arguments[1].first, contents, arguments[1].second);
    for (const auto& [argument, vertex] : arguments) {
        graph_.link(vertex, result, Edge::out_of_any_field);
        if (is_one_of(name, {"spawn_for", "map", "filter", "find", "any", "all"}))
            graph_.link(vertex, program_.unknown_arguments, Edge::into_parameter);
        graph_.refuse(vertex, doubt::when_read);
    }
}

}  // namespace bide::compiler::flow
