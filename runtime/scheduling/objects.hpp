#pragma once

#include <vector>

#include "runtime/scheduling/channels.hpp"
#include "vm/pointer_table.hpp"

namespace bide::runtime {

// The living Objects, by root class and pointer.
class Objects {
public:
    explicit Objects(vm::Machine& machine) : data{&machine.memory}, heap_{machine.heap}, table_{machine.memory} {}
    Objects(const Objects&) = delete;
    Objects& operator=(const Objects&) = delete;
    // Leaves its Objects to the collector.
    ~Objects();

    ObjectSlot* find(const vm::Class& type, uint64_t pointer) const {
        return table_.find(hash_of(type, pointer), [&](const ObjectSlot* object) {
            return object->pointer == pointer && (object->type == &type || object->type->root() == type.root());
        });
    }
    // Registers one that `find` does not know, with the next serial.
    ObjectSlot& add(vm::Class& type, uint64_t pointer);
    // For a load. With no type it is gone from the start.
    ObjectSlot& restore(vm::Class* type, uint64_t pointer, uint64_t serial);
    // Makes it gone. Scheduler::destroy does the rest.
    void remove(ObjectSlot& object);
    // It keeps its class and loses its pointer. Only its parcel keeps it from the collector.
    void stow(ObjectSlot& object) noexcept;
    // After this, that many calls of `rebind` cannot fail.
    void make_room(size_t count);
    // Gives one that is stowed a pointer that `find` does not know.
    void rebind(ObjectSlot& object, vm::Class& type, uint64_t pointer) noexcept;

    // In no order.
    template <class Visit>
    void for_each(Visit visit) const {
        table_.for_each(visit);
    }
    std::vector<ObjectSlot*> by_serial() const;
    // Those whose pointers are addresses in that range, but for one.
    std::vector<ObjectSlot*> within(uint64_t begin, uint64_t end, const ObjectSlot* except) const;

    uint64_t last_serial = 0;
    // What the built-in `data` has given for living ones. All are marked when a cycle begins, so they need no barrier.
    vm::HashMap<const ObjectSlot*, vm::Map*> data;

private:
    friend class SchedulerVerifier;

    // Addresses are hashed by the block that they lie in, so that a range can be searched.
    static constexpr uint64_t block_size = 64;

    static uint32_t hash_of(const vm::Class& type, uint64_t pointer) {
        return vm::mix(type.extent != 0 ? pointer / block_size : pointer);
    }

    struct Hash {
        uint32_t operator()(const ObjectSlot* object) const { return hash_of(*object->type, object->pointer); }
    };

    void unpin(ObjectSlot& object);

    vm::Heap& heap_;
    vm::PointerTable<ObjectSlot, Hash> table_;
};

}  // namespace bide::runtime
