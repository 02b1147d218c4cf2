#include "runtime/scheduling/parcels.hpp"

#include <algorithm>

#include "vm/hash.hpp"
#include "vm/operations.hpp"

namespace bide::runtime {

using vm::Value;

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is moved into the map.
void Parcels::add(uint64_t number, Parcel parcel) {
    anchored_.make_room(parcel.anchors.size());
    const Parcel& added = out_.emplace(number, std::move(parcel)).first->second;
    for (const Parcel::Anchor& anchor : added.anchors) anchored_.insert(anchor.cell.as_cell());
    most_anchored_ = std::max(most_anchored_, anchored_.size());
}

void Parcels::remove(uint64_t number) noexcept {
    machine_.heap.finish_save();
    for (const Parcel::Anchor& anchor : out_.at(number).anchors) anchored_.erase(anchor.cell.as_cell());
    out_.erase(number);
    if (next_parcel_ == number) next_anchor_ = 0;
    shrink();
}

void Parcels::remove_ownerless() noexcept {
    for (auto next = out_.begin(); next != out_.end();) {
        const auto& [number, parcel] = *next++;
        if (parcel.owner_count > 0 && std::ranges::all_of(parcel.owners(), vm::is_gone)) remove(number);
    }
}

void Parcels::forget_code(const std::function<bool(const vm::Script&)>& is_removed) noexcept {
    for (auto& [number, parcel] : out_)
        std::erase_if(parcel.code, [&](const Parcel::Code& code) { return is_removed(*code.script); });
}

void Parcels::shrink() noexcept try {
    if (anchored_.size() * 4 >= most_anchored_) return;
    CellTable smaller{machine_.memory};
    smaller.make_room(anchored_.size());
    anchored_.for_each([&smaller](const vm::Cell* cell) { smaller.insert(cell); });
    anchored_ = std::move(smaller);
    most_anchored_ = anchored_.size();
} catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it keeps its room.
}

bool Parcels::is_anchor(const vm::Cell* cell) const {
    return anchored_.find(Hash{}(cell), [cell](const vm::Cell* other) { return other == cell; }) != nullptr;
}

uint64_t Parcels::hash_of_contents(Value cell) const {
    uint64_t hash = 0;
    const auto add = [&hash](Value held) { hash = vm::combine(hash, held.bits()); };
    switch (cell.as_cell()->kind) {
        case vm::Kind::list: std::ranges::for_each(cell.as<vm::List>()->span(), add); break;
        case vm::Kind::box: add(cell.as<vm::Box>()->value); break;
        case vm::Kind::map:
            machine_.maps.for_each(*cell.as<vm::Map>(), [&add](Value key, Value item) {
                add(key);
                add(item);
            });
            break;
        case vm::Kind::store: {
            const vm::Store& store = *cell.as<vm::Store>();
            add(store.arguments);
            // It may grow with no change of meaning.
            for (uint32_t slot = 0; slot < store.count; ++slot) {
                if (store.slots[slot].is_nil()) continue;
                add(Value::number(slot));
                add(store.slots[slot]);
            }
            break;
        }
        case vm::Kind::instance: {
            std::ranges::for_each(machine_.structs.fields_of(*cell.as<vm::Instance>()), add);
            if (const vm::Map* kept = machine_.structs.kept_fields(*cell.as<vm::Instance>())) add(Value::of(kept));
            break;
        }
        // No script can change these, which are anchors only for their identity.
        case vm::Kind::closure:
        case vm::Kind::method:
        case vm::Kind::bound_method:
        // And these are never anchors.
        case vm::Kind::free:
        case vm::Kind::string:
        case vm::Kind::object:
        case vm::Kind::native:
        case vm::Kind::fault:
        case vm::Kind::process:
        case vm::Kind::fork:
        case vm::Kind::vec:
        case vm::Kind::group:
        case vm::Kind::text: break;
    }
    return hash;
}

bool Parcels::must_stay(const Parcel& parcel, const Parcel::Anchor& anchor) const {
    return parcel.stage == Parcel::Stage::settled || hash_of_contents(anchor.cell) != anchor.contents;
}

void Parcels::mark_roots() {
    next_parcel_ = next_anchor_ = 0;
    for (auto& [number, parcel] : out_) {
        machine_.heap.mark_all(parcel.outside);
        if (parcel.stage != Parcel::Stage::settled) {
            parcel.stage = Parcel::Stage::settling;
            continue;
        }
        for (const Parcel::Anchor& anchor : parcel.anchors) machine_.heap.mark(anchor.cell);
    }
}

// One that changes after its turn was reachable when the cycle began, and so is marked in any case.
bool Parcels::mark_next_changed() {
    const auto next = out_.lower_bound(next_parcel_);
    if (next == out_.end()) return false;
    const auto& [number, parcel] = *next;
    next_parcel_ = number;
    if (parcel.stage != Parcel::Stage::settling || next_anchor_ == parcel.anchors.size()) {
        ++next_parcel_;
        next_anchor_ = 0;
        return true;
    }
    const Parcel::Anchor& anchor = parcel.anchors[next_anchor_++];
    if (!machine_.heap.is_marked(*anchor.cell.as_cell()) && must_stay(parcel, anchor)) machine_.heap.mark(anchor.cell);
    return true;
}

void Parcels::settle() noexcept {
    for (auto& [number, parcel] : out_) {
        if (parcel.stage != Parcel::Stage::settling) continue;
        parcel.stage = Parcel::Stage::settled;
        size_t kept = 0;
        for (const Parcel::Anchor& anchor : parcel.anchors) {
            if (machine_.heap.is_marked(*anchor.cell.as_cell())) {
                parcel.anchors[kept++] = anchor;
            } else {
                anchored_.erase(anchor.cell.as_cell());
            }
        }
        parcel.anchors.resize(kept);
        try {
            parcel.anchors.shrink_to_fit();
        } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it keeps its room.
        }
    }
    shrink();
}

}  // namespace bide::runtime
