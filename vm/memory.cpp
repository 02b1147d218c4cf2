#include "vm/memory.hpp"

#include <cstdlib>

#include "vm/value.hpp"

namespace bide::vm {

namespace {
constexpr size_t block_alignment = alignof(std::max_align_t);
}

void* Memory::try_allocate(size_t size) noexcept {
    if (size > cap_ - used_) return nullptr;
    const size_t asked = size == 0 ? 1 : size;
    void* block =
        host_.allocate != nullptr ? host_.allocate(host_.context, asked, block_alignment) : std::malloc(asked);
    if (block == nullptr) return nullptr;
    used_ += size;
    // A value has room for 48 bits of address.
    if (uint64_t{reinterpret_cast<uintptr_t>(block)} + size > Value::payload_mask) {
        release(block, size);
        return nullptr;
    }
    return block;
}

void Memory::release(void* block, size_t size) noexcept {
    used_ -= size;
    if (host_.release != nullptr) {
        host_.release(host_.context, block, size == 0 ? 1 : size, block_alignment);
    } else if (host_.allocate == nullptr) {
        std::free(block);
    }
}

void* Memory::do_allocate(size_t size, size_t /*alignment*/) {
    void* block = try_allocate(size);
    if (block == nullptr) throw std::bad_alloc{};
    return block;
}

void Memory::do_deallocate(void* block, size_t size, size_t /*alignment*/) { release(block, size); }

}  // namespace bide::vm
