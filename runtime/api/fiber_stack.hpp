// A guarded C++ stack, and switching to and from it. This is all of Bide that knows Boost.Context.
#pragma once

#include <cstddef>

namespace bide::detail {

class FiberStack {
public:
    using Body = void (*)(void* argument) noexcept;

    /// The library's own calls, with the throwing of an exception, need about a quarter of this.
    static constexpr std::size_t smallest_size = std::size_t{64} << 10U;

    FiberStack() = default;
    FiberStack(const FiberStack&) = delete;
    FiberStack& operator=(const FiberStack&) = delete;
    /// Never unwinds a body that has not returned.
    ~FiberStack() { release(); }

    /// Tells whether the system gave the memory and its guard.
    [[nodiscard]] bool allocate(std::size_t size) noexcept;
    void release() noexcept;
    [[nodiscard]] bool is_allocated() const noexcept { return bottom_ != nullptr; }

    /// The next `enter` begins `body`.
    void prepare(Body body, void* argument) noexcept;
    /// Runs the body until it leaves or returns.
    void enter() noexcept;
    /// For the body: goes back to where it was last entered from.
    void leave() noexcept;
    [[nodiscard]] bool has_returned() const noexcept { return body_ == nullptr; }

private:
    void switch_out(void** fake_stack) noexcept;
    void forget_thread() noexcept;

    char* bottom_ = nullptr;
    std::size_t size_ = 0;
    Body body_ = nullptr;
    void* argument_ = nullptr;
    void* other_side_ = nullptr;  ///< Where the side that is not running goes on.

    // What the sanitizers are told at each switch.
    [[maybe_unused]] const void* caller_bottom_ = nullptr;
    [[maybe_unused]] std::size_t caller_size_ = 0;
    [[maybe_unused]] void* thread_ = nullptr;
    [[maybe_unused]] void* caller_thread_ = nullptr;
};

}  // namespace bide::detail
