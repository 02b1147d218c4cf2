// What a native sees of the call that it serves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <optional>
#include <string>
#include <string_view>

#include "bide/convert.hpp"
#include "bide/detail/core.hpp"
#include "bide/detail/standard_types.hpp"
#include "bide/error.hpp"
#include "bide/value.hpp"

namespace bide {

namespace detail {
struct CallAccess;
}

/// What a native returns when it has told its Call how to end, so that all its `return`s have one type.
class Outcome {
    friend class Call;
    Outcome() = default;
};

/// The optional first parameter of a native or a handler. It lives until that returns.
///
/// A native may lock once. The lock holds from that moment: a raise before it does not open it, and one after it
/// does, even inside the same native. The call then gives the lock's payload, or what its resume handler makes,
/// whatever the native returns. A handler or a property cannot lock. The lock keeps each argument that the native took
/// a copy of as it was then, for the handlers and Vm::pending_locks.
///
/// What goes wrong here is thrown in the script once the native returns. The first failure wins, and undoes the lock.
class Call {
public:
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() = default;

    /// Everything is legal on it here except `tick`, `run_ready`, `snapshot`, `save`, `load`, `reload` and
    /// collecting.
    [[nodiscard]] Vm& vm() const noexcept;

    /// The process that made the call, as `current()` gives it.
    [[nodiscard]] Result<Process> process() const;

    /// In a resume handler, what opened the lock. Nil elsewhere.
    [[nodiscard]] Value payload() const;

    /// False where a lock would throw, as inside a `defer` block. Ask before starting work that must not be left half
    /// done.
    [[nodiscard]] bool can_lock() const noexcept;

    /// What the built-in `skipping` gives, so that a native can leave out a sound or a flash.
    [[nodiscard]] bool skipping() const noexcept;

    /// Locks until the event is raised on the object, or globally. Throws `gone`, or `lock` where none is allowed.
    Outcome lock(ObjectRef object, std::string_view event);
    Outcome lock(std::string_view event);

    /// Sleeps as the built-ins of these names do.
    Outcome wait(double seconds);
    Outcome wait_ticks(std::uint64_t ticks);

    /// Locks until the ticket is used. It is for work with no object to raise on, such as a menu. If the lock is
    /// refused, the ticket is not pending.
    [[nodiscard]] Ticket ticket();

    /// Ends with this result, without locking.
    Outcome give(const Input& result);

    /// Ends by throwing `{kind, message}` in the script. A native may also return a failed Status or Result. A C++
    /// exception, and any kind that is not one of the language's, become a `native` error.
    Outcome fail(std::string_view kind, std::string_view message);

private:
    friend class detail::Core;
    friend struct detail::CallAccess;

    Call(detail::Core& core, const std::uint64_t* arguments, std::size_t count) noexcept
        : core_(&core), arguments_(arguments), count_(count), failure_(std::nullopt) {}

    /// These keep what `body` throws as the call's failure, and do nothing once it has one.
    template <class Body>
    bool attempt(Body body) noexcept;
    template <class Body>
    Outcome attempt_lock(Body body) noexcept;

    detail::Core* core_;
    const std::uint64_t* arguments_;
    std::size_t count_;
    const Value* payload_ = nullptr;
    bool may_lock_ = false;
    bool locked_ = false;
    /// Only the arguments are to be read, to see whether an overload takes them.
    bool is_trial_ = false;
    Value result_;
    /// A List of the Lists and Maps that went into the native's copied arguments, or nil.
    Value containers_read_;
    /// The Texts that the native has taken as views, as they were shown.
    std::forward_list<std::string> shown_;
    std::optional<Error> failure_;
    /// Which argument the failure is about, from 1, or 0.
    std::size_t failed_argument_ = 0;
};

/// As a native's last parameter, takes all further arguments. It lives until the native returns.
class Rest {
public:
    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    /// Nil past the end.
    [[nodiscard]] Value operator[](std::size_t index) const;

private:
    friend struct detail::CallAccess;

    Rest(Call& call, std::size_t first, std::size_t size) noexcept : call_(&call), first_(first), size_(size) {}

    Call* call_;
    std::size_t first_;
    std::size_t size_;
};

namespace detail {

/// The way into a Call for the templates that read arguments.
struct CallAccess {
    static std::size_t count(const Call& call) noexcept { return call.count_; }
    static bool is_trial(const Call& call) noexcept { return call.is_trial_; }
    static std::uint64_t bits(const Call& call, std::size_t index) noexcept { return call.arguments_[index]; }
    static void give(Call& call, std::uint64_t bits) noexcept { call.result_ = Access::make(bits); }
    static Rest rest(Call& call, std::size_t first) noexcept {
        return {call, first, call.count_ > first ? call.count_ - first : 0};
    }

    // Each of these fails the call before it gives false.
    static bool read_value(Call& call, std::size_t index, Value& value);
    static bool read_text(Call& call, std::size_t index, std::string_view& text);
    static bool read_pointer(Call& call, std::size_t index, const TypeKey* type, bool may_write,
                             std::uint64_t& pointer);
    /// Has `read` copy the argument into `to`, and notes what it looks into, which a lock then keeps as it was.
    static bool read_copy(Call& call, std::size_t index, void* to, Status (*read)(const Value& from, void* to));
    static bool refuse(Call& call, std::size_t index, const Error& error);

    static bool is_nothing(const Call& call, std::size_t index) noexcept;
};

}  // namespace detail
}  // namespace bide
