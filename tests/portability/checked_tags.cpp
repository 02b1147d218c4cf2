// For a processor that checks tags at each access: a VM's blocks can be used without their tags, and then freed.
#include <algorithm>
#include <cstdint>
#include <cstdio>

#include "vm/memory.hpp"

int main() try {
    bide::vm::Memory memory({}, 0);
    for (std::size_t size = 1; size < 1'000'000; size += size / 16 + 1) {
        auto* block = static_cast<char*>(memory.allocate(size));
        if (std::uint64_t{reinterpret_cast<std::uintptr_t>(block)} >> 48U != 0) return 1;
        std::fill_n(block, size, 'x');
        memory.release(block, size);
    }
    return std::puts("Blocks of each size were written and freed.") >= 0 ? 0 : 1;
} catch (...) {
    return 1;
}
