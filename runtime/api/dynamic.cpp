// All that can fail comes before the binding itself, so a definition is made whole or not at all.
#include "bide/dynamic.hpp"

#include "base/utf8.hpp"
#include "runtime/api/definitions.hpp"
#include "runtime/api/overloads.hpp"

namespace bide {

namespace detail {
namespace {

struct FunctionBody : DefinedBody {
    DynamicFunction function;
};

SharedBody body_for(DynamicFunction& function) {
    if (!function) return nullptr;
    const auto invoke = [](void* state, Call& call) {
        const auto& body = static_cast<FunctionBody&>(*static_cast<DefinedBody*>(state));
        if (body.admits(call)) body.function(call, CallAccess::rest(call, 0));
    };
    return std::make_shared<FunctionBody>(FunctionBody{{invoke}, std::move(function)});
}

NativeBodies bodies_for(NativeDefinition& definition) {
    return {body_for(definition.function), body_for(definition.on_cancel), body_for(definition.on_resume),
            body_for(definition.on_skip)};
}

/// It has the first `count` parameters of the prototype.
Callable callable_for(const SharedBody& body, const std::shared_ptr<Prototype>& prototype, std::size_t count,
                      const Shape& result) {
    if (body == nullptr) return {};
    body->prototype = prototype;
    body->shapes = std::span(prototype->shapes).first(count);
    Callable callable;
    callable.invoke = body->invoke;
    callable.state = body;
    callable.parameters = static_cast<std::uint32_t>(count);
    callable.required = std::min(prototype->required, callable.parameters);
    callable.variadic = prototype->variadic;
    callable.takes_call = true;
    callable.shapes = prototype->shapes.data();
    callable.result = &result;
    return callable;
}

std::string doc_for(std::string_view name, std::string_view doc) {
    if (!base::is_valid_utf8(doc)) throw Misuse{fmt::format("the doc of {} is not UTF-8", name)};
    return std::string(doc);
}

void define_event_on(Core& core, BoundClass* owner, std::string_view name, std::string_view payload,
                     std::string_view doc) {
    const auto prototype = std::make_shared<Prototype>(core, name, owner);
    const Shape& type = prototype->read_type(payload.empty() ? "Nil" : payload);
    core.definitions.push_front(prototype);
    bind_or_throw(core, [&] {
        owner != nullptr ? bind_event(owner, name, type, doc) : bind_event(core.owner(), name, type, doc);
    });
}

template <class Body>
Status define_in(Core* core, Body body) noexcept {
    return Core::enter<Status>(core, [&](Core& entered) {
        body(entered);
        return Status();
    });
}

Error empty_class() noexcept {
    return guard<Error>([] { return Error{"usage", "the DynamicClass is empty"}; });
}

}  // namespace

void define_native(Core& core, BoundClass* owner, const NativeDefinition& definition, const NativeBodies& bodies) {
    const std::string_view name = definition.name;
    if (bodies.function == nullptr) throw Misuse{fmt::format("cannot bind {}: it has no function", name)};
    const auto prototype = std::make_shared<Prototype>(core, name, owner);
    prototype->read_parameters(definition.parameters);
    const Shape& result = prototype->read_type(definition.result);
    const auto callable = [&](const SharedBody& body) {
        return callable_for(body, prototype, prototype->shapes.size(), result);
    };
    std::string doc = doc_for(name, definition.doc);
    BoundNative* bound = nullptr;
    bind_or_throw(core, [&] {
        if (owner != nullptr) {
            bound = definition.overload ? bind_overload(owner, name, callable(bodies.function))
                                        : bind_method(owner, name, callable(bodies.function));
        } else {
            bound = definition.overload ? bind_overload(core.owner(), name, callable(bodies.function))
                                        : bind_function(core.owner(), name, callable(bodies.function));
        }
    });
    bound->on_cancel = callable(bodies.on_cancel);
    bound->on_resume = callable(bodies.on_resume);
    bound->on_skip = callable(bodies.on_skip);
    bound->defaults = std::move(prototype->defaults);
    bound->parameter_names = std::move(prototype->names);
    bound->doc = std::move(doc);
    bound->may_lock = !definition.never_locks;
    if (definition.repeatable) bind_repeatable(bound, *definition.repeatable);
    bind_result(bound, result);
}

void define_property(BoundClass& owner, const PropertyDefinition& definition, const SharedBody& get,
                     const SharedBody& set) {
    const bool is_field = definition.offset.has_value();
    if (is_field ? get != nullptr || set != nullptr : get == nullptr) {
        throw Misuse{fmt::format("cannot bind {}.{}: it needs either a getter or an offset", owner.type->name->view(),
                                 definition.name)};
    }
    const auto prototype = std::make_shared<Prototype>(*owner.core, definition.name, &owner);
    const Shape& type = prototype->read_type(definition.type);
    prototype->shapes.push_back(&type);
    prototype->required = 2;
    const auto bodies = is_field ? field_bodies(owner, definition, type) : std::pair(get, set);
    Callable getter = callable_for(bodies.first, prototype, 1, type);
    Callable setter = callable_for(definition.read_only ? nullptr : bodies.second, prototype, 2, shape<void>);
    if (is_field) getter.access = setter.access = access_field;
    std::string doc = doc_for(definition.name, definition.doc);
    BoundNative* bound = nullptr;
    bind_or_throw(*owner.core,
                  [&] { bound = bind_property(&owner, definition.name, std::move(getter), std::move(setter)); });
    bound->doc = std::move(doc);
}

}  // namespace detail

using detail::BoundClass;
using detail::Core;
using detail::DynamicAccess;

Status define_function(Vm& vm, NativeDefinition definition) {
    return detail::define_in(detail::Access::core(vm), [&](Core& core) {
        detail::define_native(core, nullptr, definition, detail::bodies_for(definition));
    });
}

Status define_event(Vm& vm, std::string_view name, std::string_view payload, std::string_view doc) {
    return detail::define_in(detail::Access::core(vm),
                             [&](Core& core) { detail::define_event_on(core, nullptr, name, payload, doc); });
}

Result<DynamicClass> define_class(Vm& vm, ClassDefinition definition) {
    return Core::enter<Result<DynamicClass>>(detail::Access::core(vm), [&](Core& core) {
        const auto refuse = [&](std::string_view reason) {
            throw detail::Misuse{fmt::format("cannot bind {}: {}", definition.name, reason)};
        };
        if (definition.by_id && definition.size != 0) refuse("a class that is known by id has no size");
        detail::BaseLink link;
        if (const BoundClass* base = DynamicAccess::bound(definition.base)) {
            if (base->core != &core) refuse("its base belongs to another VM");
            if (DynamicAccess::by_id(definition.base) != definition.by_id)
                refuse("it and its base must both be known by id, or both by address");
            definition.size = std::max(definition.size, base->type->extent);
            link.type = base->key;
            link.up = link.down = [](std::uint64_t pointer) { return pointer; };
        }
        std::string doc = detail::doc_for(definition.name, definition.doc);
        const auto key = std::make_shared<detail::TypeKey>();
        core.definitions.push_front(key);
        BoundClass* bound = nullptr;
        detail::bind_or_throw(
            core, [&] { bound = detail::bind_class(vm, definition.name, key.get(), link, definition.size); });
        bound->doc = std::move(doc);
        bound->exists = std::move(definition.exists);
        return DynamicAccess::make(*bound, definition.by_id);
    });
}

Status DynamicClass::method(NativeDefinition definition) const {
    if (class_ == nullptr) return detail::empty_class();
    return detail::define_in(class_->core, [&](Core& core) {
        detail::define_native(core, class_, definition, detail::bodies_for(definition));
    });
}

Status DynamicClass::property(PropertyDefinition definition) const {
    if (class_ == nullptr) return detail::empty_class();
    return detail::define_in(class_->core, [&](Core& /*core*/) {
        detail::define_property(*class_, definition, detail::body_for(definition.get),
                                detail::body_for(definition.set));
    });
}

Status DynamicClass::event(std::string_view name, std::string_view payload, std::string_view doc) const {
    if (class_ == nullptr) return detail::empty_class();
    return detail::define_in(class_->core,
                             [&](Core& core) { detail::define_event_on(core, class_, name, payload, doc); });
}

ObjectRef DynamicClass::object(std::uint64_t pointer) const noexcept {
    if (class_ == nullptr || (pointer == 0 && !by_id_)) return nullptr;
    return {class_->key, pointer};
}

Result<std::uint64_t> DynamicClass::pointer(const Value& object) const {
    if (class_ == nullptr) return detail::empty_class();
    return detail::read_pointer(object, class_->key, false);
}

}  // namespace bide
