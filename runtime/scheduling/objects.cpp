#include "runtime/scheduling/objects.hpp"

#include <algorithm>

namespace bide::runtime {

Objects::~Objects() {
    table_.for_each([this](ObjectSlot* object) { unpin(*object); });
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
    new (&object->own_channel) Channel{};
    object->pauses = 0;
    if (type != nullptr) {
        object->flags = vm::Cell::pinned;
        table_.insert(object);
    }
    return *object;
}

void Objects::remove(ObjectSlot& object) {
    if (!object.is_stowed()) table_.erase(&object);
    unpin(object);
}

void Objects::stow(ObjectSlot& object) noexcept {
    table_.erase(&object);
    object.pointer = 0;
    object.flags = (object.flags & vm::Cell::frozen) | vm::Cell::stowed;
    heap_.revive(&object);
}

void Objects::make_room(size_t count) { table_.make_room(count); }

void Objects::rebind(ObjectSlot& object, vm::Class& type, uint64_t pointer) noexcept {
    object.type = &type;
    object.pointer = pointer;
    object.flags = (object.flags & vm::Cell::frozen) | vm::Cell::pinned;
    table_.insert(&object);
}

void Objects::unpin(ObjectSlot& object) {
    object.type = nullptr;
    object.pointer = 0;
    object.flags = 0;
    heap_.revive(&object);
}

std::vector<ObjectSlot*> Objects::by_serial() const {
    std::vector<ObjectSlot*> objects;
    objects.reserve(table_.size());
    table_.for_each([&objects](ObjectSlot* object) { objects.push_back(object); });
    std::ranges::sort(objects, {}, &ObjectSlot::serial);
    return objects;
}

std::vector<ObjectSlot*> Objects::within(uint64_t begin, uint64_t end, const ObjectSlot* except) const {
    std::vector<ObjectSlot*> found;
    const auto add_if_within = [&](ObjectSlot* object, uint64_t from, uint64_t to) {
        if (object->pointer >= from && object->pointer < to && object->type->extent != 0 && object != except)
            found.push_back(object);
        return false;
    };
    if ((end - begin) / block_size > table_.size()) {
        table_.for_each([&](ObjectSlot* object) { add_if_within(object, begin, end); });
        return found;
    }
    for (uint64_t block = begin / block_size; begin < end && block * block_size < end; ++block) {
        table_.find(vm::mix(block), [&](ObjectSlot* object) {
            return add_if_within(object, std::max(begin, block * block_size), std::min(end, (block + 1) * block_size));
        });
    }
    return found;
}

}  // namespace bide::runtime
