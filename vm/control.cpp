#include "vm/control.hpp"

#include <algorithm>

#include "vm/instances.hpp"
#include "vm/operations.hpp"

namespace bide::vm {

namespace {

// What a call would enter. It has no function unless that is a script's, and an instance only for a method.
struct Destination {
    const Function* function = nullptr;
    Value environment = Value::nil();
    Instance* instance = nullptr;
};

Destination destination_of(Machine& machine, const Strand& strand, const Word* call) {
    const Op op = call->narrow.op;
    if (op == Op::CallFunction) return {call[1].as<Function>(), environment_slot(strand.base)};
    if (op == Op::CallModule) {
        const Function* function = call[1].as<Function>();
        return {function, Value::of(machine.module_store(*function->script))};
    }
    const auto to_method = [&](const Function* method, Instance& instance) {
        return Destination{method, Value::of(&machine.structs.store_of(instance)), &instance};
    };
    Value callee = strand.base[call->narrow.a];
    if (op == Op::CallMethod && callee.is<Instance>()) {
        const Function* method = plain_method(machine.structs, *callee.as<Instance>(), call[1].field.name());
        if (method != nullptr && call[1].field.shape != FieldCache::old_call)
            return to_method(method, *callee.as<Instance>());
        callee = get_index(machine, callee, Value::of(call[1].field.name()));
    }
    if (callee.is<Closure>()) return {callee.as<Closure>()->function, callee};
    if (!callee.is<BoundMethod>()) return {};
    return to_method(callee.as<BoundMethod>()->function, *callee.as<BoundMethod>()->instance);
}

BIDE_NOINLINE BIDE_FLATTEN uint32_t search_arms(Machine& machine, const MatchTable& table, Value subject) {
    const auto arm_equal_to = [&](Value key) {
        const Value* arm = machine.maps.find(*table.arms_by_value, key);
        return arm != nullptr ? static_cast<uint32_t>(arm->as_number()) : table.no_arm;
    };
    if (!subject.is_number() && !subject.is<String>()) {
        if (subject.is_nil()) return table.nil_arm;
        if (is_gone(subject)) return std::min(table.nil_arm, arm_equal_to(Value::number(0)));
        return subject.is_bool() ? arm_equal_to(subject) : table.no_arm;
    }
    const uint32_t arm = arm_equal_to(subject);
    const auto& stretches = subject.is_number() ? table.numbers : table.strings;
    if (stretches.empty()) return arm;
    const auto is_below = [&](Value value, const MatchTable::Stretch& each) {
        return value.is_number() ? value.as_number() < each.from.as_number() : less(machine, value, each.from, false);
    };
    const auto above = std::upper_bound(stretches.begin(), stretches.end(), subject, is_below);
    return above == stretches.begin() ? arm : std::min(arm, std::prev(above)->arm);
}

}  // namespace

uint32_t find_arm(Machine& machine, const MatchTable& table, Value subject) {
    const double number = subject.as_number();
    if (!(number >= 0 && number < static_cast<double>(table.known_arms.size())) || static_cast<int>(number) != number ||
        table.no_arm >= UINT16_MAX)
        return search_arms(machine, table, subject);
    uint16_t& known = table.known_arms[static_cast<size_t>(static_cast<int>(number))];
    if (known == 0) [[unlikely]]
        known = static_cast<uint16_t>(search_arms(machine, table, subject) + 1);
    return known - 1U;
}

bool replace_frame(Machine& machine, Strand& strand, const Word* call) {
    const Destination destination = destination_of(machine, strand, call);
    if (destination.function == nullptr) return false;
    const Function& function = *destination.function;
    const uint32_t count = call->narrow.b;
    const uint32_t first = destination.instance != nullptr ? 1 : 0;
    if (first + count != function.parameters) {
        if (destination.instance != nullptr) {
            check_method_call(function, count);
        } else {
            check_call(destination.environment, count);
        }
    }
    if (strand.limit - strand.base < static_cast<ptrdiff_t>(function.frame_size))
        machine.grow_stack(strand, function.frame_size);
    const Value* arguments = strand.base + callee_offset(call);
    Value* missing = std::copy(arguments, arguments + count, strand.base + first);
    std::fill(missing, strand.base + function.parameters, Value::absent());
    if (destination.instance != nullptr) strand.base[0] = Value::of(destination.instance);
    environment_slot(strand.base) = destination.environment;
    strand.pc = function.entry;
    // The frame's header does not tell that the call came from here.
    if (strand.pc->narrow.op == Op::CatchUp) machine.hooks->catch_up(strand, call);
    return true;
}

}  // namespace bide::vm
