#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "vm/memory.hpp"

namespace bide::vm {

constexpr size_t page_size = 8192;
constexpr size_t largest_small_size = 512;

// Sizes rise by 8 up to 160, where most things are, then by 32.
constexpr size_t size_class_count = 32;
constexpr size_t size_class_of(size_t size) { return size <= 160 ? (size + 7) / 8 : 15 + (size + 31) / 32; }
constexpr size_t size_of_class(size_t index) { return index <= 20 ? index * 8 : (index - 15) * 32; }

// The link lies past the first word, where a free cell keeps its kind.
struct FreeSlot {
    uint64_t header;
    FreeSlot* next;
};

constexpr size_t slot_size_of(size_t size_class) { return std::max(size_of_class(size_class), sizeof(FreeSlot)); }

struct Chunk;

// Slots of one size. It is aligned to its size, so a slot's address gives its page.
struct alignas(8) Page {
    Page* next;
    Page* previous;
    Page* next_available;
    Chunk* chunk;
    FreeSlot* free;
    uint16_t slot_size;
    uint16_t slot_count;
    uint16_t used;

    char* begin() { return reinterpret_cast<char*>(this + 1); }
    char* end() { return begin() + size_t{slot_size} * slot_count; }
    static Page* of(void* slot) {
        return reinterpret_cast<Page*>(reinterpret_cast<uintptr_t>(slot) & ~(page_size - 1));
    }

    void link(Page*& head);
    void unlink(Page*& head);
};

// Cuts pages from larger chunks of the host's memory, and gives back chunks that fall empty.
class Pages {
public:
    explicit Pages(Memory& memory) : memory_{memory} {}
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;
    ~Pages();

    // A page whose slots are all free and listed.
    Page* take(size_t size_class);
    // Keeps up to `spare` bytes of empty pages for reuse.
    void give_back(Page* page, size_t spare);
    void release_empty_chunks();

private:
    void add_chunk();
    void release(Chunk* chunk);

    Memory& memory_;
    Chunk* chunks_ = nullptr;
    Page* empty_ = nullptr;
    size_t empty_count_ = 0;
    size_t page_count_ = 0;
};

}  // namespace bide::vm
