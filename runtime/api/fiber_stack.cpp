// Fiber stacks on Boost.Context, and in a build that has none.
#include "runtime/api/fiber_stack.hpp"

#ifdef BIDE_NO_FIBERS

namespace bide::detail {

// NOLINTBEGIN(readability-convert-member-functions-to-static)
bool FiberStack::is_built_in() noexcept { return false; }
bool FiberStack::allocate(std::size_t /*size*/) noexcept { return false; }
void FiberStack::release() noexcept {}
bool FiberStack::enter() noexcept { return false; }
void FiberStack::leave() noexcept {}
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace bide::detail

#elif !defined(_WIN32)

#include <sys/mman.h>

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <cstdint>
#include <memory>
#include <new>
#include <utility>

#ifdef __has_feature
#define BIDE_HAS_FEATURE(name) __has_feature(name)
#else
#define BIDE_HAS_FEATURE(name) 0
#endif

#if defined(__GNUC__) && (defined(__SANITIZE_ADDRESS__) || BIDE_HAS_FEATURE(address_sanitizer))
#include <sanitizer/asan_interface.h>
#define UNDER_ASAN(statement) statement
#define UNSEEN_BY_ASAN __attribute__((no_sanitize_address, noinline))
#else
#define UNDER_ASAN(statement) (void)0
#define UNSEEN_BY_ASAN
#endif

#if defined(__SANITIZE_THREAD__) || BIDE_HAS_FEATURE(thread_sanitizer)
#include <sanitizer/tsan_interface.h>
#define UNDER_TSAN(statement) statement
#else
#define UNDER_TSAN(statement) (void)0
#endif

namespace bide::detail {
namespace {

/// A whole number of pages on every system, and more than a frame with a large buffer would step over.
constexpr std::size_t guard_size = std::size_t{64} << 10U;

}  // namespace

/// Boost's own allocator does not report a missing guard, and cannot keep a stack for the next call.
struct LentStack {
    [[nodiscard]] boost::context::stack_context allocate() const noexcept {
        boost::context::stack_context stack;
        stack.size = size;
        stack.sp = bottom + size;
        return stack;
    }
    void deallocate(boost::context::stack_context& /*stack*/) const noexcept {}

    char* bottom;
    std::size_t size;
};

// Boost throws through a fiber that is destroyed, and ends one that returns with a switch that the sanitizers cannot be
// told of. So none does either: it is left for the last time, and forgotten. It owns nothing but the lent stack.
struct FiberStack::Context {
    explicit Context(LentStack lent) noexcept : stack(lent) {}
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context() {
        forget();
        munmap(stack.bottom - guard_size, guard_size + stack.size);
    }

    void forget() noexcept {
        std::construct_at(&other_side);
        UNDER_ASAN(__asan_unpoison_memory_region(stack.bottom, stack.size));
        UNDER_TSAN(if (thread != nullptr) __tsan_destroy_fiber(std::exchange(thread, nullptr)));
    }

    // With no place for its fake stack, AddressSanitizer takes the switch to be the last, and frees that stack.
    UNSEEN_BY_ASAN void switch_out([[maybe_unused]] void** fake_stack) noexcept {
        UNDER_ASAN(__sanitizer_start_switch_fiber(fake_stack, caller_bottom, caller_size));
        UNDER_TSAN(__tsan_switch_to_fiber(caller_thread, 0));
        other_side = std::move(other_side).resume();
    }

    LentStack stack;
    boost::context::fiber other_side;  ///< Where the side that is not running goes on. Empty until the body begins.

    // What the sanitizers are told at each switch.
    const void* caller_bottom = nullptr;
    std::size_t caller_size = 0;
    void* thread = nullptr;
    void* caller_thread = nullptr;
};

bool FiberStack::is_built_in() noexcept { return true; }

bool FiberStack::allocate(std::size_t size) noexcept {
    size = (std::clamp(size, smallest_size, SIZE_MAX / 2) + guard_size - 1) / guard_size * guard_size;
    void* block = mmap(nullptr, guard_size + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) return false;
    if (mprotect(block, guard_size, PROT_NONE) == 0)
        context_ = new (std::nothrow) Context({static_cast<char*>(block) + guard_size, size});
    if (!is_allocated()) munmap(block, guard_size + size);
    return is_allocated();
}

void FiberStack::release() noexcept { delete std::exchange(context_, nullptr); }

bool FiberStack::enter() noexcept {
    Context& context = *context_;
    const auto run_body = [this](boost::context::fiber&& caller) {
        UNDER_ASAN(__sanitizer_finish_switch_fiber(nullptr, &context_->caller_bottom, &context_->caller_size));
        context_->other_side = std::move(caller);
        body_(argument_);
        body_ = nullptr;
        context_->switch_out(nullptr);
        return boost::context::fiber();
    };
    [[maybe_unused]] void* fake_stack = nullptr;
    UNDER_ASAN(__sanitizer_start_switch_fiber(&fake_stack, context.stack.bottom, context.stack.size));
    UNDER_TSAN(if (context.thread == nullptr) context.thread = __tsan_create_fiber(0));
    UNDER_TSAN(context.caller_thread = __tsan_get_current_fiber());
    UNDER_TSAN(__tsan_switch_to_fiber(context.thread, 0));
    // Making a fiber visits its stack, so that is done while the sanitizers expect a switch.
    if (!context.other_side)
        context.other_side = boost::context::fiber(std::allocator_arg, LentStack(context.stack), run_body);
    context.other_side = std::move(context.other_side).resume();
    UNDER_ASAN(__sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr));
    if (has_returned()) context.forget();
    return true;
}

void FiberStack::leave() noexcept {
    void* fake_stack = nullptr;
    context_->switch_out(&fake_stack);
    UNDER_ASAN(__sanitizer_finish_switch_fiber(fake_stack, &context_->caller_bottom, &context_->caller_size));
}

}  // namespace bide::detail

#endif
