#include "runtime/scheduling/mods.hpp"

#include <bit>

#include "base/extensions.hpp"
#include "runtime/scheduling/holdings.hpp"
#include "runtime/scheduling/scheduler.hpp"
#include "runtime/scripts/script_cache.hpp"
#include "vm/text.hpp"

namespace bide::runtime {

using vm::Value;

Mods::Mods(Scheduler& scheduler, vm::Machine& machine, const Sandboxes& settings)
    : sandboxes{settings},
      scheduler_{scheduler},
      machine_{machine},
      usage_{&machine.memory},
      members_{&machine.memory} {
    update();
}

void Mods::update() {
    if (sandboxes.empty()) return;
    usage_.resize(sandboxes.size());
    is_active_ = true;
    scheduler_.budgets.heed(*this);
}

uint16_t Mods::look_up(const ScriptProcess& process) const {
    const auto found = members_.find(&process);
    return found != members_.end() ? found->second : 0;
}

// A helper such as `map` acts for its caller, but a fiber native's calls are the host's.
uint16_t Mods::sandbox_of_caller() const {
    ScriptProcess* strand = scheduler_.running();
    if (strand == nullptr || strand->stack == nullptr) return 0;
    vm::Frame frame{strand->pc, strand->base};
    for (uint32_t depth = strand->depth; depth > 0; --depth, frame = frame.caller()) {
        const vm::Script& script = *frame.environment().store->script;
        if (!script.is_internal || ScriptCache::is_fiber_runner(script)) return script.lineage->sandbox;
    }
    return sandbox_of(strand->root());
}

uint16_t Mods::sandbox_of_maker() const {
    if (const uint16_t sandbox = sandbox_of_caller()) return sandbox;
    ScriptProcess& strand = *scheduler_.running();
    // A module's top level runs once for all, whoever happens to import it first.
    const vm::Store* home = strand.home();
    const bool is_import = strand.is_branch && vm::environment_slot(vm::first_base_of(strand)) == Value::of(home);
    return is_import ? home->script->lineage->sandbox : sandbox_of(strand.root());
}

const vm::Script* Mods::script_of(const ScriptProcess& process) {
    if (process.is_stub()) return nullptr;
    Value function = process.value;
    if (process.stack != nullptr) {
        const vm::Script& script = *process.home()->script;
        if (!ScriptCache::keeps_place_of_spawn(script)) return &script;
        function = *vm::first_base_of(process);
    }
    if (function.is<vm::BoundMethod>()) return function.as<vm::BoundMethod>()->function->script;
    return function.is<vm::Closure>() ? function.as<vm::Closure>()->function->script : nullptr;
}

uint16_t Mods::sandbox_for(const ScriptProcess& process) const {
    const vm::Script* script = is_active_ && sponsor_ == 0 ? script_of(process) : nullptr;
    return script != nullptr ? script->lineage->sandbox : sponsor_;
}

void Mods::enrol(const ScriptProcess& process, uint16_t sandbox) {
    if (sandbox != 0 && members_.emplace(&process, sandbox).second) ++usage_of(sandbox).processes;
}

BIDE_NOINLINE void Mods::remove(const ScriptProcess& process) noexcept {
    if (const auto member = members_.extract(&process)) --usage_of(member.mapped()).processes;
}

bool Mods::has_room(uint16_t sandbox, size_t more) const {
    const Usage& usage = usage_[sandbox - 1];
    const uint32_t quota = sandboxes[sandbox].options.processes;
    return !usage.is_closing && (quota == 0 || usage.processes + more <= quota);
}

std::string Mods::describe_quota(uint16_t sandbox, uint64_t quota, std::string_view unit) const {
    return fmt::format("the mod {} ran past its quota of {} {}", vm::quote(sandboxes[sandbox].prefix), quota, unit);
}

std::string Mods::describe_crowding(uint16_t sandbox) const {
    if (usage_[sandbox - 1].is_closing) return sandboxes[sandbox].refusal("begin a process while it is being removed");
    return describe_quota(sandbox, sandboxes[sandbox].options.processes, "processes");
}

void Mods::attend(uint16_t sandbox) noexcept {
    if (sandbox != 0 && sandboxes[sandbox].options.memory == 0) sandbox = 0;
    if (sandbox == watched_) return;
    if (watched_ != 0) before_collector();
    watched_ = sandbox;
    machine_.watch = sandbox != 0 ? this : nullptr;
    if (sandbox != 0) watch();
}

void Mods::begin_turn() noexcept {
    if (watched_ != 0 && usage_of(watched_).failures > 0) machine_.meter.interrupt();
}

void Mods::watch() noexcept {
    used_before_ = machine_.heap.used();
    const int64_t allowance = usage_of(watched_).allowance;
    allowance > 0 ? machine_.heap.set_alarm(allowance) : machine_.meter.interrupt();
}

void Mods::before_collector() noexcept {
    machine_.heap.clear_alarm();
    const size_t used = machine_.heap.used();
    if (used > used_before_) usage_of(watched_).allowance -= static_cast<int64_t>(used - used_before_);
}

void Mods::after_collector() {
    Usage& usage = usage_of(watched_);
    const size_t quota = std::min<uint64_t>(sandboxes[watched_].options.memory, vm::Meter::unlimited);
    const bool is_spent = usage.allowance <= 0;
    // Its `defer` blocks may run, as they may be what frees the memory.
    const bool may_fail = is_spent || !scheduler_.running()->root().is_cancelling;
    // The quarter and the powers of two keep the cost of measuring in step with what the mod does.
    if (is_spent) usage.allowance = static_cast<int64_t>(quota / 4 + 1);
    used_before_ = machine_.heap.used();
    bool is_over = usage.failures > 0;
    if (is_spent || (may_fail && std::has_single_bit(usage.failures))) {
        const size_t held = measure_holdings(scheduler_, watched_, quota);
        is_over = held > quota;
        if (!is_over) usage.failures = 0;
        if (!is_over) usage.allowance = std::max(usage.allowance, static_cast<int64_t>(quota - held));
    }
    watch();
    if (!is_over || !may_fail) return;
    ++usage.failures;
    throw vm::ScriptError{vm::ErrorKind::memory, describe_quota(watched_, quota, "bytes of memory")};
}

}  // namespace bide::runtime
