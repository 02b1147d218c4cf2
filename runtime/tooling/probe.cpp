#include "runtime/tooling/probe.hpp"

#include <algorithm>

#include "runtime/api/core.hpp"
#include "runtime/scheduling/stack_traces.hpp"
#include "vm/hash.hpp"

namespace bide::tooling {

using runtime::ScriptProcess;

Probe::Probe(Vm& vm) : vm_(vm), runtime_(detail::Access::core(vm)->runtime()) {}

bool Probe::tick(double seconds) {
    runtime::Scheduler& scheduler = runtime_.scheduler();
    scheduler.locks.begin_tick(seconds);
    const bool is_due = !scheduler.locks.ready.is_alone() || scheduler.skips.has_any();
    if (is_due) (void)vm_.run_ready();
    scheduler.locks.end_tick();
    return is_due;
}

bool Probe::is_living(std::uint64_t process) const {
    const ScriptProcess* each = runtime_.scheduler().processes.oldest;
    while (each != nullptr && each->number < process) each = each->newer;
    return each != nullptr && each->number == process;
}

const ScriptProcess* Probe::chooser() const {
    const ScriptProcess* found = nullptr;
    for (ScriptProcess* process = runtime_.scheduler().processes.oldest; process != nullptr && found == nullptr;
         process = process->newer) {
        if (process->is_paused || runtime_.scheduler().groups.is_paused(*process)) continue;
        runtime::for_each_strand(*process, [&](const ScriptProcess& strand) {
            if (found != nullptr || !strand.in_host_native) return;
            const vm::Native& native = *runtime::native_call_of(strand).native;
            if (native.owner == nullptr && native.name->view() == runtime_.dialogue.choose) found = &strand;
        });
    }
    return found;
}

std::uint64_t Probe::menu_site() const {
    const ScriptProcess* strand = chooser();
    if (strand == nullptr) return 0;
    const vm::Script& script = runtime_.script_at(strand->pc);
    const std::uint64_t site = vm::combine(script.fingerprint, script.offset_at(strand->pc));
    // A function that is handed its options serves many menus, and its caller tells them apart.
    const std::string_view call = std::string_view{script.source}.substr(script.offset_at(strand->pc));
    if (strand->depth < 2 || !call.starts_with('(') || call.starts_with("([")) return site | 1U;
    const vm::Word* caller = vm::Frame{strand->pc, strand->base}.caller().pc;
    const vm::Script& outer = runtime_.script_at(caller);
    return vm::combine(vm::combine(site, outer.fingerprint), outer.offset_at(caller)) | 1U;
}

std::vector<StackFrame> Probe::menu_stack() const {
    const ScriptProcess* strand = chooser();
    return strand != nullptr ? runtime::trace_of(runtime_.scripts, *strand) : std::vector<StackFrame>();
}

std::uint64_t Probe::identity(const Noticed& noticed, std::string_view world) const {
    return vm::combine(runtime::identity_of(runtime_, noticed), vm::hash_text(world));
}

void Probe::forget_unnoticed(const Noticed& noticed) {
    if (noticed.every_seen_count) return;
    runtime::Seen kept{runtime_.memory};
    for (const auto& [id, count] : runtime_.scheduler().seen.all()) {
        if (noticed.seen_counts.contains(id->view())) kept.add(id, count);
    }
    runtime_.scheduler().seen = std::move(kept);
}

std::uint64_t Probe::dice() const { return runtime_.scheduler().random_state; }

std::size_t Probe::script_count() const { return runtime_.scripts_in_use().size(); }

std::vector<CompiledScript> Probe::scripts() const {
    std::vector<CompiledScript> all;
    for (const auto& script : runtime_.scripts_in_use()) {
        const auto names = [&script](std::string_view built_in) {
            return std::ranges::any_of(script->free_names, [built_in](const vm::FreeName& free) {
                return free.is_built_in() && free.name->view() == built_in;
            });
        };
        if (!script->is_internal)
            all.push_back({script->path, script->source, names("time") || names("ticks"), names("seen")});
    }
    return all;
}

}  // namespace bide::tooling
