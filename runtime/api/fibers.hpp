// A VM's fiber natives, as the scheduler's side sees them.
//
// A call of one is forwarded to ScriptCache::fiber_runner, a function written in Bide. That steps the fiber, makes the
// call that it asks for, and hands back the answer. So locks, cancellation and saves treat it as any other frame, and
// the C++ stack is only a cache of its FiberRecord, which a replay can make again.
#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "runtime/runtime.hpp"

namespace bide::detail {

class Core;
class FiberRun;

class Fibers {
public:
    explicit Fibers(Core& core) noexcept;
    Fibers(const Fibers&) = delete;
    Fibers& operator=(const Fibers&) = delete;
    ~Fibers();

    /// Every VM has these, since any may be asked to inspect a save that names them.
    void define_built_ins(runtime::Runtime& runtime);
    /// The entry of every fiber native.
    static vm::Value call_native(vm::Machine& machine, vm::Native& self, vm::Value* arguments, std::uint32_t count);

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
        if (!by_record_.empty()) cancel_all_of(process);
    }
    /// Lets the stacks of a process that has been stowed return. A replay makes them again.
    void drop_all_of(const runtime::ScriptProcess& process) noexcept;
    /// Lets every stack return, once the handles are stale.
    void drop_all() noexcept;

private:
    vm::Value step(vm::Value record, bool succeeded, vm::Value answer);
    void stop(vm::Value record);
    vm::Value finish_by_skipping(vm::Value record);
    void cancel_all_of(const runtime::ScriptProcess& process) noexcept;
    void end_all_of(const runtime::ScriptProcess& process, bool is_cancelled) noexcept;
    void end_now(FiberRun& run) noexcept;

    [[nodiscard]] FiberRun* find(vm::Value record) const;
    FiberRun& begin(vm::Value record);
    FiberRun& take_spare(std::string_view name);
    void enter(FiberRun& run) noexcept;
    /// Throws its failure.
    void finish(FiberRun& run);

    Core& core_;
    FiberRun* running_ = nullptr;
    bool is_cut_ = false;
    std::vector<std::unique_ptr<FiberRun>> all_;
    std::vector<FiberRun*> spare_;
    std::unordered_map<std::uint64_t, FiberRun*> by_record_;
    std::unordered_map<const runtime::ScriptProcess*, std::vector<FiberRun*>> by_process_;
};

}  // namespace bide::detail
