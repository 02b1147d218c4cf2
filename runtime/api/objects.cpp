// The host's objects: how each becomes an Object, and how that ends.
#include <algorithm>

#include "runtime/api/core.hpp"

namespace bide::detail {
namespace {

/// The bytes of one of the host's objects. It is empty for an entity, and for a class whose size is not known.
struct Extent {
    std::uint64_t begin;
    std::uint64_t end;

    Extent(const BoundClass& bound, std::uint64_t root_pointer)
        : begin(bound.from_root(root_pointer)), end(begin + bound.type->extent) {}
    explicit Extent(const vm::Object& object) : Extent(bound_class_of(object), object.pointer) {}

    [[nodiscard]] bool holds(const Extent& other) const {
        return begin <= other.begin && other.begin < other.end && other.end <= end;
    }
    bool operator==(const Extent&) const = default;
};

bool entity_exists(const BoundClass& bound, std::uint64_t id) {
    return (!bound.exists || bound.exists(id)) && (bound.base == nullptr || entity_exists(*bound.base, id));
}

}  // namespace

const BoundClass& Core::class_of(const TypeKey* key) const {
    const auto found = classes_.find(key);
    if (found != classes_.end()) return found->second;
    throw Misuse{"the C++ class is not bound: bind it with Vm::type, or give it a Converter"};
}

runtime::ObjectSlot* Core::find_object(ObjectRef object) {
    if (object.handle_ != nullptr) {
        if (is_discarding_world_) return nullptr;
        const vm::Value value = unwrap(*object.handle_);
        const bool is_alive = value.is<vm::Object>() && !value.as<vm::Object>()->is_gone();
        return is_alive ? value.as<runtime::ObjectSlot>() : nullptr;
    }
    if (object.type_ == nullptr || is_discarding_world_) return nullptr;
    const BoundClass& bound = class_of(object.type_);
    return scheduler().objects.find(*bound.type, bound.to_root(object.pointer_));
}

std::uint64_t Core::pointer_of(ObjectRef object) {
    if (object.type_ != nullptr) return class_of(object.type_).to_root(object.pointer_);
    const runtime::ObjectSlot* slot = find_object(object);
    if (slot != nullptr && slot->is_stowed())
        vm::fail(vm::ErrorKind::stowed, "an Object that is stowed has no pointer");
    if (slot != nullptr) return slot->pointer;
    vm::fail(vm::ErrorKind::gone, "an Object that is gone has no pointer");
}

runtime::ObjectSlot& Core::make_object(ObjectRef object) {
    runtime::Objects& objects = scheduler().objects;
    if (object.type_ == nullptr || is_discarding_world_) {
        const vm::Value value = object.handle_ != nullptr ? unwrap(*object.handle_) : vm::Value::nil();
        return value.is<vm::Object>() ? *value.as<runtime::ObjectSlot>() : objects.restore(nullptr, 0, 0);
    }
    const BoundClass& bound = class_of(object.type_);
    const std::uint64_t pointer = bound.to_root(object.pointer_);
    const bool is_const = object.is_const_ || (object_being_read != nullptr && !object_being_read->is_gone() &&
                                               Extent(*object_being_read).holds(Extent(bound, pointer)));
    runtime::ObjectSlot* known = objects.find(*bound.type, pointer);
    if (known == nullptr) {
        if (!entity_exists(bound, pointer)) return objects.restore(nullptr, 0, 0);
        runtime::ObjectSlot& added = objects.add(*bound.type, pointer);
        if (is_const) added.flags |= vm::Cell::frozen;
        return added;
    }
    const BoundClass& before = bound_class_of(*known);
    if (bound.as(before.key) != nullptr) {
        // It was first seen through a base.
        known->type = bound.type;
    } else if (before.as(bound.key) == nullptr) {
        throw Misuse{fmt::format("this {} has the pointer of a living {}; call Vm::destroy before an object dies",
                                 bound.type->name->view(), before.type->name->view())};
    }
    if (!is_const) known->flags &= static_cast<std::uint8_t>(~vm::Cell::frozen);
    return *known;
}

void Core::check_writable(const vm::Object& object) const {
    if (!object.has(vm::Cell::frozen) || &object == object_being_read) return;
    vm::fail(vm::ErrorKind::type, "this {} is read-only, as the game gave it as const", object.type->name->view());
}

bool Core::gives_member(const BoundClass& owner, const BoundClass& member) const {
    return std::ranges::any_of(natives_, [&](const BoundNative& native) {
        const Callable& callable = native.callable;
        return callable.parameters > 0 && owner.as(callable.shapes[0]->bound) != nullptr &&
               member.as(callable.result->bound) != nullptr;
    });
}

void Core::destroy(ObjectRef object) {
    runtime::ObjectSlot* known = find_object(object);
    if (known == nullptr && (object.type_ == nullptr || is_discarding_world_)) return;
    if (known != nullptr && known->is_stowed()) {
        scheduler().destroy({&known, 1});
        return scheduler().parcels.remove_ownerless();
    }
    // An object that no script has seen may have members that one has, and it may be known only by a base.
    const BoundClass* bound = object.type_ != nullptr ? &class_of(object.type_) : nullptr;
    if (known != nullptr && (bound == nullptr || known->type->extent > bound->type->extent))
        bound = &bound_class_of(*known);
    const Extent whole(*bound, pointer_of(object));
    std::vector<runtime::ObjectSlot*> members = scheduler().objects.within(whole.begin, whole.end, known);
    std::erase_if(members, [&](const runtime::ObjectSlot* each) {
        // A class with one member covers the same bytes as it does, so only the bindings tell which is inside which.
        const Extent part(*each);
        return !whole.holds(part) || (part == whole && !gives_member(*bound, bound_class_of(*each)));
    });
    if (members.empty()) return scheduler().destroy({&known, known != nullptr ? 1U : 0U});
    if (known != nullptr) members.push_back(known);
    std::ranges::sort(members, {}, &runtime::ObjectSlot::serial);
    scheduler().destroy(members);
}

void Core::discard_world(const std::function<void()>& discard) {
    require_rest("discard_world");
    if (!discard) throw Misuse{"discard_world needs a function"};
    is_discarding_world_ = true;
    call_back("discard_world", discard);
    is_discarding_world_ = false;
}

bool is_bound(Vm& vm, const TypeKey* type) noexcept {
    const Core* core = Access::core(vm);
    return core != nullptr && core->classes().contains(type);
}

}  // namespace bide::detail
