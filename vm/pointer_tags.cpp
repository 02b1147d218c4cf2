#include "vm/pointer_tags.hpp"

#include <algorithm>
#include <new>

#include "vm/value.hpp"

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace bide::vm {

namespace {

constexpr unsigned pointer_tag_shift = 56;
// Arm's memory tagging extension keeps one tag for this many bytes.
constexpr size_t tag_granule = 16;

// Instructions are given as numbers, since an assembler refuses them unless the whole game is built for the extension.
#if defined(__aarch64__) && defined(__linux__) && defined(__GNUC__)
bool has_memory_tags() {
    constexpr unsigned long extension = 1UL << 18U;  // HWCAP2_MTE, which older headers lack.
    static const bool has = (getauxval(AT_HWCAP2) & extension) != 0;
    return has;
}

bool is_memory_tagged(uint64_t address) {
    register uint64_t pointer __asm__("x0") = address;
    __asm__ volatile(".inst 0xD9600000" : "+r"(pointer) : : "memory");  // ldg x0, [x0]
    return pointer != address;
}

// Gives the memory the tag of this pointer to it.
void tag_memory(uint64_t block, size_t size) {
    for (size_t offset = 0; offset < size; offset += tag_granule) {
        register uint64_t pointer __asm__("x0") = block + offset;
        __asm__ volatile(".inst 0xD9200800" : : "r"(pointer) : "memory");  // stg x0, [x0]
    }
}
#else
constexpr bool has_memory_tags() { return false; }
constexpr bool is_memory_tagged(uint64_t /*address*/) { return false; }
void tag_memory(uint64_t /*block*/, size_t /*size*/) {}
#endif

void* block_at(uint64_t address) { return reinterpret_cast<void*>(static_cast<uintptr_t>(address)); }

}  // namespace

size_t PointerTags::padded(size_t size) {
    // A granule that was shared with a neighbour could not change its tag.
    const size_t unit = has_memory_tags() ? tag_granule : 1;
    return std::max({size, unit, (size + unit - 1) / unit * unit});
}

void* PointerTags::remove(void* block, size_t size) noexcept {
    const uint64_t tagged = reinterpret_cast<uintptr_t>(block);
    const auto tag = static_cast<uint8_t>(tagged >> pointer_tag_shift);
    const uint64_t address = tagged ^ (uint64_t{tag} << pointer_tag_shift);
    if (address + size > Value::payload_mask) return nullptr;
    if (!usual_) usual_ = tag;
    if (tag != *usual_) {
        try {
            unusual_.emplace(address, tag);
        } catch (const std::bad_alloc&) {
            return nullptr;
        }
    }
    if (tag != 0 && has_memory_tags() && is_memory_tagged(address)) {
        is_checked_ = true;
        tag_memory(address, size);
    }
    return block_at(address);
}

void* PointerTags::restore(void* block, size_t size) noexcept {
    const uint64_t address = reinterpret_cast<uintptr_t>(block);
    uint8_t tag = usual_.value_or(0);
    if (!unusual_.empty()) {
        if (const auto listed = unusual_.extract(address)) tag = listed.mapped();
    }
    const uint64_t tagged = address | uint64_t{tag} << pointer_tag_shift;
    if (is_checked_ && tag != 0) tag_memory(tagged, size);
    return block_at(tagged);
}

}  // namespace bide::vm
