#pragma once

#include "vm/machine.hpp"

namespace bide::vm {

// What a verifier throws: the invariant that does not hold, and the cell at which it saw that, or null.
struct Damage {
    const char* invariant;
    const Cell* cell;
};

inline void insist(bool holds, const char* invariant, const Cell* cell = nullptr) {
    if (!holds) throw Damage{invariant, cell};
}

// The memory is the verifier's own, so that verifying changes nothing that a script or a host can see.
template <class T>
class AddressSet {
public:
    explicit AddressSet(Memory& memory) : table_{memory} {}

    bool contains(const T* item) const {
        return table_.find(Hash{}(item), [item](const T* other) { return other == item; }) != nullptr;
    }
    // Tells whether it is new.
    bool insert(const T* item) {
        if (contains(item)) return false;
        table_.insert(item);
        return true;
    }

private:
    struct Hash {
        uint32_t operator()(const T* item) const { return mix(reinterpret_cast<uintptr_t>(item)); }
    };

    PointerTable<const T, Hash> table_;
};

// Walks all that is reachable with a list and a set of its own, and knows by itself what each kind of cell refers to,
// so that it shares no mistake with the collector. It looks into a cell only once it has found it among those that are
// allocated. Garbage may be half made, and is only counted.
//
// The runtime derives from it, to add its roots, its blocks and the cells that it lays out.
class HeapVerifier {
public:
    explicit HeapVerifier(Machine& machine) : machine_{machine}, heap_{machine.heap} {}

    // Throws Damage.
    void run();

protected:
    ~HeapVerifier() = default;

    virtual void reach_outer_roots() = 0;
    // For a process or a fork.
    virtual void look_into_outer(Cell& cell) = 0;
    virtual void count_outer_blocks() = 0;

    void reach(Value value);
    void reach(const Cell* cell, Kind kind);
    void reach_if_set(const Cell* cell, Kind kind) {
        if (cell != nullptr) reach(cell, kind);
    }
    void count_block(uint64_t size);

private:
    void list_cells();
    void reach_roots();
    void reach_script(const Script& script);
    void reach_all(std::span<const Value> values);
    void reach_any(const Cell* cell);
    void look_into(Cell& cell);
    void look_into_string(String& string);
    void look_into_list(List& list);
    void look_into_record(Map& map);
    void look_into_table(Map& map);
    void look_into_closure(Closure& closure);
    void look_into_instance(Instance& instance);
    void look_into_strand(Strand& strand);
    size_t room_of(Cell& cell) const;
    void count_storage(Cell& cell);
    void count_buffers();
    void check_weak_tables();

    Machine& machine_;
    Heap& heap_;
    Memory memory_{{}, 0};
    Vector<Cell*> cells_{&memory_};
    AddressSet<Cell> allocated_{memory_};
    AddressSet<Cell> large_{memory_};
    AddressSet<Cell> reached_{memory_};
    Vector<Cell*> waiting_{&memory_};
    const Cell* holder_ = nullptr;            // Of the references that are being followed. Null for a root.
    Vector<StringBuffer*> shares_{&memory_};  // One for each LongString.
    uint64_t bytes_ = 0;
};

}  // namespace bide::vm
