// Preloaded on aarch64, it puts a tag in the top byte of each pointer from malloc, and stops if free gets another.
#include <sys/prctl.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void __libc_free(void* block);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

namespace {

constexpr std::uint64_t top_byte = std::uint64_t{0xFF} << 56U;

// The tag is a hash of the address, so all 256 occur, and no table is needed to check one.
void* tagged(void* block) {
    const auto address = reinterpret_cast<std::uintptr_t>(block);
    return reinterpret_cast<void*>(address | (address * 0x9E37'79B9'7F4A'7C15 & top_byte));
}

void* untagged(void* block) {
    void* plain = reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(block) & ~top_byte);
    if (tagged(plain) != block) {
        (void)std::fputs("A block came back without its tag.\n", stderr);
        std::abort();
    }
    return plain;
}

// The kernel must be told to accept such pointers.
const int allowed = prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE, 0, 0, 0);

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {
void* malloc(std::size_t size) noexcept { return tagged(__libc_malloc(size)); }
void* calloc(std::size_t count, std::size_t size) noexcept { return tagged(__libc_calloc(count, size)); }
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
    return tagged(__libc_memalign(alignment, size));
}
void* realloc(void* block, std::size_t size) noexcept { return tagged(__libc_realloc(untagged(block), size)); }
void free(void* block) noexcept { __libc_free(untagged(block)); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
