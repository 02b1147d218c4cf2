// Starting, calling and directing processes and groups.
#include <array>

#include "runtime/c/inputs.hpp"

using namespace bide;
using namespace bide::c;

namespace {

static_assert(BIDE_LOCKED == static_cast<int>(ProcessState::locked) &&
              BIDE_CANCELLED == static_cast<int>(ProcessState::cancelled));

/// The arguments of a call, which take no allocation unless they are many.
class CallArguments {
public:
    CallArguments(const bide_vm* vm, const bide_value* handles, std::size_t count) {
        const std::span given = array_from(handles, count);
        if (count > few_.size()) many_.resize(count);
        values_ = {many_.empty() ? few_.data() : many_.data(), count};
        std::ranges::transform(given, values_.begin(), [vm](bide_value each) { return vm->handles.value(each); });
    }

    [[nodiscard]] std::span<const Value> span() const { return values_; }

private:
    std::array<Value, 8> few_;
    std::vector<Value> many_;
    std::span<Value> values_;
};

Value result_or_throw(const Process& process) {
    if (process.state() == ProcessState::failed) throw detail::Failure{process.error()};
    return must(process.result());
}

/// Gives what `of_process` or `of_group` does.
template <class OfProcess, class OfGroup>
auto direct_target(const bide_vm* vm, bide_value target, OfProcess of_process, OfGroup of_group) {
    const Value held = vm->handles.value(target);
    if (held.type() == Type::group) return of_group(detail::Access::narrow<Group>(held));
    if (held.type() != Type::process) detail::wrong_type("a Process or a Group", detail::peek(held));
    return of_process(detail::Access::narrow<Process>(held));
}

bide_status direct_with(bide_vm* vm, const char* function, bide_value target, Status (Vm::*of_process)(const Process&),
                        Status (Group::*of_group)() const, Status (Vm::*of_owner)(ObjectRef) = nullptr) {
    return enter(vm, function, [&] {
        if (of_owner != nullptr && vm->handles.value(target).type() == Type::object)
            return must((*vm->game.*of_owner)(NamedObject(vm, target, 0).ref()));
        must(direct_target(
            vm, target, [&](const Process& process) { return (*vm->game.*of_process)(process); },
            std::mem_fn(of_group)));
    });
}

}  // namespace

bide_status bide_compile(bide_vm* vm, const char* script) {
    return enter(vm, __func__, [&] { must(vm->game->compile(required(script, "the script"))); });
}

bide_status bide_start(bide_vm* vm, const char* script, bide_value owner, bide_value args, bide_value* process) {
    return produce_value(vm, __func__, process, [&] {
        return must(vm->game->start(required(script, "the script"), vm->handles.value(owner), vm->handles.value(args)));
    });
}

bide_status bide_find_function(bide_vm* vm, const char* script, const char* name, bide_value* function) {
    return produce_value(vm, __func__, function, [&] {
        return must(vm->game->find_function(required(script, "the script"), required(name, "the name")));
    });
}

bide_status bide_find_function_of(bide_vm* vm, bide_value started, const char* name, bide_value* function) {
    return produce_value(vm, __func__, function, [&] {
        return must(vm->game->find_function(value_as<Process>(vm, started), required(name, "the name")));
    });
}

bide_status bide_call(bide_vm* vm, bide_value owner, bide_value function, const bide_value* arguments, size_t count,
                      bide_value* process) {
    return produce_value(vm, __func__, process, [&] {
        const CallArguments given(vm, arguments, count);
        return must(vm->game->call_for(vm->handles.value(owner), vm->handles.value(function), given.span()));
    });
}

bide_status bide_evaluate(bide_vm* vm, bide_value function, const bide_value* arguments, size_t count,
                          bide_value* result) {
    return produce_value(vm, __func__, result, [&] {
        const CallArguments given(vm, arguments, count);
        return result_or_throw(vm->core->call(Value(), vm->handles.value(function), given.span(), false));
    });
}

bide_status bide_find_process(bide_vm* vm, uint64_t number, bide_value* process) {
    return produce_value(vm, __func__, process, [&] { return must(vm->game->find_process(number)); });
}

bide_status bide_processes(bide_vm* vm, bide_value* list) {
    return produce_value(vm, __func__, list, [&] { return must(vm->game->value(vm->game->processes())); });
}

bide_status bide_process_number(bide_vm* vm, bide_value process, uint64_t* number) {
    return produce(vm, __func__, number, [&] { return value_as<Process>(vm, process).number(); });
}

bide_status bide_process_state(bide_vm* vm, bide_value process, int32_t* state) {
    return produce(vm, __func__, state, [&] { return value_as<Process>(vm, process).state(); });
}

bide_status bide_process_result(bide_vm* vm, bide_value process, bide_value* result) {
    return produce_value(vm, __func__, result, [&] { return result_or_throw(value_as<Process>(vm, process)); });
}

bide_status bide_group(bide_vm* vm, const char* name, bide_value* group) {
    return produce_value(vm, __func__, group, [&] { return must(vm->game->group(required(name, "the name"))); });
}

bide_status bide_group_start(bide_vm* vm, bide_value group, const char* script, bide_value owner, bide_value args,
                             bide_value* process) {
    return produce_value(vm, __func__, process, [&] {
        return must(value_as<Group>(vm, group).start(required(script, "the script"), vm->handles.value(owner),
                                                     vm->handles.value(args)));
    });
}

bide_status bide_group_call(bide_vm* vm, bide_value group, bide_value owner, bide_value function,
                            const bide_value* arguments, size_t count, bide_value* process) {
    return produce_value(vm, __func__, process, [&] {
        const CallArguments given(vm, arguments, count);
        const Value self = vm->handles.value(owner);
        const Value callee = vm->handles.value(function);
        runtime::Groups& groups = vm->core->scheduler().groups;
        vm::String* name = detail::peek(value_as<Group>(vm, group)).as<vm::Group>()->name;
        const runtime::Groups::Choice choice{groups, &groups.named(name)};
        return vm->core->call(self, callee, given.span());
    });
}

bide_status bide_time_scale(bide_vm* vm, bide_value group, double* scale) {
    return produce(vm, __func__, scale, [&] { return value_as<Group>(vm, group).time_scale(); });
}

bide_status bide_set_time_scale(bide_vm* vm, bide_value group, double scale) {
    return enter(vm, __func__, [&] { must(value_as<Group>(vm, group).time_scale(scale)); });
}

bide_status bide_cancel(bide_vm* vm, bide_value target) {
    return direct_with(vm, __func__, target, &Vm::cancel, &Group::cancel);
}

bide_status bide_pause(bide_vm* vm, bide_value target) {
    return direct_with(vm, __func__, target, &Vm::pause, &Group::pause, &Vm::pause_owned);
}

bide_status bide_resume(bide_vm* vm, bide_value target) {
    return direct_with(vm, __func__, target, &Vm::resume, &Group::resume, &Vm::resume_owned);
}

bide_status bide_skip(bide_vm* vm, bide_value target) {
    return direct_with(vm, __func__, target, &Vm::skip, &Group::skip);
}

bide_status bide_end_skip(bide_vm* vm, bide_value target) {
    return direct_with(vm, __func__, target, &Vm::end_skip, &Group::end_skip);
}

bide_status bide_is_paused(bide_vm* vm, bide_value target, int32_t* is_paused) {
    const auto ask = [](const auto& each) { return each.paused(); };
    return produce(vm, __func__, is_paused, [&] { return direct_target(vm, target, ask, ask); });
}

bide_status bide_is_skipping(bide_vm* vm, bide_value target, int32_t* is_skipping) {
    const auto ask = [](const auto& each) { return each.skipping(); };
    return produce(vm, __func__, is_skipping, [&] { return direct_target(vm, target, ask, ask); });
}
