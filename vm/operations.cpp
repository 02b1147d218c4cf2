#include "vm/operations.hpp"

#include "base/utf8.hpp"
#include "vm/constants.hpp"
#include "vm/instances.hpp"
#include "vm/member_hints.hpp"
#include "vm/text.hpp"
#include "vm/vast_numbers.hpp"
#include "vm/vecs.hpp"

namespace bide::vm {

namespace {

bool is_numeric(Value value) { return value.is_number() || value.is<Object>(); }

double numeric(Value value) {
    if (value.is_number()) return value.as_number();
    return is_gone(value) ? 0 : static_cast<double>(value.as<Object>()->serial);
}

std::string number_text(double number) {
    char digits[longest_number_text];
    return {digits, write_number(digits, number)};
}

const Member& member_of(Machine& machine, const Object& object, Value key) {
    if (object.is_gone()) fail(ErrorKind::gone, "cannot use {} of an Object that is gone", describe(machine, key));
    String* name = key.is<String>() ? machine.strings.find_interned(key.as<String>()) : nullptr;
    const Member* member = name != nullptr ? object.type->find(name) : nullptr;
    if (member == nullptr) {
        fail(ErrorKind::type, "a {} has no property {}", object.type->name->view(), describe(machine, key));
    }
    return *member;
}

Value get_property(Machine& machine, Value object, Value key) {
    const Member& member = member_of(machine, *object.as<Object>(), key);
    if (member.getter != nullptr) return member.getter->entry(machine, *member.getter, &object, 1);
    if (member.method == nullptr) fail(ErrorKind::type, "the property {} cannot be read", describe(machine, key));
    return Value::of(machine.make_method(*object.as<Object>(), *member.method));
}

void set_property(Machine& machine, Value object, Value key, Value value) {
    const Member& member = member_of(machine, *object.as<Object>(), key);
    if (member.setter == nullptr) {
        fail(ErrorKind::type, "the property {} of a {} is read-only", describe(machine, key),
             object.as<Object>()->type->name->view());
    }
    Value arguments[] = {object, value};
    member.setter->entry(machine, *member.setter, arguments, 2);
}

// For two cells that have Tag::other, and are not one.
bool have_same_parts(Value left, Value right) {
    if (left.as_cell()->kind != right.as_cell()->kind) return false;
    switch (left.as_cell()->kind) {
        // Each read of `object.method` makes a new value, which should not show.
        case Kind::method:
            return left.as<Method>()->object == right.as<Method>()->object &&
                   left.as<Method>()->native == right.as<Method>()->native;
        case Kind::bound_method:
            return left.as<BoundMethod>()->instance == right.as<BoundMethod>()->instance &&
                   left.as<BoundMethod>()->function->name == right.as<BoundMethod>()->function->name;
        case Kind::text: return Messages::are_equal(*left.as<TextValue>(), *right.as<TextValue>());
        case Kind::instance:
        case Kind::free:
        case Kind::string:
        case Kind::list:
        case Kind::map:
        case Kind::closure:
        case Kind::box:
        case Kind::store:
        case Kind::object:
        case Kind::native:
        case Kind::fault:
        case Kind::process:
        case Kind::group:
        case Kind::vec:
        case Kind::fork: break;
    }
    return false;
}

// A method's first argument is its Object or its instance, which the script does not count.
Arity arity_of_native(const Native& native, uint32_t hidden) {
    return {native.fewest - std::min<uint32_t>(hidden, native.fewest),
            native.most == Native::any_number ? native.most : native.most - hidden, native.name};
}

Arity arity_of_method(const Function& method) { return {method.required - 1U, method.parameters - 1U, method.name}; }

void check_count(Arity arity, uint32_t count) {
    if (count >= arity.fewest && count <= arity.most) return;
    throw ScriptError{ErrorKind::argument,
                      wrong_count_message(arity.name != nullptr ? arity.name->view() : "the function", arity.fewest,
                                          arity.most, count)};
}

[[noreturn]] void fail_call_of_nil(Machine& machine) {
    const Word* pc = machine.current->pc;
    const Script& script = machine.script_at(pc);
    const std::string hint = hint_for_call_of_nil(std::string_view{script.source}.substr(0, script.offset_at(pc)));
    fail(ErrorKind::type, "cannot call nil{}{}", hint.empty() ? "" : "; ", hint);
}

}  // namespace

std::string_view type_name(Value value) {
    if (value.is_number()) return "Number";
    if (!value.is_cell()) return value.is_bool() ? "Bool" : "Nil";
    return info_of(value.as_cell()->kind).type_name;
}

std::string a_type_name(Value value) {
    if (value.is_nil()) return "nil";
    if (value.is<Instance>()) return "an instance of a struct";
    return fmt::format("{} {}", value.is<Object>() ? "an" : "a", type_name(value));
}

double modulo(double left, double right) {
    const double remainder = remainder_of(left, right);
    if (remainder == 0) return std::copysign(0.0, right);
    return (remainder < 0) != (right < 0) ? remainder + right : remainder;
}

bool equal(Machine& machine, Value left, Value right) {
    if (left.is_number() && right.is_number()) return left.as_number() == right.as_number();
    // One that holds NaN is not equal even to itself.
    if (left.is<Vec>()) return are_vecs_of_one_size(left, right) && left.as<Vec>()->parts == right.as<Vec>()->parts;
    if (left == right) return true;
    if (left.is<String>() && right.is<String>()) {
        auto* first = left.as<String>();
        auto* second = right.as<String>();
        if (first->size != second->size || (first->flags & second->flags & Cell::interned) != 0) return false;
        return machine.strings.is_same_text(first, second);
    }
    if (left.tag() == Tag::other && right.tag() == Tag::other) return have_same_parts(left, right);
    if (is_constant_part(left) && is_constant_part(right)) return is_same_constant(machine, left, right);
    if (is_gone(right)) std::swap(left, right);
    return is_gone(left) && (right.is_nil() || right.as_number() == 0);
}

BIDE_NOINLINE bool less(Machine& machine, Value left, Value right, bool or_equal) {
    if (is_numeric(left) && is_numeric(right)) {
        return or_equal ? numeric(left) <= numeric(right) : numeric(left) < numeric(right);
    }
    if (!left.is<String>() || !right.is<String>()) {
        // The compiler may have swapped the sides, and the message should not tell.
        if (type_name(right) < type_name(left)) std::swap(left, right);
        fail(ErrorKind::type, "cannot order {} and {}: only two Numbers or two Strings have an order",
             a_type_name(left), a_type_name(right));
    }
    machine.meter.charge_items(std::min(left.as<String>()->size, right.as<String>()->size));
    const int order = left.as<String>()->view().compare(right.as<String>()->view());
    return or_equal ? order <= 0 : order < 0;
}

BIDE_NOINLINE Value arithmetic(Machine& machine, Arithmetic operation, Value left, Value right) {
    if (operation == Arithmetic::add && left.is<String>() && right.is<String>()) {
        auto* tail = right.as<String>();
        return Value::of(machine.strings.append(left.as<String>(), tail->view(), tail->length));
    }
    if (is_numeric(left) && is_numeric(right)) {
        const double first = numeric(left);
        const double second = numeric(right);
        switch (operation) {
            case Arithmetic::add: return Value::number(first + second);
            case Arithmetic::subtract: return Value::number(first - second);
            case Arithmetic::multiply: return Value::number(first * second);
            case Arithmetic::divide: return Value::number(first / second);
            case Arithmetic::modulo: return Value::number(modulo(first, second));
        }
    }
    if (const Value vec = vec_arithmetic(machine.heap, operation, left, right); !vec.is_absent()) return vec;
    const char symbol = "+-*/%"[static_cast<int>(operation)];
    if (left.is<Vec>() && right.is<Vec>() && (operation == Arithmetic::add || operation == Arithmetic::subtract)) {
        fail(ErrorKind::type, "cannot use {} on a Vec of {} parts and one of {}", symbol, int{left.as<Vec>()->size},
             int{right.as<Vec>()->size});
    }
    if (left.is<Vec>() && right.is<Vec>() && operation == Arithmetic::multiply)
        fail(ErrorKind::type, "cannot use * on two Vecs; write `dot(a, b)` or `cross(a, b)`");
    if (left.is<TextValue>() || right.is<TextValue>())
        fail(ErrorKind::type, "cannot use {} on {} and {}; {}", symbol, a_type_name(left), a_type_name(right),
             text_hint);
    const bool has_text = (operation == Arithmetic::add && (left.is<String>() || right.is<String>())) ||
                          (operation == Arithmetic::modulo && left.is<String>());
    fail(ErrorKind::type, "cannot use {} on {} and {}{}", symbol, a_type_name(left), a_type_name(right),
         has_text ? "; to put a value in text, write it in {}, as in \"Gold: {gold}\"" : "");
}

Value negate(Machine& machine, Value value) {
    if (value.is<Vec>()) {
        const Vec& vec = *value.as<Vec>();
        return make_vec(machine.heap, vec.size, -vec.parts[0], -vec.parts[1], -vec.parts[2]);
    }
    if (!is_numeric(value)) fail(ErrorKind::type, "cannot use - on {}", a_type_name(value));
    return Value::number(-numeric(value));
}

Value range_bound(Value value) {
    if (!value.is_number()) fail(ErrorKind::type, "a range needs Numbers, but got {}", a_type_name(value));
    return value;
}

uint32_t checked_position(Value position, uint64_t size, Value container) {
    if (!position.is_number()) {
        fail(ErrorKind::type, "a position in {} must be a Number, but got {}", a_type_name(container),
             a_type_name(position));
    }
    const double number = position.as_number();
    if (number != std::floor(number)) fail(ErrorKind::index, "the position {} is not whole", number_text(number));
    if (number < 0 || number >= static_cast<double>(size)) {
        fail(ErrorKind::index, "the position {} is outside {} of length {}", number_text(number),
             a_type_name(container),
             container.is<List>() ? container.as<List>()->size : container.as<String>()->length);
    }
    return static_cast<uint32_t>(number);
}

void check_writable(Value container) {
    if (!container.as_cell()->has(Cell::frozen)) return;
    if (is_constant_part(container))
        fail(ErrorKind::type, "cannot change {} that is a constant; change a copy() of it", a_type_name(container));
    fail(ErrorKind::type,
         "cannot change {} that is only a copy of a property, or is a constant; put a copy() in a variable, change "
         "that, and assign it",
         a_type_name(container));
}

Value get_index(Machine& machine, Value container, Value key) {
    if (container.is<Map>()) {
        const Map& map = *container.as<Map>();
        return machine.maps.get(map, key_in(machine, map, key));
    }
    if (container.is<Object>()) return get_property(machine, container, key);
    if (container.is<Instance>()) return get_member(machine, *container.as<Instance>(), key);
    if (container.is<List>() && !key.is<String>()) {
        const List& list = *container.as<List>();
        return list.items[checked_position(key, list.size, container)];
    }
    if (container.is<String>() && !key.is<String>()) {
        auto* string = container.as<String>();
        const size_t offset = machine.strings.offset_of(string, checked_position(key, string->length, container));
        return Value::of(machine.strings.character(string->data() + offset));
    }
    if (container.is<Vec>() && key.is<String>() && is_part_name(*key.as<String>())) {
        const uint32_t position = part_named(*key.as<String>());
        if (position == container.as<Vec>()->size) fail(ErrorKind::type, "cannot read \"z\" of a Vec of 2 parts");
        return Value::number(container.as<Vec>()->parts[position]);
    }
    if (container.is<TextValue>())
        fail(ErrorKind::type, "cannot read {} of a Text; {}", describe(machine, key), text_hint);
    const std::string hint = key.is<String>() ? hint_for_member(type_name(container), key.as<String>()->view()) : "";
    fail(ErrorKind::type, "cannot read {} of {}{}{}", describe(machine, key), a_type_name(container),
         hint.empty() ? "" : "; ", hint);
}

void set_index(Machine& machine, Value container, Value key, Value value) {
    if (container.is<Map>()) {
        check_writable(container);
        machine.maps.set(*container.as<Map>(), key_in(machine, *container.as<Map>(), key), value);
    } else if (container.is<Object>()) {
        set_property(machine, container, key, value);
    } else if (container.is<Instance>()) {
        set_member(machine, *container.as<Instance>(), key, value);
    } else if (container.is<List>() && !key.is<String>()) {
        check_writable(container);
        const List& list = *container.as<List>();
        machine.heap.write(*container.as_cell(), list.items[checked_position(key, list.size, container)], value);
    } else if (container.is<Vec>()) {
        fail(ErrorKind::type,
             "cannot set {} of this Vec; write `.x`, `.y` or `.z` after the variable, field or item that holds it",
             describe(machine, key));
    } else {
        fail(ErrorKind::type, "cannot set {} of {}", describe(machine, key), a_type_name(container));
    }
}

void set_field(Machine& machine, Value container, String* name, Value value) {
    if (!container.is<Map>()) return set_index(machine, container, Value::of(name), value);
    check_writable(container);
    machine.maps.set_field(*container.as<Map>(), name, value);
}

void begin_each(Machine& machine, Value* state) {
    const Value subject = state[0];
    if (subject.is<Map>()) {
        machine.meter.charge_items(subject.as<Map>()->size());
        state[2] = Value::of(machine.maps.keys(*subject.as<Map>()));
    } else if (subject.is<List>() || subject.is<String>()) {
        state[2] = Value::raw(0);
    } else {
        fail(ErrorKind::type, "cannot loop over {}: `for` takes a List, a Map, a String or a range a..b",
             a_type_name(subject));
    }
    state[1] = Value::raw(0);
}

bool next_each(Machine& machine, Value* state, bool pair) {
    const Value subject = state[0];
    uint64_t position = state[1].bits();
    Value item;
    if (subject.is<Map>()) {
        const List& keys = *state[2].as<List>();
        while (position < keys.size) {
            const Value key = keys.items[position];
            const Value* value = machine.maps.find_again(*subject.as<Map>(), key, static_cast<uint32_t>(position));
            state[1] = Value::raw(++position);
            if (value != nullptr) {
                state[3] = key;
                if (pair) state[4] = *value;
                return true;
            }
        }
        return false;
    }
    if (subject.is<List>()) {
        if (position >= subject.as<List>()->size) return false;
        item = subject.as<List>()->items[position];
    } else {
        auto* string = subject.as<String>();
        const uint64_t offset = state[2].bits();
        if (offset >= string->size) return false;
        item = Value::of(machine.strings.character(string->data() + offset));
        state[2] = Value::raw(offset + item.as<String>()->size);
    }
    state[1] = Value::raw(position + 1);
    state[3] = pair ? Value::number(static_cast<double>(position)) : item;
    if (pair) state[4] = item;
    return true;
}

std::string wrong_count_message(std::string_view name, uint32_t fewest, uint32_t most, uint32_t given) {
    const bool is_open = most == Native::any_number;
    const std::string wanted = fewest == most ? fmt::to_string(most)
                               : is_open      ? fmt::format("at least {}", fewest)
                                              : fmt::format("{} to {}", fewest, most);
    const bool is_one = fewest == 1 && (most == 1 || is_open);
    return fmt::format("{} takes {} argument{}, but got {}", name, wanted, is_one ? "" : "s", given);
}

std::string no_overload_message(std::string_view name, uint32_t given) {
    return fmt::format("no overload of {} takes {} argument{}", name, given, given == 1 ? "" : "s");
}

Arity arity_of(Value callee) {
    if (callee.is<Closure>()) {
        const Function& function = *callee.as<Closure>()->function;
        return {function.required, function.parameters, function.name};
    }
    if (!is_function(callee)) fail(ErrorKind::type, "cannot call {}", a_type_name(callee));
    if (callee.is<BoundMethod>()) return arity_of_method(*callee.as<BoundMethod>()->function);
    return callee.is<Method>() ? arity_of_native(*callee.as<Method>()->native, 1)
                               : arity_of_native(*callee.as<Native>(), 0);
}

void check_call(Value callee, uint32_t count) { check_count(arity_of(callee), count); }

void check_method_call(const Function& method, uint32_t count) { check_count(arity_of_method(method), count); }

Value call_native_method(Machine& machine, Native& method, Value* arguments, uint32_t count) {
    check_count(arity_of_native(method, 1), count);
    receiver_slot(arguments) = std::exchange(callee_slot(arguments), Value::of(&method));
    return method.entry(machine, method, &receiver_slot(arguments), count + 1);
}

Value call_native_value(Machine& machine, Value callee, Value* arguments, uint32_t count) {
    if (callee.is_nil()) fail_call_of_nil(machine);
    check_call(callee, count);
    if (callee.is<Native>()) return callee.as<Native>()->entry(machine, *callee.as<Native>(), arguments, count);
    const Method& method = *callee.as<Method>();
    receiver_slot(arguments) = Value::of(method.object);
    return method.native->entry(machine, *method.native, &receiver_slot(arguments), count + 1);
}

}  // namespace bide::vm
