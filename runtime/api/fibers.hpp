// A VM's fiber natives, as the scheduler's side sees them.
//
// A call of one is forwarded to ScriptCache::fiber_runner, a function written in Bide. That steps the fiber, makes the
// call that it asks for, and hands back the answer. So locks, cancellation and saves treat it as any other frame, and
// the C++ stack is only a cache of its FiberRecord, which a replay can make again.
#pragma once

#include <memory>

#include "runtime/runtime.hpp"

namespace bide::detail {

class Core;
class FiberPool;
class FiberRun;

class Fibers {
public:
    /// What has the stacks. Only the binding of a fiber native makes one, so that no other game links it.
    class Pool {
    public:
        Pool() = default;
        Pool(const Pool&) = delete;
        Pool& operator=(const Pool&) = delete;
        virtual ~Pool() = default;

        /// Gives [function, arguments ...] for a call to make, or [nil, result].
        virtual vm::Value step(vm::Value record, bool succeeded, vm::Value answer) = 0;
        virtual void stop(vm::Value record) = 0;
        virtual void end_all_of(const runtime::ScriptProcess& process, bool is_cancelled) noexcept = 0;
        virtual void drop_all() noexcept = 0;
    };

    explicit Fibers(Core& core) noexcept : core_(core) {}

    /// Every VM has these, since any may be asked to inspect a save that names them.
    void define_built_ins(runtime::Runtime& runtime);

    /// The one whose stack this is, or null.
    [[nodiscard]] FiberRun* running() const noexcept { return running_; }
    /// Whether this is a fiber's stack, outside Fiber::once.
    [[nodiscard]] bool is_replayable() const noexcept;
    /// A fiber converts an Object as it was when it was received, or a replay would find it otherwise.
    [[nodiscard]] bool counts_as_alive(vm::Value object) const noexcept;

    /// Whether the strand's innermost frame runs a fiber native that a skip handler can finish.
    [[nodiscard]] bool has_skip_handler(const runtime::ScriptProcess& strand) const noexcept;
    /// The call that such a one was waiting for has been cut short, and its runner is about to take a step.
    void cut_next_step() noexcept { is_cut_ = true; }

    /// A process that has run out of budget twice skips its defer blocks, and so leaves its fibers behind.
    void process_ended(const runtime::ScriptProcess& process) noexcept {
        if (under_way_ != 0) pool_->end_all_of(process, true);
    }
    /// Lets the stacks of a process that has been stowed return. A replay makes them again.
    void drop_all_of(const runtime::ScriptProcess& process) noexcept {
        if (under_way_ != 0) pool_->end_all_of(process, false);
    }
    /// Lets every stack return, once the handles are stale.
    void drop_all() noexcept {
        if (pool_ != nullptr) pool_->drop_all();
    }

private:
    friend class FiberPool;

    vm::Value step(vm::Value record, bool succeeded, vm::Value answer);
    void stop(vm::Value record);
    [[nodiscard]] bool can_skip_record(vm::Value record) const noexcept;
    [[noreturn]] static void fail_as_missing(const vm::Native& native);

    Core& core_;
    FiberRun* running_ = nullptr;
    bool is_cut_ = false;
    std::size_t under_way_ = 0;  ///< How many have a stack.
    std::unique_ptr<Pool> pool_;
};

}  // namespace bide::detail
