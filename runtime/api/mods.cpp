// Sandboxes, and the removal of a mod from a running game.
#include "runtime/api/core.hpp"
#include "runtime/built_ins/built_ins.hpp"
#include "runtime/patch/mod_removal.hpp"
#include "vm/text.hpp"

namespace bide {

using detail::Core;
using detail::Misuse;
using runtime::ScriptProcess;

std::string detail::checked_prefix(std::string_view prefix) {
    if (prefix.ends_with('/')) prefix.remove_suffix(1);
    if (runtime::ScriptCache::is_name(prefix)) return std::string{prefix};
    throw Misuse{fmt::format("{} is not the start of a script's name, such as \"mods/fishing\"", vm::quote(prefix))};
}

namespace {

void cancel_mod(Core& core, const runtime::ModRemoval& removal) {
    runtime::Scheduler& scheduler = core.scheduler();
    const std::vector<ScriptProcess*> processes = removal.find_processes();
    std::vector<Value> roots;
    roots.reserve(processes.size());
    for (ScriptProcess* process : processes) roots.push_back(core.wrap(vm::Value::of(process)));
    const auto set_closing = [&](bool is_closing) {
        for (std::size_t number = 1; number <= scheduler.mods.sandboxes.size(); ++number) {
            const auto sandbox = static_cast<std::uint16_t>(number);
            if (!removal.takes(scheduler.mods.sandboxes[sandbox].prefix)) continue;
            runtime::Mods::Usage& usage = scheduler.mods.usage_of(sandbox);
            usage = {.processes = usage.processes, .is_closing = is_closing};
        }
    };
    set_closing(true);
    scheduler.cancel_all(processes);
    set_closing(false);
    // What the cancellations began gets no turn to do the same, and so no callback can hear of its end.
    for (ScriptProcess* process : removal.find_processes()) {
        tell(core.runtime().observer, &runtime::Observer::ending, *process, ScriptProcess::State::cancelled);
        scheduler.drop(*process);
    }
}

}  // namespace

Status Vm::sandbox(std::string_view prefix, const SandboxOptions& options) {
    return Core::enter<Status>(core_, [&](Core& core) {
        core.require_rest("sandbox");
        runtime::Runtime& runtime = core.runtime();
        const std::string name = detail::checked_prefix(prefix);
        for (const std::string& allowed : options.scripts) {
            if (allowed != "*") detail::checked_prefix(allowed);
        }
        const std::uint16_t other = runtime.sandboxes.overlapping(name);
        if (other != 0 && runtime.sandboxes[other].prefix != name) {
            throw Misuse{fmt::format("the sandbox {} would overlap {}", vm::quote(name),
                                     vm::quote(runtime.sandboxes[other].prefix))};
        }
        if (other == 0 && runtime.sandboxes.size() == runtime::Sandboxes::most)
            throw Misuse{fmt::format("a VM has at most {} sandboxes", runtime::Sandboxes::most)};
        for (const auto& script : runtime.scripts_in_use()) {
            if (!runtime::is_under(name, script->name())) continue;
            throw Misuse{fmt::format("{} is in use already; set its sandbox first, or call remove_mod",
                                     vm::quote(script->name()))};
        }
        core.scheduler().mods.reserve(runtime.sandboxes.size() + 1);
        runtime.sandboxes.put({name, options});
        runtime::apply_sandboxes(runtime);
        core.has_sandboxes = true;
        ++core.revision;
        return Status();
    });
}

Status Vm::remove_mod(std::string_view prefix) {
    return Core::enter<Status>(core_, [&](Core& core) {
        core.require_rest("remove_mod");
        runtime::Runtime& runtime = core.runtime();
        const std::string prefixes[] = {detail::checked_prefix(prefix)};
        runtime.heap.finish_save();
        runtime::ModRemoval removal{core.scheduler(), prefixes};
        removal.check_imports();
        cancel_mod(core, removal);
        // A `defer` block may have started a script that imports it.
        removal.check_imports();
        runtime.result = vm::Value::nil();
        runtime.fault = nullptr;
        runtime.heap.collect();
        std::vector<vm::Value> cells;
        runtime.heap.visit_cells([&cells](vm::Cell* cell) {
            // These share a tag.
            if (cell->kind == vm::Kind::store || cell->kind == vm::Kind::instance ||
                cell->kind == vm::Kind::bound_method)
                cells.push_back(vm::Value::of(static_cast<vm::Box*>(cell)));
        });
        removal.cut_off(cells, runtime.globals);
        removal.forget_current_scripts();
        runtime.remove_scripts([&](const vm::Script& script) { return removal.takes(script.name()); });
        runtime.heap.collect();
        return Status();
    });
}

}  // namespace bide
