#include "runtime/api/property_copies.hpp"

#include <algorithm>

namespace bide::detail {

bool is_about_to_change(vm::Machine& machine, vm::Value read) {
    if (machine.current == nullptr || (!read.is<vm::List>() && !read.is<vm::Map>())) return false;
    const vm::Script& script = machine.script_at(machine.current->pc);
    return std::ranges::binary_search(script.changed_members, script.offset_at(machine.current->pc));
}

void freeze_copies(vm::Machine& machine, vm::Value read, vm::Value read_again) {
    vm::Vector<std::pair<vm::Value, vm::Value>> waiting{&machine.memory};
    const auto compare = [&waiting](vm::Value one, vm::Value other) {
        const bool is_container = one.is<vm::List>() || one.is<vm::Map>();
        if (is_container && one != other && one.tag() == other.tag() && !one.as_cell()->has(vm::Cell::frozen))
            waiting.emplace_back(one, other);
    };
    compare(read, read_again);
    while (!waiting.empty()) {
        const vm::Value one = waiting.back().first;
        const vm::Value other = waiting.back().second;
        waiting.pop_back();
        if (one.is<vm::Map>()) {
            vm::Maps::freeze(*one.as<vm::Map>());
            machine.maps.for_each(*one.as<vm::Map>(), [&](vm::Value key, vm::Value item) {
                compare(item, machine.maps.get(*other.as<vm::Map>(), key));
            });
            continue;
        }
        one.as_cell()->flags |= vm::Cell::frozen;
        const std::span items = one.as<vm::List>()->span();
        const std::span others = other.as<vm::List>()->span();
        for (std::size_t index = 0; index < std::min(items.size(), others.size()); ++index)
            compare(items[index], others[index]);
    }
}

}  // namespace bide::detail
