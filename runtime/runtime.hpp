#pragma once

#include "bide/options.hpp"
#include "compiler/compiler.hpp"
#include "runtime/scheduling/failures.hpp"
#include "runtime/scheduling/scheduler.hpp"
#include "runtime/scripts/script_cache.hpp"

namespace bide::runtime {

class Tracer;

// What the runtime asks of the layer that faces the host. Each may call back into the runtime as a native may.
class Host {
public:
    // Visits every value that a handle holds.
    virtual void for_each_handle(const std::function<void(vm::Value)>& visit) = 0;
    virtual void print(std::string_view line) = 0;
    virtual Result<Source> load_script(std::string_view name) = 0;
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
    ~Host() = default;
};

// One VM: the machine, with its built-ins, natives, classes, scripts and scheduler. A native's vm::Machine is this.
class Runtime final : public vm::Machine, private vm::Hooks {
public:
    // All must outlive it. Only the limits, the seed and the allocator are read from `settings`.
    Runtime(const Options& settings, Host& embedder, Tracer* observer = nullptr);

    static Runtime& of(vm::Machine& machine) { return static_cast<Runtime&>(machine); }

    const Options& options;
    Host& host;
    Tracer* const tracer;  // Or null.
    vm::HashMap<vm::String*, vm::Value> built_ins;
    vm::HashMap<vm::String*, vm::Value> hidden_built_ins{&memory};  // For internal functions and saves alone.
    vm::HashMap<vm::String*, vm::Native*> natives;
    compiler::Intrinsics intrinsics{};
    ScriptCache scripts;
    Failures failures{*this};
    uint64_t last_ticket = 0;
    uint64_t asserts_run = 0;

    Scheduler& scheduler() { return *scheduler_; }
    void replace_scheduler(vm::Owned<Scheduler> scheduler) noexcept { scheduler_ = std::move(scheduler); }
    // Leaves it as it was before anything ran, but with its scripts compiled. Nothing may be running.
    void forget_state();

    // Absent if there is none.
    vm::Value find_built_in(vm::String* name) const {
        if (const auto found = built_ins.find(name); found != built_ins.end()) return found->second;
        const auto found = hidden_built_ins.find(name);
        return found != hidden_built_ins.end() ? found->second : vm::Value::absent();
    }
    // Null if the name is bound already.
    vm::Native* define_native(std::string_view name, vm::Native::Entry entry, uint16_t fewest, uint16_t most);
    // The host's native of that name, or a stand-in that fails when called, until the host binds it.
    vm::Native& native_or_missing(std::string_view name);
    vm::Native& make_missing(std::string_view name);
    // Null if the name is bound already.
    vm::Class* define_class(std::string_view name, vm::Class* base);
    vm::Class* find_class(std::string_view name);
    // `name` is pinned, and new to the class.
    void define_member(vm::Class& type, vm::String* name, vm::Member member);

    // Machine::fault, which nothing caught, goes to the host.
    void report_uncaught(ScriptProcess& process) noexcept;
    // The same for Machine::fatal.
    void report_fatal(ScriptProcess& process) noexcept;

private:
    void report(vm::Strand& strand, const vm::Fault& error) noexcept override;
    void catch_up(vm::Strand& strand) override;
    vm::Value finish() override { return scheduler_->finish_running(); }
    void mark_roots() override;
    bool mark_next_root() override { return scheduler_->mark_next_root(); }
    size_t trace(vm::Cell& cell) override { return scheduler_->trace(cell); }

    vm::HashMap<vm::String*, vm::Owned<vm::Class>> classes_;
    vm::Owned<Scheduler> scheduler_;
};

}  // namespace bide::runtime
