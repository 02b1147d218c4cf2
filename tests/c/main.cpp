// Runs the tests that are written in C. It is a program of its own because it replaces `operator new`.
//   usage: c-tests [STRIDE]    With a stride, every so many allocations of each test are then failed in turn.
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string>

#include "host.h"

namespace {

// A DLL of the C++ library keeps its own `operator new`, so some blocks are freed here that were never counted.
#ifdef _WIN32
constexpr bool counts_every_block = false;
#else
constexpr bool counts_every_block = true;
#endif

int failures = 0;
long blocks_held = 0;
long blocks_made = 0;
/// Which allocation after begin_starving fails, from 0, or -1.
long planned = -1;
long allocations_left = -1;
bool has_begun = false;
bool has_run_out = false;
bool stays_starved = false;

bool may_allocate() {
    if (allocations_left != 0) {
        allocations_left -= allocations_left > 0 ? 1 : 0;
        return true;
    }
    has_run_out = true;
    if (!stays_starved) allocations_left = -1;
    return false;
}

void take_back(void* block) {
    blocks_held -= block != nullptr ? 1 : 0;
    std::free(block);
}

/// Whether an allocation failed.
bool run_with(const Test& test, long failing) {
    planned = failing;
    has_begun = has_run_out = false;
    const long before = blocks_held;
    test.run();
    allocations_left = -1;
    if (counts_every_block && blocks_held != before) {
        std::printf("%s: %ld blocks leak if allocation %ld fails\n", test.name, blocks_held - before, failing);
        ++failures;
    }
    return has_run_out;
}

}  // namespace

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    void* block = may_allocate() ? std::malloc(size) : nullptr;
    blocks_held += block != nullptr ? 1 : 0;
    ++blocks_made;
    return block;
}

void* operator new(std::size_t size) {
    void* block = operator new(size, std::nothrow);
    return block != nullptr ? block : throw std::bad_alloc();
}

void operator delete(void* block) noexcept { take_back(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { take_back(block); }

void* test_allocate(void* /*user*/, size_t size, size_t alignment) {
    return may_allocate() ? ++blocks_held, operator new(size, std::align_val_t{alignment}) : nullptr;
}

void test_deallocate(void* /*user*/, void* block, size_t /*size*/, size_t alignment) {
    --blocks_held;
    operator delete(block, std::align_val_t{alignment});
}

long heap_allocations(void) { return blocks_made; }

void begin_starving(void) {
    if (!has_begun) allocations_left = planned;
    has_begun = true;
}

void check(int holds, const char* what, const char* file, int line) {
    if (holds != 0 || has_run_out) return;
    std::printf("%s:%d: %s\n", file, line, what);
    ++failures;
}

int main(int count, char** arguments) {
    const long stride = count > 1 ? std::stol(arguments[1]) : 0;
    int tests = 0;
    long starved = 0;
    for (const Test* list : {lifetime_tests, native_tests, value_tests, save_tests}) {
        for (const Test* test = list; test->name != nullptr; ++test, ++tests) {
            const int before = failures;
            run_with(*test, -1);
            for (const bool for_good : {false, true}) {
                stays_starved = for_good;
                for (long at = stride > 0 ? tests % stride : 0; stride > 0 && failures == before && run_with(*test, at);
                     at += stride)
                    ++starved;
            }
            if (failures != before) std::printf("FAILED %s\n", test->name);
        }
    }
    std::printf("%d tests, %ld starved runs, %d failures\n", tests, starved, failures);
    return failures == 0 ? 0 : 1;
}
