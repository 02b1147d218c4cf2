#include "runtime/api/overloads.hpp"

#include <algorithm>

#include "runtime/observe/describe.hpp"
#include "vm/operations.hpp"

namespace bide::detail {
namespace {

/// Whether the value is of the right type, whatever it holds. A gone Object passes for any class.
bool is_of_type(const Core& core, vm::Value value, const Shape& shape) noexcept {
    if (shape.nullable && vm::equals_nil(value)) return true;
    const bool is_bound_instead = shape.unless_bound != nullptr && core.classes().contains(shape.unless_bound);
    if (is_bound_instead || shape.type == Type::object) {
        const TypeKey* wanted = is_bound_instead ? shape.unless_bound : shape.bound;
        return value.is<vm::Object>() && (wanted == nullptr || vm::is_gone(value) ||
                                          bound_class_of(*value.as<vm::Object>()).as(wanted) != nullptr);
    }
    if (shape.any) {
        return shape.parts.empty() ||
               std::ranges::any_of(shape.parts, [&](const Shape* each) { return is_of_type(core, value, *each); });
    }
    if (value.is<vm::Vec>() && shape.length && *shape.length != value.as<vm::Vec>()->size) return false;
    if (value.is<vm::TextValue>() && shape.type == Type::string) return shape.names.empty();
    if (value.is<vm::String>() && shape.type == Type::text) return true;
    return Access::make(value.bits()).type() == shape.type;
}

bool takes_types_of(const BoundNative& bound, std::span<const vm::Value> arguments) noexcept {
    if (!bound.takes(arguments.size())) return false;
    for (std::size_t index = 0; index < std::min<std::size_t>(arguments.size(), bound.callable.parameters); ++index) {
        if (!is_of_type(*bound.core, arguments[index], *bound.callable.shapes[index])) return false;
    }
    return true;
}

std::string types_text(std::span<const vm::Value> arguments) {
    std::string text;
    for (const vm::Value argument : arguments) {
        const bool has_class = argument.is<vm::Object>() && !vm::is_gone(argument);
        text += text.empty() ? "" : ", ";
        text += has_class ? argument.as<vm::Object>()->type->name->view() : vm::type_name(argument);
    }
    return text;
}

}  // namespace

std::uint8_t choose_overload(const vm::Native& native, std::span<const vm::Value> arguments) {
    const std::vector<const BoundNative*>& all = bound_of(native).overloads;
    const auto position_of = [&all](auto found) { return static_cast<std::uint8_t>(found - all.begin()); };
    const auto has_types = [arguments](const BoundNative* each) { return takes_types_of(*each, arguments); };
    // Converting is slow and can fail in many ways, so it is tried only where the types leave a choice.
    for (auto found = std::ranges::find_if(all, has_types); found != all.end();) {
        const auto next = std::find_if(found + 1, all.end(), has_types);
        if (next == all.end() || Core::accepts(**found, arguments)) return position_of(found);
        found = next;
    }
    const auto has_count = [arguments](const BoundNative* each) { return each->takes(arguments.size()); };
    const auto by_count = std::ranges::count_if(all, has_count);
    if (by_count == 1) return position_of(std::ranges::find_if(all, has_count));
    const std::string name = runtime::full_name_of(native);
    // A script does not count the Object of a method.
    const std::span written = arguments.subspan(native.owner != nullptr ? 1 : 0);
    if (by_count == 0)
        throw vm::ScriptError{vm::ErrorKind::argument,
                              vm::no_overload_message(name, static_cast<std::uint32_t>(written.size()))};
    fail(vm::ErrorKind::type, "no overload of {} takes ({})", name, types_text(written));
}

// The game that made a save may have had other overloads, or had them in another order.
const BoundNative& locked_overload(const runtime::ScriptProcess& strand) noexcept {
    const runtime::NativeCall locked = runtime::native_call_of(strand);
    const std::vector<const BoundNative*>& all = bound_of(*locked.native).overloads;
    if (all.size() == 1) return *all.front();
    const auto has_types = [&locked](const BoundNative* each) { return takes_types_of(*each, locked.arguments); };
    if (strand.overload < all.size() && has_types(all[strand.overload])) return *all[strand.overload];
    const auto found = std::ranges::find_if(all, has_types);
    return found != all.end() ? **found : *all.front();
}

void sum_up_overloads(vm::Native& native) {
    const std::vector<const BoundNative*>& all = bound_of(native).overloads;
    native.fewest = vm::Native::any_number;
    native.most = 0;
    native.gives_object = true;
    for (const BoundNative* each : all) {
        native.fewest = std::min(native.fewest, static_cast<std::uint16_t>(each->fewest()));
        native.most = std::max(native.most, static_cast<std::uint16_t>(each->most()));
        const Shape* result = each->declared_result != nullptr ? each->declared_result : each->callable.result;
        native.gives_object = native.gives_object && result->type == Type::object;
    }
    native.gaps = 0;
    for (std::uint32_t count = native.fewest; count < native.most && count < 32; ++count) {
        if (std::ranges::none_of(all, [count](const BoundNative* each) { return each->takes(count); }))
            native.gaps |= 1U << count;
    }
}

}  // namespace bide::detail
