// Registering the extension's two classes: BideVm, and a plugin that the editor loads with no set-up.
#include "binding.hpp"

namespace godot {
namespace {

GDExtensionClassLibraryPtr library = nullptr;

constexpr const char* vm_class = "BideVm";
constexpr const char* plugin_class = "BideEditorPlugin";

GDExtensionObjectPtr construct(const char* base, const char* name, void* instance, GDExtensionBool notifies) {
    GDExtensionObjectPtr object =
        engine<GDExtensionInterfaceClassdbConstructObject2>("classdb_construct_object2")(Variant::name(base).inside());
    engine<GDExtensionInterfaceObjectSetInstance>("object_set_instance")(object, Variant::name(name).inside(),
                                                                         instance);
    if (notifies == 0) return object;
    // A Variant would take the first reference to a RefCounted, and free it.
    constexpr GDExtensionInt notification_hash = 4023243586;
    const auto* notification = engine<GDExtensionInterfaceClassdbGetMethodBind>("classdb_get_method_bind")(
        Variant::name("Object").inside(), Variant::name("notification").inside(), notification_hash);
    const std::int64_t post_initialize = 0;
    const GDExtensionBool is_reversed = 0;
    const std::array<const void*, 2> arguments{&post_initialize, &is_reversed};
    engine<GDExtensionInterfaceObjectMethodBindPtrcall>("object_method_bind_ptrcall")(notification, object,
                                                                                      arguments.data(), nullptr);
    return object;
}

GDExtensionObjectPtr create_vm(void* /*user*/, GDExtensionBool notifies) {
    auto* binding = new Binding;
    GDExtensionObjectPtr object = construct("RefCounted", vm_class, binding, notifies);
    binding->own_id = engine<GDExtensionInterfaceObjectGetInstanceId>("object_get_instance_id")(object);
    return object;
}

GDExtensionObjectPtr create_plugin(void* /*user*/, GDExtensionBool notifies) {
    GDExtensionObjectPtr plugin = construct("EditorPlugin", plugin_class, library, notifies);
    GDExtensionObjectPtr loader = engine<GDExtensionInterfaceGlobalGetSingleton>("global_get_singleton")(
        Variant::name("ResourceLoader").inside());
    const Variant script = Variant::wrap(GDEXTENSION_VARIANT_TYPE_OBJECT, static_cast<void*>(&loader))
                               .call("load", {"res://addons/bide/editor_plugin.gd"});
    Variant::wrap(GDEXTENSION_VARIANT_TYPE_OBJECT, static_cast<void*>(&plugin)).call("set_script", {script});
    return plugin;
}

/// A signal from another thread waits for the main one. Any other call is a mistake.
void pass_to_main_thread(const Variant& self, const Method& method, Arguments arguments) {
    if (std::string_view(method.name) != "signalled") {
        return engine<GDExtensionInterfacePrintError>("print_error")("Use a Bide node on the main thread.", method.name,
                                                                     "", 0, 0);
    }
    const Variant all = Variant::array({Variant::name(method.name)});
    for (const Variant* each : arguments) all.append(*each);
    self.call("callv", {Variant::name("call_deferred"), all});
}

void call_method(void* user, void* instance, const GDExtensionConstVariantPtr* given, GDExtensionInt count,
                 GDExtensionVariantPtr result, GDExtensionCallError* error) {
    const auto& method = *static_cast<const Method*>(user);
    auto& binding = *static_cast<Binding*>(instance);
    const Arguments arguments(reinterpret_cast<const Variant* const*>(given), static_cast<std::size_t>(count));
    if (arguments.size() < method.fewest_arguments) {
        *error = {GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS, 0, static_cast<std::int32_t>(method.fewest_arguments)};
        return;
    }
    // A native may free the node, and the VM must outlast the call.
    const Variant self = Variant::object(binding.own_id);
    try {
        if (std::this_thread::get_id() != binding.thread) return pass_to_main_thread(self, method, arguments);
        binding.bury();
        *static_cast<Variant*>(result) = method.run(binding, arguments);
    } catch (const Failure& failure) {
        report(binding, failure);
    } catch (const std::bad_alloc&) {
        report(binding, {"memory", "out of memory"});
    }
}

void register_class(const char* name, const char* base, const GDExtensionClassCreationInfo5& info) {
    engine<GDExtensionInterfaceClassdbRegisterExtensionClass5>("classdb_register_extension_class5")(
        library, Variant::name(name).inside(), Variant::name(base).inside(), &info);
}

void register_method(const Method& method) {
    constexpr std::uint32_t nil_is_variant = 1 << 17;
    const Variant name = Variant::name(method.name);
    const Variant no_name = Variant::name("");
    const Variant no_hint = "";
    GDExtensionPropertyInfo result{.name = no_name.inside(),
                                   .class_name = no_name.inside(),
                                   .hint_string = no_hint.inside(),
                                   .usage = nil_is_variant};
    const GDExtensionClassMethodInfo info{
        .name = name.inside(),
        .method_userdata = const_cast<Method*>(&method),
        .call_func = call_method,
        .method_flags = GDEXTENSION_METHOD_FLAG_NORMAL | GDEXTENSION_METHOD_FLAG_VARARG,
        .has_return_value = 1,
        .return_value_info = &result};
    engine<GDExtensionInterfaceClassdbRegisterExtensionClassMethod>("classdb_register_extension_class_method")(
        library, Variant::name(vm_class).inside(), &info);
}

void initialize(void* /*user*/, GDExtensionInitializationLevel level) {
    if (level == GDEXTENSION_INITIALIZATION_SCENE) {
        register_class(
            vm_class, "RefCounted",
            {.is_exposed = 1,
             .create_instance_func = create_vm,
             .free_instance_func = [](void* /*user*/, void* instance) { delete static_cast<Binding*>(instance); }});
        for (const Method& method : methods()) register_method(method);
    } else if (level == GDEXTENSION_INITIALIZATION_EDITOR) {
        register_class(
            plugin_class, "EditorPlugin",
            {.create_instance_func = create_plugin, .free_instance_func = [](void* /*user*/, void* /*instance*/) {}});
        engine<GDExtensionInterfaceEditorAddPlugin>("editor_add_plugin")(Variant::name(plugin_class).inside());
    }
}

void deinitialize(void* /*user*/, GDExtensionInitializationLevel level) {
    const auto unregister =
        engine<GDExtensionInterfaceClassdbUnregisterExtensionClass>("classdb_unregister_extension_class");
    if (level == GDEXTENSION_INITIALIZATION_SCENE) {
        unregister(library, Variant::name(vm_class).inside());
        disconnect_from_engine();
    } else if (level == GDEXTENSION_INITIALIZATION_EDITOR) {
        engine<GDExtensionInterfaceEditorRemovePlugin>("editor_remove_plugin")(Variant::name(plugin_class).inside());
        unregister(library, Variant::name(plugin_class).inside());
    }
}

}  // namespace
}  // namespace godot

extern "C" GDExtensionBool bide_godot_entry(GDExtensionInterfaceGetProcAddress find_function,
                                            GDExtensionClassLibraryPtr library,
                                            GDExtensionInitialization* initialization) {
    godot::connect_to_engine(find_function);
    godot::library = library;
    *initialization = {GDEXTENSION_INITIALIZATION_SCENE, nullptr, godot::initialize, godot::deinitialize};
    return 1;
}
