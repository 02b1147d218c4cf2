#pragma once

#include "bide/info.hpp"
#include "runtime/patch/mover.hpp"
#include "runtime/scheduling/scheduler.hpp"
#include "runtime/scripts/script_cache.hpp"

namespace bide::runtime {

// Brings a whole state, loaded or live, as far towards the current scripts as the rules allow.
class Migration {
public:
    // `edited` are the superseded versions whose script has changed since the state last met it. The collector must
    // not be marking.
    Migration(Mover& mover, Scheduler& scheduler, std::span<vm::Script* const> edited, LoadReport& report)
        : machine_{mover.machine()}, mover_{mover}, scheduler_{scheduler}, edited_{edited}, report_{report} {}

    // `cells` are all the state's containers, instances, boxes, stores, closures and ended processes.
    void run(std::span<const vm::Value> cells, std::span<vm::Value> globals);

    // Takes a process out, with no defer block and no handler run.
    void drop(ScriptProcess& process);

    // Whether the state goes on holding some constant of an edited script's old version.
    bool has_kept_constants() const { return has_kept_constants_; }

private:
    bool is_edited(const vm::Script& script) const;
    bool holds_any(std::span<const vm::Value> cells);
    void upgrade_stores(std::span<const vm::Value> cells);
    void queue_repairs(vm::Store& store, vm::Vector<const vm::Script*>& repaired);
    void move_process(ScriptProcess& process, ProcessReport& report);
    void move_closures(std::span<const vm::Value> cells);
    void report_function(vm::Value function, ProcessReport& report);
    vm::Value current_constant(vm::Value constant);

    vm::Machine& machine_;
    Mover& mover_;
    Scheduler& scheduler_;
    std::span<vm::Script* const> edited_;
    LoadReport& report_;
    bool has_kept_constants_ = false;
    size_t queued_before_ = 0;  // Of the scheduler's repairs.
};

// Drops the old versions in which nothing can run any more. Their constants are frozen copies from then on.
void remove_unused_scripts(vm::Machine& machine, const Scheduler& scheduler) noexcept;

// Hot reload. Throws ScriptFailure, with nothing changed, if a script does not compile. If memory runs out,
// the next reload goes on from there.
LoadReport reload_scripts(ScriptCache& scripts, Mover& mover, Scheduler& scheduler);

// The function of a listener, or of a handler that has not begun; otherwise nil.
vm::Value waiting_function(const ScriptProcess& process);

}  // namespace bide::runtime
