// Fiber stacks on Windows' own fibers, which need no library, and in which an exception can be thrown and caught.
#include "runtime/api/fiber_stack.hpp"

#if defined(_WIN32) && !defined(BIDE_NO_FIBERS)

#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <algorithm>
#include <cstdint>
#include <new>
#include <utility>

namespace bide::detail {

struct FiberStack::Context {
    // A fiber that returned would end its thread, so one runs each body in turn.
    static void WINAPI run_bodies(void* owner) noexcept {
        auto& stack = *static_cast<FiberStack*>(owner);
        for (;;) {
            stack.body_(stack.argument_);
            stack.body_ = nullptr;
            stack.leave();
        }
    }

    void* fiber = nullptr;
    void* caller = nullptr;
};

bool FiberStack::is_built_in() noexcept { return true; }

bool FiberStack::allocate(std::size_t size) noexcept {
    context_ = new (std::nothrow) Context;
    if (context_ == nullptr) return false;
    // The system keeps its guard pages inside what is reserved.
    const std::size_t reserved = std::clamp(size, smallest_size, SIZE_MAX / 2) + smallest_size;
    context_->fiber = CreateFiberEx(0, reserved, FIBER_FLAG_FLOAT_SWITCH, Context::run_bodies, this);
    if (context_->fiber == nullptr) delete std::exchange(context_, nullptr);
    return is_allocated();
}

void FiberStack::release() noexcept {
    if (!is_allocated()) return;
    DeleteFiber(context_->fiber);
    delete std::exchange(context_, nullptr);
}

// The thread is left as it was found, since the game may have fibers of its own.
bool FiberStack::enter() noexcept {
    const bool was_fiber = IsThreadAFiber() != FALSE;
    context_->caller = was_fiber ? GetCurrentFiber() : ConvertThreadToFiberEx(nullptr, FIBER_FLAG_FLOAT_SWITCH);
    if (context_->caller == nullptr) return false;
    SwitchToFiber(context_->fiber);
    if (!was_fiber) ConvertFiberToThread();
    return true;
}

void FiberStack::leave() noexcept { SwitchToFiber(context_->caller); }

}  // namespace bide::detail

#endif
