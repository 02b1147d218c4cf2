#include "tests/faults/heap.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

namespace bide::faults {
namespace {

/// Lies just before each block.
struct Label {
    void* start;
    std::size_t size;
};

}  // namespace

void* Supply::take(std::size_t size, std::size_t alignment) noexcept {
    const std::size_t request = requests++;
    if (refuses_once ? request == first_refused : request >= first_refused) return nullptr;
    const std::size_t margin = std::max({alignment, alignof(std::max_align_t), sizeof(Label)});
    const Label label{std::aligned_alloc(margin, (size / margin + 2) * margin), size};
    if (label.start == nullptr) return nullptr;
    char* block = static_cast<char*>(label.start) + margin;
    std::memcpy(block - sizeof label, &label, sizeof label);
    bytes += size;
    return block;
}

void Supply::give_back(void* block) noexcept {
    if (block == nullptr) return;
    Label label{};
    std::memcpy(&label, static_cast<char*>(block) - sizeof label, sizeof label);
    bytes -= label.size;
    // So that a use after this goes wrong even with no sanitizer.
    std::memset(block, 0xDB, label.size);
    std::free(label.start);
}

Supply& cpp_heap() noexcept {
    static Supply supply;
    return supply;
}

Supply& script_memory() noexcept {
    static Supply supply;
    return supply;
}

Allocator script_allocator() noexcept {
    return {[](void*, std::size_t size, std::size_t alignment) { return script_memory().take(size, alignment); },
            [](void*, void* block, std::size_t, std::size_t) { script_memory().give_back(block); }};
}

}  // namespace bide::faults

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    return bide::faults::cpp_heap().take(size, 1);
}

void* operator new(std::size_t size) {
    void* block = operator new(size, std::nothrow);
    return block != nullptr ? block : throw std::bad_alloc();
}

void operator delete(void* block) noexcept { bide::faults::cpp_heap().give_back(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { bide::faults::cpp_heap().give_back(block); }
