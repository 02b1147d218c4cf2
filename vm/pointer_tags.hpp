#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>

namespace bide::vm {

// An allocator may put a tag in the top byte of a pointer, as Android's does, and a value has no room for one.
// So the VM sees each block without its tag, and the allocator gets it back with it.
class PointerTags {
public:
    // What to ask the allocator for, so that a block of this size can lose its tag.
    static size_t padded(size_t size);

    // Gives null if the address does not fit a value even so, or if there is no memory to remember the tag in.
    void* remove(void* block, size_t size) noexcept;
    void* restore(void* block, size_t size) noexcept;

private:
    // Most allocators have one tag or none, so only blocks that differ from the first are listed.
    std::optional<uint8_t> usual_;
    std::unordered_map<uint64_t, uint8_t> unusual_;
    // Whether the processor compares each pointer's tag with one that it keeps for the memory.
    bool is_checked_ = false;
};

}  // namespace bide::vm
