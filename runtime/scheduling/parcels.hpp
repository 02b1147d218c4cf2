#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/scheduling/process.hpp"
#include "vm/pointer_table.hpp"

namespace bide::runtime {

// What the world keeps of a parcel that is out.
//
// A stow cannot know which of the cells that it writes the rest of the world reaches, short of going through the
// world. So it lists each as an *anchor*, and the collector's next whole cycle *settles* the parcel: an anchor stays if
// the world reaches it, or if it has changed since, and is otherwise freed. On a restore, an anchor that is still
// listed takes the place of its copy.
struct Parcel {
    struct Anchor {
        vm::Value cell;
        uint64_t contents;  // Their hash as it was stowed. It matters until the parcel is settled.
        uint32_t number;    // Its heap number in the parcel.
    };
    // A place where its code is stopped, or a function that it holds. A patch must know of these, as it keeps a table
    // as it was for code that it holds back.
    struct Code {
        vm::Script* script;
        const vm::Function* function;
        const vm::ResumePoint* point;  // Null for a function as a value.
    };
    // A cycle that began before the stow says nothing, as all the anchors were reachable then.
    enum class Stage : uint8_t { fresh, settling, settled };

    explicit Parcel(vm::Memory& memory) : outside{&memory}, anchors{&memory}, code{&memory} {}

    uint64_t hash = 0;  // Of its bytes.
    Stage stage = Stage::settled;
    uint32_t owner_count = 0;
    // What it refers to and does not hold, which is kept alive. Its owners come first, each stowed or gone.
    vm::Vector<vm::Value> outside;
    vm::Vector<Anchor> anchors;  // By number.
    vm::Vector<Code> code;
    std::vector<std::string> removed_mods;  // Since it was stowed. A restore takes them out of it too.

    std::span<const vm::Value> owners() const { return std::span{outside}.first(owner_count); }
};

// The parcels that are out.
class Parcels {
public:
    explicit Parcels(vm::Machine& machine) : machine_{machine}, out_{&machine.memory}, anchored_{machine.memory} {}

    uint64_t last_number = 0;
    uint64_t game = 0;  // The hash of the first parcel, which each later one carries.

    const std::pmr::map<uint64_t, Parcel>& all() const { return out_; }
    // It changes nothing if it throws.
    void add(uint64_t number, Parcel parcel);
    void remove(uint64_t number) noexcept;
    // Removes those that can bring nothing back.
    void remove_ownerless() noexcept;
    // For scripts that are about to be removed.
    void forget_code(const std::function<bool(const vm::Script&)>& is_removed) noexcept;

    void note_removed_mod(const std::string& prefix) {
        for (auto& [number, parcel] : out_) {
            if (std::ranges::count(parcel.removed_mods, prefix) == 0) parcel.removed_mods.push_back(prefix);
        }
    }

    bool is_anchor(const vm::Cell* cell) const;
    // It goes by the addresses of what the cell holds, none of which is used again before the parcel is settled.
    uint64_t hash_of_contents(vm::Value cell) const;
    // Whether the anchor must stay even if the world does not reach it.
    bool must_stay(const Parcel& parcel, const Parcel::Anchor& anchor) const;

    // For the collector.
    void mark_roots();
    bool mark_next_changed();
    void settle() noexcept;

private:
    struct Hash {
        uint32_t operator()(const vm::Cell* cell) const { return vm::mix(reinterpret_cast<uintptr_t>(cell)); }
    };
    using CellTable = vm::PointerTable<const vm::Cell, Hash>;

    // Gives back the room of the table, if that is mostly empty.
    void shrink() noexcept;

    vm::Machine& machine_;
    std::pmr::map<uint64_t, Parcel> out_;
    CellTable anchored_;  // A cell is in it once for each parcel that lists it.
    size_t most_anchored_ = 0;
    // The next anchor that this cycle is to look at.
    uint64_t next_parcel_ = 0;
    size_t next_anchor_ = 0;
};

// After this, a hash map can take that many nodes without failing. It grows by doubling, and never shrinks.
template <class Map>
void reserve_more(Map& map, size_t count) {
    if (count > 0 && map.size() + count >= map.bucket_count()) map.reserve(2 * (map.size() + count));
}

}  // namespace bide::runtime
