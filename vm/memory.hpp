#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <string>
#include <unordered_map>
#include <vector>

#include "vm/pointer_tags.hpp"

namespace bide::vm {

// The host's allocator. With no functions, the C library's is used.
struct HostAllocator {
    void* (*allocate)(void* context, size_t size, size_t alignment) = nullptr;
    void (*release)(void* context, void* block, size_t size, size_t alignment) = nullptr;
    void* context = nullptr;
};

// The one source of a VM's memory. Past the cap, or when the host refuses, it throws std::bad_alloc.
class Memory final : public std::pmr::memory_resource {
public:
    Memory(HostAllocator host, size_t cap) : host_{host}, cap_{cap == 0 ? SIZE_MAX : cap} {}

    // Gives null in place of throwing.
    void* try_allocate(size_t size) noexcept;
    void release(void* block, size_t size) noexcept;

    size_t used() const { return used_; }
    size_t cap() const { return cap_; }

private:
    void* do_allocate(size_t size, size_t alignment) override;
    void do_deallocate(void* block, size_t size, size_t alignment) override;
    bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
    void give_back(void* block, size_t asked) const noexcept;

    HostAllocator host_;
    size_t cap_;
    size_t used_ = 0;
    PointerTags tags_;
};

template <class T>
using Vector = std::pmr::vector<T>;
template <class Key, class Mapped>
using HashMap = std::pmr::unordered_map<Key, Mapped>;
using Text = std::pmr::string;

template <class T>
struct Releaser {
    Memory* memory = nullptr;

    void operator()(T* object) const {
        object->~T();
        memory->release(object, sizeof(T));
    }
};

template <class T>
using Owned = std::unique_ptr<T, Releaser<T>>;

template <class T, class... Arguments>
Owned<T> make_owned(Memory& memory, Arguments&&... arguments) {
    void* block = memory.allocate(sizeof(T));
    try {
        return Owned<T>{new (block) T{std::forward<Arguments>(arguments)...}, {&memory}};
    } catch (...) {
        memory.release(block, sizeof(T));
        throw;
    }
}

// Makes sure that the next push_back cannot fail, for a change that must happen whole or not at all.
template <class T>
void reserve_one_more(Vector<T>& items) {
    if (items.size() == items.capacity()) items.reserve(items.size() * 2 + 8);
}

}  // namespace bide::vm
