#include "runtime/save/numbering.hpp"

#include <algorithm>
#include <utility>

#include "vm/vecs.hpp"

namespace bide::runtime {

namespace {

uint32_t hash_by_value(vm::Cell& cell) {
    if (cell.kind == vm::Kind::vec) return vm::mix(hash_of_vec(static_cast<vm::Vec&>(cell)));
    auto& string = static_cast<vm::String&>(cell);
    return string.hash != 0 ? string.hash : vm::Strings::hash_of(string.view());
}

bool hold_the_same(vm::Cell& one, vm::Cell& other) {
    if (one.kind != other.kind) return false;
    if (one.kind == vm::Kind::vec) return is_same_vec(static_cast<vm::Vec&>(one), static_cast<vm::Vec&>(other));
    return static_cast<vm::String&>(one).view() == static_cast<vm::String&>(other).view();
}

}  // namespace

std::pair<uint32_t, bool> Numbering::add(const void* address) {
    const uintptr_t position = reinterpret_cast<uintptr_t>(address) / grain;
    const uintptr_t key = position / std::tuple_size_v<Region>;
    auto& recent = recent_[key % recent_.size()];
    if (recent.second == nullptr || recent.first != key) recent = {key, &regions_[key]};
    uint32_t& slot = (*recent.second)[position % std::tuple_size_v<Region>];
    const bool is_new = slot == 0;
    if (is_new) slot = ++count_;
    return {slot - 1, is_new};
}

bool Numbering::contains(const void* address) const {
    const uintptr_t position = reinterpret_cast<uintptr_t>(address) / grain;
    const auto region = regions_.find(position / std::tuple_size_v<Region>);
    return region != regions_.end() && region->second[position % std::tuple_size_v<Region>] != 0;
}

bool Numbering::release_some() {
    if (regions_.empty()) return false;
    recent_ = {};
    regions_.erase(regions_.begin());
    return true;
}

Numbering::Slot& Numbering::Table::slot_for(vm::Cell& cell, uint32_t hash) {
    for (size_t index = hash;; ++index) {
        Slot& slot = slots[index & (slots.size() - 1)];
        if (slot.cell == nullptr || slot.cell == &cell) return slot;
        if (slot.hash == hash && hold_the_same(*slot.cell, cell)) return slot;
    }
}

std::pair<uint32_t, bool> Numbering::add_by_value(vm::Cell& cell) {
    const uint32_t hash = hash_by_value(cell);
    Table& table = tables_[(hash >> 24) % tables_.size()];
    if (table.used * 2 >= table.slots.size()) {
        const auto old = std::exchange(table.slots, std::vector<Slot>(std::max<size_t>(16, table.slots.size() * 2)));
        for (const Slot& slot : old) {
            if (slot.cell != nullptr) table.slot_for(*slot.cell, slot.hash) = slot;
        }
    }
    Slot& slot = table.slot_for(cell, hash);
    if (slot.cell != nullptr) return {slot.number, false};
    slot = {&cell, hash, count_++};
    ++table.used;
    return {slot.number, true};
}

}  // namespace bide::runtime
