// A C++ heap that is counted and can be made to fail. Linking heap.cpp replaces `operator new`.
#pragma once

#include <bide/options.hpp>
#include <cstddef>
#include <limits>

namespace bide::faults {

/// One source of memory.
struct Supply {
    static constexpr std::size_t never = std::numeric_limits<std::size_t>::max();

    void* take(std::size_t size, std::size_t alignment) noexcept;
    void give_back(void* block) noexcept;

    std::size_t bytes = 0;  ///< Taken, and not given back.
    std::size_t requests = 0;
    std::size_t first_refused = never;
    bool refuses_once = false;
};

Supply& cpp_heap() noexcept;
Supply& script_memory() noexcept;
Allocator script_allocator() noexcept;

}  // namespace bide::faults
