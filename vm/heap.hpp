#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>

#include "vm/cells.hpp"
#include "vm/compiled_interface.hpp"
#include "vm/meter.hpp"
#include "vm/pages.hpp"

namespace bide::vm {

// Allocates cells and the blocks that they own, and collects them. collector.cpp tells how.
//
// The collector is incremental and marks a snapshot: all that was reachable when a cycle began survives it, as does
// all that is made during it. So a store needs `overwrite` on the value that it replaces, a strand needs `scan` before
// it runs or changes, and nothing is scanned twice. Work happens only in `step` and `collect`, never in an allocation,
// so C++ may hold cells in locals until it next runs script code.
//
// A save that is spread over frames has the same barriers tell its Keeper of each cell that is about to change.
class Heap {
public:
    enum class Phase : uint8_t { idle, marking, sweeping };

    // Told of the collector's work that scripts cause, so that a benchmark can time it. The calls may nest.
    class Observer {
    public:
        virtual void begin_work() = 0;
        virtual void end_work() = 0;

    protected:
        ~Observer() = default;
    };

    // A save that is under way. Nothing is freed meanwhile, and allocation pays for its work in place of the
    // collector's.
    class Keeper {
    public:
        // Each is for a cell that is not yet settled. The second is for a change to no more than these values and the
        // size.
        virtual void keep(Cell& cell) noexcept = 0;
        virtual void keep_part(Cell& cell, std::span<const Value> part) noexcept = 0;
        // Does about `work` values' worth. It calls `end_save` if that is the last, or if it fails.
        virtual void advance(int64_t work) noexcept = 0;

    protected:
        ~Keeper() = default;
    };

    Heap(Machine& machine, Memory& memory, Meter& meter, bool stress);
    Heap(const Heap&) = delete;
    Heap& operator=(const Heap&) = delete;
    ~Heap();

    // Only the Cell header is initialised.
    template <class T>
    T* make(size_t size = sizeof(T)) {
        BIDE_ASSERT(size >= sizeof(T), "a cell has room for its header");
        const size_t size_class = size_class_of(size);
        void* slot = nullptr;
        if (size <= largest_small_size && free_cells_[size_class] != nullptr) [[likely]] {
            slot = free_cells_[size_class];
            BIDE_ASSERT(free_cells_[size_class]->header == 0, "a slot on the free list holds no cell");
            free_cells_[size_class] = free_cells_[size_class]->next;
        } else {
            slot = allocate_cell(size);
        }
        auto* cell = static_cast<T*>(slot);
        cell->kind = T::cell_kind;
        cell->mark = stamp_;
        cell->flags = 0;
        return cell;
    }

    // Whether `make` would call nothing.
    template <class T>
    bool has_free_cell() const {
        return free_cells_[size_class_of(sizeof(T))] != nullptr;
    }

    // For when the free list has none. Nothing is initialised.
    void* allocate_cell(size_t size);
    // Compiled code has `make` and the test of the barriers in line.
    void show_to(compiled::Context& context) {
        context.is_guarded = &is_guarded_;
        context.keeper = reinterpret_cast<const void* const*>(&keeper_);
        context.stamp = reinterpret_cast<const compiled::Byte*>(&stamp_);
        context.free_cells = reinterpret_cast<compiled::FreeSlot**>(free_cells_.data());
    }

    // A block that its owner releases, giving the same size.
    void* allocate_block(uint64_t size) {
        if (size <= largest_small_size) {
            Page* page = block_pages_[size_class_of(size)];
            if (page != nullptr && page->free->next != nullptr) [[likely]] {
                return take_block(page);
            }
        }
        return allocate_block_slowly(size);
    }

    void release_block(void* block, size_t size) {
        if (size <= largest_small_size && !stress_) {
            Page* page = Page::of(block);
            BIDE_ASSERT(page->slot_size == slot_size_of(size_class_of(size)), "a block is released with its own size");
            if (page->free != nullptr && page->used > 1) [[likely]] {
                put_block(page, block);
                return;
            }
        }
        release_block_slowly(block, size);
    }

    Value* allocate_values(uint64_t count) { return static_cast<Value*>(allocate_block(count * sizeof(Value))); }
    void release_values(Value* values, size_t count) { release_block(values, count * sizeof(Value)); }

    bool is_marking() const { return phase_ == Phase::marking; }
    // If not, no barrier has anything to do.
    bool is_guarded() const { return is_guarded_; }
    uint8_t colour() const { return colour_; }
    // The `mark` of a new cell.
    uint8_t stamp() const { return stamp_; }
    bool is_marked(const Cell& cell) const { return (cell.mark & 1) == colour_; }

    // The write barriers. Each comes before the change that it names.
    void write(Cell& holder, Value& slot, Value value) {
        overwrite(holder, slot);
        slot = value;
    }
    // For a value that is replaced or removed.
    void overwrite(Cell& holder, const Value& slot) {
        if (is_guarded_) [[unlikely]] {
            guard(holder, slot);
        }
    }
    // For values that move to higher positions, which a scan in slices has already passed.
    void overwrite_all(Cell& holder, std::span<const Value> values) {
        change(holder);
        if (is_marking()) mark_all(values);
    }
    // For a List or a hash table that grows at its end.
    void extend(Cell& holder) {
        if (keeper_ != nullptr) [[unlikely]] {
            keep_size(holder);
        }
    }
    // For any other change that a save would show. It does nothing for the collector.
    void change(Cell& cell) {
        if (keeper_ != nullptr) [[unlikely]] {
            keep(cell);
        }
    }
    // For a value that goes where this cycle will not look.
    void keep_alive(Value value) {
        if (is_marking()) [[unlikely]] {
            mark(value);
        }
    }
    // For a cell that was found through a weak table, or that has just lost its pin. All that it refers to is alive.
    void revive(Cell* cell) const {
        BIDE_ASSERT(cell->kind == Kind::string || cell->kind == Kind::object || cell->kind == Kind::vec ||
                        cell->kind == Kind::text || cell->kind == Kind::group,
                    "a cell that is revived needs no tracing");
        paint(*cell);
    }
    void scan(Strand& strand) {
        if (is_guarded_) [[unlikely]] {
            guard(strand);
        }
    }

    // Null unless a save is under way.
    Keeper* keeper() const { return keeper_; }
    void begin_save(Keeper& keeper);
    void end_save();
    // Does the rest of any save at once. It comes before a change that has no barriers, such as a reload.
    void finish_save() {
        if (keeper_ != nullptr) keeper_->advance(INT64_MAX);
    }
    // A cell is settled once the save cannot be harmed by a change to it: it is new, or kept, or written.
    bool is_settled(const Cell& cell) const { return (cell.mark ^ stamp_) <= 1; }
    void settle(Cell& cell) const { cell.mark = static_cast<uint8_t>((stamp_ & ~1) | (cell.mark & 1)); }

    // For the roots, and for the cells that the runtime lays out.
    void mark(Value value) {
        if (value.is_cell()) mark(value.as_cell());
    }
    void mark(Cell* cell);
    void mark_all(std::span<const Value> values);

    // The work that allocation since the last step has paid for.
    void step();
    // About `work` slots' worth, ahead of need. It begins a cycle only if one is near. Tells whether work remains.
    bool step_ahead(size_t work);
    // After this, nothing that becomes unreachable is looked into again.
    void finish_marking();
    // Frees all that is unreachable now.
    void collect();

    // The visitor must make no cell.
    void visit_cells(const std::function<void(Cell*)>& visit);

    void verify() {
        if (verifier != nullptr) verifier(machine_);
    }

    // Interrupts the Meter after that many more bytes, if the collector does not sooner. Clear it before a `step`.
    void set_alarm(int64_t bytes) { debt_ += alarm_ = std::max<int64_t>(-debt_ - bytes, 0); }
    void clear_alarm() { debt_ -= std::exchange(alarm_, 0); }

    size_t used() const { return used_; }
    uint64_t cycles() const { return cycles_; }

    Observer* observer = nullptr;
    // Null unless the build is checked or a test sets it. It runs when marking ends, when sweeping ends and after a
    // load.
    void (*verifier)(Machine& machine) = nullptr;

private:
    friend class HeapVerifier;

    struct LargeCell;
    struct Gray {
        Cell* cell;
        uint32_t remaining;  // A container is scanned from its end down to position zero.
    };
    struct CellPages {
        Page* swept = nullptr;
        Page* unswept = nullptr;
        Page* available = nullptr;
    };

    void* take_block(Page* page) {
        BIDE_ASSERT(page->free != nullptr && page->used < page->slot_count, "a page that is listed has a free slot");
        FreeSlot* slot = page->free;
        page->free = slot->next;
        ++page->used;
        count_allocation(page->slot_size);
        return slot;
    }
    void put_block(Page* page, void* block) {
        BIDE_ASSERT(page->used > 0 && page->free != block, "a block is released once");
        page->free = new (block) FreeSlot{0, page->free};
        --page->used;
        used_ -= page->slot_size;
    }
    void count_allocation(size_t size) {
        used_ += size;
        debt_ += static_cast<int64_t>(size);
        if (debt_ > 0) [[unlikely]] {
            meter_.interrupt();
        }
    }

    void paint(Cell& cell) const { cell.mark = static_cast<uint8_t>((cell.mark & ~1) | colour_); }
    void set_phase(Phase phase);
    void guard(Cell& holder, const Value& slot) noexcept;
    void guard(Strand& strand) noexcept;
    void keep(Cell& cell) noexcept;
    void keep_size(Cell& holder) noexcept;

    void* allocate_block_slowly(uint64_t size);
    void release_block_slowly(void* block, size_t size);

    template <class Visit>
    void for_each_cell(Visit visit);
    void advance(int64_t work);
    int64_t bytes_for_each_slot() const;
    void begin_cycle();
    int64_t mark_some(int64_t work);
    void push_gray(Cell* cell, uint32_t remaining);
    bool grow_gray_list();
    size_t trace(Gray gray);
    size_t scan_strand(Strand& strand, uint32_t remaining, uint32_t slice);
    void scan_whole(Strand& strand);
    void begin_sweep();
    int64_t sweep_some(int64_t work);
    void sweep_page(Page* page, CellPages& pages);
    void end_cycle();
    void finalise(Cell* cell);
    size_t spare_bytes() const;

    Phase phase_ = Phase::idle;
    bool is_guarded_ = false;  // While marking or saving.
    uint8_t colour_ = 0;
    uint8_t stamp_ = 0;         // The colour, and above it the number of the last save, which wraps round.
    uint8_t sweep_stamp_ = 0;   // As it was when the last sweep began.
    uint8_t oldest_stamp_ = 0;  // No cell has the number of an earlier save than this has.
    bool stress_;
    std::array<FreeSlot*, size_class_count> free_cells_{};
    std::array<Page*, size_class_count> block_pages_{};  // Those with a free slot.
    Keeper* keeper_ = nullptr;
    size_t used_ = 0;
    int64_t debt_ = 0;  // Bytes allocated past the point at which the next step is due.

    Machine& machine_;
    Memory& memory_;
    Meter& meter_;
    Pages pages_;
    std::array<CellPages, size_class_count> cell_pages_{};
    LargeCell* large_cells_ = nullptr;
    LargeCell** large_cursor_ = nullptr;
    size_t sweep_class_ = 0;

    Gray* gray_ = nullptr;
    size_t gray_size_ = 0;
    size_t gray_capacity_ = 0;
    bool gray_overflowed_ = false;

    size_t used_at_start_ = 0;
    size_t freed_ = 0;
    int64_t pause_ = 0;  // The bytes allowed between the last cycle and the next.
    uint64_t cycles_ = 0;
    int64_t alarm_ = 0;  // The part of the debt that is not real.
};

// Precedes a cell that is too large for a page. In stress mode every cell has one, so sanitizers see each apart.
struct alignas(8) Heap::LargeCell {
    LargeCell* next;
    size_t size;

    Cell* cell() { return reinterpret_cast<Cell*>(this + 1); }
};

}  // namespace bide::vm
