#include "runtime/objects.hpp"

#include <algorithm>

namespace bide::runtime {

Objects::~Objects() {
    table_.for_each([this](ObjectSlot* object) { unpin(*object); });
}

ObjectSlot* Objects::find(const vm::Class& type, uint64_t pointer) const {
    return table_.find(vm::mix(pointer), [&](const ObjectSlot* object) {
        return object->pointer == pointer && object->type->root() == type.root();
    });
}

ObjectSlot& Objects::add(vm::Class& type, uint64_t pointer) {
    ObjectSlot& object = restore(&type, pointer, last_serial + 1);
    ++last_serial;
    return object;
}

ObjectSlot& Objects::restore(vm::Class* type, uint64_t pointer, uint64_t serial) {
    table_.make_room();
    auto* object = heap_.make<ObjectSlot>();
    object->type = type;
    object->pointer = pointer;
    object->serial = serial;
    new (&object->owned) Link;
    object->channels = nullptr;
    object->pauses = 0;
    if (type != nullptr) {
        object->flags = vm::Cell::pinned;
        table_.insert(object);
    }
    return *object;
}

void Objects::remove(ObjectSlot& object) {
    table_.erase(&object);
    unpin(object);
}

void Objects::unpin(ObjectSlot& object) {
    object.type = nullptr;
    object.pointer = 0;
    object.flags = 0;
    heap_.revive(&object);
}

vm::Vector<ObjectSlot*> Objects::by_serial() const {
    vm::Vector<ObjectSlot*> objects{table_.memory()};
    objects.reserve(table_.size());
    table_.for_each([&objects](ObjectSlot* object) { objects.push_back(object); });
    std::ranges::sort(objects, {}, &ObjectSlot::serial);
    return objects;
}

}  // namespace bide::runtime
