#include "runtime/testing/test_natives.hpp"

#include <algorithm>

#include "runtime/api/arguments.hpp"
#include "runtime/api/core.hpp"
#include "runtime/api/overloads.hpp"
#include "runtime/observe/describe.hpp"
#include "vm/lists.hpp"
#include "vm/operations.hpp"
#include "vm/text.hpp"

namespace bide::runner {
namespace {

using detail::Access;
using detail::BoundNative;
using detail::Core;

constexpr std::string_view state_global = "<testing>";
/// From a native's name to its function.
constexpr std::string_view replacements = "replacements";
/// From the List of a record to the names that it is for, as the keys of a Map.
constexpr std::string_view records = "records";

/// Inside an entry, failure is a script's error. Only a forged save or a lack of memory causes one.
void require(const Status& status) {
    if (status) return;
    if (status.error().kind == "memory") throw std::bad_alloc();
    vm::fail(vm::ErrorKind::native, "the test's state is damaged: {}", status.error().message);
}

template <class T>
T checked(Result<T> result) {
    require(result);
    return std::move(*result);
}

void record(Core& core, const std::string& name, std::span<const vm::Value> arguments) {
    const Value all = checked(hidden_map(core.owner(), records));
    for (const Value& list : checked(all.keys())) {
        core.runtime().meter.charge_items(arguments.size() + 64);
        const Value names = checked(all.get(list));
        if (checked(names.size()) > 0 && checked(names.get(name)).type() == Type::null) continue;
        const Value entry = checked(core.owner().list({name}));
        for (const vm::Value argument : arguments) require(entry.push(core.wrap(argument)));
        require(list.push(entry));
    }
}

/// Has the interpreter call `function` in the native's place, so that it can lock, throw and be saved.
vm::Value redirect(const BoundNative& bound, const Value& function, vm::Value* arguments, std::uint32_t count) {
    Core& core = *bound.core;
    const detail::Callable check{
        .invoke = [](void* state, Call& call) { check_arguments(call, *static_cast<detail::Callable*>(state)); },
        .state = std::make_shared<detail::Callable>(bound.callable)};
    Core::call_as(bound, check, {arguments, count});

    const vm::Arity arity = vm::arity_of(core.unwrap(function));
    const Value call = checked(core.owner().list({function}));
    for (std::uint32_t index = 0; index < std::clamp<std::uint32_t>(count, arity.fewest, arity.most); ++index) {
        require(call.push(index < count ? core.wrap(arguments[index]) : Value()));
    }
    // A method's Object lies in the frame's header, before the arguments that the script wrote.
    const std::uint32_t hidden = bound.native->owner != nullptr ? 1 : 0;
    vm::Value* written = arguments + hidden;
    vm::callee_slot(written) =
        vm::Value::of(&core.runtime().scripts.redirection(count - hidden, *core.unwrap(call).as<vm::List>()));
    return vm::Value::forwarded();
}

vm::Value intercept(vm::Machine& machine, vm::Native& self, vm::Value* arguments, std::uint32_t count) {
    const auto& bound = *static_cast<const BoundNative*>(self.data);
    const std::string name = runtime::full_name_of(self);
    record(*bound.core, name, {arguments, count});
    const Value function = checked(checked(hidden_map(bound.core->owner(), replacements)).get(name));
    if (function.type() == Type::function) {
        const bool has_choice = bound.overloads.size() > 1;
        return redirect(has_choice ? *bound.overloads[detail::choose_overload(self, {arguments, count})] : bound,
                        function, arguments, count);
    }
    return bound.intercepted_entry(machine, self, arguments, count);
}

bool is_for_tests(std::string_view name) {
    constexpr std::string_view names[] = {
        "mock", "record_calls", "stand_in", "stand_in_destroy", "stand_in_object", "stand_in_set"};
    return std::ranges::find(names, name) != std::end(names);
}

bool is_watchable(const BoundNative& bound) {
    if (bound.native == nullptr || bound.role == BoundNative::Role::property || bound.overloads.empty()) return false;
    return bound.native->owner != nullptr || !is_for_tests(bound.native->name->view());
}

/// Until a test asks for this, natives run at their full speed.
void intercept_natives(Core& core) {
    for (BoundNative& bound : core.natives()) {
        if (is_watchable(bound) && bound.intercepted_entry == nullptr) {
            ++core.revision;
            bound.intercepted_entry = std::exchange(bound.native->entry, intercept);
        }
    }
}

Result<const BoundNative*> find_native(Vm& vm, std::string_view name) {
    for (const BoundNative& bound : Access::core(vm)->natives()) {
        if (is_watchable(bound) && runtime::full_name_of(*bound.native) == name) return &bound;
    }
    return Error{"argument",
                 fmt::format("the game has no native {}; write a method as \"Class.Method\", with the class "
                             "that declares it",
                             vm::quote(name))};
}

Status check_replacement(Vm& vm, std::string_view name, const Value& function) {
    Result<const BoundNative*> bound = find_native(vm, name);
    if (!bound || function.type() == Type::null) return bound;
    if (Status is_function = detail::expect(function, Type::function); !is_function) return is_function;
    const std::uint32_t needed = vm::arity_of(detail::peek(function)).fewest;
    if (needed <= (*bound)->native->most) return {};
    return Error{"argument", fmt::format("the function takes more arguments than {} does", name)};
}

Status replace(Vm& vm, std::string_view name, const Value& function) {
    if (Status fits = check_replacement(vm, name, function); !fits) return fits;
    Result<Value> all = hidden_map(vm, replacements);
    if (!all) return all;
    intercept_natives(*Access::core(vm));
    return all->set(name, function);
}

Result<Value> record_calls(Vm& vm, Rest wanted) {
    Result<Value> names = vm.map();
    for (std::size_t index = 0; names && index < wanted.size(); ++index) {
        const Result<std::string> name = wanted[index].as<std::string>();
        if (!name) return name.error();
        if (const Status found = find_native(vm, *name); !found) return found.error();
        if (const Status added = names->set(*name, true); !added) return added.error();
    }
    Result<Value> all = hidden_map(vm, records);
    if (!all) return all;
    Result<Value> list = vm.list();
    if (const Status added = all->set(list, names); !added) return added.error();
    intercept_natives(*Access::core(vm));
    return list;
}

}  // namespace

bool has_native(Vm& vm, std::string_view name) {
    return std::ranges::any_of(Access::core(vm)->natives(), [&](const BoundNative& bound) {
        return bound.native != nullptr && bound.native->owner == nullptr && bound.native->name->view() == name;
    });
}

void bind_test_natives(Vm& vm, bool has_stand_ins) {
    const auto bind = [&vm](std::string_view name, auto native) {
        if (!has_native(vm, name)) vm.function(name, native);
    };
    bind("record_calls", [&vm](Rest names) { return record_calls(vm, names); });
    bind("mock", [&vm](std::string_view name, const Value& function) { return replace(vm, name, function); });
    bind("stand_in", [&vm, has_stand_ins](std::string_view name, const Value& function) {
        return has_stand_ins ? replace(vm, name, function) : check_replacement(vm, name, function);
    });
    if (has_stand_ins) return;
    // These say what the game would do, so with the game itself there is nothing to do.
    bind("stand_in_set", [](const Value&, std::string_view, const Value&) {});
    bind("stand_in_destroy", [](const Value&) {});
    bind("stand_in_object", [](std::string_view, const std::optional<Value>&) -> Status {
        return Error{"native", "this run has real natives, so call it only inside a function given to stand_in"};
    });
}

void restore_test_natives(Vm& vm) {
    Core& core = *Access::core(vm);
    const vm::Value* state = core.runtime().find_global(state_global);
    if (state != nullptr && !state->is_nil()) intercept_natives(core);
}

void forget_test_natives(Vm& vm) {
    ++Access::core(vm)->revision;
    for (BoundNative& bound : Access::core(vm)->natives()) {
        if (bound.intercepted_entry != nullptr) bound.native->entry = std::exchange(bound.intercepted_entry, nullptr);
    }
}

Result<Value> hidden_map(Vm& vm, std::string_view key) {
    return Core::enter<Result<Value>>(Access::core(vm), [&](Core& core) -> Result<Value> {
        runtime::Runtime& runtime = core.runtime();
        const std::uint32_t slot = runtime.global_slot(state_global);
        if (runtime.globals[slot].is_nil()) runtime.globals[slot] = vm::Value::of(runtime.maps.make());
        const Value state = core.wrap(runtime.globals[slot]);
        if (Result<Value> found = state.get(key); !found || found->type() != Type::null) return found;
        Result<Value> made = vm.map();
        if (const Status added = state.set(key, made); !added) return added.error();
        return made;
    });
}

}  // namespace bide::runner
