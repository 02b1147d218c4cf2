#include "runtime/api/locked_arguments.hpp"

#include "vm/instances.hpp"

namespace bide::detail {

void note_read(Core& core, vm::Value container) {
    if (core.containers_read == nullptr) return;
    vm::Heap& heap = core.runtime().heap;
    if (core.containers_read->type() == Type::null)
        *core.containers_read = core.wrap(vm::Value::of(make_list(heap, 4)));
    vm::List& read = *core.unwrap(*core.containers_read).as<vm::List>();
    if (read.size == 0 || read.items[read.size - 1] != container) push(heap, read, container);
}

void copy_arguments_for_lock(Core& core, const Value& read) {
    runtime::Runtime& runtime = core.runtime();
    // The script has paid for reading them.
    const vm::SeparateBudget budget{runtime.meter, vm::Meter::unlimited};
    vm::HashMap<std::uint64_t, vm::Value> copies{&runtime.memory};
    for (const vm::Value original : core.unwrap(read).as<vm::List>()->span()) {
        if (copies.contains(original.bits())) continue;
        copies.emplace(original.bits(), original.is<vm::Instance>()
                                            ? vm::Value::of(copy_of(runtime, *original.as<vm::Instance>()))
                                        : original.is<vm::List>()
                                            ? vm::Value::of(make_list(runtime.heap, original.as<vm::List>()->span()))
                                            : vm::Value::of(runtime.maps.copy(*original.as<vm::Map>())));
    }
    const auto replace = [&](vm::Value& place) {
        if (const auto found = copies.find(place.bits()); found != copies.end()) place = found->second;
    };
    for (const auto& [original, copy] : copies) {
        if (!copy.is<vm::Map>()) {
            std::ranges::for_each(
                copy.is<vm::List>() ? copy.as<vm::List>()->span() : runtime.structs.fields_of(*copy.as<vm::Instance>()),
                replace);
            continue;
        }
        const vm::Map& map = *copy.as<vm::Map>();
        runtime.maps.for_each(map, [&](vm::Value key, vm::Value /*value*/) { replace(*runtime.maps.find(map, key)); });
    }
    std::ranges::for_each(runtime::native_call_of(*core.scheduler().running()).arguments, replace);
}

void add_default_arguments(Core& core, const BoundNative& bound, std::vector<Value>& arguments) {
    const std::size_t first_default = bound.callable.parameters - bound.defaults.size();
    for (std::size_t index = arguments.size(); index < bound.callable.parameters && !bound.defaults.empty(); ++index) {
        arguments.push_back(index < first_default ? Value()
                                                  : core.convert(bound.defaults[index - first_default](core.owner())));
        (void)core.unwrap(arguments.back());
    }
}

}  // namespace bide::detail
