#pragma once

#include "vm/code.hpp"
#include "vm/heap.hpp"

namespace bide::vm {

// What instances refer to and have no room for. instances.hpp has what scripts do with them.
class Structs {
public:
    Structs(Heap& heap, Memory& memory, compiled::Context& context);

    // Its fields are nil.
    Instance* make(Structure& structure, Store& store);
    // The caller writes the fields, before anything can throw.
    Instance* make_blank(Structure& structure, Store& store) {
        if (structure.number == 0 || stores_[structure.last_store] != &store) [[unlikely]]
            give_numbers(structure, store);
        auto* instance = heap_.make<Instance>(sizeof(Instance) + room_for(structure) * sizeof(Value));
        instance->structure = structure.number;
        instance->store_high = static_cast<uint8_t>(structure.last_store >> 16);
        instance->store_low = static_cast<uint16_t>(structure.last_store);
        return instance;
    }

    Structure& structure_of(const Instance& instance) const { return *structures_[instance.structure]; }
    // That of the start which made it, in which its methods run.
    Store& store_of(const Instance& instance) const { return *stores_[instance.store()]; }
    std::span<Value> fields_of(Instance& instance) const {
        return {instance.fields(), structure_of(instance).fields.size()};
    }
    // Gives it another Structure, with these values. It changes nothing if it throws.
    void reshape(Instance& instance, Structure& structure, std::span<const Value> values);

    // The fields that a patch has deleted and old source still names, by name. Null if it has none.
    Map* kept_fields(const Instance& instance) const {
        return instance.has(Cell::listed) ? kept_fields_.at(&instance) : nullptr;
    }
    void keep_fields(Instance& instance, Map* fields);

    // For a cell that is `listed`, as it is swept.
    void forget(const Cell& cell) noexcept;
    // For a script that is about to be removed. Tells whether that frees a number, which code may have cached.
    bool forget(const Script& script) noexcept;

private:
    // The pointer to a row needs a place, even in an instance with no fields.
    static size_t room_for(const Structure& structure) { return std::max<size_t>(structure.fields.size(), 1); }
    void give_numbers(Structure& structure, Store& store);
    uint16_t number_of(Structure& structure);
    uint32_t number_of(Store& store);

    Heap& heap_;
    compiled::Context& context_;  // It is told where `stores_` is.
    // A null is a free number. The first of each is never given out.
    Vector<Structure*> structures_;
    Vector<Store*> stores_;
    Vector<uint32_t> free_stores_;
    size_t first_free_structure_ = 1;
    HashMap<const Cell*, uint32_t> store_numbers_;
    HashMap<const Cell*, Map*> kept_fields_;
};

}  // namespace bide::vm
