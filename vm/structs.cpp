#include "vm/structs.hpp"

#include <algorithm>

namespace bide::vm {

namespace {

constexpr size_t most_structures = FieldCache::no_shape;
constexpr size_t most_making_stores = size_t{1} << 24;

}  // namespace

Structs::Structs(Heap& heap, Memory& memory, compiled::Context& context)
    : heap_{heap},
      context_{context},
      structures_{1, nullptr, &memory},
      stores_{1, nullptr, &memory},
      free_stores_{&memory},
      store_numbers_{&memory},
      kept_fields_{&memory} {}

uint16_t Structs::number_of(Structure& structure) {
    if (structure.number != 0) return structure.number;
    size_t& number = first_free_structure_;
    while (number < structures_.size() && structures_[number] != nullptr) ++number;
    if (number == most_structures) fail(ErrorKind::memory, "more than {} structs have instances", most_structures - 1);
    if (number == structures_.size()) structures_.push_back(nullptr);
    structures_[number] = &structure;
    return structure.number = static_cast<uint16_t>(number);
}

uint32_t Structs::number_of(Store& store) {
    if (store.has(Cell::listed)) return store_numbers_.at(&store);
    if (free_stores_.empty()) {
        if (stores_.size() == most_making_stores)
            fail(ErrorKind::memory, "more than {} starts have made instances", most_making_stores - 1);
        reserve_one_more(stores_);
        context_.stores = reinterpret_cast<compiled::Store* const*>(stores_.data());
        // Sweeping must not allocate.
        free_stores_.reserve(stores_.capacity());
        free_stores_.push_back(static_cast<uint32_t>(stores_.size()));
        stores_.push_back(nullptr);
    }
    const uint32_t number = free_stores_.back();
    store_numbers_.emplace(&store, number);
    free_stores_.pop_back();
    stores_[number] = &store;
    store.flags |= Cell::listed;
    return number;
}

BIDE_NOINLINE void Structs::give_numbers(Structure& structure, Store& store) {
    number_of(structure);
    structure.last_store = number_of(store);
}

Instance* Structs::make(Structure& structure, Store& store) {
    Instance* instance = make_blank(structure, store);
    std::fill_n(instance->own_room(), room_for(structure), Value::nil());
    return instance;
}

void Structs::reshape(Instance& instance, Structure& structure, std::span<const Value> values) {
    const uint16_t number = number_of(structure);
    const bool has_row = instance.has(Cell::external);
    const size_t room = has_row ? instance.row().size() - 1 : room_for(structure_of(instance));
    Value* row = values.size() > room ? heap_.allocate_values(values.size() + 1) : nullptr;
    heap_.overwrite_all(instance, fields_of(instance));
    if (row != nullptr) {
        if (has_row) heap_.release_values(instance.row().data(), instance.row().size());
        *row = Value::raw(values.size() + 1);
        *instance.own_room() = Value::raw(reinterpret_cast<uintptr_t>(row));
        instance.flags |= Cell::external;
    }
    instance.structure = number;
    std::ranges::copy(values, instance.fields());
}

void Structs::keep_fields(Instance& instance, Map* fields) {
    if (const Map* old = kept_fields(instance)) heap_.keep_alive(Value::of(old));
    if (fields == nullptr) {
        kept_fields_.erase(&instance);
        instance.flags &= static_cast<uint8_t>(~Cell::listed);
        return;
    }
    kept_fields_[&instance] = fields;
    instance.flags |= Cell::listed;
}

void Structs::forget(const Cell& cell) noexcept {
    kept_fields_.erase(&cell);
    if (const auto entry = store_numbers_.extract(&cell)) {
        stores_[entry.mapped()] = nullptr;
        free_stores_.push_back(entry.mapped());
    }
}

bool Structs::forget(const Script& script) noexcept {
    bool has_freed = false;
    for (const auto& structure : script.structures) {
        if (structure->number == 0) continue;
        structures_[structure->number] = nullptr;
        first_free_structure_ = std::min<size_t>(first_free_structure_, structure->number);
        has_freed = true;
    }
    return has_freed;
}

}  // namespace bide::vm
