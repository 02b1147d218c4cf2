// This uses the switch beneath boost::context::fiber. That class throws through a stack when it is destroyed, and
// makes switches of its own that the sanitizers cannot be told of. Its allocator does not report a missing guard.
#include "runtime/api/fiber_stack.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <boost/context/detail/fcontext.hpp>
#include <cstdint>
#include <utility>

#ifdef __has_feature
#define BIDE_HAS_FEATURE(name) __has_feature(name)
#else
#define BIDE_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || BIDE_HAS_FEATURE(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define UNDER_ASAN(statement) statement
#else
#define UNDER_ASAN(statement) (void)0
#endif

#if defined(__SANITIZE_THREAD__) || BIDE_HAS_FEATURE(thread_sanitizer)
#include <sanitizer/tsan_interface.h>
#define UNDER_TSAN(statement) statement
#else
#define UNDER_TSAN(statement) (void)0
#endif

namespace bide::detail {
namespace {

namespace context = boost::context::detail;

/// A whole number of pages on every system, and more than a frame with a large buffer would step over.
constexpr std::size_t guard_size = std::size_t{64} << 10U;

}  // namespace

bool FiberStack::allocate(std::size_t size) noexcept {
    size = (std::clamp(size, smallest_size, SIZE_MAX / 2) + guard_size - 1) / guard_size * guard_size;
    void* block = mmap(nullptr, guard_size + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) return false;
    bottom_ = static_cast<char*>(block) + guard_size;
    size_ = size;
    if (mprotect(block, guard_size, PROT_NONE) != 0) release();
    return is_allocated();
}

void FiberStack::release() noexcept {
    if (!is_allocated()) return;
    forget_thread();
    munmap(std::exchange(bottom_, nullptr) - guard_size, guard_size + size_);
}

// The first frame never returns, so the sanitizers still count it as there.
void FiberStack::forget_thread() noexcept {
    UNDER_ASAN(__asan_unpoison_memory_region(bottom_, size_));
    UNDER_TSAN(if (thread_ != nullptr) __tsan_destroy_fiber(std::exchange(thread_, nullptr)));
}

void FiberStack::prepare(Body body, void* argument) noexcept {
    body_ = body;
    argument_ = argument;
    UNDER_TSAN(thread_ = __tsan_create_fiber(0));
    other_side_ = context::make_fcontext(bottom_ + size_, size_, [](context::transfer_t from) {
        auto& stack = *static_cast<FiberStack*>(from.data);
        UNDER_ASAN(__sanitizer_finish_switch_fiber(nullptr, &stack.caller_bottom_, &stack.caller_size_));
        stack.other_side_ = from.fctx;
        stack.body_(stack.argument_);
        stack.body_ = nullptr;
        stack.switch_out(nullptr);
    });
}

void FiberStack::enter() noexcept {
    [[maybe_unused]] void* fake_stack = nullptr;
    UNDER_ASAN(__sanitizer_start_switch_fiber(&fake_stack, bottom_, size_));
    UNDER_TSAN(caller_thread_ = __tsan_get_current_fiber());
    UNDER_TSAN(__tsan_switch_to_fiber(thread_, 0));
    other_side_ = context::jump_fcontext(other_side_, this).fctx;
    UNDER_ASAN(__sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr));
    if (has_returned()) forget_thread();
}

void FiberStack::leave() noexcept {
    void* fake_stack = nullptr;
    switch_out(&fake_stack);
    UNDER_ASAN(__sanitizer_finish_switch_fiber(fake_stack, &caller_bottom_, &caller_size_));
}

// With no place for its fake stack, AddressSanitizer takes the switch to be this stack's last.
void FiberStack::switch_out([[maybe_unused]] void** fake_stack) noexcept {
    UNDER_ASAN(__sanitizer_start_switch_fiber(fake_stack, caller_bottom_, caller_size_));
    UNDER_TSAN(__tsan_switch_to_fiber(caller_thread_, 0));
    other_side_ = context::jump_fcontext(other_side_, nullptr).fctx;
}

}  // namespace bide::detail
