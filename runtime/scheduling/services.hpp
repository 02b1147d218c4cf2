#pragma once

#include "bide/options.hpp"
#include "runtime/scheduling/observer.hpp"

namespace bide::runtime {

class Failures;
class Scheduler;
class ScriptCache;
struct Run;

// What scheduling asks of the layer that faces the host. Each may call back into the runtime as a native may.
class ProcessHost {
public:
    virtual void report(const Error& error) noexcept = 0;
    // For processes and listeners, never branches.
    virtual void ended(ScriptProcess& process) noexcept = 0;
    // A lock made by one of the host's natives has opened with `payload`. Gives the call's result, or throws.
    // `native_call_of(process)` has the native and its arguments.
    virtual vm::Value resume_native(ScriptProcess& process, vm::Value payload) = 0;
    // Such a lock was still closed when its process was cancelled.
    virtual void cancel_native(ScriptProcess& process) noexcept = 0;
    // Whether a strand's closed lock can finish through a skip handler, of its native or of the fiber native around.
    virtual bool has_skip_handler(ScriptProcess& process) noexcept = 0;
    // It has just been taken off such a lock. Gives the call's result, or throws.
    virtual vm::Value skip_native(ScriptProcess& process, bool is_in_native) = 0;

protected:
    ~ProcessHost() = default;
};

// What scheduling asks of patching.
class FrameMover {
public:
    // A strand that may have frames on old source has locked. Throws std::bad_alloc.
    virtual void move_at_lock(ScriptProcess& strand) = 0;
    // A run that is due has locked or ended, or the repairs are done. Throws std::bad_alloc.
    virtual void fix_listeners(Scheduler& scheduler, Run& run) = 0;

protected:
    ~FrameMover() = default;
};

// All that a Scheduler uses and does not own. These outlast a load, which replaces the Scheduler.
struct Services {
    vm::Machine& machine;
    ProcessHost& host;
    Observer* observer;  // Or null.
    ScriptCache& scripts;
    Failures& failures;
    FrameMover& mover;
    const Options& options;
    uint64_t& last_ticket;
};

}  // namespace bide::runtime
