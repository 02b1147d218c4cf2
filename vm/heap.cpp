#include "vm/heap.hpp"

#include <algorithm>

// Allocation. The collector's half of Heap is in collector.cpp.
namespace bide::vm {

void* Heap::allocate_cell(size_t size) {
    if (size > largest_small_size || stress_) {
        const size_t total = sizeof(LargeCell) + size;
        large_cells_ = new (memory_.allocate(total)) LargeCell{large_cells_, total};
        count_allocation(total);
        return large_cells_->cell();
    }
    const size_t size_class = size_class_of(size);
    CellPages& pages = cell_pages_[size_class];
    Page* page = pages.available;
    if (page != nullptr) {
        pages.available = page->next_available;
    } else {
        page = pages_.take(size_class);
        page->next = pages.swept;
        pages.swept = page;
    }
    BIDE_ASSERT(page->free != nullptr, "a page that is available has a free slot");
    // The whole page is counted at once, which keeps counting out of `make`.
    count_allocation(size_t{page->slot_size} * (page->slot_count - page->used));
    page->used = page->slot_count;
    free_cells_[size_class] = page->free->next;
    return page->free;
}

void* Heap::allocate_block_slowly(uint64_t size) {
    if (size > SIZE_MAX / 2) throw std::bad_alloc{};
    if (size > largest_small_size || stress_) {
        void* block = memory_.allocate(static_cast<size_t>(size));
        count_allocation(static_cast<size_t>(size));
        return block;
    }
    const size_t size_class = size_class_of(static_cast<size_t>(size));
    Page*& head = block_pages_[size_class];
    if (head == nullptr) pages_.take(size_class)->link(head);
    Page* page = head;
    void* block = take_block(page);
    if (page->free == nullptr) page->unlink(head);
    return block;
}

void Heap::release_block_slowly(void* block, size_t size) {
    if (size > largest_small_size || stress_) {
        memory_.release(block, size);
        BIDE_ASSERT(size <= used_, "no more is released than was allocated");
        used_ -= size;
        return;
    }
    Page* page = Page::of(block);
    Page*& head = block_pages_[size_class_of(size)];
    if (page->free == nullptr) page->link(head);
    put_block(page, block);
    // The last page stays, or one block made and released in a loop would set up a page each time.
    if (page->used == 0 && (page != head || page->next != nullptr)) {
        page->unlink(head);
        pages_.give_back(page, spare_bytes());
    }
}

size_t Heap::spare_bytes() const {
    return std::min(2 * static_cast<size_t>(pause_), (memory_.cap() - memory_.used()) / 2);
}

}  // namespace bide::vm
