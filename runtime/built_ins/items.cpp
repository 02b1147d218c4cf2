#include <algorithm>

#include "runtime/built_ins/built_ins.hpp"

// Built-ins that go through the items of a List.
namespace bide::runtime {

using vm::Value;

namespace {

// The function may lock, so the loop is a helper's, whose frame is saved like any other.
Value ask_of_each(Invocation call) {
    call.list(0);
    vm::check_call(call.function(1), 1);
    return call.forward_to(call.runtime.scripts.helper_of(call.native));
}

Value sum_of(Invocation call) {
    const std::span items = call.list(0).span();
    call.runtime.meter.charge_items(items.size());
    Value total = Value::number(0);
    for (const Value& item : items) {
        if (!item.is_number()) {
            if (!item.is<vm::Vec>())
                fail(vm::ErrorKind::type, "sum: the items must be Numbers or Vecs, but one is {}",
                     vm::a_type_name(item));
            call.runtime.meter.charge(1);
        }
        total = &item == items.data() ? item : vm::arithmetic(call.runtime, vm::Arithmetic::add, total, item);
    }
    return total;
}

uint32_t random_below(Runtime& runtime, uint32_t bound) {
    return std::min(bound - 1, static_cast<uint32_t>(next_random(runtime.scheduler().random_state) * bound));
}

Value pick_item(Invocation call) {
    const vm::List& list = call.list(0);
    if (list.size == 0) fail(vm::ErrorKind::index, "pick: the List is empty");
    return list.items[random_below(call.runtime, list.size)];
}

// std::shuffle gives other orders with other libraries.
Value shuffle_items(Invocation call) {
    vm::List& list = call.writable_list(0);
    call.runtime.meter.charge_items(uint64_t{list.size} * 2);
    call.runtime.heap.overwrite_all(list, list.span());
    for (uint32_t left = list.size; left > 1; --left)
        std::swap(list.items[left - 1], list.items[random_below(call.runtime, left)]);
    return Value::nil();
}

}  // namespace

void define_item_built_ins(Runtime& runtime) { define_built_ins(runtime, {BIDE_ITEM_BUILT_INS(BIDE_BUILT_IN)}); }

}  // namespace bide::runtime
