#include "vm/memory.hpp"

#include <cstdlib>

namespace bide::vm {

namespace {
constexpr size_t block_alignment = alignof(std::max_align_t);
}

void* Memory::try_allocate(size_t size) noexcept {
    if (size > cap_ - used_) return nullptr;
    const size_t asked = PointerTags::padded(size);
    void* block =
        host_.allocate != nullptr ? host_.allocate(host_.context, asked, block_alignment) : std::malloc(asked);
    if (block == nullptr) return nullptr;
    void* untagged = tags_.remove(block, asked);
    if (untagged == nullptr) {
        give_back(block, asked);
        return nullptr;
    }
    used_ += size;
    return untagged;
}

void Memory::release(void* block, size_t size) noexcept {
    used_ -= size;
    const size_t asked = PointerTags::padded(size);
    give_back(tags_.restore(block, asked), asked);
}

void Memory::give_back(void* block, size_t asked) const noexcept {
    if (host_.release != nullptr) {
        host_.release(host_.context, block, asked, block_alignment);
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
