// A guarded C++ stack, and switching to and from it. This is all of Bide that knows how the system does that.
#pragma once

#include <cstddef>

namespace bide::detail {

class FiberStack {
public:
    using Body = void (*)(void* argument) noexcept;

    /// The library's own calls, with the throwing of an exception, need about a quarter of this.
    static constexpr std::size_t smallest_size = std::size_t{64} << 10U;

    /// False in a build without fiber natives, where no stack can be allocated.
    [[nodiscard]] static bool is_built_in() noexcept;

    FiberStack() = default;
    FiberStack(const FiberStack&) = delete;
    FiberStack& operator=(const FiberStack&) = delete;
    /// Never unwinds a body that has not returned.
    ~FiberStack() { release(); }

    /// Tells whether the system gave the memory and its guard.
    [[nodiscard]] bool allocate(std::size_t size) noexcept;
    void release() noexcept;
    [[nodiscard]] bool is_allocated() const noexcept { return context_ != nullptr; }

    /// The next `enter` begins `body`.
    void prepare(Body body, void* argument) noexcept {
        body_ = body;
        argument_ = argument;
    }
    /// Runs the body until it leaves or returns. Tells whether the system could switch.
    [[nodiscard]] bool enter() noexcept;
    /// For the body: goes back to where it was last entered from.
    void leave() noexcept;
    [[nodiscard]] bool has_returned() const noexcept { return body_ == nullptr; }

private:
    struct Context;

    Context* context_ = nullptr;
    Body body_ = nullptr;
    void* argument_ = nullptr;
};

}  // namespace bide::detail
