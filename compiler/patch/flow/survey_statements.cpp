#include "compiler/patch/flow/survey.hpp"

namespace bide::compiler::flow {

Step Survey::advance() {
    const Step step = program_.steps.add();
    if (at_.step != no_step) program_.steps.link(at_.step, step);
    if (at_.on_error != no_step) program_.steps.link(step, at_.on_error);
    return at_.step = step;
}

Step Survey::join(Step other) {
    advance();
    program_.steps.link(other, at_.step);
    return at_.step;
}

// What follows is not reached from here.
void Survey::jump(Step target) {
    if (target != no_step) program_.steps.link(at_.step, target);
    at_.step = no_step;
    advance();
}

void Survey::point(const Node& node) {
    program_.points.emplace(&node, Program::Point{at_.body, advance(), at_.operands, at_.arm});
}

Body& Survey::function(const Node& node) {
    Body& body = program_.body_of(*node.scope->function);
    body.node = &node;
    const Position outer = std::exchange(at_, {&body});
    body.entry = advance();
    if (&node == outline_.file) {
        block(node);
    } else {
        size_t index = 0;
        for (const Node& parameter : FunctionSyntax{node}.parameters()) {
            if (const Node* fallback = Declaration{parameter}.initialiser())
                graph_.link(value(*fallback), body.arguments[index]);
            Location& location = *variable(parameter);
            touch(location, Touch::Kind::write, body.arguments[index], parameter);
            graph_.link(location.changes, body.changes[index++]);
        }
        statement(FunctionSyntax{node}.body());
    }
    at_ = outer;
    return body;
}

void Survey::statement(const Node& node) {
    const bool was_replaced = std::exchange(at_.is_replaced, changes_.is_replaced(node));
    const uint32_t operands = at_.operands;
    const Node* outer = std::exchange(graph_.statement, &node);
    switch (node.kind) {
        case NodeKind::expression_statement: value(ExpressionStatement{node}.expression()); break;
        case NodeKind::assignment: assignment(node); break;
        case NodeKind::variable: {
            const Node* initialiser = Declaration{node}.initialiser();
            define(node, initialiser, initialiser != nullptr ? value(*initialiser) : graph_.add(), true);
            break;
        }
        case NodeKind::declared_function: function(DeclaredFunction{node}.function()); break;
        case NodeKind::structure: structure(node); break;
        case NodeKind::block: block(node); break;
        case NodeKind::match:
        case NodeKind::if_chain: if_chain(node); break;
        case NodeKind::choose: choose(node); break;
        case NodeKind::once:
        case NodeKind::sequence:
        case NodeKind::cycle:
        case NodeKind::shuffle: variation(node); break;
        case NodeKind::loop: plain_loop(node); break;
        case NodeKind::range_loop:
        case NodeKind::each_loop: counted_loop(node); break;
        case NodeKind::break_loop: jump(at_.on_break); break;
        case NodeKind::continue_loop: jump(at_.on_continue); break;
        case NodeKind::goto_call:
        case NodeKind::return_value:
            if (const Node* result = Return{node}.value()) {
                const Vertex given = value(*result);
                if (at_.is_replaced) graph_.suspect(given, doubt::retuned | doubt::question);
                graph_.link(given, at_.body->result);
                at_.body->has_result = true;
            }
            jump(no_step);
            break;
        case NodeKind::throw_value:
            touch(shared(Location::Kind::thrown, {}), Touch::Kind::change, value(Throw{node}.value()), node);
            jump(no_step);
            break;
        case NodeKind::try_catch: try_catch(node); break;
        case NodeKind::together:
        case NodeKind::race: branching(node); break;
        // `block` sees to a defer, and `branching` to a branch. The rest do nothing where they stand.
        case NodeKind::defer:
        case NodeKind::option:
        case NodeKind::branch:
        case NodeKind::constant:
        case NodeKind::field_declaration:
        case NodeKind::import:
        case NodeKind::rename:
        case NodeKind::omitted: break;
        // There is no default, as passing over a new kind of statement would let its frames move wrongly.
        case NodeKind::menu:
        case NodeKind::literal:
        case NodeKind::name:
        case NodeKind::global:
        case NodeKind::interpolation:
        case NodeKind::text:
        case NodeKind::list:
        case NodeKind::map:
        case NodeKind::function:
        case NodeKind::parameter:
        case NodeKind::negation:
        case NodeKind::logical_not:
        case NodeKind::arithmetic:
        case NodeKind::comparison:
        case NodeKind::logical_and:
        case NodeKind::logical_or:
        case NodeKind::coalesce:
        case NodeKind::membership:
        case NodeKind::optional_chain:
        case NodeKind::nil_guard:
        case NodeKind::patterns:
        case NodeKind::pattern:
        case NodeKind::conditional:
        case NodeKind::call:
        case NodeKind::named_argument:
        case NodeKind::index:
        case NodeKind::field:
        case NodeKind::spawn_call:
        case NodeKind::spawn_block: value(node); break;
    }
    at_.operands = operands;
    at_.is_replaced = was_replaced;
    graph_.statement = outer;
}

// Any field may come to hold a function.
void Survey::structure(const Node& node) {
    at_.is_replaced = false;
    for (const Node& member : StructSyntax{node}.members()) {
        if (member.kind == NodeKind::declared_function) {
            program_.add_method(string_of(member), function(DeclaredFunction{member}.function()));
            continue;
        }
        program_.function_fields.insert(string_of(member));
        if (const Node* fallback = Declaration{member}.initialiser())
            touch(shared(Location::Kind::field, member.text()), Touch::Kind::change, value(*fallback), member);
    }
}

void Survey::block(const Node& node) {
    const Step on_error = at_.on_error;
    const Step end = program_.steps.add();
    // A frame holds the closures of its inner functions from the start of their block.
    for (const Node& child : BlockSyntax{node}.statements()) {
        if (child.kind == NodeKind::declared_function && &node != outline_.file)
            mention(program_.body_of(*DeclaredFunction{child}.function().scope->function));
    }
    for (const Node& child : BlockSyntax{node}.statements()) {
        if (child.kind != NodeKind::defer) {
            statement(child);
            continue;
        }
        const Step armed = at_.step;
        const Step entry = advance();
        statement(Defer{child}.body());
        jump(end);
        at_.on_error = entry;
        join(armed);
    }
    at_.on_error = on_error;
    join(end);
}

void Survey::define(const Node& name, const Node* source, Vertex value, bool replaces) {
    Location& location = *variable(name);
    if (at_.is_replaced) graph_.suspect(value, doubt::retuned | doubt::question);
    // An inner variable leaves the one that it hides.
    const Symbol* symbol = name.kind != NodeKind::global ? name.symbol : nullptr;
    const bool hides = symbol != nullptr && symbol->hidden != nullptr && symbol->hidden->owner == symbol->owner;
    touch(location, replaces && !hides ? Touch::Kind::write : Touch::Kind::change, value, name);
    if (source == nullptr) return;
    change(*source, location.changes);
    const Body* function =
        source->kind == NodeKind::function ? &program_.body_of(*source->scope->function) : function_named_by(*source);
    const bool is_in_a_module =
        location.key.kind == Location::Kind::top_level && program_.modules.contains(&outline_.script);
    if (function != nullptr && symbol != nullptr && !is_in_a_module)
        program_.held_functions.emplace_back(value, function);
}

void Survey::assignment(const Node& node) {
    const Node& target = Assignment{node}.target();
    const Node& source = Assignment{node}.value();
    const bool is_plain = node.operation == TokenKind::assign;
    const bool is_member = target.kind == NodeKind::field || target.kind == NodeKind::index;
    const Vertex stored = graph_.add(at_.is_replaced ? doubt::retuned | doubt::question : 0);
    if (!is_plain || is_member) {
        const Vertex before = operand(target);
        if (!is_plain) graph_.link(before, stored);
        if (!is_plain && node.operation != TokenKind::coalesce) rely_on_type(before);
    }
    graph_.link(value(source), stored);
    if (!is_member) return define(target, &source, stored, is_plain);
    const Node& container = MemberAccess{target}.container();
    const Node& key = target.kind == NodeKind::index ? Indexing{target}.key() : target;
    if (key.holds != Node::Holds::text || (&key != &target && key.kind != NodeKind::literal)) {
        return change(container, stored);
    }
    if (!is_literal(source)) program_.function_fields.insert(string_of(key));
    touch(shared(Location::Kind::field, key.text()), Touch::Kind::change, stored, target);
    const Vertex whole = graph_.add();
    graph_.link(stored, whole, Edge::into_field);
    change(container, whole);
}

// The vertex that the conditions of an `if` or a `?:` go to.
Vertex Survey::selector(const Node& choice) {
    const Vertex vertex = graph_.add();
    graph_.refuse(vertex, at_.is_replaced ? doubt::when_redone : doubt::when_read | changes_.refused_by(choice));
    return vertex;
}

void Survey::if_chain(const Node& node) {
    const Vertex chooser = selector(node);
    const Step end = program_.steps.add();
    const auto arm = [&](const Node& body) {
        const Program::Arm* outer = at_.arm;
        at_.arm = &program_.arms.emplace_back(Program::Arm{&body, chooser, outer});
        statement(body);
        at_.arm = outer;
    };
    const Node* subject = IfChain{node}.subject();
    const Vertex matched = subject != nullptr ? value(*subject) : 0;
    if (subject != nullptr) graph_.link(matched, chooser);
    for (const auto [condition, body] : IfChain{node}.arms()) {
        graph_.link(subject != nullptr ? patterns(condition, matched) : value(condition), chooser);
        const Step tested = advance();
        arm(body);
        jump(end);
        join(tested);
    }
    if (const Node* otherwise = IfChain{node}.else_body()) arm(*otherwise);
    join(end);
}

// The answer goes with its option, so no patch can make it mean another.
void Survey::choose(const Node& node) {
    const Choose parts{node};
    for (const Node& option : parts.options()) gather(option);
    const Step gathered = advance();
    const Step end = program_.steps.add();
    value(parts.call());
    const Step answered = advance();
    for (const Node& option : parts.options()) {
        point(Option{option}.body());
        statement(Option{option}.body());
        jump(end);
        join(answered);
    }
    join(gathered);
    if (const Node* otherwise = parts.else_body()) statement(*otherwise);
    join(end);
}

// The menu keeps the items of a `for` until it is answered, and its variables stand for them.
void Survey::gather(const Node& option) {
    const Option parts{option};
    if (const Node* rounds = parts.rounds()) {
        const Vertex items = graph_.add();
        const Node* subject = nullptr;
        for (const Node& part : AnyLoop{*rounds}.header()) {
            if (part.traits().is_expression) graph_.link(value(*(subject = &part)), items, Edge::out_of_any_field);
        }
        for (const Node* name : parts.variables()) {
            if (name != nullptr) define(*name, subject, items, false);
        }
        point(*rounds);
    }
    if (const Node* condition = parts.condition()) graph_.refuse(value(*condition), doubt::when_read);
    graph_.refuse(value(parts.text()), doubt::when_read);
}

void Survey::variation(const Node& node) {
    const Step reached = advance();
    const Step end = program_.steps.add();
    for (const Node& alternative : Variation{node}.alternatives()) {
        statement(alternative);
        jump(end);
        join(reached);
    }
    join(end);
}

void Survey::loop_body(const Node& node, Step next_round, Step end) {
    const Step on_break = std::exchange(at_.on_break, end);
    const Step on_continue = std::exchange(at_.on_continue, next_round);
    statement(AnyLoop{node}.body());
    at_.on_break = on_break;
    at_.on_continue = on_continue;
}

void Survey::plain_loop(const Node& node) {
    const PlainLoop loop{node};
    const Step next_round = program_.steps.add();
    const Step end = program_.steps.add();
    statement(loop.initialiser());
    const Step head = advance();
    point(node);
    if (loop.condition().kind != NodeKind::omitted) graph_.refuse(value(loop.condition()), doubt::when_read);
    const bool is_endless = loop.condition().kind == NodeKind::omitted || loop.condition().holds == Node::Holds::truth;
    if (!is_endless) program_.steps.link(advance(), end);
    loop_body(node, next_round, end);
    join(next_round);
    statement(loop.step());
    jump(head);
    join(end);
}

// The variables stand for the loop's own state too, so they get their values once, before the first round.
void Survey::counted_loop(const Node& node) {
    const Vertex items = graph_.add();
    const Node* subject = nullptr;
    for (const Node& part : AnyLoop{node}.header()) {
        if (part.kind == NodeKind::variable || part.kind == NodeKind::omitted) continue;
        graph_.link(operand(*(subject = &part)), items, Edge::out_of_any_field);
    }
    at_.operands = vm::no_index;
    for (const Node& part : AnyLoop{node}.header()) {
        if (part.kind == NodeKind::variable) define(part, subject, items, true);
    }
    const Step end = program_.steps.add();
    const Step head = advance();
    program_.steps.link(head, end);
    point(node);
    loop_body(node, head, end);
    jump(head);
    join(end);
}

void Survey::try_catch(const Node& node) {
    const Step handler = program_.steps.add();
    const Step end = program_.steps.add();
    const Step on_error = std::exchange(at_.on_error, handler);
    advance();
    statement(TryCatch{node}.body());
    at_.on_error = on_error;
    jump(end);
    join(handler);
    const Vertex caught = graph_.add();
    touch(shared(Location::Kind::thrown, {}), Touch::Kind::read, caught, node);
    define(TryCatch{node}.variable(), nullptr, caught, true);
    statement(TryCatch{node}.handler());
    join(end);
}

void Survey::branching(const Node& node) {
    const Vertex items = graph_.add();
    for (const Node& subject : Branching{node}.subjects()) graph_.link(operand(subject), items, Edge::out_of_any_field);
    at_.operands = vm::no_index;
    for (const Node& branch : Branching{node}.branches()) {
        Body& body = function(branch);
        for (const Vertex argument : body.arguments) graph_.link(items, argument, Edge::into_parameter);
        mention(body);
    }
    point(node);
}

}  // namespace bide::compiler::flow
