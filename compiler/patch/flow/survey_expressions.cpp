#include "compiler/patch/flow/survey.hpp"
#include "compiler/resolve/evaluator.hpp"
#include "compiler/resolve/structures.hpp"
#include "vm/constants.hpp"

namespace bide::compiler::flow {

Vertex Survey::value(const Node& node) {
    const bool is_replaced = changes_.is_replaced(node);
    const Vertex result = graph_.add(changes_.doubts_of(node) | (is_replaced ? doubt::retuned | doubt::question : 0));
    const bool was_replaced = std::exchange(at_.is_replaced, at_.is_replaced || is_replaced);
    // Nothing says what the other version has in its place.
    if (at_.is_replaced && (node.kind == NodeKind::literal || changes_.constant_in(node)))
        graph_.suspect(result, doubt::retuned);
    const uint32_t operands = at_.operands;
    const size_t tables = program_.own_tables.size();
    const size_t typed_values = program_.own_typed_values.size();
    compute(node, result);
    if (at_.is_replaced) note_type(node, result, tables, typed_values);
    at_.operands = operands;
    at_.is_replaced = was_replaced;
    return result;
}

// A table inside an instance, or round a Vec or an instance, is not what one of those has taken the place of.
void Survey::note_type(const Node& node, Vertex result, size_t earlier_tables, size_t earlier_typed_values) {
    if (node.kind == NodeKind::call && (structure_made_by(node) != nullptr || vec_called_by(node) != nullptr)) {
        program_.own_tables.resize(earlier_tables);
        program_.own_typed_values.push_back(result);
    }
    if (program_.own_typed_values.size() != earlier_typed_values) return;
    if (node.kind == NodeKind::list) program_.own_tables.emplace_back(result, doubt::former_list);
    if (node.kind == NodeKind::map) program_.own_tables.emplace_back(result, doubt::former_map);
}

// Changed code that may be given a new Vec or instance here could fail on the table that old code made in its place.
void Survey::rely_on_type(Vertex vertex, Doubts unfit) {
    if (at_.is_replaced) graph_.refuse_if(vertex, unfit, vertex, doubt::newly_typed);
}

// One that a frame keeps while later ones are worked out. The code itself gives back a constant.
Vertex Survey::operand(const Node& node) {
    const Vertex vertex = value(node);
    const bool is_constant =
        node.kind == NodeKind::literal || (node.kind == NodeKind::name && node.symbol->kind == Symbol::Kind::constant);
    if (!is_constant) hold(vertex);
    return vertex;
}

void Survey::hold(Vertex vertex) {
    program_.operands.push_back({vertex, at_.operands});
    at_.operands = static_cast<uint32_t>(program_.operands.size() - 1);
}

void Survey::compute(const Node& node, Vertex result) {
    if (const std::optional<vm::Value> known = changes_.constant_in(node)) {
        constant(*known, result);
        const bool is_blamed =
            node.kind == NodeKind::name && graph_.doubts(result) != doubt::position && !at_.is_replaced;
        const Node* declaration = is_blamed ? node.symbol->declaration : nullptr;
        if (declaration != nullptr && declaration->kind == NodeKind::constant &&
            node.symbol->block.begin == outline_.file->span.begin)
            graph_.set_origin(result, *declaration);
        return;
    }
    switch (node.kind) {
        case NodeKind::name:
        case NodeKind::global: return name(node, result);
        case NodeKind::function:
        case NodeKind::spawn_block: return take_value(function(node), result);
        case NodeKind::call: return call(node, result);
        case NodeKind::spawn_call:
            graph_.link(value(SpawnCall{node}.call()), result);
            if (Body* body = function_named_by(Call{SpawnCall{node}.call()}.callee()))
                body->mentions.back().spawned_at = node.at;
            return;
        case NodeKind::arithmetic:
        case NodeKind::comparison: return operators(node, result);
        case NodeKind::negation: rely_on_type(result); break;
        case NodeKind::membership: {
            const Vertex item = operand(Membership{node}.item());
            const Vertex container = value(Membership{node}.container());
            graph_.link(item, result);
            graph_.link(container, result, Edge::out_of_any_field);
            return look_up(Membership{node}.item(), container, item);
        }
        case NodeKind::conditional:
            graph_.link(value(Conditional{node}.condition()), selector(node));
            graph_.link(value(Conditional{node}.when_true()), result);
            return graph_.link(value(Conditional{node}.when_false()), result);
        case NodeKind::field: {
            // A Map has the same fields as what took its place, but no methods.
            const Doubts unfit = &node == at_.callee ? doubt::former_table : doubt::former_list;
            const Vertex container = value(MemberAccess{node}.container());
            rely_on_type(container, unfit);
            graph_.link(container, result, Edge::out_of_field);
            if (changes_.is_replaced(node)) graph_.refuse(container, doubt::when_recoded);
            return touch(shared(Location::Kind::field, node.text()), Touch::Kind::read, result, node);
        }
        case NodeKind::index: {
            const Vertex container = operand(Indexing{node}.container());
            const Vertex key = value(Indexing{node}.key());
            graph_.link(container, result, Edge::out_of_any_field);
            return look_up(Indexing{node}.key(), container, key);
        }
        case NodeKind::map:
            for (const auto [key, item] : MapLiteral{node}.entries()) {
                if (key.holds == Node::Holds::text && !is_literal(item))
                    program_.function_fields.insert(string_of(key));
            }
            break;
        default: break;
    }
    for (const Node& child : node) graph_.link(operand(child), result);
}

void Survey::name(const Node& node, Vertex result) {
    if (Body* body = function_named_by(node)) return take_value(*body, result);
    if (Location* location = variable(node)) {
        if (at_.is_replaced) graph_.refuse(result, doubt::when_redone);
        return touch(*location, Touch::Kind::read, result, node);
    }
    if (node.symbol->kind == Symbol::Kind::arguments)
        touch(shared(Location::Kind::start_arguments, outline_.script.name()), Touch::Kind::read, result, node);
}

// A table may have been compared only where another statement names it.
void Survey::constant(vm::Value known, Vertex result) {
    const Doubts doubts = changes_.doubts_of(known);
    graph_.suspect(result, doubts);
    if ((doubts & doubt::relaid) != 0) {
        graph_.suspect(result, doubt::rebound);
        program_.relaid_constants.emplace_back(result, known);
    }
    if (vm::owner_of_pattern(program_.machine, known) != nullptr) take_value(constant_body(known), result);
}

// What refers to a table comes to refer to the new one, so a test for that very table goes as before.
bool Survey::is_table(const Node& operand) const {
    const vm::Value known = changes_.constant_in(operand).value_or(vm::Value::nil());
    return known.is<vm::List>() || known.is<vm::Map>();
}

// Each pattern reads the subject as `==` would.
Vertex Survey::patterns(const Node& node, Vertex subject) {
    const bool is_replaced = at_.is_replaced || changes_.is_replaced(node);
    const Vertex result = graph_.add(is_replaced ? doubt::retuned | doubt::question : 0);
    for (const Node& pattern : node) {
        const Vertex tested = value(pattern);
        graph_.link(tested, result);
        if (is_table(Unary{pattern}.operand())) continue;
        if (is_replaced) graph_.refuse(subject, doubt::when_recoded);
        graph_.refuse_if(subject, doubt::when_recoded, tested, doubt::when_recoded);
    }
    return result;
}

// An operand is read in another way if it meets another operator, or an operand that has changed.
void Survey::operators(const Node& node, Vertex result) {
    const Node* left = nullptr;
    Vertex left_value = 0;
    for (const Node& right : OperatorRun{node}.operands()) {
        const Vertex right_value = operand(right);
        graph_.link(right_value, result);
        if (node.kind == NodeKind::arithmetic) rely_on_type(right_value);
        if (left != nullptr && !is_table(*left) && !is_table(right)) {
            const bool is_equality = right.joiner == TokenKind::equal || right.joiner == TokenKind::not_equal;
            const Doubts refused = is_equality ? doubt::when_recoded : doubt::when_redone;
            for (const auto& [one, other] : {std::pair{left_value, right_value}, std::pair{right_value, left_value}}) {
                if (at_.is_replaced || changes_.is_replaced(right)) graph_.refuse(one, refused);
                graph_.refuse_if(one, refused, other, doubt::when_recoded);
            }
        }
        left = &right;
        left_value = right_value;
    }
}

void Survey::look_up(const Node& key_node, Vertex container, Vertex key) {
    const bool is_literal = key_node.kind == NodeKind::literal;
    graph_.refuse(container, at_.is_replaced ? doubt::when_recoded : doubt::when_read);
    graph_.refuse(key, at_.is_replaced ? doubt::when_recoded : doubt::when_read);
    graph_.refuse_if(container, doubt::relaid, key, doubt::when_recoded);
    // A table that was kept inside another, or that a new statement makes, is not known to be relaid.
    graph_.refuse_if(container, doubt::when_recoded, key, doubt::with_passed_in(doubt::retuned));
    graph_.refuse_if(key, doubt::when_redone, container, doubt::when_recoded);
    graph_.refuse_if(key, doubt::when_recoded | doubt::position, container, doubt::relaid);
    if (!is_literal) graph_.refuse(container, doubt::rebound);
}

// Null unless it names a variable or a global.
Location* Survey::variable(const Node& name) {
    if (name.kind == NodeKind::global) return &shared(Location::Kind::global, name.text());
    const Symbol& symbol = *name.symbol;
    const bool is_local = symbol.kind == Symbol::Kind::local;
    if (!is_local && symbol.kind != Symbol::Kind::top_level_variable) return nullptr;
    const vm::Function& home = is_local ? *symbol.owner->function : outline_.script.functions.front();
    Location& location =
        program_.location({is_local ? Location::Kind::local : Location::Kind::top_level, &home, name.text()});
    location.owner = &program_.body_of(home);
    return &location;
}

void Survey::touch(Location& location, Touch::Kind kind, Vertex vertex, const Node& node) {
    location.touches.push_back({kind, at_.body, advance(), vertex, node.at});
}

// Something is put into the container that an expression gives, which the variable or field that it came from then has.
void Survey::change(const Node& container, Vertex put) {
    if (container.kind == NodeKind::optional_chain || container.kind == NodeKind::nil_guard)
        return change(Unary{container}.operand(), put);
    if (container.kind == NodeKind::index) return change(MemberAccess{container}.container(), put);
    // It may go into a container that one of the items names.
    if (container.kind == NodeKind::list || container.kind == NodeKind::map || container.kind == NodeKind::coalesce ||
        container.kind == NodeKind::conditional) {
        for (const Node& part : container) change(part, put);
        return;
    }
    const bool is_named = container.kind == NodeKind::name || container.kind == NodeKind::global;
    Location* location = container.kind == NodeKind::field ? &shared(Location::Kind::field, container.text())
                         : is_named                        ? variable(container)
                                                           : nullptr;
    if (location == nullptr) return;
    const Vertex kept = graph_.add();
    graph_.link(put, kept, Edge::into_container);
    graph_.link(kept, location->changes);
    touch(*location, Touch::Kind::fill, kept, container);
}

}  // namespace bide::compiler::flow
