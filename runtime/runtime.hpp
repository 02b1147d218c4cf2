#pragma once

#include "bide/options.hpp"
#include "runtime/patch/mover.hpp"
#include "runtime/scheduling/failures.hpp"
#include "runtime/scheduling/scheduler.hpp"
#include "runtime/scripts/script_cache.hpp"

namespace bide::runtime {

// What the runtime asks of the layer that faces the host. Each may call back into the runtime as a native may.
class Host : public ProcessHost, public ScriptLoader {
public:
    // Visits every value that a handle holds.
    virtual void for_each_handle(const std::function<void(vm::Value)>& visit) = 0;
    virtual void print(std::string_view line) = 0;

protected:
    ~Host() = default;
};

// One VM: the machine, with its vocabulary, classes, scripts, patches and scheduler. A native's vm::Machine is this.
// Vm::finish_load puts another in its place. So what the host has told a VM lives in Options, or is set by
// Core::make_runtime, or is copied by detail::Mirror; and nothing outside keeps a pointer into it that Mirror misses.
class Runtime final : public vm::Machine, public Vocabulary, private vm::Hooks {
public:
    // All must outlive it. Only the limits, the seed and the allocator are read from `settings`.
    Runtime(const Options& settings, Host& embedder, Observer* onlooker);

    static Runtime& of(vm::Machine& machine) { return static_cast<Runtime&>(machine); }

    const Options& options;
    Host& host;
    Observer* const observer;  // Or null.
    ScriptCache scripts;
    Patches patches{*this};
    Mover mover{*this, patches};
    uint64_t last_ticket = 0;
    uint64_t asserts_run = 0;
    // While a load fills it on another thread, the host's handles are not its own.
    bool is_aside = false;

    void for_each_handle(const std::function<void(vm::Value)>& visit) {
        if (!is_aside) host.for_each_handle(visit);
    }

    Scheduler& scheduler() { return *scheduler_; }
    const Scheduler& scheduler() const { return *scheduler_; }
    // One with no state, for a load to fill.
    vm::Owned<Scheduler> make_scheduler();
    void replace_scheduler(vm::Owned<Scheduler> scheduler) noexcept {
        if (debugger != nullptr) debugger->forget_processes();
        scheduler_ = std::move(scheduler);
    }
    // Leaves it as it was before anything ran, but with its scripts compiled. Nothing may be running.
    void forget_state();

    // Null if the name is bound already.
    vm::Native* define_native(std::string_view name, vm::Native::EntryPoint entry, uint16_t fewest, uint16_t most);
    // The host's native of that name, or a stand-in that fails when called, until the host binds it.
    vm::Native& native_or_missing(std::string_view name);
    vm::Native& make_missing(std::string_view name);
    // Null if the name is bound already.
    vm::Class* define_class(std::string_view name, vm::Class* base);
    vm::Class* find_class(std::string_view name);
    // `name` is pinned, and new to the class.
    void define_member(vm::Class& type, vm::String* name, vm::Member member);

private:
    void report(vm::Strand& strand, const vm::Fault& error) noexcept override {
        failures_.report_fault(static_cast<ScriptProcess&>(strand), error, false);
    }
    void catch_up(vm::Strand& strand, const vm::Word* call) override {
        mover.catch_up(static_cast<ScriptProcess&>(strand), call, scheduler_->agenda);
    }
    vm::Value newest_constant(vm::Value part) override { return mover.newest_constant(part); }
    void forget_scripts(const std::function<bool(const vm::Script&)>& is_unused) noexcept override {
        patches.forget(is_unused);
        scheduler_->parcels.forget_code(is_unused);
    }
    vm::Value finish() override { return scheduler_->finish_running(); }
    void mark_roots() override;
    bool mark_next_root() override {
        return scheduler_->processes.mark_next_root() || scheduler_->parcels.mark_next_changed();
    }
    void end_marking() noexcept override { scheduler_->parcels.settle(); }
    size_t trace(vm::Cell& cell) override { return scheduler_->processes.trace(cell); }

    Failures failures_;
    vm::HashMap<vm::String*, vm::Owned<vm::Class>> classes_;
    vm::Owned<Scheduler> scheduler_;
};

}  // namespace bide::runtime
