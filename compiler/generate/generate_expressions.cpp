#include <cmath>

#include "compiler/generate/generator.hpp"
#include "vm/constants.hpp"

namespace bide::compiler {

using vm::Op;
using vm::Value;
using Role = vm::Live::Role;

namespace {

// A literal is built in groups of this many items or entries. Saves hold the part built so far, so it is fixed.
constexpr uint32_t group_size = 64;

TokenKind mirrored(TokenKind operation) {
    switch (operation) {
        case TokenKind::less: return TokenKind::more;
        case TokenKind::more: return TokenKind::less;
        case TokenKind::at_most: return TokenKind::at_least;
        case TokenKind::at_least: return TokenKind::at_most;
        default: return operation;
    }
}

bool is_whole_divisor(Value value) {
    const double number = value.as_number();
    return number >= 1 && number < 0x1p51 && number == std::floor(number);
}

bool is_unique(Value value) {
    return value.is_bool() || (value.is<vm::String>() && value.as_cell()->has(vm::Cell::interned));
}

bool is_small_position(Value value) {
    const double number = value.as_number();
    return !std::signbit(number) && number <= UINT16_MAX && number == std::floor(number);
}

}  // namespace

void Generator::into(Node& node, Register destination) {
    if (const auto value = plain_constant(unit_, node)) return load(*value, destination);
    if (const auto value = known_value(unit_, node)) return load(*value, destination);
    const Emitter::Scope scope{code_};
    code_.locate(node.at);
    switch (node.kind) {
        case NodeKind::name: return name(node, destination);
        case NodeKind::global:
            return code_.emit_wide(Op::GetGlobal, destination,
                                   static_cast<int32_t>(unit_.machine.global_slot(node.text())));
        case NodeKind::interpolation:
        case NodeKind::list: return sequence(node, destination);
        case NodeKind::text: return text(node, destination);
        case NodeKind::map: return map(node, destination);
        case NodeKind::function: return closure(*node.scope, destination);
        case NodeKind::arithmetic: return arithmetic(node, destination);
        case NodeKind::coalesce: return coalesce(node, destination);
        case NodeKind::membership: return membership(node, destination);
        case NodeKind::optional_chain: return optional_chain(node, destination);
        case NodeKind::nil_guard: return nil_guard(node, destination);
        case NodeKind::conditional: return conditional(node, destination);
        case NodeKind::menu: return move(destination, menu_.texts);
        case NodeKind::call: return call(node, destination);
        case NodeKind::spawn_call:
        case NodeKind::spawn_block: return spawn(node, destination);
        case NodeKind::negation: {
            const Register operand = near(Unary{node}.operand(), destination);
            code_.locate(node.at);
            return code_.emit(Op::Negate, destination, operand);
        }
        case NodeKind::field:
        case NodeKind::index: {
            Node& container = MemberAccess{node}.container();
            Target parts{near(container, destination)};
            hold(container, parts.container);
            const Source key = node.kind == NodeKind::index ? right_operand(Indexing{node}.key()) : Source{};
            if (key.constant && is_small_position(*key.constant)) {
                code_.locate(node.at);
                return code_.emit(Op::GetIndexK, destination, parts.container,
                                  static_cast<uint32_t>(key.constant->as_number()));
            }
            parts.key = in_register(key);
            return read_target(node, parts, destination);
        }
        default: return truth(node, destination);
    }
}

std::optional<Register> Generator::own_register(const Node& node) const {
    if (node.kind != NodeKind::name || node.symbol->kind != Symbol::Kind::local || node.symbol->is_captured)
        return std::nullopt;
    return static_cast<Register>(node.symbol->place);
}

Register Generator::anywhere(Node& node) {
    if (const auto place = own_register(node)) return *place;
    const Register place = code_.take_register();
    into(node, place);
    return place;
}

Register Generator::scratch(Register destination) {
    return destination != assigned_ ? destination : code_.take_register();
}

Register Generator::near(Node& node, Register destination) {
    if (const auto place = own_register(node)) return *place;
    const Register place = scratch(destination);
    into(node, place);
    return place;
}

Register Generator::push(Node& node) {
    const Register place = code_.take_register();
    into(node, place);
    show(node, {place});
    hold(node, place);
    return place;
}

void Generator::hold(Node& node, Register place) {
    const auto value = plain_constant(unit_, node);
    if (!value) return code_.hold(Role::operand, place, node.span);
    code_.hold(owner_of_pattern(unit_.machine, *value) != nullptr ? Role::pattern : Role::constant, place, {}, *value);
}

// `right` stands for all that is evaluated before the operand is used.
Generator::Source Generator::left_operand(Node& node, const Node& right, uint32_t destination) {
    // What only the optimiser knows to be constant is still an operand in a save.
    if (unit_.request.optimise && (!right.has_call || plain_constant(unit_, node))) {
        if (const auto value = known_value(unit_, node)) return {0, value};
    }
    const Register place = destination != no_register ? near(node, static_cast<Register>(destination)) : anywhere(node);
    if (right.has_call) hold(node, place);
    return {place};
}

Generator::Source Generator::right_operand(Node& node) {
    if (const auto value = unit_.request.optimise ? known_value(unit_, node) : std::nullopt) return {0, value};
    return {anywhere(node)};
}

Register Generator::in_register(Source source) {
    if (!source.constant) return source.place;
    const Register place = code_.take_register();
    load(*source.constant, place);
    return place;
}

void Generator::load(Value value, Register destination) {
    const vm::Script* owner = owner_of_pattern(unit_.machine, value);
    code_.emit(owner != nullptr ? Op::Instantiate : Op::Load, destination,
               owner != nullptr && owner != &unit_.script ? 1 : 0);
    code_.add_constant(value);
}

void Generator::move(Register destination, Register source) {
    if (destination != source) code_.emit(Op::Move, destination, source);
}

void Generator::name(Node& node, Register destination) {
    const Symbol& symbol = *node.symbol;
    switch (symbol.kind) {
        case Symbol::Kind::self: return code_.emit(Op::GetSelf, destination);
        case Symbol::Kind::arguments: return code_.emit(Op::GetArguments, destination);
        case Symbol::Kind::top_level_variable:
            return code_.emit_wide(Op::GetStore, destination, static_cast<int32_t>(symbol.place));
        default: break;
    }
    if (symbol.owner != scope_) return code_.emit(Op::GetCapture, destination, scope_->capture_positions.at(&symbol));
    if (symbol.is_captured) return code_.emit(Op::GetBox, destination, symbol.place);
    move(destination, static_cast<Register>(symbol.place));
}

void Generator::closure(FunctionScope& scope, Register destination) {
    auto& captures = unit_.script.captures;
    scope.function->first_capture = static_cast<uint32_t>(captures.size());
    scope.function->capture_count = static_cast<uint32_t>(scope.captures.size());
    for (const Symbol* symbol : scope.captures) {
        const bool is_own = symbol->owner == scope_;
        captures.push_back({symbol->name, is_own,
                            is_own ? static_cast<uint16_t>(symbol->place) : scope_->capture_positions.at(symbol)});
    }
    waiting_.push_back(&scope);
    code_.emit(Op::NewClosure, destination);
    code_.add_pointer(scope.function);
}

void Generator::arithmetic(Node& node, Register destination) {
    const OperatorRun run{node};
    const Register partial = !run.is_binary() ? scratch(destination) : destination;
    Source left;
    for (Node& previous : run.operands().without_last()) {
        const Emitter::Scope scope{code_};
        Node& right = *previous.next_sibling();
        const bool is_first = &previous == &run.left();
        if (is_first) {
            left = left_operand(previous, right, partial);
        } else {
            code_.hold(Role::operand, partial, {run.left().span.begin, previous.span.end});
        }
        // The destination is still free if the left side did not need it.
        const bool is_free =
            partial != assigned_ && (left.constant || left.place != partial) && !known_value(unit_, right);
        const Source other = is_free ? Source{near(right, partial)} : right_operand(right);
        operate(right.joiner, right.joiner_at, !right.is_last() ? partial : destination, left, other);
        left = {partial};
    }
}

void Generator::operate(TokenKind operation, uint32_t offset, Register destination, Source left, Source right) {
    const int distance = static_cast<int>(arithmetic_of(operation));
    const bool is_modulo = operation == TokenKind::percent;
    code_.locate(offset);
    const auto is_last = [this](Register place) { return unit_.request.optimise && code_.is_last_result(place); };
    if (right.constant && (!is_modulo || is_whole_divisor(*right.constant))) {
        const Register first = in_register(left);
        const Op plain = is_modulo ? Op::ModuloK : offset_op(Op::AddK, distance);
        code_.emit(is_last(first) ? offset_op(Op::LastAddK, distance) : plain, destination, first);
        code_.add_constant(*right.constant);
        if (is_modulo) code_.add_constant(Value::number(1 / right.constant->as_number()));
    } else if (left.constant && !is_modulo) {
        code_.emit(offset_op(Op::KAdd, distance), destination, right.place);
        code_.add_constant(*left.constant);
    } else {
        const Register first = in_register(left);
        const Register second = in_register(right);
        const Op family = is_modulo ? Op::Add : is_last(first) ? Op::LastAdd : is_last(second) ? Op::AddLast : Op::Add;
        code_.emit(offset_op(family, distance), destination, first, second);
    }
    code_.note_result(destination);
}

void Generator::coalesce(Node& node, Register destination) {
    const Register place = scratch(destination);
    Label found;
    for (Node& option : node) {
        into(option, place);
        if (!option.is_last()) code_.jump(Op::JumpUnlessNil, place, found);
    }
    code_.place(found);
    move(destination, place);
}

void Generator::conditional(Node& node, Register destination) {
    Label otherwise;
    Label done;
    branch(Conditional{node}.condition(), false, otherwise);
    into(Conditional{node}.when_true(), destination);
    code_.jump(Op::Jump, 0, done);
    code_.place(otherwise);
    into(Conditional{node}.when_false(), destination);
    code_.place(done);
}

void Generator::truth(Node& node, Register destination) {
    Label is_false;
    branch(node, false, is_false);
    select_bool(is_false, destination);
}

void Generator::select_bool(Label& is_false, Register destination) {
    Label done;
    load(Value::boolean(true), destination);
    code_.jump(Op::Jump, 0, done);
    code_.place(is_false);
    load(Value::boolean(false), destination);
    code_.place(done);
}

// Jumps to `target` if the expression's truth equals `when`, and otherwise goes on.
void Generator::branch(Node& node, bool when, Label& target) {
    const Emitter::Scope scope{code_};
    switch (node.kind) {
        case NodeKind::logical_not: return branch(Unary{node}.operand(), !when, target);
        case NodeKind::comparison: return comparison(node, when, target);
        case NodeKind::logical_and:
        case NodeKind::logical_or: {
            const bool decisive = node.kind == NodeKind::logical_or;
            Label decided;
            for (Node& operand : node) {
                const bool is_last = operand.is_last();
                branch(operand, is_last ? when : decisive, is_last || when == decisive ? target : decided);
            }
            return code_.place(decided);
        }
        default: break;
    }
    const Source value = right_operand(node);
    show(node, value);
    if (!value.constant) return code_.jump(when ? Op::JumpIf : Op::JumpUnless, value.place, target);
    if (is_true(*value.constant) == when) code_.jump(Op::Jump, 0, target);
}

void Generator::comparison(Node& node, bool when, Label& target) {
    const OperatorRun run{node};
    const Register partial = !run.is_binary() ? code_.take_register() : 0;
    for (Node& previous : run.operands().without_last()) {
        const Emitter::Scope scope{code_};
        Node& right = *previous.next_sibling();
        const bool is_first = &previous == &run.left();
        const Source left = is_first ? left_operand(previous, right, no_register) : Source{partial};
        if (!is_first) code_.hold(Role::operand, partial, {run.left().span.begin, previous.span.end});
        const Source other = right_operand(right);
        if (is_first) show(previous, left);
        show(right, other);
        code_.locate(right.joiner_at);
        if (right.is_last()) return compare(right.joiner, left, other, when, target);
        Label is_false;
        compare(right.joiner, left, other, false, is_false);
        select_bool(is_false, partial);
    }
}

void Generator::compare(TokenKind operation, Source left, Source right, bool when, Label& target) {
    const bool is_more = operation == TokenKind::more || operation == TokenKind::at_least;
    if (!right.constant && (left.constant || is_more)) {
        std::swap(left, right);
        operation = mirrored(operation);
    }
    const Register first = in_register(left);
    const bool has_constant = right.constant.has_value();
    Op op = has_constant ? Op::JumpIfEqualK : Op::JumpIfEqual;
    switch (operation) {
        case TokenKind::not_equal: when = !when; break;
        case TokenKind::less: op = has_constant ? Op::JumpIfLessK : Op::JumpIfLess; break;
        case TokenKind::at_most: op = has_constant ? Op::JumpIfAtMostK : Op::JumpIfAtMost; break;
        case TokenKind::more: op = Op::JumpIfMoreK; break;
        case TokenKind::at_least: op = Op::JumpIfAtLeastK; break;
        default: break;
    }
    if (op == Op::JumpIfEqualK && right.constant == Value::nil()) {
        return code_.jump(when ? Op::JumpIfNil : Op::JumpUnlessNil, first, target);
    }
    if (op == Op::JumpIfEqualK && is_unique(*right.constant)) op = Op::JumpIfSame;
    // Each `If` is followed by its `Unless` in the table.
    code_.jump(offset_op(op, when ? 0 : 1), first, target);
    add_operand(right);
}

void Generator::add_operand(const Source& source) {
    if (source.constant) {
        code_.add_constant(*source.constant);
    } else {
        code_.add_bits(source.place);
    }
}

// A List, or a string with interpolations.
void Generator::sequence(Node& node, Register destination) {
    const bool is_list = node.kind == NodeKind::list;
    const Nodes items = Sequence{node}.items();
    const bool has_groups = items.size() > group_size;
    const Register whole = has_groups ? code_.take_register() : destination;
    const Node* last_call = nullptr;
    for (const Node& item : items) {
        if (item.has_call) last_call = &item;
    }
    Nodes rest = items;
    do {
        const bool is_first = rest.size() == items.size();
        uint32_t count = 0;
        {
            const Emitter::Scope group{code_};
            for (; !rest.empty() && count < group_size; ++count) {
                Node& item = rest.take();
                if (&item == last_call) last_call = nullptr;
                const Register place = push(item);
                // The call could change a container, or destroy an Object, whose text is due now.
                if (!is_list && last_call != nullptr && !plain_constant(unit_, item))
                    code_.emit(Op::Interpolate, place, place, 1);
            }
            const uint32_t first = code_.top() - count;
            code_.locate(node.at);
            if (is_first || is_list) {
                code_.emit(!is_list   ? Op::Interpolate
                           : is_first ? Op::NewList
                                      : Op::ExtendList,
                           whole, count > 0 ? first : 0, count);
            } else {
                code_.emit(Op::Interpolate, whole, whole, count + 1);
            }
        }
        if (is_first && has_groups) {
            code_.hold(Role::operand, whole, {node.at, node.at + 1}, {},
                       is_list ? vm::Live::Holds::list : vm::Live::Holds::anything);
        }
    } while (!rest.empty());
    move(destination, whole);
}

// Null unless the keys are distinct strings, and few.
vm::Shape* Generator::shape_of(const Node& map) {
    const auto entries = MapLiteral{map}.entries();
    if (entries.size() == 0 || entries.size() > vm::Shape::most_fields) return nullptr;
    vm::Shape* shape = &unit_.machine.maps.empty_shape();
    for (const auto [key, value] : entries) {
        if (key.kind != NodeKind::literal || key.holds != Node::Holds::text ||
            shape->find(string_of(key)) < shape->fields)
            return nullptr;
        shape = unit_.machine.maps.extend(*shape, string_of(key));
        if (shape == nullptr) break;
    }
    return shape;
}

void Generator::map(Node& node, Register destination) {
    if (vm::Shape* shape = shape_of(node)) {
        const uint32_t first = code_.top();
        for (const MapLiteral::Entry entry : MapLiteral{node}.entries()) push(entry.value);
        code_.locate(node.at);
        code_.emit(Op::NewRecord, destination, first);
        return code_.add_pointer(shape);
    }
    const Register whole = scratch(destination);
    const Nodes parts = MapLiteral{node}.keys_and_values();
    Nodes rest = parts;
    do {
        const bool is_first = rest.size() == parts.size();
        {
            const Emitter::Scope group{code_};
            const uint32_t first = code_.top();
            while (!rest.empty() && code_.top() - first < 2 * group_size) push(rest.take());
            code_.locate(node.at);
            if (is_first) code_.emit(Op::NewMap, whole);
            if (code_.top() > first) code_.emit(Op::ExtendMap, whole, first, (code_.top() - first) / 2);
        }
        if (is_first) code_.hold(Role::operand, whole, {node.at, node.at + 1}, {}, vm::Live::Holds::map);
    } while (!rest.empty());
    move(destination, whole);
}

}  // namespace bide::compiler
