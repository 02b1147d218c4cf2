#include "runtime/scheduling/variations.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "runtime/scheduling/channels.hpp"
#include "vm/operations.hpp"

namespace bide::runtime {

using vm::Value;

bool Variations::Key::operator<(const Key& other) const {
    const auto parts_of = [](const Key& key) {
        return std::tuple{reinterpret_cast<uintptr_t>(key.owner), reinterpret_cast<uintptr_t>(key.place.id),
                          reinterpret_cast<uintptr_t>(key.place.script), key.place.offset};
    };
    return parts_of(*this) < parts_of(other);
}

void Variations::tidy(const Key& key) {
    if (all.at(key).is_blank() || (key.owner != nullptr && key.owner->is_gone())) all.erase(key);
}

uint32_t Variations::next_in_sequence(const Key& key, uint32_t count) {
    Memory& memory = memory_of(key);
    const uint32_t position = memory.position;
    if (position < count) ++memory.position;
    tidy(key);
    return position;
}

uint32_t Variations::next_in_cycle(const Key& key, uint32_t count) {
    Memory& memory = memory_of(key);
    const uint32_t position = memory.position < count ? memory.position : 0;
    memory.position = (position + 1) % count;
    tidy(key);
    return position;
}

uint32_t Variations::next_in_shuffle(const Key& key, uint32_t count, double fraction) {
    if (count == 1) return 0;
    machine_.meter.charge_items(count);
    Memory& memory = memory_of(key);
    vm::Vector<uint32_t>& used = memory.used;
    used.reserve(count);
    // A patch may have taken statements away.
    used.erase(std::ranges::lower_bound(used, count), used.end());
    if (used.size() == count) used.clear();
    const bool follows_round = used.empty() && memory.position > 0 && memory.position <= count;
    if (follows_round) used.push_back(memory.position - 1);
    const uint32_t left = count - static_cast<uint32_t>(used.size());
    uint32_t position = std::min(left - 1, static_cast<uint32_t>(fraction * left));
    // Below each used statement there are `each - index` that are left.
    const auto is_passed = [&](const uint32_t& each) {
        return each - static_cast<uint32_t>(&each - used.data()) <= position;
    };
    position += static_cast<uint32_t>(std::ranges::partition_point(used, is_passed) - used.begin());
    if (follows_round) used.clear();
    used.insert(std::ranges::lower_bound(used, position), position);
    memory.position = used.size() == count ? position + 1 : 0;
    if (used.size() == count) used.clear();
    tidy(key);
    return position;
}

bool Variations::goes_before(Value first, Value second) {
    const auto rank_of = [](Value value) {
        using Rank = std::tuple<int, double, std::string_view>;
        if (value.is_number() && !std::isnan(value.as_number())) return Rank{0, value.as_number(), ""};
        if (value.is<vm::String>()) return Rank{1, 0, value.as<vm::String>()->view()};
        if (value.is<vm::Object>()) return Rank{2, static_cast<double>(value.as<vm::Object>()->serial), ""};
        return Rank{3, 0, ""};
    };
    return rank_of(first) < rank_of(second);
}

bool Variations::is_chosen(const Key& key, Value item) const {
    const auto found = all.find(key);
    if (found == all.end() || found->second.items == nullptr) return false;
    const auto alike = std::ranges::equal_range(found->second.items->span(), item, goes_before);
    machine_.meter.charge_items(alike.size());
    return std::ranges::any_of(alike, [&](Value each) { return each == item || vm::equal(machine_, each, item); });
}

void Variations::note_chosen(const Key& key, Value item) {
    if (is_chosen(key, item)) return;
    Memory& memory = memory_of(key);
    vm::List& items = memory.items != nullptr ? *memory.items : *make_list(machine_.heap, 1);
    machine_.meter.charge_items(items.size);
    const auto position = std::ranges::upper_bound(items.span(), item, goes_before) - items.span().begin();
    push(machine_.heap, items, item);
    machine_.heap.overwrite_all(items, items.span());
    std::rotate(items.items + position, items.items + items.size - 1, items.items + items.size);
    memory.items = &items;
    tidy(key);
}

std::vector<const Variations::Entry*> Variations::of(const ObjectSlot* owner) const {
    std::vector<const Entry*> entries;
    // The key only stands for an address.
    for (auto each = all.lower_bound({const_cast<ObjectSlot*>(owner), {}});
         each != all.end() && each->first.owner == owner; ++each)
        entries.push_back(&*each);
    return entries;
}

void Variations::forget_owner(ObjectSlot& owner) noexcept {
    for (auto each = all.lower_bound({&owner, {}}); each != all.end() && each->first.owner == &owner;)
        each = all.erase(each);
}

void Variations::mark_roots() {
    for (const auto& [key, memory] : all) machine_.heap.mark(memory.items);
}

}  // namespace bide::runtime
