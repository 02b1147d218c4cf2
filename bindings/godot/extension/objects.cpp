// Following the life of each object that scripts know.
#include "binding.hpp"

namespace godot {
namespace {

// The engine frees an object's instance bindings with it, which tells of the end of any object, node or not.
const GDExtensionInstanceBindingCallbacks life_callbacks{
    .create_callback =
        [](void* /*token*/, void* object) {
            static const auto id_of = engine<GDExtensionInterfaceObjectGetInstanceId>("object_get_instance_id");
            return reinterpret_cast<void*>(id_of(object));  // NOLINT(performance-no-int-to-ptr)
        },
    .free_callback =
        [](void* token, void* /*object*/, void* id) {
            auto& binding = *static_cast<Binding*>(token);
            const std::scoped_lock lock(binding.freed_mutex);
            binding.freed.push_back(reinterpret_cast<std::uint64_t>(id));
            binding.has_freed = true;
        },
    .reference_callback = nullptr,
};

void stop_following(Binding& binding, std::uint64_t id) {
    static const auto unbind = engine<GDExtensionInterfaceObjectFreeInstanceBinding>("object_free_instance_binding");
    if (GDExtensionObjectPtr object = find_object(id)) unbind(object, &binding);
}

}  // namespace

Binding::~Binding() {
    bide_vm_free(&vm);
    for (const auto& [id, entry] : known) stop_following(*this, id);
}

bide_handle Binding::know(const Variant& object) {
    static const auto bind = engine<GDExtensionInterfaceObjectGetInstanceBinding>("object_get_instance_binding");
    const std::uint64_t id = object.object_id();
    if (const auto found = known.find(id); found != known.end()) return found->second.type;
    const Variant type = host().call("meet", {object});
    if (type.type() != GDEXTENSION_VARIANT_TYPE_INT) throw Failure{"native", "cannot bind " + object.text()};
    bind(find_object(id), this, &life_callbacks);
    // A Variant that the engine made need not count as a reference.
    return known.emplace(id, Known{type.as<bide_handle>(), Variant::object(id)}).first->second.type;
}

void Binding::forget(std::uint64_t id) {
    if (!known.contains(id)) return;
    host().call("part_with", {Variant::object(id)});
    stop_following(*this, id);
    bury();
}

void Binding::bury() {
    while (has_freed) {
        std::vector<std::uint64_t> ids;
        {
            const std::scoped_lock lock(freed_mutex);
            ids.swap(freed);
            has_freed = false;
        }
        has_buried = true;
        for (const std::uint64_t id : ids) {
            const auto entry = known.extract(id);
            if (!entry.empty()) bide_destroy(vm, entry.mapped().type, id);
        }
    }
}

}  // namespace godot
