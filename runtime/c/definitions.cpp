// Defining natives, classes and properties, and running a C host's function for one.
#include "runtime/api/definitions.hpp"

#include "runtime/c/bytes.hpp"
#include "runtime/c/inputs.hpp"

using namespace bide;
using namespace bide::c;

namespace {

struct CallbackBody : detail::DefinedBody {
    bide_vm* vm;
    bide_callback function;
    void* user;
};

void invoke_callback(void* state, Call& call) {
    const auto& body = static_cast<CallbackBody&>(*static_cast<detail::DefinedBody*>(state));
    if (!body.admits(call)) return;
    const Scoped current(body.vm->call, &call);
    const Loans loans(body.vm->handles);
    body.function(body.vm, body.user);
}

detail::SharedBody callback_body(bide_vm* vm, bide_callback function, void* user) {
    if (function == nullptr) return nullptr;
    return std::make_shared<CallbackBody>(CallbackBody{{invoke_callback}, vm, function, user});
}

/// Runs `define` on the checked struct, and sees to it that the host's data is freed once.
template <class Definition, class Define>
bide_status define_with(bide_vm* vm, const char* function, const Definition* definition, std::uint32_t known_flags,
                        Define define) {
    const Definition known = known_part(definition);
    const UserData data{known.user, known.free_user};
    const bide_status status = enter(vm, function, [&] {
        if (definition == nullptr) throw Misuse{"the definition is null"};
        const Definition given = checked_part(definition, known_flags);
        // Its place is made first, as nothing may fail once the definition stands.
        const std::size_t place = vm->user_data.size();
        if (data.free_user != nullptr) vm->user_data.emplace_back();
        define(given);
        if (data.free_user != nullptr) vm->user_data[place] = data;
    });
    if (status != BIDE_OK) data.free();
    return status;
}

detail::BoundClass* bound_class(const bide_vm* vm, bide_handle type) {
    return detail::DynamicAccess::bound(vm->handles.type(type));
}

/// `type` is null for a function.
bide_status define_callback(bide_vm* vm, const char* function, const bide_handle* type,
                            const bide_native_definition* definition) {
    constexpr std::uint32_t flags = BIDE_NEVER_LOCKS | BIDE_OVERLOAD | BIDE_REPEATABLE | BIDE_NOT_REPEATABLE;
    return define_with(vm, function, definition, flags, [&](const bide_native_definition& given) {
        NativeDefinition native{.name = required(given.name, "the name"),
                                .parameters = or_empty(given.parameters),
                                .result = or_empty(given.result),
                                .doc = or_empty(given.doc),
                                .never_locks = (given.flags & BIDE_NEVER_LOCKS) != 0,
                                .overload = (given.flags & BIDE_OVERLOAD) != 0};
        if ((given.flags & BIDE_REPEATABLE) != 0) native.repeatable = true;
        if ((given.flags & BIDE_NOT_REPEATABLE) != 0) native.repeatable = false;
        detail::NativeBodies bodies;
        bodies.function = callback_body(vm, given.function, given.user);
        bodies.on_cancel = callback_body(vm, given.on_cancel, given.user);
        bodies.on_resume = callback_body(vm, given.on_resume, given.user);
        bodies.on_skip = callback_body(vm, given.on_skip, given.user);
        detail::define_native(*vm->core, type != nullptr ? bound_class(vm, *type) : nullptr, native, bodies);
    });
}

}  // namespace

bide_status bide_define_function(bide_vm* vm, const bide_native_definition* definition) {
    return define_callback(vm, __func__, nullptr, definition);
}

bide_status bide_define_method(bide_vm* vm, bide_handle type, const bide_native_definition* definition) {
    return define_callback(vm, __func__, &type, definition);
}

bide_status bide_define_class(bide_vm* vm, const bide_class_definition* definition, bide_handle* type) {
    bide_handle made = 0;
    const bide_status status =
        define_with(vm, __func__, definition, BIDE_BY_ID, [&](const bide_class_definition& given) {
            ClassDefinition own{.name = required(given.name, "the name"),
                                .doc = or_empty(given.doc),
                                .base = given.base != 0 ? vm->handles.type(given.base) : DynamicClass(),
                                .by_id = (given.flags & BIDE_BY_ID) != 0,
                                .size = given.object_size};
            if (given.exists != nullptr)
                own.exists = [exists = given.exists, user = given.user](std::uint64_t id) {
                    return exists(user, id) != 0;
                };
            made = vm->handles.add_class([&] { return must(define_class(*vm->game, std::move(own))); });
        });
    put(type, made);
    return status;
}

bide_status bide_define_property(bide_vm* vm, bide_handle type, const bide_property_definition* definition) {
    return define_with(
        vm, __func__, definition, BIDE_FIELD | BIDE_READ_ONLY, [&](const bide_property_definition& given) {
            PropertyDefinition property{.name = required(given.name, "the name"),
                                        .type = or_empty(given.type),
                                        .doc = or_empty(given.doc),
                                        .read_only = (given.flags & BIDE_READ_ONLY) != 0};
            if ((given.flags & BIDE_FIELD) != 0) property.offset = given.offset;
            detail::define_property(*bound_class(vm, type), property, callback_body(vm, given.get, given.user),
                                    callback_body(vm, given.set, given.user));
        });
}

bide_status bide_define_constant(bide_vm* vm, const char* name, bide_value value, const char* doc) {
    return enter(vm, __func__, [&] {
        const std::string_view own_name = required(name, "the name");
        const Value held = vm->handles.value(value);
        detail::bind_or_throw(*vm->core, [&] { vm->game->constant(own_name, held, or_empty(doc)); });
    });
}

bide_status bide_define_event(bide_vm* vm, bide_handle type, const char* name, const char* payload, const char* doc) {
    return enter(vm, __func__, [&] {
        const std::string_view event = required(name, "the name");
        must(type == BIDE_NIL ? define_event(*vm->game, event, or_empty(payload), or_empty(doc))
                              : vm->handles.type(type).event(event, or_empty(payload), or_empty(doc)));
    });
}

bide_status bide_dialogue_functions(bide_vm* vm, const char* line, const char* choose) {
    return enter(vm, __func__, [&] {
        const std::string_view for_line = required(line, "the name for a line");
        const std::string_view for_choose = required(choose, "the name for `choose`");
        detail::bind_or_throw(*vm->core, [&] { vm->game->dialogue_functions(for_line, for_choose); });
    });
}

bide_status bide_describe(bide_vm* vm, bide_handle* bytes) {
    return produce_resource<Bytes>(vm, __func__, bytes,
                                   [&](Bytes& made) { made.set_text(must(vm->game->describe())); });
}
