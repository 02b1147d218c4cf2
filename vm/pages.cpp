#include "vm/pages.hpp"

#include <algorithm>

#include "vm/invariant.hpp"

namespace bide::vm {

struct Chunk {
    Chunk* next;
    Chunk* previous;
    size_t pages;
    size_t empty;

    // One page's worth is lost to alignment.
    static size_t bytes(size_t pages) { return sizeof(Chunk) + (pages + 1) * page_size; }
    Page* page(size_t index) {
        const uintptr_t first = (reinterpret_cast<uintptr_t>(this + 1) + page_size - 1) & ~(page_size - 1);
        return reinterpret_cast<Page*>(first + index * page_size);
    }
};

void Page::link(Page*& head) {
    next = head;
    previous = nullptr;
    if (head != nullptr) head->previous = this;
    head = this;
}

void Page::unlink(Page*& head) {
    BIDE_ASSERT((previous != nullptr ? previous->next : head) == this, "a page leaves the list that it is in");
    (previous != nullptr ? previous->next : head) = next;
    if (next != nullptr) next->previous = previous;
}

Pages::~Pages() {
    while (Chunk* chunk = chunks_) {
        chunks_ = chunk->next;
        memory_.release(chunk, Chunk::bytes(chunk->pages));
    }
}

void Pages::add_chunk() {
    // Chunks grow with the heap, so a small VM stays small and a large one loses little to alignment.
    constexpr size_t fewest_pages = 8;
    size_t pages = std::clamp<size_t>(page_count_ / 8, fewest_pages, 128);
    void* block = pages > fewest_pages ? memory_.try_allocate(Chunk::bytes(pages)) : nullptr;
    if (block == nullptr) {
        pages = fewest_pages;
        block = memory_.allocate(Chunk::bytes(pages));
    }
    auto* chunk = new (block) Chunk{chunks_, nullptr, pages, pages};
    if (chunks_ != nullptr) chunks_->previous = chunk;
    chunks_ = chunk;
    for (size_t index = pages; index-- > 0;) {
        Page* page = chunk->page(index);
        page->chunk = chunk;
        page->slot_size = 0;
        page->link(empty_);
    }
    empty_count_ += pages;
    page_count_ += pages;
}

Page* Pages::take(size_t size_class) {
    if (empty_ == nullptr) add_chunk();
    Page* page = empty_;
    page->unlink(empty_);
    --empty_count_;
    --page->chunk->empty;

    const size_t size = slot_size_of(size_class);
    // Sweeping has listed the slots already, and in order.
    if (page->slot_size == size && page->free == reinterpret_cast<FreeSlot*>(page->begin())) return page;
    page->slot_size = static_cast<uint16_t>(size);
    page->slot_count = static_cast<uint16_t>((page_size - sizeof(Page)) / size);
    page->used = 0;
    page->free = reinterpret_cast<FreeSlot*>(page->begin());
    char* last = page->end() - size;
    for (char* slot = page->begin(); slot != last; slot += size) {
        new (slot) FreeSlot{0, reinterpret_cast<FreeSlot*>(slot + size)};
    }
    new (last) FreeSlot{0, nullptr};
    return page;
}

void Pages::give_back(Page* page, size_t spare) {
    BIDE_ASSERT(page->used == 0, "a page is given back empty");
    page->link(empty_);
    ++empty_count_;
    Chunk* chunk = page->chunk;
    if (++chunk->empty == chunk->pages && (empty_count_ - chunk->pages) * page_size >= spare) release(chunk);
}

void Pages::release_empty_chunks() {
    for (Chunk* chunk = chunks_; chunk != nullptr;) {
        Chunk* next = chunk->next;
        if (chunk->empty == chunk->pages) release(chunk);
        chunk = next;
    }
}

void Pages::release(Chunk* chunk) {
    for (size_t index = 0; index < chunk->pages; ++index) chunk->page(index)->unlink(empty_);
    empty_count_ -= chunk->pages;
    page_count_ -= chunk->pages;
    (chunk->previous != nullptr ? chunk->previous->next : chunks_) = chunk->next;
    if (chunk->next != nullptr) chunk->next->previous = chunk->previous;
    memory_.release(chunk, Chunk::bytes(chunk->pages));
}

}  // namespace bide::vm
