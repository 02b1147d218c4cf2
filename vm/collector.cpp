#include <algorithm>

#include "base/extensions.hpp"
#include "vm/heap.hpp"
#include "vm/machine.hpp"

// The collector. The allocating half of Heap is in heap.cpp.
//
// A cycle marks what is reachable and then sweeps away the rest, in small steps between which scripts run. Allocating
// runs up a debt and interrupts the Meter, and at its next loop round or call the interpreter pays with a `step`.
//
// A cell is marked if its `mark` ends in the bit `colour_`, so a cycle unmarks all by flipping that. It marks the few
// roots at once and the processes one by one. A marked cell waits on the *gray* list until `trace` has marked what it
// refers to, which for a large one takes several slices. Marking is over when no root and no gray cell is left.
//
// Meanwhile a script could move a reference out of a cell that is yet to be traced, into one that has been. So the
// collector keeps all that was reachable when the cycle began: `overwrite` marks a value as it is taken out of the
// heap, `scan` marks a strand's whole stack before the strand runs, and a new cell is born marked. What dies during a
// cycle goes in the next one. A missing `overwrite` or `scan` frees a cell that is in use, which HeapVerifier detects.
//
// Sweeping goes page by page, and frees each cell that is neither marked nor pinned, with the blocks that it owns.
// New cells come only from pages that have been swept. `end_cycle` then sets how much may be allocated before the next.
//
// The other bits of `mark` hold the number of the last save for which the cell was settled, so a save unsettles them
// all by taking the next number. The cycle stands still, in whatever phase, until the save is over.
namespace bide::vm {

namespace {

// Work is counted in slots: a value scanned, or a share of a page swept.
constexpr uint32_t slice_size = 1024;
constexpr int64_t bytes_between_steps = int64_t{32} * 1024;
constexpr int64_t shortest_pause = int64_t{1024} * 1024;
constexpr int64_t stress_work = 48;
// A save is over before the heap has grown by a quarter or so.
constexpr int64_t bytes_for_each_saved_value = 3;
// A smaller heap is collected in a few milliseconds, so its cycles are best got over with.
constexpr size_t large_heap = size_t{16} * 1024 * 1024;
// A page takes about as long to sweep whatever the size of its cells.
constexpr int64_t page_work = 512;

// Unless it is inlined, g++ may take it for a function with no effect and drop the call.
BIDE_ALWAYS_INLINE inline void prefetch(Value value) {
    if (!value.is_cell()) return;
    // A small record often lies across two cache lines.
    constexpr uintptr_t record_end = 40;
    const auto address = reinterpret_cast<uintptr_t>(value.as_cell());
    BIDE_PREFETCH(reinterpret_cast<void*>(address));
    BIDE_PREFETCH(reinterpret_cast<void*>(address + record_end));
}

// Whether it is unmarked and has no flags, as most that are swept are. It takes one test.
BIDE_ALWAYS_INLINE inline bool is_plain_garbage(const Cell& cell, uint8_t stamp) {
    using Bytes = std::array<uint8_t, 2>;
    const int unmarked = (~stamp & 1) * std::bit_cast<uint16_t>(Bytes{1, 0});
    uint16_t mark_and_flags = 0;
    std::memcpy(&mark_and_flags, reinterpret_cast<const char*>(&cell) + offsetof(Cell, mark), sizeof mark_and_flags);
    return (mark_and_flags & std::bit_cast<uint16_t>(Bytes{1, 0xFF})) == unmarked;
}

}  // namespace

Heap::Heap(Machine& machine, Memory& memory, Meter& meter, bool stress)
    : stress_{stress}, machine_{machine}, memory_{memory}, meter_{meter}, pages_{memory} {
    end_cycle();
    cycles_ = 0;
}

template <class Visit>
BIDE_NOINLINE void Heap::for_each_cell(Visit visit) {
    for (const CellPages& pages : cell_pages_) {
        for (Page* page : {pages.swept, pages.unswept}) {
            for (; page != nullptr; page = page->next) {
                for (char* slot = page->begin(); slot != page->end(); slot += page->slot_size) {
                    auto* cell = reinterpret_cast<Cell*>(slot);
                    if (cell->kind != Kind::free) visit(cell);
                }
            }
        }
    }
    for (LargeCell* large = large_cells_; large != nullptr; large = large->next) visit(large->cell());
}

void Heap::visit_cells(const std::function<void(Cell*)>& visit) { for_each_cell(std::cref(visit)); }

Heap::~Heap() {
    for_each_cell([this](Cell* cell) {
        // The tables that these flags refer to are destroyed already.
        cell->flags &= static_cast<uint8_t>(~(Cell::interned | Cell::has_origin | Cell::listed));
        finalise(cell);
    });
    while (LargeCell* large = large_cells_) {
        large_cells_ = large->next;
        memory_.release(large, large->size);
    }
    if (gray_ != nullptr) memory_.release(gray_, gray_capacity_ * sizeof(Gray));
}

void Heap::step() {
    if (debt_ <= 0) return;
    if (keeper_ != nullptr) {
        keeper_->advance(stress_ ? 1 : (debt_ + bytes_between_steps) / bytes_for_each_saved_value);
        debt_ = stress_ ? 0 : -bytes_between_steps;
        return;
    }
    if (stress_) {
        // Small steps, back to back, leave the most chances for a missing barrier to show.
        advance(stress_work + debt_ / 4);
        debt_ = 0;
        return;
    }
    if (observer != nullptr) observer->begin_work();
    advance((debt_ + bytes_between_steps) / bytes_for_each_slot());
    if (observer != nullptr) observer->end_work();
    if (phase_ != Phase::idle) debt_ = -bytes_between_steps;
}

bool Heap::step_ahead(size_t work) {
    if (keeper_ != nullptr || (phase_ == Phase::idle && debt_ < -pause_ / 2)) return false;
    // A cycle begun early keeps what was left of the pause as credit, and earns more for the work done here.
    advance(static_cast<int64_t>(work));
    if (phase_ == Phase::idle) return false;
    debt_ -= static_cast<int64_t>(work) * bytes_for_each_slot();
    return true;
}

void Heap::finish_marking() {
    finish_save();
    if (is_marking()) mark_some(INT64_MAX);
}

void Heap::collect() {
    finish_save();
    if (phase_ != Phase::idle) advance(INT64_MAX);
    advance(INT64_MAX);
    pages_.release_empty_chunks();
}

void Heap::begin_save(Keeper& keeper) {
    BIDE_ASSERT(keeper_ == nullptr, "one save is under way at a time");
    const auto next = static_cast<uint8_t>(stamp_ + 2);
    // Sweeping renews every number, so they run out only after 127 saves with no cycle.
    if ((next ^ oldest_stamp_) <= 1) {
        for_each_cell([this](Cell* cell) { settle(*cell); });
        oldest_stamp_ = sweep_stamp_ = stamp_;
    }
    stamp_ = next;
    keeper_ = &keeper;
    set_phase(phase_);
}

void Heap::end_save() {
    keeper_ = nullptr;
    set_phase(phase_);
}

void Heap::set_phase(Phase phase) {
    phase_ = phase;
    is_guarded_ = is_marking() || keeper_ != nullptr;
}

// In line, these would crowd the interpreter and the scheduler.
BIDE_NOINLINE void Heap::guard(Cell& holder, const Value& slot) noexcept {
    if (keeper_ != nullptr && !is_settled(holder)) keeper_->keep_part(holder, {&slot, 1});
    if (is_marking()) mark(slot);
}

BIDE_NOINLINE void Heap::guard(Strand& strand) noexcept {
    change(strand);
    if (is_marking() && strand.scanned != colour_) scan_whole(strand);
}

BIDE_NOINLINE void Heap::keep(Cell& cell) noexcept {
    if (!is_settled(cell)) keeper_->keep(cell);
}

BIDE_NOINLINE void Heap::keep_size(Cell& holder) noexcept {
    if (!is_settled(holder)) keeper_->keep_part(holder, {});
}

void Heap::advance(int64_t work) {
    BIDE_ASSERT(keeper_ == nullptr, "nothing is collected while a save is under way");
    if (phase_ == Phase::idle) begin_cycle();
    if (phase_ == Phase::marking) work = mark_some(work);
    if (phase_ == Phase::sweeping) sweep_some(work);
}

// The allocation that pays for one slot of work. At the slower pace a heap grows by a quarter to a third while it is
// marked, so that pace needs room under the cap.
int64_t Heap::bytes_for_each_slot() const {
    return used_at_start_ > large_heap && used_at_start_ < memory_.cap() - memory_.used() ? 2 : 1;
}

void Heap::begin_cycle() {
    BIDE_ASSERT(gray_size_ == 0 && !gray_overflowed_, "a cycle begins with nothing left to trace");
    set_phase(Phase::marking);
    colour_ ^= 1;
    stamp_ ^= 1;
    used_at_start_ = used_;
    freed_ = 0;
    machine_.mark_roots();
}

BIDE_FLATTEN void Heap::mark(Cell* cell) {
    BIDE_ASSERT(is_marking(), "cells are marked only in the marking phase");
    BIDE_ASSERT(cell == nullptr || cell->kind != Kind::free, "nothing that is reachable refers to a freed cell");
    if (cell == nullptr || is_marked(*cell)) return;
    cell->mark ^= 1;
    if (cell->kind == Kind::string ? cell->has(Cell::external) : cell->kind != Kind::object && cell->kind != Kind::vec)
        push_gray(cell, UINT32_MAX);
}

BIDE_FLATTEN void Heap::mark_all(std::span<const Value> values) {
    // In a large heap each cell is a cache miss, so several are fetched at once.
    constexpr size_t lead = 16;
    for (; values.size() > lead; values = values.subspan(1)) {
        prefetch(values[lead]);
        mark(values.front());
    }
    for (const Value value : values) mark(value);
}

void Heap::push_gray(Cell* cell, uint32_t remaining) {
    if (gray_size_ == gray_capacity_ && !grow_gray_list()) [[unlikely]]
        return;
    gray_[gray_size_++] = {cell, remaining};
}

BIDE_NOINLINE bool Heap::grow_gray_list() {
    const size_t capacity = gray_capacity_ * 2 + 256;
    auto* larger = static_cast<Gray*>(memory_.try_allocate(capacity * sizeof(Gray)));
    if (larger == nullptr) {
        gray_overflowed_ = true;
        return false;
    }
    if (gray_ != nullptr) {
        std::copy_n(gray_, gray_size_, larger);
        memory_.release(gray_, gray_capacity_ * sizeof(Gray));
    }
    gray_ = larger;
    gray_capacity_ = capacity;
    return true;
}

BIDE_FLATTEN int64_t Heap::mark_some(int64_t work) {
    while (work > 0) {
        if (gray_size_ > 0) {
            work -= static_cast<int64_t>(trace(gray_[--gray_size_])) + 2;
        } else if (machine_.hooks->mark_next_root()) {
            --work;
        } else if (gray_overflowed_) {
            // With no memory for the list of what is left, look through all that is marked.
            gray_overflowed_ = false;
            for_each_cell([this](Cell* cell) {
                if (!is_marked(*cell)) return;
                trace({cell, 0});
                while (gray_size_ > 0) trace(gray_[--gray_size_]);
            });
        } else {
            machine_.hooks->end_marking();
            begin_sweep();
            break;
        }
    }
    return work;
}

// A `remaining` of zero asks for the whole cell at once, which needs no room on the gray list.
size_t Heap::trace(Gray gray) {
    Cell* cell = gray.cell;
    BIDE_ASSERT(is_marked(*cell), "a cell is marked before it is traced");
    BIDE_ASSERT(!cell->has(Cell::has_origin) || machine_.origins.contains(cell), "a constant's origin is listed");
    const uint32_t slice = gray.remaining == 0 ? UINT32_MAX : slice_size;
    const uint32_t remaining = gray.remaining == 0 ? UINT32_MAX : gray.remaining;
    const auto next_slice = [&](uint32_t size) {
        const uint32_t end = std::min(remaining, size);
        const uint32_t begin = end > slice ? end - slice : 0;
        if (begin > 0) push_gray(cell, begin);
        return std::pair{begin, end};
    };
    if (cell->has(Cell::has_origin)) mark(machine_.origins.find(cell)->second.store);
    switch (cell->kind) {
        case Kind::list: {
            auto* list = static_cast<List*>(cell);
            const auto [begin, end] = next_slice(list->size);
            mark_all({list->items + begin, end - begin});
            return end - begin;
        }
        case Kind::map: {
            auto* map = static_cast<Map*>(cell);
            if (map->is_record()) {
                mark_all({map->values, map->fields});
                return map->fields;
            }
            const auto [begin, end] = next_slice(map->table->used);
            for (const MapEntry& entry : std::span{map->table->entries() + begin, end - begin}) {
                mark(entry.key);
                mark(entry.value);
            }
            return size_t{end - begin} * 2;
        }
        case Kind::closure: {
            auto* closure = static_cast<Closure*>(cell);
            mark(closure->store);
            for (Box* box : std::span{closure->captures(), closure->count}) mark(box);
            return closure->count;
        }
        case Kind::store: {
            auto* store = static_cast<Store*>(cell);
            mark(store->arguments);
            mark_all({store->slots, store->count});
            return store->count;
        }
        case Kind::instance: {
            auto& instance = *static_cast<Instance*>(cell);
            mark(&machine_.structs.store_of(instance));
            mark(machine_.structs.kept_fields(instance));
            mark_all(machine_.structs.fields_of(instance));
            return machine_.structs.fields_of(instance).size();
        }
        case Kind::bound_method: mark(static_cast<BoundMethod*>(cell)->instance); return 1;
        case Kind::string: mark(cell->has(Cell::external) ? static_cast<LongString*>(cell)->twin : nullptr); return 1;
        case Kind::text: mark_all(static_cast<TextValue*>(cell)->values()); return static_cast<TextValue*>(cell)->count;
        case Kind::group: mark(static_cast<Group*>(cell)->name); return 1;
        case Kind::box: mark(static_cast<Box*>(cell)->value); return 1;
        case Kind::method: mark(static_cast<Method*>(cell)->object); return 1;
        case Kind::fault:
            mark(static_cast<Fault*>(cell)->value);
            mark(static_cast<Fault*>(cell)->detail);
            return 2;
        case Kind::process: return scan_strand(*static_cast<Strand*>(cell), remaining, slice);
        case Kind::fork: return machine_.hooks->trace(*cell);
        case Kind::free:
        case Kind::object:
        case Kind::vec:
        case Kind::native: break;
    }
    return 0;
}

size_t Heap::scan_strand(Strand& strand, uint32_t remaining, uint32_t slice) {
    if (strand.scanned == colour_) return 0;
    paint(strand);
    size_t work = 0;
    if (strand.stack != nullptr) {
        Value* top = machine_.top_of(strand);
        BIDE_ASSERT(top >= strand.base && top <= strand.limit, "a frame lies within its stack");
        const auto end = static_cast<uint32_t>(std::min<size_t>(remaining, static_cast<size_t>(top - strand.stack)));
        const uint32_t begin = end > slice ? end - slice : 0;
        if (begin > 0) push_gray(&strand, begin);
        mark_all({strand.stack + begin, end - begin});
        work = end - begin;
        if (begin > 0) return work;
        // A register that is not yet written may be scanned next time, so none may point at what this cycle frees.
        std::fill(top, strand.limit, Value::nil());
    }
    strand.scanned = colour_;
    mark(strand.owner);
    return work + machine_.hooks->trace(strand);
}

void Heap::scan_whole(Strand& strand) {
    if (observer != nullptr) observer->begin_work();
    scan_strand(strand, UINT32_MAX, UINT32_MAX);
    if (observer != nullptr) observer->end_work();
}

BIDE_NOINLINE void Heap::begin_sweep() {
    set_phase(Phase::sweeping);
    sweep_stamp_ = stamp_;
    free_cells_.fill(nullptr);
    for (CellPages& pages : cell_pages_) pages = {.unswept = pages.swept};
    sweep_class_ = 0;
    large_cursor_ = &large_cells_;
    verify();
}

int64_t Heap::sweep_some(int64_t work) {
    const size_t used_before = used_;
    while (work > 0 && sweep_class_ < size_class_count) {
        CellPages& pages = cell_pages_[sweep_class_];
        if (Page* page = pages.unswept) {
            pages.unswept = page->next;
            work -= page_work;
            sweep_page(page, pages);
        } else {
            ++sweep_class_;
        }
    }
    while (work > 0 && *large_cursor_ != nullptr) {
        LargeCell* large = *large_cursor_;
        work -= stress_ ? 1 : 16;
        Cell* cell = large->cell();
        if (is_marked(*cell) || cell->has(Cell::pinned)) {
            cell->mark = stamp_;
            large_cursor_ = &large->next;
            continue;
        }
        *large_cursor_ = large->next;
        finalise(cell);
        used_ -= large->size;
        memory_.release(large, large->size);
    }
    freed_ += used_before - used_;
    if (work > 0) {
        end_cycle();
        verify();
    }
    return work;
}

void Heap::sweep_page(Page* page, CellPages& pages) {
    const size_t size = page->slot_size;
    const uint8_t stamp = stamp_;
    FreeSlot* free = nullptr;
    uint16_t live = 0;
    for (char* slot = page->end(); slot != page->begin();) {
        slot -= size;
        auto* cell = reinterpret_cast<Cell*>(slot);
        if (!is_plain_garbage(*cell, stamp) && cell->kind != Kind::free) {
            if (((cell->mark ^ stamp) & 1) == 0 || cell->has(Cell::pinned)) {
                cell->mark = stamp;
                ++live;
                continue;
            }
            finalise(cell);
        }
        free = new (slot) FreeSlot{0, free};
    }
    BIDE_ASSERT(live <= page->used, "a page counts all its cells");
    used_ -= size * (page->used - live);
    page->used = live;
    page->free = free;
    if (live == 0) {
        pages_.give_back(page, spare_bytes());
        return;
    }
    page->next = pages.swept;
    pages.swept = page;
    if (free != nullptr) {
        page->next_available = pages.available;
        pages.available = page;
    }
}

void Heap::end_cycle() {
    set_phase(Phase::idle);
    oldest_stamp_ = sweep_stamp_;
    ++cycles_;
    const size_t live = used_at_start_ - std::min(freed_, used_at_start_);
    const size_t room = (memory_.cap() - memory_.used()) / 2;
    size_t wanted = live / 8 * 5;
    // What was made during a long cycle has survived it, and counts towards the next, or the heap would double.
    if (used_at_start_ > large_heap) wanted = live / 5 * 8 - std::min(used_, live / 5 * 8);
    wanted = std::max<size_t>(wanted, shortest_pause);
    pause_ = static_cast<int64_t>(std::max<size_t>(std::min(wanted, room), page_size));
    debt_ = stress_ ? 0 : -pause_;
}

void Heap::finalise(Cell* cell) {
    if (cell->has(Cell::has_origin)) machine_.origins.erase(cell);
    if (cell->has(Cell::interned)) {
        if (cell->kind == Kind::vec) return machine_.maps.vec_keys.forget(static_cast<Vec*>(cell));
        if (cell->kind == Kind::text) return machine_.messages.forget(static_cast<TextValue*>(cell));
        if (cell->kind == Kind::group) return (void)machine_.groups.erase(static_cast<Group*>(cell)->name);
        machine_.strings.forget(static_cast<String*>(cell));
    }
    if (cell->has(Cell::listed)) machine_.structs.forget(*cell);
    if (!cell->has(Cell::external)) return;
    switch (cell->kind) {
        case Kind::string: {
            StringBuffer* buffer = static_cast<LongString*>(cell)->buffer;
            BIDE_ASSERT(buffer->references > 0, "a buffer counts the Strings that share it");
            if (--buffer->references > 0) break;
            if (buffer->landmarks != nullptr) release_block(buffer->landmarks, buffer->landmark_bytes());
            release_block(buffer, StringBuffer::bytes(buffer->capacity));
            break;
        }
        case Kind::list: release_values(static_cast<List*>(cell)->items, static_cast<List*>(cell)->capacity); break;
        case Kind::store: release_values(static_cast<Store*>(cell)->slots, static_cast<Store*>(cell)->count); break;
        case Kind::process: {
            auto* strand = static_cast<Strand*>(cell);
            release_values(strand->stack, static_cast<size_t>(strand->limit - strand->stack));
            break;
        }
        case Kind::map: release_storage(*this, *static_cast<Map*>(cell)); break;
        case Kind::instance: {
            const std::span row = static_cast<Instance*>(cell)->row();
            release_values(row.data(), row.size());
            break;
        }
        case Kind::bound_method:
        case Kind::free:
        case Kind::closure:
        case Kind::box:
        case Kind::object:
        case Kind::native:
        case Kind::method:
        case Kind::fault:
        case Kind::vec:
        case Kind::text:
        case Kind::group:
        case Kind::fork: break;
    }
}

}  // namespace bide::vm
