// Calls from scripts into Godot.
#include "binding.hpp"

namespace godot {
namespace {

template <void (*Body)(Binding&, const Native&)>
void guarded(bide_vm* vm, void* user) {
    const auto& native = *static_cast<const Native*>(user);
    try {
        Body(*native.binding, native);
    } catch (const Failure& failure) {
        bide_fail(vm, failure.kind.c_str(), failure.message.data(), failure.message.size());
    } catch (const std::bad_alloc&) {
        bide_fail(vm, "memory", "out of memory", BIDE_TERMINATED);
    }
    native.binding->bury();
}

Variant argument(Binding& binding, std::size_t index, bool keeps_texts = false) {
    if (bide_argument_type(binding.vm, index) == BIDE_TYPE_NUMBER)
        return from_number(bide_argument_number(binding.vm, index));
    return binding.to_godot(bide_argument(binding.vm, index), keeps_texts);
}

Variant receiver(const Binding& binding) {
    Variant object = Variant::object(bide_argument_id(binding.vm, 0));
    if (object.type() == GDEXTENSION_VARIANT_TYPE_NIL) throw Failure{"gone", "the object has been freed"};
    return object;
}

Variant caller(const Binding& binding) {
    return static_cast<std::int64_t>(binding.read<std::uint64_t>(bide_process_number, bide_caller(binding.vm)));
}

bool is_waiting(const Variant& result) {
    if (result.type() == GDEXTENSION_VARIANT_TYPE_SIGNAL) return true;
    return result.object_id() != 0 && result.call("get_class").text() == "GDScriptFunctionState";
}

void call(Binding& binding, const Native& native) {
    const bool is_method = native.callable.type() == GDEXTENSION_VARIANT_TYPE_NIL;
    const Variant object = is_method ? receiver(binding) : Variant();
    const std::size_t first = is_method ? 1 : 0;
    const std::size_t count = bide_argument_count(binding.vm) - first;
    std::array<Variant, 4> few;
    std::vector<Variant> many(count > few.size() ? count : 0);
    const std::span arguments(many.empty() ? few.data() : many.data(), count);
    for (std::size_t index = 0; index < count; ++index)
        arguments[index] = argument(binding, first + index, native.keeps_texts);

    const Variant result = binding.invoke(is_method ? object : native.callable, native, arguments);
    if (!is_waiting(result)) {
        bide_give(binding.vm, binding.to_script(result));
        return;
    }
    const auto ticket = binding.read<std::uint64_t>(bide_ticket_number, binding.take(bide_ticket));
    const Variant all = is_method ? Variant::array({object}) : Variant::array();
    for (const Variant& each : arguments) all.append(each);
    binding.host().call("wait", {caller(binding), static_cast<std::int64_t>(ticket), native.name.c_str(), all, result});
}

void cancel(Binding& binding, const Native& /*native*/) { binding.host().call("cancelled", {caller(binding)}); }

void skip(Binding& binding, const Native& /*native*/) {
    bide_give(binding.vm, binding.to_script(binding.host().call("skipped", {caller(binding)})));
}

void get(Binding& binding, const Native& native) {
    bide_give(binding.vm, binding.to_script(receiver(binding).get(native.member)));
}

void set(Binding& binding, const Native& native) {
    const Variant object = receiver(binding);
    const Variant value = argument(binding, 1);
    if (object.set(native.member, value)) return;
    const Variant typed = binding.host().call("typed_property", {object, native.member, value});
    if (typed.type() == GDEXTENSION_VARIANT_TYPE_NIL || !object.set(native.member, typed))
        throw Failure{"type", "it cannot be set to this " + value.type_name()};
}

}  // namespace

Variant Binding::invoke(const Variant& target, const Native& native, std::span<Variant> arguments) {
    // The engine refuses a plain container for a typed one before it runs anything, so each is typed on demand.
    for (std::int32_t retyped = -1;;) {
        GDExtensionCallError error{};
        Variant result = target.call(native.member, arguments, error);
        switch (error.error) {
            case GDEXTENSION_CALL_OK: return result;
            case GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT: break;
            case GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS: throw Failure{"argument", "too many arguments"};
            case GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS: throw Failure{"argument", "too few arguments"};
            default: throw Failure{"gone", "its object has been freed, or has no such method"};
        }
        const std::string place = "argument " + std::to_string(error.argument + 1);
        if (error.argument < 0 || error.argument >= std::ssize(arguments))
            throw Failure{"type", place + " does not fit"};
        Variant& refused = arguments[static_cast<std::size_t>(error.argument)];
        Variant typed = host().call("typed_argument", {target, native.member, std::int64_t{error.argument}, refused});
        if (error.argument <= retyped || typed.type() == GDEXTENSION_VARIANT_TYPE_NIL)
            throw Failure{"type", place + " cannot be this " + refused.type_name()};
        refused = std::move(typed);
        retyped = error.argument;
    }
}

void Binding::define_native(bide_handle type, Native native, const std::string& parameters, bool can_skip) {
    const std::string name = type != 0 ? native.member.text() : native.name;
    const bide_native_definition definition{.size = sizeof definition,
                                            .name = name.c_str(),
                                            .parameters = parameters.c_str(),
                                            .function = guarded<call>,
                                            .on_cancel = guarded<cancel>,
                                            .on_skip = can_skip ? guarded<skip> : nullptr,
                                            .user = &natives.emplace_back(std::move(native))};
    // A member with a name that scripts cannot write is left out.
    if (type != 0) {
        bide_define_method(vm, type, &definition);
    } else {
        must(bide_define_function(vm, &definition));
    }
}

void Binding::define_property(bide_handle type, Native native, const std::string& value_type) {
    const std::string name = native.member.text();
    const bide_property_definition definition{.size = sizeof definition,
                                              .name = name.c_str(),
                                              .type = value_type.c_str(),
                                              .get = guarded<get>,
                                              .set = guarded<set>,
                                              .user = &natives.emplace_back(std::move(native))};
    bide_define_property(vm, type, &definition);
}

}  // namespace godot
