#include "runtime/save/numbering.hpp"

#include <algorithm>
#include <utility>

namespace bide::runtime {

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

Numbering::TextSlot& Numbering::slot_for(vm::String& string, uint32_t hash) {
    for (size_t index = hash;; ++index) {
        TextSlot& slot = texts_[index & (texts_.size() - 1)];
        if (slot.string == nullptr || slot.string == &string) return slot;
        if (slot.hash == hash && slot.string->view() == string.view()) return slot;
    }
}

std::pair<uint32_t, bool> Numbering::add_by_text(vm::String& string) {
    if (text_count_ * 2 >= texts_.size()) {
        const auto old = std::exchange(texts_, std::vector<TextSlot>(std::max<size_t>(64, texts_.size() * 4)));
        for (const TextSlot& slot : old) {
            if (slot.string != nullptr) slot_for(*slot.string, slot.hash) = slot;
        }
    }
    const uint32_t hash = string.hash != 0 ? string.hash : vm::Strings::hash_of(string.view());
    TextSlot& slot = slot_for(string, hash);
    if (slot.string != nullptr) return {slot.number, false};
    slot = {&string, hash, count_++};
    ++text_count_;
    return {slot.number, true};
}

}  // namespace bide::runtime
