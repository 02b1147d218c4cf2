#include "bide/binding.hpp"

#include <algorithm>
#include <cmath>

#include "base/names.hpp"
#include "base/utf8.hpp"
#include "compiler/syntax/token.hpp"
#include "runtime/api/core.hpp"
#include "runtime/api/overloads.hpp"
#include "runtime/observe/describe.hpp"

namespace bide::detail {
namespace {

using Role = BoundNative::Role;

template <class Body>
void bind(Core* core, Body body) noexcept {
    auto status = Core::enter<Status>(core, [&](Core& entered) {
        ++entered.revision;
        body(entered);
        return Status();
    });
    if (!status && core != nullptr) core->note_failed_binding(std::move(status));
}

/// It has no `invoke` if it could not be kept, which is then a failed binding.
Callable taken_by(Core* core, Erased function) noexcept {
    Callable callable;
    bind(core, [&](Core& /*core*/) { callable = take(function); });
    return callable;
}

void check_word(std::string_view name) {
    if (!base::is_valid_utf8(name) || !base::is_name(name)) {
        throw Misuse{fmt::format("cannot bind \"{}\": it is not a name that a script could write", name)};
    }
}

void check_not_reserved(std::string_view name) {
    if (compiler::is_reserved(name)) {
        throw Misuse{fmt::format("cannot bind \"{}\": it is a reserved word", name)};
    }
}

/// For a native or a constant, whose name may be `space.member`. Gives that `space`, or nothing.
std::string_view check_free_name(Core& core, std::string_view name) {
    const std::size_t dot = name.find('.');
    check_word(name.substr(0, dot));
    check_not_reserved(name.substr(0, dot));
    if (dot == std::string_view::npos) return {};
    check_word(name.substr(dot + 1));
    if (core.runtime().host_constants.contains(core.intern(name)))
        throw Misuse{fmt::format("the constant {} is bound already", name)};
    return name.substr(0, dot);
}

/// Null unless the host has bound it.
vm::Native* native_bound_as(Core& core, std::string_view name) {
    const vm::Value found =
        base::is_valid_utf8(name) ? core.runtime().scripts.meaning_of(core.intern(name)) : vm::Value::nil();
    const bool is_of_host = found.is<vm::Native>() && found.as<vm::Native>()->origin == vm::Native::Origin::host;
    return is_of_host ? found.as<vm::Native>() : nullptr;
}

void check_method(std::string_view name, const Callable& callable) {
    if (callable.parameters == 0) throw Misuse{fmt::format("the method {} must take its object first", name)};
}

BoundNative& add_overload(vm::Native& native, Callable callable) {
    auto& first = *static_cast<BoundNative*>(native.data);
    const std::string name = runtime::full_name_of(native);
    if (first.fiber_body != nullptr) throw Misuse{fmt::format("the fiber native {} takes no overload", name)};
    if (first.overloads.size() > UINT8_MAX) throw Misuse{fmt::format("{} has too many overloads", name)};
    BoundNative& bound = first.core->add_native(first.role, std::move(callable));
    first.overloads.push_back(&bound);
    bound.overloads.clear();
    bound.native = &native;
    (first.intercepted_entry != nullptr ? first.intercepted_entry : native.entry) = Core::call_overloaded;
    sum_up_overloads(native);
    return bound;
}

std::uint16_t fewest_of(const Callable& callable) { return static_cast<std::uint16_t>(callable.required); }

std::uint16_t most_of(const Callable& callable) {
    return callable.variadic ? vm::Native::any_number : static_cast<std::uint16_t>(callable.parameters);
}

vm::String* new_member_name(const BoundClass& owner, std::string_view name) {
    check_word(name);
    vm::String* key = owner.core->runtime().strings.pin(name);
    if (owner.type->members.contains(key)) {
        throw Misuse{fmt::format("{}.{} is bound already", owner.type->name->view(), name)};
    }
    return key;
}

BoundNative& make_member(const BoundClass& owner, std::string_view name, Role role, Callable callable) {
    vm::Native* native = owner.core->runtime().make_native(name, vm::Native::Origin::host, Core::call_native,
                                                           fewest_of(callable), most_of(callable));
    BoundNative& bound = owner.core->add_native(role, std::move(callable));
    bound.native = native;
    native->owner = owner.type;
    native->data = &bound;
    return bound;
}

std::string checked_doc(std::string_view owner, std::string_view text) {
    if (!base::is_valid_utf8(text)) throw Misuse{fmt::format("the doc of {} is not UTF-8", owner)};
    return std::string(text);
}

void declare_event(DeclaredEvents& events, std::string_view name, const Shape& payload, std::string_view doc) {
    if (!base::is_valid_utf8(name)) throw Misuse{"the name of an event is not UTF-8"};
    if (!events.emplace(name, DeclaredEvent{&payload, checked_doc(name, doc)}).second) {
        throw Misuse{fmt::format("the event {} is declared already", name)};
    }
}

}  // namespace

BoundNative& Core::add_native(Role role, Callable callable) {
    BoundNative& bound = natives_.emplace_front(BoundNative{this, role, std::move(callable)});
    bound.overloads.push_back(&bound);
    return bound;
}

BoundClass& Core::add_class(std::string_view name, const TypeKey* key, BaseLink link) {
    if (const auto twin = classes_.find(key); twin != classes_.end()) {
        throw Misuse{
            fmt::format("cannot bind {}: its C++ type is bound already, as {}", name, twin->second.type->name->view())};
    }
    if (runtime_->find_class(name) != nullptr) throw Misuse{fmt::format("the class {} is bound already", name)};
    if (link.type != nullptr && !classes_.contains(link.type)) {
        throw Misuse{fmt::format("cannot bind {}: its base is not bound yet", name)};
    }
    const BoundClass* base = link.type != nullptr ? &class_of(link.type) : nullptr;
    BoundClass& bound = classes_.emplace(key, BoundClass{this, nullptr, key, base, link}).first->second;
    try {
        bound.type = runtime_->define_class(name, base != nullptr ? base->type : nullptr);
    } catch (...) {
        classes_.erase(key);
        throw;
    }
    bound.type->data = &bound;
    return bound;
}

BoundNative* bind_function(Vm& vm, std::string_view name, Callable callable) {
    BoundNative* result = nullptr;
    bind(Access::core(vm), [&](Core& core) {
        if (const std::string_view space = check_free_name(core, name); !space.empty())
            core.runtime().namespaces.insert(core.runtime().strings.pin(space));
        BoundNative& bound = core.add_native(Role::function, std::move(callable));
        bound.native =
            core.runtime().define_native(name, Core::call_native, fewest_of(bound.callable), most_of(bound.callable));
        if (bound.native == nullptr) throw Misuse{fmt::format("the native {} is bound already", name)};
        bound.native->gives_object = bound.callable.result->type == Type::object;
        bound.native->is_repeatable |= name == core.runtime().dialogue.line;
        bound.native->data = result = &bound;
    });
    return result;
}

BoundClass* bind_class(Vm& vm, std::string_view name, const TypeKey* type, BaseLink base, std::size_t extent) {
    BoundClass* result = nullptr;
    bind(Access::core(vm), [&](Core& core) {
        check_word(name);
        result = &core.add_class(name, type, base);
        result->type->extent = extent;
    });
    return result;
}

BoundNative* bind_method(BoundClass* owner, std::string_view name, Callable callable) {
    if (owner == nullptr) return nullptr;
    BoundNative* result = nullptr;
    bind(owner->core, [&](Core& core) {
        vm::String* key = new_member_name(*owner, name);
        check_method(name, callable);
        BoundNative& bound = make_member(*owner, name, Role::method, std::move(callable));
        core.runtime().define_member(*owner->type, key, {.method = bound.native});
        result = &bound;
    });
    return result;
}

BoundNative* bind_overload(Vm& vm, std::string_view name, Callable callable) {
    BoundNative* result = nullptr;
    bind(Access::core(vm), [&](Core& core) {
        vm::Native* native = native_bound_as(core, name);
        result = native != nullptr ? &add_overload(*native, std::move(callable))
                                   : bind_function(vm, name, std::move(callable));
    });
    return result;
}

BoundNative* bind_overload(BoundClass* owner, std::string_view name, Callable callable) {
    if (owner == nullptr) return nullptr;
    BoundNative* result = nullptr;
    bind(owner->core, [&](Core& core) {
        check_word(name);
        check_method(name, callable);
        const auto found = owner->type->members.find(core.intern(name));
        vm::Native* native = found != owner->type->members.end() ? found->second.method : nullptr;
        result = native != nullptr ? &add_overload(*native, std::move(callable))
                                   : bind_method(owner, name, std::move(callable));
    });
    return result;
}

void bind_constant(Vm& vm, std::string_view name, const Input& value, std::string_view doc) {
    bind(Access::core(vm), [&](Core& core) {
        const std::string_view space = check_free_name(core, name);
        if (space.empty()) throw Misuse{fmt::format("the constant {0} needs a namespace, as in Game.{0}", name)};
        if (native_bound_as(core, name) != nullptr) throw Misuse{fmt::format("the native {} is bound already", name)};
        const Value converted = core.convert(value);
        vm::Value held = core.unwrap(converted);
        runtime::Runtime& runtime = core.runtime();
        if (held.is<vm::String>()) {
            held = vm::Value::of(runtime.strings.pin(held.as<vm::String>()->view()));
        } else if (!held.is_bool() && !std::isfinite(held.as_number())) {
            throw Misuse{fmt::format("the constant {} must be a Bool, a finite Number or a String", name)};
        }
        core.constant_docs[std::string(name)] = checked_doc(name, doc);
        runtime.namespaces.insert(runtime.strings.pin(space));
        runtime.host_constants.emplace(runtime.strings.pin(name), held);
    });
}

BoundNative* bind_property(BoundClass* owner, std::string_view name, Callable getter, Callable setter) {
    if (owner == nullptr) return nullptr;
    BoundNative* result = nullptr;
    bind(owner->core, [&](Core& core) {
        vm::String* key = new_member_name(*owner, name);
        const bool has_setter = setter.invoke != nullptr;
        if (getter.parameters != 1 || (has_setter && setter.parameters != 2)) {
            throw Misuse{
                fmt::format("the getter of {} must take its object, and its setter the object and a value", name)};
        }
        vm::Member member{.getter = make_member(*owner, name, Role::property, std::move(getter)).native};
        if (has_setter) member.setter = make_member(*owner, name, Role::property, std::move(setter)).native;
        member.getter->entry = Core::call_getter;
        for (vm::Native* accessor : {member.getter, member.setter}) {
            if (accessor != nullptr && bound_of(*accessor).callable.access != nullptr)
                accessor->entry = Core::access_member;
        }
        core.runtime().define_member(*owner->type, key, member);
        result = static_cast<BoundNative*>(member.getter->data);
    });
    return result;
}

void bind_existence(BoundClass* owner, std::function<bool(std::uint64_t id)> exists) {
    if (owner == nullptr) return;
    bind(owner->core, [&](Core& /*core*/) {
        if (owner->exists) throw Misuse{fmt::format("{} has a test for `exists` already", owner->type->name->view())};
        owner->exists = std::move(exists);
    });
}

void bind_handler(BoundNative* native, Handler handler, Callable callable) {
    if (native == nullptr) return;
    bind(native->core, [&](Core& /*core*/) {
        const std::string name = runtime::full_name_of(*native->native);
        const std::string_view kind = handler == Handler::cancel ? "cancel"
                                      : handler == Handler::skip ? "skip"
                                                                 : "resume";
        Callable& place = handler == Handler::cancel ? native->on_cancel
                          : handler == Handler::skip ? native->on_skip
                                                     : native->on_resume;
        if (native->fiber_body != nullptr && handler != Handler::skip)
            throw Misuse{fmt::format("the fiber native {} takes no {} handler", name, kind)};
        if (place.invoke != nullptr) throw Misuse{fmt::format("{} has a {} handler already", name, kind)};
        if (callable.parameters > native->callable.parameters) {
            throw Misuse{fmt::format("the {} handler of {} takes more arguments than the native does", kind, name)};
        }
        place = std::move(callable);
    });
}

void bind_defaults(BoundNative* native, std::vector<Default> defaults) {
    if (native == nullptr) return;
    bind(native->core, [&](Core& /*core*/) {
        const std::string name = runtime::full_name_of(*native->native);
        const Callable& callable = native->callable;
        if (!native->defaults.empty()) throw Misuse{fmt::format("{} has defaults already", name)};
        if (defaults.size() > callable.parameters - (native->role == Role::method ? 1 : 0)) {
            throw Misuse{fmt::format("{} has more defaults than parameters", name)};
        }
        native->defaults = std::move(defaults);
        sum_up_overloads(*native->native);
    });
}

void bind_doc(BoundNative* native, std::string_view text) {
    if (native == nullptr) return;
    bind(native->core,
         [&](Core& /*core*/) { native->doc = checked_doc(runtime::full_name_of(*native->native), text); });
}

void bind_doc(BoundClass* owner, std::string_view text) {
    if (owner == nullptr) return;
    bind(owner->core, [&](Core& /*core*/) { owner->doc = checked_doc(owner->type->name->view(), text); });
}

void bind_names(BoundNative* native, std::initializer_list<std::string_view> names) {
    if (native == nullptr) return;
    bind(native->core, [&](Core& /*core*/) {
        const std::size_t wanted = native->callable.parameters - (native->role == Role::method ? 1 : 0);
        if (names.size() != wanted) {
            throw Misuse{fmt::format("{} needs one name for each parameter: {}, not {}",
                                     runtime::full_name_of(*native->native), wanted, names.size())};
        }
        std::ranges::for_each(names, check_word);
        native->parameter_names.assign(names.begin(), names.end());
    });
}

void bind_result(BoundNative* native, const Shape& result) {
    if (native == nullptr) return;
    ++native->core->revision;
    native->declared_result = &result;
    sum_up_overloads(*native->native);
}

void bind_repeatable(BoundNative* native, bool is_repeatable) {
    if (native == nullptr) return;
    ++native->core->revision;
    native->native->is_repeatable = is_repeatable;
}

void bind_never_locks(BoundNative* native) {
    if (native == nullptr) return;
    bind(native->core, [&](Core& /*core*/) {
        if (native->fiber_body != nullptr) {
            throw Misuse{fmt::format("{} is a fiber native, so it can lock", native->native->name->view())};
        }
        native->may_lock = false;
    });
}

void bind_event(Vm& vm, std::string_view name, const Shape& payload, std::string_view doc) {
    bind(Access::core(vm), [&](Core& core) { declare_event(core.events(), name, payload, doc); });
}

void bind_event(BoundClass* owner, std::string_view name, const Shape& payload, std::string_view doc) {
    if (owner == nullptr) return;
    bind(owner->core, [&](Core& /*core*/) { declare_event(owner->events, name, payload, doc); });
}

BoundNative* bind_function(Vm& vm, std::string_view name, Erased function) {
    Callable callable = taken_by(Access::core(vm), function);
    return callable.invoke != nullptr ? bind_function(vm, name, std::move(callable)) : nullptr;
}

BoundNative* bind_method(BoundClass* owner, std::string_view name, Erased function) {
    if (owner == nullptr) return nullptr;
    Callable callable = taken_by(owner->core, function);
    return callable.invoke != nullptr ? bind_method(owner, name, std::move(callable)) : nullptr;
}

void bind_handler(BoundNative* native, Handler handler, Erased function) {
    if (native == nullptr) return;
    Callable callable = taken_by(native->core, function);
    if (callable.invoke != nullptr) bind_handler(native, handler, std::move(callable));
}

}  // namespace bide::detail

void bide::Vm::dialogue_functions(std::string_view line, std::string_view choose) {
    detail::bind(core_, [&](detail::Core& core) {
        detail::check_free_name(core, line);
        detail::check_free_name(core, choose);
        runtime::Runtime& runtime = core.runtime();
        runtime.dialogue = {runtime.strings.pin(line)->view(), runtime.strings.pin(choose)->view()};
        if (vm::Native* native = detail::native_bound_as(core, line)) native->is_repeatable = true;
    });
}
